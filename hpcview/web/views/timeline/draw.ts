// SPDX-License-Identifier: BSD-3-Clause
// Draws the timeline's strips. The picture is stretched to the sight until a newer one comes.
import { bytes } from "../../frame/format";
import { token } from "../../frame/theme";
import { type Pen, clipped, fill, inset, middle, outline, span, write } from "../charts/pen";
import {
  type Range,
  convert,
  convertRange,
  holds,
  inkOn,
  lengthOf,
  mix,
  roundStep,
  ticks,
  timeLabel,
} from "../charts/scale";
import { GUTTER, LEVEL_HEIGHT, type Layout, type Sight } from "./layout";
import { type Picture, otherColour, runsOf, waitingColour } from "./picture";

export interface Scene {
  layout: Layout;
  sight: Sight;
  picture: Picture;
  bitmap: HTMLCanvasElement;
  colours: string[];
  selected: Range | null;
  pinned: { lane: number; time: number } | null;
}

const LEAST_LABELLED = 36;

const xOfTimes = ({ sight, layout }: Scene, times: Range) =>
  convertRange(times, sight.time, layout.x);

function xOfColumns(scene: Scene, columns: Range): Range {
  const { picture } = scene;
  return xOfTimes(scene, convertRange(columns, span(0, picture.painted.length), picture));
}

function yOfRows({ picture, sight, layout }: Scene, rows: Range): Range {
  const lanes = convertRange(
    rows,
    span(0, picture.rows.length),
    span(picture.first, picture.count),
  );
  return convertRange(lanes, sight.lanes, layout.lanes);
}

function writeInGutter(pen: Pen, text: string, y: number, bold = false) {
  const colour = token(bold ? "text" : "muted");
  write(pen, text, GUTTER - 10, y, { align: "right", width: GUTTER - 14, bold, colour });
}

function drawTitle(pen: Pen, y: Range, title: string, note: string) {
  writeInGutter(pen, title, y.start + 8, true);
  if (lengthOf(y) > 24) writeInGutter(pen, note, y.start + 23);
}

function labelBar(pen: Pen, scene: Scene, name: string, colour: string, x: Range, y: Range) {
  const start = Math.max(x.start, scene.layout.x.start);
  const width = Math.min(x.end, scene.layout.x.end) - start;
  if (width >= LEAST_LABELLED)
    write(pen, name, start + 5, middle(y), { width: width - 8, colour: inkOn(colour) });
}

function drawAxis(pen: Pen, { sight, layout }: Scene) {
  const step = roundStep((100 * lengthOf(sight.time)) / lengthOf(layout.x));
  for (const time of ticks(sight.time, step)) {
    const x = Math.round(convert(time, sight.time, layout.x));
    fill(pen, token("border"), span(x, 1), { start: 8, end: layout.all.end });
    if (x < layout.x.end - 50) write(pen, timeLabel(time, step), x + 5, 15);
  }
}

function labelRuns(pen: Pen, scene: Scene, row: number) {
  const { picture, colours } = scene;
  const y = yOfRows(scene, span(row, 1));
  for (const run of runsOf(picture, row)) {
    const [entry, colour] = [picture.legend[run.place], colours[run.place]];
    if (entry && colour && lengthOf(run) >= LEAST_LABELLED)
      labelBar(pen, scene, entry.name, colour, xOfColumns(scene, run), y);
  }
}

function drawLanes(pen: Pen, scene: Scene) {
  const { layout, picture } = scene;
  const x = xOfTimes(scene, picture);
  const y = yOfRows(scene, span(0, picture.rows.length));
  const rowHeight = lengthOf(y) / picture.rows.length;
  clipped(pen, { x: layout.x, y: layout.lanes }, () => {
    pen.imageSmoothingEnabled = false;
    pen.drawImage(scene.bitmap, x.start, y.start, lengthOf(x), lengthOf(y));
    if (rowHeight < 6) return;
    picture.rows.forEach((lane, row) => {
      const gap = rowHeight > 20 && picture.rows[row - 1]?.rank !== lane.rank ? 4 : 1;
      if (row)
        fill(
          pen,
          token("surface"),
          layout.x,
          span(Math.round(y.start + row * rowHeight - gap / 2), gap),
        );
      if (rowHeight >= 14) labelRuns(pen, scene, row);
    });
  });
  const step = rowHeight >= 14 ? 1 : Math.ceil(28 / rowHeight);
  for (let row = Math.floor(step / 2); row < picture.rows.length; row += step) {
    const at = middle(yOfRows(scene, span(row, 1)));
    const lane = picture.rows[row];
    if (lane && holds(layout.lanes, at))
      writeInGutter(pen, lane.label, at, lane.id === scene.pinned?.lane);
  }
}

function drawIntervals(pen: Pen, scene: Scene) {
  const { layout, picture } = scene;
  if (!picture.intervals) return;
  drawTitle(pen, layout.intervals, "Intervals", picture.intervals.lane.label);
  const { slices } = picture.intervals;
  const colour = mix(token("surface"), token("accent"), 0.3);
  const markColour = token("text");
  clipped(pen, { x: layout.x, y: layout.intervals }, () => {
    for (const { name, start, end, depth } of slices) {
      const x = xOfTimes(scene, { start, end: end ?? picture.end });
      if (end === start) {
        fill(pen, markColour, span(x.start - 1, 2), span(layout.intervals.start, 7));
        continue;
      }
      const y = span(layout.intervals.start + 8 + depth * LEVEL_HEIGHT, LEVEL_HEIGHT - 1);
      fill(pen, colour, span(x.start, Math.max(lengthOf(x) - 1, 1)), y);
      labelBar(pen, scene, name, colour, x, y);
    }
  });
}

/** A column for each value, which is a share of the strip's height, downwards if negative. */
function drawProfile(pen: Pen, colour: string, x: Range, y: Range, shares: number[]) {
  const width = lengthOf(x) / shares.length;
  const base = shares.some((share) => share < 0) ? y.start : y.end;
  pen.beginPath();
  pen.moveTo(x.start, base);
  shares.forEach((share, i) => {
    const height = base - share * lengthOf(y);
    if (share !== shares[i - 1]) pen.lineTo(x.start + i * width, height);
    if (share !== shares[i + 1]) pen.lineTo(x.start + (i + 1) * width, height);
  });
  pen.lineTo(x.end, base);
  pen.fillStyle = colour;
  pen.fill();
}

function drawCalls(pen: Pen, scene: Scene) {
  const { layout, picture, colours } = scene;
  if (!picture.calls) return;
  const { lane, levels, heights, bars } = picture.calls;
  drawTitle(pen, layout.calls, "Calls", lane.label);
  const outer = token("border");
  const colourOf = new Map(picture.legend.map((entry, i) => [entry.shade, colours[i]]));
  const other = otherColour();
  clipped(pen, { x: layout.x, y: layout.calls }, () => {
    const shares = heights.map((height) => -height / levels);
    drawProfile(
      pen,
      mix(token("surface"), outer, 0.7),
      xOfTimes(scene, picture),
      layout.calls,
      shares,
    );
    for (const [level, start, end, shade, name] of bars) {
      const x = inset(xOfColumns(scene, { start, end }), 1);
      const y = span(layout.calls.start + level * LEVEL_HEIGHT, LEVEL_HEIGHT - 1);
      const colour = shade === null ? outer : (colourOf.get(shade) ?? other);
      fill(pen, colour, x, y);
      labelBar(pen, scene, name, colour, x, y);
    }
  });
}

/** Each column takes the mean of its group, as a few lanes would only flicker. */
function smoothed(values: number[], group: number): number[] {
  if (group === 1) return values;
  return values.map((_, i) => {
    const near = values.slice(i - (i % group), i - (i % group) + group);
    return near.reduce((sum, value) => sum + value) / near.length;
  });
}

function drawActivity(pen: Pen, scene: Scene) {
  const { layout, picture } = scene;
  if (!lengthOf(layout.activity)) return;
  const { painted, waiting, rows } = picture;
  const working = painted.map((count, i) => count - (waiting[i] ?? 0));
  const layers = [
    [painted, waitingColour()],
    [working, mix(token("surface"), token("text"), 0.7)],
  ] as const;
  drawTitle(pen, layout.activity, "Working", "share of the lanes");
  clipped(pen, { x: layout.x, y: layout.activity }, () => {
    for (const [counts, colour] of layers) {
      const shares = smoothed(counts, Math.ceil(16 / rows.length)).map(
        (count) => count / rows.length,
      );
      drawProfile(pen, colour, xOfTimes(scene, picture), layout.activity, shares);
    }
  });
}

function drawMemory(pen: Pen, scene: Scene) {
  const { layout, picture } = scene;
  const levels = picture.resident;
  if (!levels) return;
  drawTitle(pen, layout.memory, "Resident memory", `up to ${bytes(levels.peak)}`);
  clipped(pen, { x: layout.x, y: layout.memory }, () => {
    for (const [values, strength] of [
      [levels.most, 0.25],
      [levels.mean, 0.5],
    ] as const) {
      const shares = values.map((value) => (value ?? 0) / levels.peak);
      const colour = mix(token("surface"), token("accent"), strength);
      drawProfile(pen, colour, xOfTimes(scene, picture), layout.memory, shares);
    }
  });
}

function drawMarks(pen: Pen, scene: Scene) {
  const { layout, selected, pinned, picture } = scene;
  clipped(pen, { x: layout.x, y: span(0, layout.all.end + 2) }, () => {
    if (selected) {
      const x = xOfTimes(scene, selected);
      const veil = `${token("surface")}b0`;
      fill(pen, veil, { start: 0, end: x.start }, layout.all);
      fill(pen, veil, { start: x.end, end: layout.x.end }, layout.all);
      fill(pen, token("accent"), x, span(layout.all.start - 5, 4));
      outline(pen, token("accent"), x, layout.all);
    }
    if (!pinned) return;
    const x = xOfTimes(scene, span(pinned.time, 0)).start;
    const row = picture.rows.findIndex((lane) => lane.id === pinned.lane);
    fill(pen, token("text"), span(x - 0.5, 1), layout.all);
    if (row >= 0) outline(pen, token("text"), span(x - 4, 8), yOfRows(scene, span(row, 1)));
  });
}

export function drawTimeline(pen: Pen, scene: Scene) {
  for (const draw of [
    drawAxis,
    drawIntervals,
    drawLanes,
    drawCalls,
    drawActivity,
    drawMemory,
    drawMarks,
  ])
    draw(pen, scene);
}
