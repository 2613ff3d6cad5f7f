// SPDX-License-Identifier: BSD-3-Clause
// What is wrong with the run, with links to the evidence.
import { type Changes, href } from "../../frame/address";
import { isExport } from "../../frame/api";
import { seconds } from "../../frame/format";
import { Card } from "../../frame/parts";
import type { Finding } from "./report";

function evidence({ kind, metric, where, cause }: Finding): [string, Changes][] {
  const tree = { view: "trees", everywhere: null };
  const ranks = { view: "ranks", everywhere: null };
  const links: [string, Changes][] = [];
  if (cause) links.push(["The cause", { ...tree, context: cause.context_id }]);
  const there = { metric, context: where?.context_id };
  if (kind === "serial-first-touch" || kind === "remote-memory") {
    links.push(["The data", { view: "data", ...there }]);
  } else {
    if (where) links.push(["Where it shows", { ...tree, ...there }]);
    links.push(["By rank and thread", { ...ranks, ...there }]);
  }
  if (kind === "memory-growth") links.push(["Memory over time", { view: "data" }]);
  if (kind === "shared-core" || kind === "migration")
    links.push(["Placement", { view: "ranks", panel: "placement" }]);
  return isExport ? [] : links;
}

export function Findings({ findings }: { findings: Finding[] }) {
  if (!findings.length) return null;
  return (
    <Card title="Findings" note="the most time at stake first">
      <ol class="findings">
        {findings.map((finding, i) => (
          <li key={finding.text}>
            <span class="rank">{i + 1}</span>
            <div>
              <p>{finding.text}</p>
              <p class="links">
                {evidence(finding).map(([label, address]) => (
                  <a key={label} href={href(address)}>
                    {label}
                  </a>
                ))}
              </p>
            </div>
            {finding.seconds > 0 && (
              <span class="stake">
                <strong>{seconds(finding.seconds)}</strong> at stake
              </span>
            )}
          </li>
        ))}
      </ol>
    </Card>
  );
}
