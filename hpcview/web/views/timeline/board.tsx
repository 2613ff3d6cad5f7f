// SPDX-License-Identifier: BSD-3-Clause
// The timeline's canvas, and what the pointer does on it.
import { useCallback, useRef } from "preact/hooks";
import { go } from "../../frame/address";
import type { Size } from "../../frame/canvas";
import { bytes, percent, seconds } from "../../frame/format";
import { token } from "../../frame/theme";
import { type Drag, Drawing, type Point } from "../charts/drawing";
import { type Pen, outline, span } from "../charts/pen";
import {
  type Range,
  between,
  clamp,
  convert,
  convertRange,
  holds,
  lengthOf,
  moved,
  zoomed,
} from "../charts/scale";
import { type Scene, drawTimeline } from "./draw";
import { GUTTER, LEVEL_HEIGHT, columnAt, laneAt, rowAt } from "./layout";
import { type Slice, isGap, legendPlace } from "./picture";
import { type SightControl, roundTime } from "./sight";

export const TOOLS = { select: "Select", zoom: "Zoom", pan: "Pan" };

export interface Spot {
  lane: number;
  time: number;
}

const timeAt = ({ layout, sight }: Scene, x: number) =>
  convert(clamp(x, layout.x.start, layout.x.end), layout.x, sight.time);

/** Times are those of the middle of a column, so that the stack is the one that is drawn. */
function spotAt(scene: Scene, point: Point): Spot | null {
  const { layout, sight, picture } = scene;
  const lane = laneAt(point, layout, sight, picture);
  const column = columnAt(timeAt(scene, point.x), picture);
  const time = convert(column + 0.5, span(0, picture.painted.length), picture);
  return lane ? { lane: lane.id, time: Number(time.toFixed(9)) } : null;
}

function sliceAt(scene: Scene, { x, y }: Point): Slice | undefined {
  if (!holds(scene.layout.intervals, y)) return undefined;
  const level = Math.floor((y - scene.layout.intervals.start - 8) / LEVEL_HEIGHT);
  const near = { start: timeAt(scene, x - 2), end: timeAt(scene, x + 2) };
  return scene.picture.intervals?.slices.find(
    ({ start, end, depth }) =>
      (end === start ? -1 : depth) === level &&
      start <= near.end &&
      (end ?? Infinity) >= near.start,
  );
}

function describe(scene: Scene, point: Point): string | undefined {
  const { layout, sight, picture } = scene;
  if (!holds(layout.x, point.x)) return undefined;
  const time = timeAt(scene, point.x);
  const column = columnAt(time, picture);
  const slice = sliceAt(scene, point);
  if (slice)
    return slice.end === null || slice.end === slice.start
      ? slice.name
      : `${slice.name}: ${seconds(slice.end - slice.start)}`;
  if (holds(layout.calls, point.y)) {
    const level = Math.floor((point.y - layout.calls.start) / LEVEL_HEIGHT);
    return picture.calls?.bars.find(
      ([at, start, end]) => at === level && holds({ start, end }, column),
    )?.[4];
  }
  if (holds(layout.activity, point.y)) {
    const [painted = 0, waiting = 0] = [picture.painted[column], picture.waiting[column]];
    const share = (rows: number) => percent(rows, picture.rows.length);
    return `${share(painted - waiting)} working, ${share(waiting)} in MPI or waiting`;
  }
  if (holds(layout.memory, point.y) && picture.resident) {
    const at = Math.floor(convert(time, picture, span(0, picture.resident.most.length)));
    const [most, mean] = [picture.resident.most[at], picture.resident.mean[at]];
    return most && mean
      ? `${bytes(most)} in the largest rank, ${bytes(mean)} on average`
      : undefined;
  }
  const row = rowAt(point, layout, sight, picture);
  const place = legendPlace(picture, row, column);
  return row < 0 || isGap(place) ? undefined : picture.legend[place]?.name;
}

/** A drag along one axis leaves the other as it is. */
function draggedBox({ layout }: Scene, { from, to }: Drag): { x: Range; y: Range } {
  const within = (value: number, range: Range) => clamp(value, range.start, range.end);
  const x = between(within(from.x, layout.x), within(to.x, layout.x));
  const y = between(within(from.y, layout.lanes), within(to.y, layout.lanes));
  return { x: lengthOf(x) > 4 ? x : layout.x, y: lengthOf(y) > 12 ? y : layout.lanes };
}

interface Props {
  scene: Scene | null;
  control: SightControl;
  isLoading: boolean;
  tool: keyof typeof TOOLS;
  onSize: (size: Size) => void;
  onPoint: (spot: Spot | null) => void;
}

export function Board({ scene, control, isLoading, tool, onSize, onPoint }: Props) {
  const grabbed = useRef<SightControl["sight"] | null>(null);
  const classes = `board ${tool === "pan" ? "pannable" : "zoomable"}`;
  const toolOf = ({ from }: Drag) => (from.x < GUTTER && tool === "select" ? "zoom" : tool);
  const draw = useCallback(
    (pen: Pen, _: Size, drag: Drag | null) => {
      if (!scene) return;
      const box = drag && draggedBox(scene, drag);
      const selected =
        box && toolOf(drag) === "select" && convertRange(box.x, scene.layout.x, scene.sight.time);
      drawTimeline(pen, selected ? { ...scene, selected } : scene);
      if (box && toolOf(drag) === "zoom") outline(pen, token("text"), box.x, box.y);
    },
    [scene, tool],
  );
  if (!scene) return <Drawing label="Timeline" class={classes} draw={draw} onSize={onSize} />;
  const { layout, sight } = scene;
  const select = (times: Range) =>
    go({ from: roundTime(times.start, sight.time), to: roundTime(times.end, sight.time) });

  const pan = ({ from, to }: Drag) => {
    const { time, lanes } = (grabbed.current ??= sight);
    control.glide({
      time: moved(time, ((from.x - to.x) / lengthOf(layout.x)) * lengthOf(time)),
      lanes: moved(lanes, ((from.y - to.y) / lengthOf(layout.lanes)) * lengthOf(lanes)),
    });
  };
  const drop = (drag: Drag) => {
    const box = draggedBox(scene, drag);
    const time = convertRange(box.x, layout.x, sight.time);
    const lanes = convertRange(box.y, layout.lanes, sight.lanes);
    grabbed.current = null;
    if (toolOf(drag) === "select" && box.x !== layout.x) select(time);
    if (toolOf(drag) === "zoom")
      control.jump({
        time,
        lanes: { start: Math.floor(lanes.start + 1e-6), end: Math.ceil(lanes.end - 1e-6) },
      });
  };
  const click = (point: Point) => {
    const slice = sliceAt(scene, point);
    if (slice && slice.end !== slice.start)
      select({ start: slice.start, end: slice.end ?? sight.time.end });
    else go({ lane: null, time: null, ...spotAt(scene, point) }, { replace: true });
  };
  const wheel = (point: Point, event: WheelEvent) => {
    event.preventDefault();
    const unit = event.deltaMode ? 30 : 1; /* lines, in Firefox */
    const [across, down] = [event.deltaX * unit, event.deltaY * unit];
    const factor = Math.exp(clamp(down, -200, 200) / 400);
    if (event.shiftKey || Math.abs(across) > Math.abs(down)) {
      const by = ((across || down) / lengthOf(layout.x)) * lengthOf(sight.time);
      control.glide({ time: moved(sight.time, by) });
    } else if (event.altKey || point.x < layout.x.start) {
      const count = lengthOf(sight.lanes);
      const whole = down < 0 ? Math.floor(count * factor) : Math.ceil(count * factor);
      control.glide({
        lanes: zoomed(sight.lanes, whole / count, convert(point.y, layout.lanes, sight.lanes)),
      });
    } else {
      control.glide({ time: zoomed(sight.time, factor, timeAt(scene, point.x)) });
    }
  };
  return (
    <Drawing
      label="Timeline"
      class={classes}
      draw={draw}
      isStale={isLoading && !control.isGliding}
      tip={(point) => describe(scene, point)}
      onSize={onSize}
      onPoint={(point) => onPoint(point && holds(layout.x, point.x) ? spotAt(scene, point) : null)}
      onClick={click}
      onDrag={(drag) => {
        if (tool === "pan") pan(drag);
      }}
      onDrop={drop}
      onWheel={wheel}
    />
  );
}
