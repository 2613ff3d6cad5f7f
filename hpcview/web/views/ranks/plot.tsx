// SPDX-License-Identifier: BSD-3-Clause
// The plot of a cost in each rank or thread, and what the pointer and the keys do on it.
import { useState } from "preact/hooks";
import { go, href, useAddress } from "../../frame/address";
import { amount, whole } from "../../frame/format";
import { useKeys } from "../../frame/keys";
import { useMetric } from "../../frame/run";
import { token } from "../../frame/theme";
import { onlyHolder } from "../charts/answers";
import { Drawing } from "../charts/drawing";
import { outline, span } from "../charts/pen";
import { type Range, between, clamp, convertRange, fit, lengthOf, zoomed } from "../charts/scale";
import { UNZOOMED } from "./question";
import { type Distribution, type Spread, columnAt, drawPlot, plotBox } from "./spread";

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

export function Plot({ data, isStale }: { data: Distribution; isStale: boolean }) {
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
        isStale={isStale}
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
          <a href={href(UNZOOMED)}>Show all {whole(data.holders)}</a>
        )}
      </p>
    </>
  );
}
