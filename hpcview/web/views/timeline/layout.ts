// SPDX-License-Identifier: BSD-3-Clause
// Where the timeline's strips lie, and what is under a point.
import type { Size } from "../../frame/canvas";
import type { Point } from "../charts/drawing";
import { span } from "../charts/pen";
import { type Range, clamp, convert, holds } from "../charts/scale";
import type { Lane, Picture } from "./picture";

export const GUTTER = 140;
export const LEVEL_HEIGHT = 18;
const AXIS_HEIGHT = 30;
const STRIP_HEIGHT = 46;
const STRIP_GAP = 12;
const TALLEST_LANE = 180;

/** The part of the run that is in sight. */
export interface Sight {
  time: Range;
  lanes: Range;
}

/** In CSS pixels. A strip that is absent is empty. */
export interface Layout {
  x: Range;
  all: Range;
  intervals: Range;
  lanes: Range;
  calls: Range;
  activity: Range;
  memory: Range;
}

export const timeAxis = (size: Size): Range => ({
  start: GUTTER,
  end: Math.max(size.width - 12, GUTTER + 1),
});

/** A row is then at least a pixel high, whichever strips there are. */
export const rowsFor = (size: Size) => clamp(Math.floor((size.height - 240) / 2), 40, 1024);

export function layOut(size: Size, picture: Picture | undefined): Layout {
  const slices = picture?.intervals?.slices;
  const nesting = slices?.reduce(
    (most, { depth, start, end }) => Math.max(most, end === start ? 0 : depth),
    0,
  );
  const heights = {
    intervals: nesting === undefined ? 0 : (nesting + 1) * LEVEL_HEIGHT + 8,
    lanes: 0,
    calls: (picture?.calls?.levels ?? 0) * LEVEL_HEIGHT,
    activity: picture?.calls ? STRIP_HEIGHT : 0,
    memory: picture?.resident ? STRIP_HEIGHT : 0,
  };
  const taken = Object.values(heights).reduce(
    (sum, height) => sum + (height && height + STRIP_GAP),
    0,
  );
  const room = size.height - AXIS_HEIGHT - STRIP_GAP - taken;
  heights.lanes = Math.max(Math.min(room, (picture?.count ?? 1) * TALLEST_LANE), 40);
  let top = AXIS_HEIGHT;
  const next = (height: number) => {
    const range = span(top, height);
    top += height && height + STRIP_GAP;
    return range;
  };
  return {
    x: timeAxis(size),
    intervals: next(heights.intervals),
    lanes: next(heights.lanes),
    calls: next(heights.calls),
    activity: next(heights.activity),
    memory: next(heights.memory),
    all: { start: AXIS_HEIGHT, end: top - STRIP_GAP },
  };
}

/** The picture's row under a point, or -1. The picture may lag behind the sight. */
export function rowAt(point: Point, layout: Layout, sight: Sight, picture: Picture): number {
  const lane = convert(point.y, layout.lanes, sight.lanes);
  const drawn = span(picture.first, picture.count);
  if (!holds(layout.lanes, point.y) || !holds(drawn, lane)) return -1;
  return Math.floor(convert(lane, drawn, span(0, picture.rows.length)));
}

export function laneAt(
  point: Point,
  layout: Layout,
  sight: Sight,
  picture: Picture,
): Lane | undefined {
  if (holds(layout.calls, point.y)) return picture.calls?.lane;
  if (holds(layout.intervals, point.y)) return picture.intervals?.lane;
  return picture.rows[rowAt(point, layout, sight, picture)];
}

export function columnAt(time: number, picture: Picture): number {
  return Math.floor(convert(time, picture, span(0, picture.painted.length)));
}
