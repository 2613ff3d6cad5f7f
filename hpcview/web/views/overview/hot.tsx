// SPDX-License-Identifier: BSD-3-Clause
// The hottest functions and loops, and the hot path.
import { href } from "../../frame/address";
import { isExport } from "../../frame/api";
import { placeOf } from "../../frame/code";
import { amount, percent } from "../../frame/format";
import { Bar, Card, SaveButtons } from "../../frame/parts";
import { foldRecursion } from "../../frame/recursion";
import { type Report, type Spot, spotAddress } from "./report";

const MAX_SPOTS = 8;
const MAX_STEPS = 10;

function isScalar({ instructions }: Spot): boolean {
  return !!instructions?.scalar && !instructions.vector;
}

export function HotSpots({ report, kind }: { report: Report; kind: "functions" | "loops" }) {
  const spots = report[kind].slice(0, MAX_SPOTS);
  const isLoops = kind === "loops";
  if (!spots.length) return null;
  const csv = () => [
    ["function", "place", `self (${report.unit})`, `total (${report.unit})`],
    ...spots.map((spot) => [spot.name, placeOf(spot), spot.self, spot.total]),
  ];
  return (
    <Card
      title={`Hot ${kind}`}
      note={isLoops ? "self: without inner loops and calls" : "self: without what it calls"}
      tools={<SaveButtons name={`hot-${kind}`} csv={csv} />}
    >
      <table>
        <thead>
          <tr>
            <th>{isLoops ? "Loop in" : "Function"}</th>
            <th colSpan={3} class="number">
              Self
            </th>
            <th class="number">Total</th>
          </tr>
        </thead>
        <tbody>
          {spots.map((spot) => (
            <tr key={spot.context_id}>
              <td class="wide" title={`${spot.name ?? ""} ${placeOf(spot)}`}>
                <a href={href(spotAddress(spot))}>{spot.label}</a>
                {isScalar(spot) && <span class="tag">not vectorised</span>}
                <span class="place">{placeOf(spot)}</span>
              </td>
              <td>
                <Bar share={spot.self / report.total} />
              </td>
              <td class="number note">{amount(spot.self, report.unit)}</td>
              <td class="number">{percent(spot.self, report.total)}</td>
              <td class="number note">{percent(spot.total, report.total)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Card>
  );
}

export function HotPath({ report }: { report: Report }) {
  const path = foldRecursion(report.hot_path, (step) => `${step.name ?? ""} ${placeOf(step)}`);
  const steps = path.slice(-MAX_STEPS);
  const skipped = steps[0]?.index;
  if (!steps.length) return null;
  return (
    <Card
      title="Hot path"
      note={`the costliest chain of calls${skipped ? `, after the first ${skipped}` : ""}`}
    >
      <table>
        <tbody>
          {steps.map(({ frame: step, turns }, i) => {
            const repeats = turns * step.repeats;
            const name = step.kind === "loop" || step.kind === "line" ? step.kind : step.label;
            const address = { view: "trees", context: step.context_id, everywhere: null };
            return (
              <tr key={step.context_id}>
                <td class="wide" title={step.name ?? ""} style={{ paddingLeft: 8 + 10 * i }}>
                  {isExport ? name : <a href={href(address)}>{name}</a>}
                  {repeats > 1 && <span class="tag">{repeats} deep</span>}
                  <span class="place">{placeOf(step)}</span>
                </td>
                <td>
                  <Bar share={step.total / report.total} />
                </td>
                <td class="number">{percent(step.total, report.total)}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </Card>
  );
}
