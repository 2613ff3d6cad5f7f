// SPDX-License-Identifier: BSD-3-Clause
// The two runs' call trees, as one.
import { go, href, numberOf, useAddress } from "../../frame/address";
import { useApi } from "../../frame/api";
import { amount } from "../../frame/format";
import { Icon } from "../../frame/icons";
import { useKeys } from "../../frame/keys";
import { Card, Loaded, SaveButtons } from "../../frame/parts";
import { inTree } from "../charts/answers";
import { Choosable, stepIn } from "../charts/figures";
import { type Comparison, signed, titlesOf } from "./comparison";

interface Row {
  path: number;
  depth: number;
  name: string;
  label: string;
  old: number;
  new: number;
  /** In the run that is shown. */
  context: number | null;
  isOpen: boolean | null;
}

function Pair({ row, most }: { row: Row; most: number }) {
  const width = (cost: number) => ({ width: `${(100 * cost) / most}%` });
  return (
    <span class="old-and-new">
      <span style={width(row.old)} />
      <span style={width(row.new)} />
    </span>
  );
}

function Tree({ rows, comparison }: { rows: Row[]; comparison: Comparison }) {
  const address = useAddress();
  const { unit, total, threshold } = comparison;
  const current = rows.find((row) => row.path === numberOf(address.path));
  const toggled = address.toggled?.split(",") ?? [];
  const toggle = (row: Row) => {
    const id = String(row.path);
    const list = toggled.includes(id) ? toggled.filter((other) => other !== id) : [...toggled, id];
    go({ path: id, toggled: (row.isOpen === null ? toggled : list).join(",") }, { replace: true });
  };
  const step = (by: number) => () =>
    go({ path: (stepIn(rows, (row) => row === current, by) ?? current)?.path }, { replace: true });
  const setOpen = (isOpen: boolean) => () => {
    if (current?.isOpen === !isOpen) toggle(current);
  };
  useKeys({
    ArrowUp: step(-1),
    ArrowDown: step(1),
    ArrowLeft: setOpen(false),
    ArrowRight: setOpen(true),
    Enter: () => go(typeof current?.context === "number" ? inTree(current.context) : {}),
  });
  const tone = (change: number) =>
    Math.abs(change) <= (threshold / 100) * total.old ? "note" : change > 0 ? "grew" : "shrank";
  const [before, after] = titlesOf(comparison);
  return (
    <table class="paths">
      <thead>
        <tr>
          <th />
          <th class="number">{before}</th>
          <th class="number">{after}</th>
          <th />
          <th class="number">Change</th>
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <Choosable key={row.path} isChosen={row === current} onClick={() => toggle(row)}>
            <td
              class="wide"
              title={row.name}
              style={{ paddingLeft: 4 + 12 * Math.min(row.depth, 24) }}
            >
              <span class={`twist ${row.isOpen ? "open" : ""}`}>
                {row.isOpen !== null && <Icon name="chevron" />}
              </span>
              {row.context === null ? (
                row.label
              ) : (
                <a href={href(inTree(row.context))} onClick={(event) => event.stopPropagation()}>
                  {row.label}
                </a>
              )}
            </td>
            <td class="number">{amount(row.old, unit)}</td>
            <td class="number">{amount(row.new, unit)}</td>
            <td>
              <Pair row={row} most={Math.max(total.old, total.new)} />
            </td>
            <td class={`number ${tone(row.new - row.old)}`}>{signed(row.new - row.old, unit)}</td>
          </Choosable>
        ))}
      </tbody>
    </table>
  );
}

export function Paths({ comparison }: { comparison: Comparison }) {
  const answer = useApi<Row[]>("compare_paths", { toggled: useAddress().toggled });
  const csv = () => [
    ["depth", "name", "old", "new"],
    ...(answer.data ?? []).map((row) => [row.depth, row.name, row.old, row.new]),
  ];
  return (
    <Card
      title="Call paths"
      note="with callees; not tested against noise"
      tools={<SaveButtons name="call-paths" csv={csv} />}
    >
      <Loaded answer={answer}>{(rows) => <Tree rows={rows} comparison={comparison} />}</Loaded>
    </Card>
  );
}
