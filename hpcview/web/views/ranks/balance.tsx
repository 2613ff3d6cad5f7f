// SPDX-License-Identifier: BSD-3-Clause
// One piece of the program across the ranks or threads, beside the hot functions' spreads.
import "./ranks.css";
import { useCallback, useRef } from "preact/hooks";
import { type Changes, go, href, numberOf, useAddress } from "../../frame/address";
import { askJson, useApi, useSubject } from "../../frame/api";
import type { Size } from "../../frame/canvas";
import { amount, count } from "../../frame/format";
import { Card, Choice, Empty, Loaded, SaveButtons } from "../../frame/parts";
import { useMetric, useRun } from "../../frame/run";
import { type Code, inTree, onlyHolder } from "../charts/answers";
import { Drawing } from "../charts/drawing";
import { Figure, Switch } from "../charts/figures";
import type { Pen } from "../charts/pen";
import { Pieces } from "./pieces";
import { Plot } from "./plot";
import { HOLDERS, UNZOOMED, pieceOf, useOver } from "./question";
import {
  type Distribution,
  type Holding,
  type Spread,
  columnAt,
  drawHistogram,
  excessLabel,
} from "./spread";

const COLUMNS = 200;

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
  const draw = useCallback(
    (pen: Pen, size: Size) => drawHistogram(pen, size, data, unit),
    [data, unit],
  );
  const describe = (bin: number) =>
    `${count(counts[bin] ?? 0, noun)} from ${amount(start + bin * step, unit)} ` +
    `to ${amount(start + (bin + 1) * step, unit)}`;
  return (
    <Card title="Histogram" note={`${noun}s by cost`}>
      <Drawing
        label="Histogram"
        height={180}
        draw={draw}
        tip={({ x }, size) => {
          const bin = columnAt(x, size, counts.length);
          return bin >= 0 && describe(bin);
        }}
      />
    </Card>
  );
}

function Detail(props: { data: Distribution; all: Spread; query: Changes; isStale: boolean }) {
  const { data, all, query, isStale } = props;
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
        <Plot data={data} isStale={isStale} />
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
            <Detail data={data} all={data.all} query={query} isStale={answer.loading} />
          ) : (
            <Empty title="Nothing ran in this selection">Widen it, or show all threads.</Empty>
          )
        }
      </Loaded>
    </div>
  );
}
