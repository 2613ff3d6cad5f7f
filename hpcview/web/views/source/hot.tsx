// SPDX-License-Identifier: BSD-3-Clause
// In an exported file, which has no trees: the hot functions and loops beside their source.
import { href, numberOf, useAddress } from "../../frame/address";
import { useApi } from "../../frame/api";
import { placeOf } from "../../frame/code";
import { percent } from "../../frame/format";
import { type Report, spotAddress } from "../overview/report";
import { Source, useCode } from "./source";

export function HotSource() {
  const report = useApi<Report>("overview").data;
  const context = numberOf(useAddress().context) ?? report?.functions[0]?.context_id;
  return (
    <div class="pane hot-source">
      <nav>
        {(["functions", "loops"] as const).map((kind) => [
          <h3 key={kind}>Hot {kind}</h3>,
          report?.[kind].map((spot) => (
            <a
              key={spot.context_id}
              href={href(spotAddress(spot))}
              aria-current={spot.context_id === context}
            >
              <span class="clipped">
                {spot.label}
                <span class="place">{placeOf(spot)}</span>
              </span>
              <span class="number">{percent(spot.self, report.total)}</span>
            </a>
          )),
        ])}
      </nav>
      <Source {...useCode(context, true)} />
    </div>
  );
}
