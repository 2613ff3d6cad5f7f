// SPDX-License-Identifier: BSD-3-Clause
// Text, boxes and axes on a canvas, in the theme's colours. Positions are CSS pixels.
import { token } from "../../frame/theme";
import { type Range, clamp, convert, lengthOf, roundStep, ticks } from "./scale";

export type Pen = CanvasRenderingContext2D;

export interface Box {
  x: Range;
  y: Range;
}

export const span = (start: number, length: number): Range => ({ start, end: start + length });

export const middle = (range: Range) => (range.start + range.end) / 2;

export function fill(pen: Pen, colour: string, x: Range, y: Range) {
  pen.fillStyle = colour;
  pen.fillRect(x.start, y.start, lengthOf(x), lengthOf(y));
}

export function outline(pen: Pen, colour: string, x: Range, y: Range) {
  pen.strokeStyle = colour;
  pen.lineWidth = 1.5;
  pen.strokeRect(x.start, y.start, lengthOf(x), lengthOf(y));
}

/** With a gap of up to that many pixels to its neighbours, if it is large enough for one. */
export function inset(range: Range, gap: number): Range {
  const each = lengthOf(range) < 4 ? 0 : clamp(lengthOf(range) / 8, 0.5, gap / 2);
  return { start: range.start + each, end: range.end - each };
}

export interface TextStyle {
  colour?: string;
  align?: CanvasTextAlign;
  /** A longer text is cut short. */
  width?: number;
  bold?: boolean;
}

/** Drops the namespaces before a class, then the end, until the text fits that width. */
export function shorten(pen: Pen, whole: string, width: number): string {
  const text = whole.slice(0, Math.max(Math.ceil(width), 0)); // no letter is narrower than a pixel
  const needed = pen.measureText(text).width;
  if (needed <= width) return text;
  const bare = whole.replace(/^([\w.]+::(?=.*::)|std::)/, "");
  if (bare !== whole) return shorten(pen, bare, width);
  let kept = Math.floor((text.length * width) / needed);
  while (kept > 1 && pen.measureText(`${text.slice(0, kept)}…`).width > width) kept--;
  return kept > 1 ? `${text.slice(0, kept)}…` : "";
}

/** `y` is the middle of the line. */
export function write(pen: Pen, text: string, x: number, y: number, style: TextStyle = {}) {
  pen.font = `${style.bold ? 600 : 400} 11.5px ${token("font")}`;
  pen.fillStyle = style.colour ?? token("muted");
  pen.textAlign = style.align ?? "left";
  pen.textBaseline = "middle";
  pen.fillText(style.width === undefined ? text : shorten(pen, text, style.width), x, y + 0.5);
}

export function clipped(pen: Pen, box: Box, draw: () => void) {
  pen.save();
  pen.beginPath();
  pen.rect(box.x.start, box.y.start, lengthOf(box.x), lengthOf(box.y));
  pen.clip();
  draw();
  pen.restore();
}

/** Rules from 0 up to a round value that is at least `most`. Returns the height of any value. */
export function valueAxis(
  pen: Pen,
  box: Box,
  most: number,
  label: (value: number) => string,
  leastStep = 0,
): (value: number) => number {
  const step = Math.max(roundStep((most || 1) / clamp(lengthOf(box.y) / 40, 2, 6)), leastStep);
  const values = { start: 0, end: Math.ceil((most || 1) / step) * step };
  const yOf = (value: number) => convert(value, values, { start: box.y.end, end: box.y.start });
  for (const value of ticks(values, step)) {
    fill(pen, token("border"), box.x, span(Math.round(yOf(value)), 1));
    write(pen, label(value), box.x.start - 8, yOf(value), { align: "right" });
  }
  return yOf;
}

/** Swatches and their meanings, in a row that starts at `x`. */
export function writeKey(pen: Pen, x: number, y: number, entries: [string, string][]) {
  for (const [colour, meaning] of entries) {
    fill(pen, colour, span(x, 10), span(y - 5, 10));
    write(pen, meaning, x + 15, y);
    x += 30 + pen.measureText(meaning).width;
  }
}
