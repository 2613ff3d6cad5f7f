// SPDX-License-Identifier: BSD-3-Clause
// The pieces of the program that the balance panel offers, each with its spread.
import { type Changes, go, useAddress } from "../../frame/address";
import { useApi } from "../../frame/api";
import { amount } from "../../frame/format";
import { useKeys } from "../../frame/keys";
import { Bar, Card } from "../../frame/parts";
import { useMetric } from "../../frame/run";
import type { Code } from "../charts/answers";
import { Choosable, stepIn } from "../charts/figures";
import { pieceOf, useOver } from "./question";
import { type Distribution, type Spread, excessLabel } from "./spread";

interface Row {
  name: string;
  brief?: string;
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

export function Pieces({ functions }: { functions: { code: Code; spread: Spread }[] }) {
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
            <Choosable key={i} isChosen={row.isChosen} onClick={() => go(row.changes)}>
              <td class="wide" title={row.name}>
                {row.brief ?? row.name} <span class="note">{row.place}</span>
              </td>
              <td class="number">{row.spread && amount(row.spread.mean, unit)}</td>
              <td class="number">{row.spread && amount(row.spread.most.cost, unit)}</td>
              <td class="number">{row.spread && excessLabel(row.spread)}</td>
              <td>
                <Bar share={gapOf(row) / widestGap} />
              </td>
            </Choosable>
          ))}
        </tbody>
      </table>
    </Card>
  );
}
