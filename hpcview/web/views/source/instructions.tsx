// SPDX-License-Identifier: BSD-3-Clause
// A function's machine code, with the samples of each instruction.
import type { Code } from "../../frame/code";
import { percent } from "../../frame/format";
import { Rows, indices } from "../../frame/rows";
import { LINE_HEIGHT } from "./lines";

export type Instruction = [
  address: number,
  size: number,
  loop: number | null,
  depth: number,
  line: number | null,
  samples: number,
  text: string,
];

/** With null wherever instructions far from any sample were left out. */
function withGaps(instructions: Instruction[]): (Instruction | null)[] {
  return instructions.flatMap((instruction, i) => {
    const [address = instruction[0], size = 0] = instructions[i - 1] ?? [];
    return address + size < instruction[0] ? [null, instruction] : [instruction];
  });
}

export function Instructions({ instructions, code }: { instructions: Instruction[]; code: Code }) {
  const rows = withGaps(instructions);
  const total = instructions.reduce((sum, row) => sum + row[5], 0);
  const most = instructions.reduce((largest, row) => Math.max(largest, row[5]), 0);
  const isMeant = ([, , loop, , line]: Instruction) =>
    code.kind === "loop"
      ? loop === Number(code.address)
      : code.kind === "line" && !!line && line === code.line;
  const meant = instructions.filter(isMeant);
  const hottest = (meant.length ? meant : instructions).reduce((a, b) => (b[5] > a[5] ? b : a));

  const draw = (index: number) => {
    const row = rows[index];
    if (!row) return <div key={index} class="code-row is-gap" />;
    const [address, , , depth, line, samples, text] = row;
    const [mnemonic = "", ...operands] = text.split(" ");
    return (
      <div
        key={index}
        class={isMeant(row) ? "code-row is-meant" : "code-row"}
        role="row"
        aria-current={row === hottest}
        style={{ "--share": percent(samples, most) }}
      >
        <span class="gutter">
          <span>{samples ? percent(samples, total) : ""}</span>
          <span class="note">{samples || ""}</span>
        </span>
        <span class="position address">{address.toString(16)}</span>
        <span class="nesting" style={{ width: 6 * depth }} />
        <code>
          <span class="hljs-keyword">{mnemonic.padEnd(10)}</span> {operands.join(" ").padEnd(34)}
          {line && <span class="note"> line {line}</span>}
        </code>
      </div>
    );
  };
  return (
    <>
      <div class="code-row code-head">
        <span class="gutter">
          <span title="Of the function's samples">Share</span>
          <span>Samples</span>
        </span>
        <span class="position address">Address</span>
        <span class="clipped">A sample often lands just after the slow instruction.</span>
      </div>
      <Rows
        role="table"
        label="Instructions"
        count={rows.length}
        rowHeight={LINE_HEIGHT}
        reveal={{ index: rows.indexOf(hottest), key: code.context_id }}
      >
        {(range) => indices(range).map(draw)}
      </Rows>
    </>
  );
}
