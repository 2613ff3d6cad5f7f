// SPDX-License-Identifier: BSD-3-Clause
// A source file with the cost of each line; or, where the file is missing, just the costs.
import { useMemo } from "preact/hooks";
import { amount, percent } from "../../frame/format";
import { Rows, indices } from "../../frame/rows";
import { useMetric } from "../../frame/run";
import { highlight } from "./highlight";

export const LINE_HEIGHT = 20;

export interface Passage {
  file: string;
  isChanged: boolean;
  costs: [line: number, total: number, self: number][];
  span: [first: number, last: number, hottest: number];
  text?: string[];
  firstLine?: number;
  lineCount?: number;
}

function warningFor({ isChanged, text }: Passage): string | undefined {
  if (isChanged) return "This file was edited after the build, so its lines may have moved.";
  if (!text)
    return "The database has no copy of this file. Give hpcprof its folder, with -I or -R.";
}

export function Lines(props: { passage: Passage; total: number; context: number }) {
  const { passage, total } = props;
  const { file, text, firstLine = 1, lineCount = 0 } = passage;
  const [first, last, hottest] = passage.span;
  const { unit } = useMetric();
  const pieces = useMemo(() => text && highlight(file, text), [file, text?.join("\n")]);
  const costs = new Map(passage.costs.map(([line, all, self]) => [line, { all, self }]));
  const numbers = text?.map((_, i) => firstLine + i) ?? [...costs.keys()];
  const most = passage.costs.reduce((largest, [, all]) => Math.max(largest, all), 0);
  const warning = warningFor(passage);

  const draw = (index: number) => {
    const line = numbers[index] ?? 0;
    const { all = 0, self = 0 } = costs.get(line) ?? {};
    return (
      <div
        key={line}
        class={line >= first && line <= last ? "code-row is-meant" : "code-row"}
        role="row"
        aria-current={line === hottest}
        style={{ "--share": percent(all, most) }}
      >
        <span class="gutter" title={all ? `${amount(all, unit)}; self ${amount(self, unit)}` : ""}>
          <span>{all ? percent(all, total) : ""}</span>
          <span class="note">{self ? percent(self, total) : ""}</span>
        </span>
        <span class="position">{line}</span>
        <code>
          {pieces?.[index]?.map((piece, i) => (
            <span key={i} class={piece.kind}>
              {piece.text}
            </span>
          ))}
        </code>
      </div>
    );
  };
  return (
    <>
      {warning && <div class="warning">{warning}</div>}
      <div class="code-row code-head">
        <span class="gutter">
          <span title="With the calls that the line makes">Total</span>
          <span>Self</span>
        </span>
        <span class="position">Line</span>
        {text && text.length < lineCount && (
          <span>
            {firstLine} to {firstLine + text.length - 1} of {lineCount}
          </span>
        )}
      </div>
      <Rows
        role="table"
        label="Source"
        count={numbers.length}
        rowHeight={LINE_HEIGHT}
        reveal={{
          index: Math.max(numbers.indexOf(hottest), 0),
          key: `${props.context} ${hottest}`,
        }}
      >
        {(range) => indices(range).map(draw)}
      </Rows>
    </>
  );
}
