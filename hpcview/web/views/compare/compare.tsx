// SPDX-License-Identifier: BSD-3-Clause
// The shown run against an old one, with the verdicts of `hpcview diff`.
import "./compare.css";
import { useRef } from "preact/hooks";
import { href } from "../../frame/address";
import { useApi } from "../../frame/api";
import type { Size } from "../../frame/canvas";
import { amount, baseName, count, percent, seconds } from "../../frame/format";
import type { KeyList } from "../../frame/help";
import { Card, Empty, Loaded, SaveButtons } from "../../frame/parts";
import { useMetric, useRun } from "../../frame/run";
import { token } from "../../frame/theme";
import { inTree } from "../charts/answers";
import { Drawing } from "../charts/drawing";
import { Figure } from "../charts/figures";
import { type Pen, fill, middle, span, write, writeKey } from "../charts/pen";
import { between, convert } from "../charts/scale";
import {
  type Comparison,
  type FunctionChange,
  type Side,
  type Verdict,
  signed,
  titlesOf,
} from "./comparison";
import { Paths } from "./paths";

const VERDICTS: Record<Verdict, string> = {
  grew: "grew",
  shrank: "shrank",
  unsure: "within the noise",
  same: "within the threshold",
};
const MOST_BARS = 8;
const MOST_ROWS = 50;
const BAR_HEIGHT = 24;

export const compareKeys: KeyList = [
  ["↑ ↓", "Choose a call path"],
  ["← →", "Close it, open it"],
  ["Enter", "Show it in the tree"],
];

const largestFirst = (rows: FunctionChange[]) =>
  [...rows].sort((a, b) => Math.abs(b.change) - Math.abs(a.change));

const extentOf = (row: FunctionChange) => (row.includes_callees ? " and callees" : "");
const nameOf = (row: FunctionChange) => row.name + extentOf(row);
const labelOf = (row: FunctionChange) => row.label + extentOf(row);

/** Lost scaling is a share of the larger run, so that the losses and the efficiency make 100%. */
const wholeOf = ({ scaling, total }: Comparison) => (scaling ? total.new : total.old);

const shareOf = (value: number, comparison: Comparison) =>
  (value < 0 ? "-" : "+") + percent(Math.abs(value), wholeOf(comparison));

function placeOf(row: FunctionChange): string {
  const { file, line } = row.lines[0] ?? row;
  return file === null ? "" : `${baseName(file)}:${line ?? 0}`;
}

function callersOf(row: FunctionChange): string {
  const callers = row.paths[0]?.frames.slice(0, -1).reverse() ?? [];
  return callers.length ? `from ${callers.slice(0, 6).join(", ")}` : "";
}

function drawChanges(pen: Pen, size: Size, rows: FunctionChange[], unit: string) {
  const reach = (sign: number) => Math.max(...rows.map((row) => Math.max(sign * row.change, 0)));
  const left = Math.min(size.width * 0.35, 240);
  const pixels = { start: left + 12, end: size.width - 76 };
  const xOf = (change: number) => convert(change, { start: -reach(-1), end: reach(1) }, pixels);
  const ink = {
    grew: token("grew"),
    shrank: token("shrank"),
    unsure: token("series-other"),
    same: token("series-other"),
  };
  writeKey(pen, pixels.start, 8, [
    [ink.grew, "grew"],
    [ink.shrank, "shrank"],
    [ink.same, "no verdict"],
  ]);
  rows.forEach((row, i) => {
    const y = span(24 + i * BAR_HEIGHT, BAR_HEIGHT - 8);
    const style = { align: "right", colour: token("text") } as const;
    write(pen, labelOf(row), left, middle(y), { ...style, width: left });
    fill(pen, ink[row.verdict], between(xOf(0), xOf(row.change)), y);
    write(pen, signed(row.change, unit), size.width - 8, middle(y), style);
  });
  fill(pen, token("muted"), span(Math.round(xOf(0)), 1), span(20, rows.length * BAR_HEIGHT));
}

function ChangeTable({ rows, comparison }: { rows: FunctionChange[]; comparison: Comparison }) {
  const { unit } = comparison;
  const [before, after] = titlesOf(comparison);
  return (
    <table class="changes">
      <thead>
        <tr>
          <th />
          {[before, after, "Change", "Share", "Noise"].map((title) => (
            <th key={title} class="number">
              {title}
            </th>
          ))}
          <th />
        </tr>
      </thead>
      <tbody>
        {rows.slice(0, MOST_ROWS).map((row, i) => (
          <tr key={i}>
            <td class="wide" title={`${nameOf(row)} ${callersOf(row)}`}>
              {row.context === null ? (
                labelOf(row)
              ) : (
                <a href={href(inTree(row.context))}>{labelOf(row)}</a>
              )}
              <div class="note clipped">
                {placeOf(row)} {callersOf(row)}
              </div>
            </td>
            <td class="number">{amount(row.old, unit)}</td>
            <td class="number">{amount(row.new, unit)}</td>
            <td class={`number ${row.verdict}`}>{signed(row.change, unit)}</td>
            <td class="number">{shareOf(row.change, comparison)}</td>
            <td class="number note">{amount(row.noise, unit)}</td>
            <td>
              <span class={`tag ${row.verdict}`}>{row.verdict}</span>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Functions(props: {
  title: string;
  note: string;
  rows: FunctionChange[];
  comparison: Comparison;
}) {
  const { comparison } = props;
  const image = useRef<HTMLDivElement>(null);
  const rows = largestFirst(props.rows);
  const bars = rows.slice(0, MOST_BARS);
  const notable = rows.filter((row) => row.verdict !== "same");
  const csv = () => [
    ["function", "place", "old", "new", "change", "noise", "verdict"],
    ...rows.map((row) => [
      nameOf(row),
      placeOf(row),
      row.old,
      row.new,
      row.change,
      row.noise,
      row.verdict,
    ]),
  ];
  const tools = rows.length > 0 && <SaveButtons name="changes" csv={csv} image={image} />;
  return (
    <div ref={image}>
      <Card title={props.title} note={props.note} tools={tools}>
        {notable.length > 0 && <ChangeTable rows={notable} comparison={comparison} />}
        {!notable.some((row) => row.verdict !== "unsure") && (
          <p>
            No function changed by more than both the noise and {comparison.threshold}% of the old
            total.
          </p>
        )}
        {bars.length > 0 && (
          <Drawing
            label="The largest changes"
            class="largest"
            height={24 + bars.length * BAR_HEIGHT}
            draw={(pen, size) => drawChanges(pen, size, bars, comparison.unit)}
          />
        )}
      </Card>
    </div>
  );
}

function SideCard({ title, side, total }: { title: string; side: Side; total: string }) {
  const more = side.runs.length > 1 ? ` and ${side.runs.length - 1} more` : "";
  return (
    <Card
      title={title}
      note={
        <div class="clipped" title={side.runs.join("\n")}>
          {side.runs[0]}
          {more}
        </div>
      }
    >
      <dl class="figures">
        <Figure title={useMetric().label} value={total} />
        {side.elapsed > 0 && <Figure title="Elapsed" value={seconds(side.elapsed)} />}
      </dl>
      <p class="note">
        {side.ranks === null || side.threads === null
          ? "An unknown number of threads"
          : `${count(side.ranks, "rank")}, ${count(side.threads, "working thread")}`}
      </p>
    </Card>
  );
}

function Compared({ comparison }: { comparison: Comparison }) {
  const { total, unit, scaling } = comparison;
  return (
    <div class="page compare">
      <div class="sides">
        <SideCard
          title={scaling ? "Old, scaled perfectly" : "Old"}
          side={comparison.old}
          total={amount(total.old, unit)}
        />
        <SideCard title="New" side={comparison.new} total={amount(total.new, unit)} />
        <Card
          title="Total"
          note={<span class={`tag ${total.verdict}`}>{VERDICTS[total.verdict]}</span>}
        >
          <dl class={`figures ${total.verdict}`}>
            <Figure title="Change" value={shareOf(total.change, comparison)}>
              {signed(total.change, unit)}
            </Figure>
            {scaling && (
              <Figure
                title={`Efficiency (${scaling.kind})`}
                value={percent(scaling.efficiency, 1)}
              />
            )}
          </dl>
          <p class="note">The noise is {percent(total.noise, wholeOf(comparison))}.</p>
        </Card>
      </div>
      <p class="note">{comparison.notes.join(" ")}</p>
      <div class="halves">
        <div class="pile">
          <Functions
            title={scaling ? "Where scaling is lost" : "Functions"}
            note={`own cost; shares are of the ${scaling ? "new" : "old"} total`}
            rows={comparison.functions}
            comparison={comparison}
          />
          {scaling && scaling.causes.length > 0 && (
            <Functions
              title="What caused the waiting"
              note="the same seconds again"
              rows={scaling.causes}
              comparison={comparison}
            />
          )}
        </div>
        <Paths comparison={comparison} />
      </div>
    </div>
  );
}

export function Compare() {
  const { oldRuns } = useRun();
  const answer = useApi<Comparison>("compare", oldRuns.length ? {} : null);
  if (!oldRuns.length)
    return (
      <Empty title="There is no other run to compare with" command="hpcview DATABASE --old EARLIER">
        Name one when you start the viewer. Repeat --old and --new for several runs a side, and add
        --scaling strong or weak to see where scaling is lost.
      </Empty>
    );
  return <Loaded answer={answer}>{(comparison) => <Compared comparison={comparison} />}</Loaded>;
}
