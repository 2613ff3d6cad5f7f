// SPDX-License-Identifier: BSD-3-Clause
// Ranges, and the arithmetic of axes, zooming and colour. Nothing here draws.
import { fixed } from "../../frame/format";

/** Of times, of items or of CSS pixels; the end is left out. */
export interface Range {
  start: number;
  end: number;
}

export const lengthOf = (range: Range) => range.end - range.start;

export const clamp = (value: number, least: number, most: number) =>
  Math.max(least, Math.min(value, most));

export const holds = (range: Range, value: number) => value >= range.start && value < range.end;

export const between = (a: number, b: number): Range => ({
  start: Math.min(a, b),
  end: Math.max(a, b),
});

/** What lies in `to` where the value lies in `from`. */
export function convert(value: number, from: Range, to: Range): number {
  return to.start + ((value - from.start) / (lengthOf(from) || 1)) * lengthOf(to);
}

export function convertRange(range: Range, from: Range, to: Range): Range {
  return { start: convert(range.start, from, to), end: convert(range.end, from, to) };
}

/** Moved, and if need be resized, to lie between 0 and `limit`. */
export function fit(range: Range, limit: number, leastLength: number): Range {
  const length = Math.min(Math.max(lengthOf(range), leastLength), limit);
  const start = clamp(range.start, 0, limit - length);
  return { start, end: start + length };
}

/** `factor` times as long, with `pivot` in the same place. */
export function zoomed(range: Range, factor: number, pivot = (range.start + range.end) / 2): Range {
  return {
    start: pivot + (range.start - pivot) * factor,
    end: pivot + (range.end - pivot) * factor,
  };
}

export const moved = (range: Range, by: number): Range => ({
  start: range.start + by,
  end: range.end + by,
});

/** The least of 1, 2 and 5 times a power of ten that is no smaller. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((lead) => lead * power >= least) ?? 10);
}

/** The multiples of `step` in the range, with its end. */
export function ticks(range: Range, step: number): number[] {
  const first = Math.ceil(range.start / step - 1e-6);
  const count = Math.floor(range.end / step + 1e-6) - first + 1;
  return Array.from({ length: count || 0 }, (_, i) => (first + i) * step);
}

/** With just the digits that tell it from a time `step` seconds away. */
export function timeLabel(time: number, step: number): string {
  return `${fixed(Math.abs(time), clamp(-Math.floor(Math.log10(step) + 1e-6), 0, 9))} s`;
}

/** Red, green and blue of "#rrggbb". */
export function channels(colour: string): number[] {
  return [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
}

/** A share of 0 gives `from`, and 1 gives `to`. */
export function mix(from: string, to: string, share: number): string {
  const ends = channels(to);
  const mixed = channels(from).map((value, i) => value + ((ends[i] ?? 0) - value) * share);
  return `#${mixed.map((value) => Math.round(value).toString(16).padStart(2, "0")).join("")}`;
}

/** Text that can be read on that colour. */
export function inkOn(colour: string): string {
  const [red = 0, green = 0, blue = 0] = channels(colour);
  return 0.3 * red + 0.59 * green + 0.11 * blue > 135 ? "#10141c" : "#ffffff";
}
