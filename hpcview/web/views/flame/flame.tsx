// SPDX-License-Identifier: BSD-3-Clause
// The flame graph, from the outermost call down. The address holds `zoom`, `search` and `colour`.
import "./flame.css";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { go, href, numberOf, useAddress } from "../../frame/address";
import { isExport, useApi } from "../../frame/api";
import { penFor, useIsWorthWaiting, useSize } from "../../frame/canvas";
import { amount, count, percent } from "../../frame/format";
import type { KeyList } from "../../frame/help";
import { useKeys } from "../../frame/keys";
import { type Module, moduleColours, moduleName, useModules } from "../../frame/modules";
import { Choice, Empty, Loaded, SaveButtons, Tooltip, chosen } from "../../frame/parts";
import { useMetric, useRun } from "../../frame/run";
import { SearchField, matchesSearch, useFound } from "../../frame/search";
import { useTheme } from "../../frame/theme";
import {
  type Box,
  type FlameAnswer,
  type Placed,
  boxAt,
  boxesOf,
  neighbour,
  place,
  rowHeightFor,
} from "./layout";
import { type Tint, byChange, byModule, paint } from "./paint";

export const flameKeys: KeyList = [
  ["↑ ↓ ← →", "Move among the boxes"],
  ["Enter", "Zoom to the box; so does a click"],
  ["Backspace", "Zoom out"],
  ["/", "Search"],
];

const COLOURINGS = { module: "By module", change: "By change" };

function Details({ box, total, module }: { box: Box; total: number; module: Module | undefined }) {
  const { unit } = useMetric();
  const [before = 0, after = 0, exceedsNoise] = box.change ?? [];
  return (
    <>
      <strong title={box.name}>{box.label}</strong>
      <span class="note">{module?.path && moduleName(module)}</span>
      <span>
        Total {amount(box.total, unit)} ({percent(box.total, total)})
      </span>
      {box.depth > 0 && (
        <span>
          Self {amount(box.self, unit)} ({percent(box.self, total)})
        </span>
      )}
      {box.change && (
        <span>
          From {amount(before, unit)} to {amount(after, unit)}
          {!exceedsNoise && ", within the noise of sampling"}
        </span>
      )}
    </>
  );
}

function Legend({ entries }: { entries: [name: string, token: string][] }) {
  return (
    <div class="legend">
      {entries.map(([name, colour]) => (
        <span key={name}>
          <span class="swatch" style={{ background: `var(--${colour})` }} />
          {name}
        </span>
      ))}
    </div>
  );
}

function legendOf(modules: Module[], placed: Placed[], isByChange: boolean): [string, string][] {
  if (isByChange)
    return [
      ["grew", "grew"],
      ["shrank", "shrank"],
      ["within the noise of sampling", "series-other"],
    ];
  const colours = moduleColours(modules);
  return modules.flatMap((it) => {
    const colour = colours.get(it.id);
    const isSeen = placed.some(({ module, width }) => module === it.id && width >= 3);
    return colour && isSeen ? [[moduleName(it), colour]] : [];
  });
}

function useScene(width: number) {
  const address = useAddress();
  const wantsChange = chosen(COLOURINGS, address.colour) === "change";
  const hasOld = useRun().oldRuns.length > 0;
  const query = { zoom: address.zoom, parts: 2 * width, change: wantsChange && hasOld };
  const answer = useApi<FlameAnswer>("flame", width ? query : null);
  const boxes = useMemo(() => (answer.data ? boxesOf(answer.data) : []), [answer.data]);
  // If the server is slow to add the finer boxes, those at hand are zoomed meanwhile.
  const isAhead = !useIsWorthWaiting(answer.loading) && answer.loading;
  const wanted = isAhead || isExport ? (numberOf(address.zoom) ?? null) : answer.data?.zoom;
  const zoom = boxes.find(({ context }) => context === wanted) ?? boxes[0];
  const placed = useMemo(
    () => (zoom?.total ? place(boxes, zoom, width) : []),
    [boxes, zoom, width],
  );
  return { answer, root: boxes[0], zoom, placed, wantsChange, lacksOld: wantsChange && !hasOld };
}

export function Flame() {
  const { search } = useAddress();
  const theme = useTheme();
  const metric = useMetric();
  const scroller = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(scroller);
  const { answer, root, zoom, placed, wantsChange, lacksOld } = useScene(size.width);
  const modules = useModules().data?.modules;
  const found = useFound().data;
  const [top, setTop] = useState(0);
  const [pointed, setPointed] = useState<{ box: Placed; x?: number; y?: number }>();
  const depth = placed.reduce((deepest, box) => Math.max(deepest, box.depth), 0);
  const rowHeight = rowHeightFor(depth + 1, size.height);
  const cursor = placed.find((box) => box === pointed?.box);
  const current = cursor ?? placed.find(({ context }) => context === zoom?.context);

  useLayoutEffect(() => {
    if (!canvas.current || !size.width) return;
    const plain = root?.change ? byChange(root.change[0]) : byModule(moduleColours(modules ?? []));
    const lit: Tint = (box) =>
      matchesSearch(box.name, search) ? ["hot", 1] : [plain(box)[0], 0.16];
    const tint = search ? lit : plain;
    paint(penFor(canvas.current, size), {
      placed,
      tint,
      cursor,
      total: root?.total ?? 0,
      rowHeight,
      top,
      height: size.height,
    });
  }, [placed, modules, search, cursor, top, size, theme]);

  const under = (event: MouseEvent) =>
    boxAt(placed, event.offsetX, Math.floor((event.offsetY + top) / rowHeight));
  const zoomTo = (box: Box | undefined) => {
    if (box) go({ zoom: box.context, context: box.context, everywhere: null });
  };
  const move = (find: (from: Placed) => Placed | undefined) => () => {
    const box = current && find(current);
    if (!box) return;
    setPointed({ box });
    const y = box.depth * rowHeight;
    scroller.current?.scrollTo(0, Math.min(Math.max(top, y + rowHeight - size.height), y));
  };
  useKeys({
    ArrowUp: move(({ left, width, depth }) => boxAt(placed, left + width / 2, depth - 1)),
    ArrowDown: move(({ left, depth }) => boxAt(placed, left + 0.25, depth + 1)),
    ArrowLeft: move((from) => neighbour(placed, from, -1)),
    ArrowRight: move((from) => neighbour(placed, from, 1)),
    Enter: () => zoomTo(current),
    Backspace: () => zoomTo(zoom && boxAt(placed, size.width / 2, zoom.depth - 1)),
  });

  const csv = () => [
    [
      "depth",
      "function",
      `start (${metric.unit})`,
      `total (${metric.unit})`,
      `self (${metric.unit})`,
    ],
    ...placed.map(({ depth, name, start, total, self }) => [depth, name, start, total, self]),
  ];
  const details = current && root && (
    <Details
      box={current}
      total={root.total}
      module={modules?.find(({ id }) => id === current.module)}
    />
  );
  return (
    <>
      <div class="toolbar">
        {!isExport && (
          <Choice
            label="Colour"
            options={COLOURINGS}
            value={wantsChange ? "change" : "module"}
            onChange={(colour) => go({ colour })}
          />
        )}
        <SearchField />
        {found && (
          <span role="status">
            {percent(found.cost, found.total)} in {count(found.count, "function")}
          </span>
        )}
        {zoom !== root && <button onClick={() => zoomTo(root)}>Reset zoom</button>}
        <span class="spacer" />
        <Legend entries={legendOf(modules ?? [], placed, wantsChange)} />
        <SaveButtons name="flame-graph" csv={csv} image={scroller} />
      </div>
      <div class="pane flame">
        <Loaded answer={answer}>
          {({ isCut }) => (
            <>
              {isCut && (
                <div class="warning">The deepest calls are left out. Zoom in to see them.</div>
              )}
              {!root?.total && (
                <Empty title={`No ${metric.label} here`}>Choose another metric or selection.</Empty>
              )}
            </>
          )}
        </Loaded>
        {lacksOld && (
          <div class="warning">
            There is no run to compare with. Start the viewer as <code>hpcview NEW --old OLD</code>.
          </div>
        )}
        <div
          class="flame-scroller"
          ref={scroller}
          onScroll={(event) => setTop(event.currentTarget.scrollTop)}
        >
          <div style={{ height: Math.max((depth + 1) * rowHeight, size.height) }}>
            <canvas
              ref={canvas}
              role="img"
              aria-label="Flame graph"
              style={{ cursor: cursor && "pointer" }}
              onMouseMove={(event) => {
                const box = under(event);
                setPointed(box && { box, x: event.clientX, y: event.clientY });
              }}
              onMouseLeave={() => setPointed(undefined)}
              onClick={(event) => zoomTo(under(event))}
            />
          </div>
        </div>
        <footer>
          {details}
          <span class="spacer" />
          {current?.depth && !isExport ? (
            <a href={href({ view: "trees", context: current.context, everywhere: null })}>
              Show its source
            </a>
          ) : (
            <span class="note">Each box calls those below it. Click one to zoom.</span>
          )}
        </footer>
        {cursor && pointed?.x !== undefined && pointed.y !== undefined && (
          <Tooltip x={pointed.x} y={pointed.y}>
            {details}
          </Tooltip>
        )}
      </div>
    </>
  );
}
