// SPDX-License-Identifier: BSD-3-Clause
// A list of any length that draws only the rows in sight.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useSize } from "./canvas";

const SPARE_ROWS = 8;

export interface Range {
  first: number;
  end: number;
}

export function Rows(props: {
  count: number;
  rowHeight: number;
  /** It is scrolled into sight whenever `key` changes. */
  reveal?: { index: number; key: unknown } | undefined;
  onRange?: (range: Range) => void;
  role: "treegrid" | "table";
  label: string;
  children: (range: Range) => ComponentChildren;
}) {
  const { count, rowHeight, reveal, onRange } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const { height } = useSize(scroller);
  const [top, setTop] = useState(0);
  const first = Math.max(Math.min(Math.floor(top / rowHeight), count) - SPARE_ROWS, 0);
  const end = Math.min(Math.ceil((top + height) / rowHeight) + SPARE_ROWS, count);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element || !reveal || !height) return;
    const above = element.scrollTop - reveal.index * rowHeight;
    const below = rowHeight - above - height;
    if (Math.max(above, below) > 2 * rowHeight) element.scrollTop -= above + height / 3;
    else if (above > 0) element.scrollTop -= above;
    else if (below > 0) element.scrollTop += below;
    setTop(element.scrollTop);
  }, [reveal?.key, height > 0]);
  useLayoutEffect(() => onRange?.({ first, end }), [first, end]);

  return (
    <div
      ref={scroller}
      class="rows"
      role={props.role}
      aria-label={props.label}
      aria-rowcount={count}
      tabIndex={0}
      onScroll={(event) => setTop(event.currentTarget.scrollTop)}
    >
      <div style={{ height: count * rowHeight, paddingTop: first * rowHeight }}>
        {props.children({ first, end })}
      </div>
    </div>
  );
}

export function indices({ first, end }: Range): number[] {
  return Array.from({ length: Math.max(end - first, 0) }, (_, i) => first + i);
}
