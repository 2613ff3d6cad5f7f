// SPDX-License-Identifier: BSD-3-Clause
// What hpcview/server/timeline.c answers, and the colours of its pixels.
import { SERIES_COUNT, token } from "../../frame/theme";
import type { Code, Holder, Levels } from "../charts/answers";
import { type Range, channels, mix } from "../charts/scale";

export type Lane = Holder;

export interface Slice {
  name: string;
  start: number;
  /** Null if it never ended, and the start for a mark. */
  end: number | null;
  depth: number;
}

/** A function, or the name of an interval. */
export interface Shade extends Partial<Code> {
  name: string;
  /** A function's, with nothing cut. */
  wholeName?: string;
  shade: number;
  pixels: number;
  isWaiting: boolean;
}

/** A frame that one lane was in from one column until before another. */
export type Call = [level: number, start: number, end: number, shade: number | null, name: string];

export interface Picture {
  lanes: number;
  first: number;
  count: number;
  start: number;
  end: number;
  depth: number;
  deepest: number;
  metric: string;
  isThinned: boolean;
  rows: Lane[];
  /** Row by row: GAP, OTHER, and then a letter for each of the legend. */
  pixels: string;
  legend: Shade[];
  /** By column, how many rows ran, and how many of those waited. */
  painted: number[];
  waiting: number[];
  resident: Levels | null;
  intervals?: { lane: Lane; slices: Slice[] };
  /** `heights` has the number of levels in each column. */
  calls?: { lane: Lane; levels: number; heights: number[]; bars: Call[] };
}

export interface Moment {
  lane: Lane;
  time: number;
  context: number | null;
  stack: Code[];
  intervals: Slice[];
}

const GAP = 48;
const OTHER = GAP + 1;
const FIRST_OF_LEGEND = GAP + 2;

export const otherColour = () => mix(token("surface"), token("other-work"), 0.55);

export const waitingColour = (nth = 0) =>
  mix(token("surface"), token("muted"), [0.4, 0.62, 0.26, 0.8][nth % 4] ?? 0);

/** For each of the legend. Work has colour and waiting is grey, so that a late rank stands out. A
 * function keeps its colour through zooming unless a costlier one claims it. */
export function legendColours(legend: Shade[], highlighted: string | undefined): string[] {
  const byCost = (shades: Shade[]) => [...shades].sort((a, b) => a.shade - b.shade);
  const waits = byCost(legend.filter((entry) => entry.isWaiting));
  const coloured = byCost(legend.filter((entry) => !entry.isWaiting).slice(0, SERIES_COUNT));
  const owners = Array<Shade | undefined>(SERIES_COUNT).fill(undefined);
  for (const entry of coloured) owners[entry.shade % SERIES_COUNT] ??= entry;
  for (const entry of coloured)
    if (!owners.includes(entry)) owners[owners.indexOf(undefined)] = entry;
  return legend.map((entry) => {
    const series = owners.indexOf(entry);
    const own = series >= 0 ? token(`series-${series}`) : undefined;
    if (entry.name === highlighted) return own ?? token("text");
    const colour = entry.isWaiting ? waitingColour(waits.indexOf(entry)) : (own ?? otherColour());
    return highlighted ? faded(colour) : colour;
  });
}

export const faded = (colour: string) => mix(colour, token("surface"), 0.8);

/** The place in the legend, or a negative number. */
export function legendPlace(picture: Picture, row: number, column: number): number {
  return picture.pixels.charCodeAt(row * picture.painted.length + column) - FIRST_OF_LEGEND;
}

/** A row's stretches of one colour, in columns. */
export function runsOf(picture: Picture, row: number): (Range & { place: number })[] {
  const columns = picture.painted.length;
  const runs = [];
  for (let start = 0, end = 1; end <= columns; end++) {
    const place = legendPlace(picture, row, start);
    if (end < columns && legendPlace(picture, row, end) === place) continue;
    runs.push({ start, end, place });
    start = end;
  }
  return runs;
}

export const isGap = (place: number) => place === GAP - FIRST_OF_LEGEND;

/** By itself, the loop is compiled in a moment, and only once. */
function lookUp(words: Uint32Array, letters: string, palette: Uint32Array) {
  for (let i = 0, end = letters.length; i < end; i++)
    words[i] = palette[letters.charCodeAt(i)] ?? 0;
}

/** One pixel for each of the picture's. Gaps are transparent. */
export function toBitmap(picture: Picture, colours: string[], other: string): HTMLCanvasElement {
  const palette = new Uint8Array(4 * 256);
  [other, ...colours].forEach((colour, i) =>
    palette.set([...channels(colour), 255], 4 * (OTHER + i)),
  );
  const canvas = document.createElement("canvas");
  canvas.width = picture.painted.length;
  canvas.height = picture.rows.length || 1;
  const image = new ImageData(canvas.width, canvas.height);
  lookUp(new Uint32Array(image.data.buffer), picture.pixels, new Uint32Array(palette.buffer));
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}
