// SPDX-License-Identifier: BSD-3-Clause
// One piece of the program across the ranks or threads, beside the hot functions' spreads.
import "./ranks.css";
import { useRef, useState } from "preact/hooks";
import { type Address, type Changes, go, href, numberOf, useAddress } from "../../frame/address";
import { askJson, useApi, useSubject } from "../../frame/api";
import { amount, count, fixed } from "../../frame/format";
import { useKeys } from "../../frame/keys";
import { Bar, Card, Choice, Empty, Loaded, SaveButtons, chosen } from "../../frame/parts";
import { useMetric, useRun } from "../../frame/run";
import { token } from "../../frame/theme";
import { type Code, inTree, onlyHolder } from "../charts/answers";
import { Drawing } from "../charts/drawing";
import { Figure, Switch, reveal, stepIn } from "../charts/figures";
import { outline, span } from "../charts/pen";
import { type Range, between, clamp, convertRange, fit, lengthOf, zoomed } from "../charts/scale";
import {
  type Distribution,
  type Holding,
  type Spread,
  columnAt,
  drawHistogram,
  drawPlot,
  plotBox,
} from "./spread";

const HOLDERS = { ranks: "Ranks", threads: "Busy threads", all: "All threads" };
const COLUMNS = 200;
const UNZOOMED = { first: null, count: null };

function useOver() {
  const { ranks } = useRun();
  return chosen(HOLDERS, useAddress().over ?? (ranks > 1 ? "ranks" : "threads"));
}

function pieceOf({ context, everywhere, total }: Address) {
  if (context) return everywhere ? "everywhere" : "context";
  return total ? "all" : "work";
}

const excess = ({ mean, most }: Spread) => (mean ? most.cost / mean - 1 : 0);
const excessLabel = (spread: Spread) => `+${fixed(100 * excess(spread), 0)}%`;

export function BalanceTools() {
  const over = useOver();
  return (
    <>
      <Switch name="sorted" label="Sort by cost" />
      <Choice
        label="Across"
        options={HOLDERS}
        value={over}
        onChange={(value) => go({ over: value, ...UNZOOMED })}
      />
    </>
  );
}

interface Row {
  name: string;
  place: string;
  spread: Spread | null | undefined;
  changes: Changes;
  isChosen: boolean;
}

function usePieces(functions: { code: Code; spread: Spread }[]): Row[] {
  const address = useAddress();
  const query = { over: useOver(), columns: 1, count: 1 };
  const work = useApi<Distribution>("spread", { ...query, piece: "work" }).data?.all;
  const all = useApi<Distribution>("spread", { ...query, piece: "all" }).data?.all;
  const whole = (name: string, place: string, spread: Row["spread"], total: boolean) => ({
    name,
    place,
    spread,
    changes: { context: null, everywhere: null, self: null, total },
    isChosen: pieceOf(address) === (total ? "all" : "work"),
  });
  return [
    whole("Work", "without MPI calls and waiting", work, false),
    whole("Total", "with MPI calls", all, true),
    ...functions.map(({ code, spread }) => ({
      ...code,
      spread,
      changes: { context: code.context, everywhere: true, self: true, total: null },
      isChosen: address.context === String(code.context) && !!address.everywhere && !!address.self,
    })),
  ];
}

function Pieces({ functions }: { functions: { code: Code; spread: Spread }[] }) {
  const { unit } = useMetric();
  const rows = usePieces(functions);
  const step = (by: number) => () =>
    go(stepIn(rows, (row) => row.isChosen, by)?.changes ?? {}, { replace: true });
  useKeys({ ArrowUp: step(-1), ArrowDown: step(1) });
  const gapOf = ({ spread }: Row) => (spread ? spread.most.cost - spread.mean : 0);
  /* In an even run, no bar should look long. */
  const widestGap = Math.max(...rows.map(gapOf), (rows[1]?.spread?.mean ?? 0) / 4);
  return (
    <Card title="What to plot" note="or choose any node in the trees">
      <table>
        <thead>
          <tr>
            <th />
            <th class="number">Mean</th>
            <th class="number">Most</th>
            <th class="number" colSpan={2} title="The bar is the amount, beside the others'">
              Most over mean
            </th>
          </tr>
        </thead>
        <tbody>
          {rows.map((row, i) => (
            <tr
              key={i}
              ref={row.isChosen ? reveal : null}
              class="choosable"
              aria-selected={row.isChosen}
              onClick={() => go(row.changes)}
            >
              <td class="wide" title={row.name}>
                {row.name} <span class="note">{row.place}</span>
              </td>
              <td class="number">{row.spread && amount(row.spread.mean, unit)}</td>
              <td class="number">{row.spread && amount(row.spread.most.cost, unit)}</td>
              <td class="number">{row.spread && excessLabel(row.spread)}</td>
              <td>
                <Bar share={gapOf(row) / widestGap} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Card>
  );
}

function ColumnTip({ column, unit }: { column: Spread; unit: string }) {
  const ends =
    column.least.label === column.most.label ? [column.most] : [column.most, column.least];
  return (
    <>
      {ends.map((end, i) => (
        <div key={i}>
          {ends.length > 1 && (i ? "Least: " : "Most: ")}
          <strong>{amount(end.cost, unit)}</strong> in {end.label}{" "}
          <span class="note">{end.host}</span>
        </div>
      ))}
    </>
  );
}

function zoomTo(data: Distribution, range: Range) {
  const { start, end } = fit(range, data.holders, 2);
  const first = Math.round(start);
  const count = Math.round(end - start);
  go(count < data.holders ? { first, count } : UNZOOMED);
}

function Plot({ data }: { data: Distribution }) {
  const { unit } = useMetric();
  const { sorted } = useAddress();
  const [cursor, setCursor] = useState(-1);
  const inSight = span(data.first, data.count);
  const { columns } = data;
  const current = columns[cursor];
  const open = (column: Spread | undefined) => {
    if (column) go({ view: "trees", ...onlyHolder(column.most) });
  };
  const step = (by: number) => () => setCursor(clamp(cursor + by, 0, columns.length - 1));
  const pivot = current && data.first + ((cursor + 0.5) * data.count) / columns.length;
  useKeys({
    ArrowLeft: step(-1),
    ArrowRight: step(1),
    Enter: () => open(current),
    s: () => go({ sorted: !sorted }),
    "+": () => zoomTo(data, zoomed(inSight, 0.4, pivot)),
    "-": () => zoomTo(data, zoomed(inSight, 2.5)),
    "0": () => go(UNZOOMED),
  });
  return (
    <>
      <Drawing
        label="Cost in each"
        class="zoomable"
        draw={(pen, size, drag) => {
          drawPlot(pen, size, data, unit, current ? cursor : -1);
          if (drag) outline(pen, token("accent"), between(drag.from.x, drag.to.x), plotBox(size).y);
        }}
        onPoint={(point, size) => setCursor(point ? columnAt(point.x, size, columns.length) : -1)}
        tip={() => current && <ColumnTip column={current} unit={unit} />}
        onClick={({ x }, size) => open(columns[columnAt(x, size, columns.length)])}
        onDrop={({ from, to }, size) =>
          zoomTo(data, convertRange(between(from.x, to.x), plotBox(size).x, inSight))
        }
      />
      <p class="aside" role="status">
        {current
          ? `${current.most.label}: ${amount(current.most.cost, unit)}`
          : "Drag to zoom. Click one to see its tree."}{" "}
        {lengthOf(inSight) < data.holders && (
          <a href={href(UNZOOMED)}>Show all {data.holders.toLocaleString("en-US")}</a>
        )}
      </p>
    </>
  );
}

function OutlierTable({ data, noun }: { data: Distribution; noun: string }) {
  const { unit } = useMetric();
  const run = useRun();
  const named = [...data.high.named, ...data.low.named];
  const all = data.high.count + data.low.count;
  const difference = ({ cost }: Holding) =>
    (cost > data.median ? "+" : "") + amount(cost - data.median, unit);
  return (
    <Card title="Outliers" note={all > 0 && `${all} of ${count(data.holders, noun)}`}>
      {!all && (
        <p class="note">
          {data.holders < 3
            ? `It takes three ${noun}s to tell which is the odd one.`
            : `No ${noun} is further from the median than sampling and the others' scatter explain.`}
        </p>
      )}
      <div class="outliers">
        <table>
          <tbody>
            {named.map((holding) => (
              <tr key={holding.label}>
                <td class="wide" title={holding.host}>
                  <a href={href({ view: "trees", ...onlyHolder(holding) })}>{holding.label}</a>{" "}
                  <span class="note">{holding.host}</span>
                </td>
                <td class="number">{amount(holding.cost, unit)}</td>
                <td class="number note" title="From the median">
                  {difference(holding)}
                </td>
                {run.hasSamples && (
                  <td>
                    <a href={href({ view: "timeline", lane: holding.id, time: run.seconds / 2 })}>
                      timeline
                    </a>
                  </td>
                )}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
}

function Histogram({ data, noun }: { data: Distribution; noun: string }) {
  const { unit } = useMetric();
  const { start, step, counts } = data.histogram;
  const describe = (bin: number) =>
    `${count(counts[bin] ?? 0, noun)} from ${amount(start + bin * step, unit)} ` +
    `to ${amount(start + (bin + 1) * step, unit)}`;
  return (
    <Card title="Histogram" note={`${noun}s by cost`}>
      <Drawing
        label="Histogram"
        height={180}
        draw={(pen, size) => drawHistogram(pen, size, data, unit)}
        tip={({ x }, size) => {
          const bin = columnAt(x, size, counts.length);
          return bin >= 0 && describe(bin);
        }}
      />
    </Card>
  );
}

function Detail({ data, all, query }: { data: Distribution; all: Spread; query: Changes }) {
  const { unit, name, label } = useMetric();
  const subject = useSubject();
  const image = useRef<HTMLDivElement>(null);
  const noun = query.over === "ranks" ? "rank" : "thread";
  const csv = async () => [
    ["name", "rank", "thread", "host", name],
    ...(await askJson<Holding[]>("spread", { ...subject, ...query, table: true })).map((row) => [
      row.label,
      row.rank,
      row.thread,
      row.host,
      row.cost,
    ]),
  ];
  return (
    <div class="pile" ref={image}>
      <Card
        class="stretched balance"
        title={data.code?.name ?? (query.piece === "all" ? "Total" : "Work")}
        note={
          `${label} in ${count(data.holders, noun)}` +
          (data.leftOut ? `, without ${count(data.leftOut, "idle thread")}` : "")
        }
        tools={<SaveButtons name="balance" csv={csv} image={image} />}
      >
        {data.code && (
          <div class="options">
            <a href={href(inTree(data.code.context))}>{data.code.place || "Show in the tree"}</a>
            <Switch name="self" isInverse label="With what it calls" />
            <Switch name="everywhere" label="On all call paths" />
          </div>
        )}
        <dl class="figures">
          <Figure title="Mean" value={amount(all.mean, unit)} />
          <Figure title="Least" value={amount(all.least.cost, unit)}>
            {all.least.label}
          </Figure>
          <Figure title="Most" value={amount(all.most.cost, unit)}>
            {all.most.label}
          </Figure>
          <Figure title="Most over mean" value={excessLabel(all)} />
        </dl>
        <Plot data={data} />
      </Card>
      <div class="pair">
        <Histogram data={data} noun={noun} />
        <OutlierTable data={data} noun={noun} />
      </div>
    </div>
  );
}

export function Balance() {
  const address = useAddress();
  const over = useOver();
  const { context, self, sorted } = address;
  const query = { over, piece: pieceOf(address), context, self, sorted };
  const zoom = { first: numberOf(address.first), count: numberOf(address.count) };
  const answer = useApi<Distribution>("spread", { ...query, ...zoom, columns: COLUMNS });
  const functions = useApi<{ code: Code; spread: Spread }[]>("spread_functions", { over });
  if (answer.data?.hasValues === false)
    return (
      <Empty
        title="This database has only sums of this metric"
        command="hpcprof --metric-db yes MEASUREMENTS"
      >
        To see each rank and thread, merge the measurements again with their own values kept.
      </Empty>
    );
  return (
    <div class="list-and-detail">
      <div class="pile">
        <Loaded answer={functions}>{(list) => <Pieces functions={list} />}</Loaded>
      </div>
      <Loaded answer={answer}>
        {(data) =>
          data.all ? (
            <Detail data={data} all={data.all} query={query} />
          ) : (
            <Empty title="Nothing ran in this selection">Widen it, or show all threads.</Empty>
          )
        }
      </Loaded>
    </div>
  );
}
