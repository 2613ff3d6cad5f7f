// SPDX-License-Identifier: BSD-3-Clause
// What hpcview/server/spread.c answers, and its two drawings.
import type { Size } from "../../frame/canvas";
import { amount, fixed, whole } from "../../frame/format";
import { token } from "../../frame/theme";
import type { Code, Holder } from "../charts/answers";
import {
  type Box,
  type Pen,
  fill,
  inset,
  middle,
  span,
  valueAxis,
  write,
  writeKey,
} from "../charts/pen";
import { convert, convertRange, holds, inkOn, lengthOf, mix } from "../charts/scale";

export type Holding = Holder & { cost: number };

export interface Spread {
  mean: number;
  least: Holding;
  most: Holding;
}

export interface Outliers {
  count: number;
  named: Holding[];
  /** The cost of the least extreme. */
  bound: number | null;
}

export interface Distribution {
  code: Code | null;
  holders: number;
  leftOut: number;
  hasValues: boolean;
  all: Spread | null;
  median: number;
  high: Outliers;
  low: Outliers;
  histogram: { start: number; step: number; counts: number[] };
  /** The holders in sight, shared among the columns. */
  first: number;
  count: number;
  columns: Spread[];
}

const excess = ({ mean, most }: Spread) => (mean ? most.cost / mean - 1 : 0);
export const excessLabel = (spread: Spread) => `+${fixed(100 * excess(spread), 0)}%`;

export function plotBox(size: Size): Box {
  return { x: { start: 62, end: size.width - 8 }, y: { start: 30, end: size.height - 26 } };
}

/** The place among `count` columns that lies under `x`, or -1. */
export function columnAt(x: number, size: Size, count: number): number {
  const box = plotBox(size);
  return holds(box.x, x) ? Math.floor(convert(x, box.x, span(0, count))) : -1;
}

export function columnRange(column: number, size: Size, count: number) {
  const { start, end } = convertRange(span(column, 1), span(0, count), plotBox(size).x);
  return { start: Math.round(start), end: Math.round(end) };
}

const isHigh = (data: Distribution, cost: number) => cost >= (data.high.bound ?? Infinity);
const isLow = (data: Distribution, cost: number) => cost <= (data.low.bound ?? -Infinity);

function inks() {
  const usual = token("series-0");
  const range = mix(usual, token("surface"), 0.55);
  return { usual, range, high: token("hot"), low: token("series-3") };
}

function labelColumns(pen: Pen, size: Size, columns: Spread[]) {
  const box = plotBox(size);
  const width = 7 * Math.max(...columns.map((column) => column.most.label.length)) + 8;
  const step = Math.ceil(width / (lengthOf(box.x) / columns.length));
  for (let i = Math.floor(step / 2); i < columns.length - Math.floor(step / 2); i += step) {
    const x = middle(columnRange(i, size, columns.length));
    write(pen, columns[i]?.most.label ?? "", x, box.y.end + 15, { align: "center" });
  }
}

/** A column of several is solid up to the least of them, and pale up to the most. */
export function drawPlot(pen: Pen, size: Size, data: Distribution, unit: string, cursor: number) {
  const box = plotBox(size);
  const ink = inks();
  const { columns } = data;
  const isGrouped = columns.length < data.count;
  if (cursor >= 0)
    fill(pen, token("accent-soft"), columnRange(cursor, size, columns.length), box.y);
  const most = data.all?.most.cost ?? 0;
  const yOf = valueAxis(pen, box, most, (value) => amount(value, unit), leastStep(unit));
  columns.forEach(({ least, most }, i) => {
    const slot = columnRange(i, size, columns.length);
    const x = columns.length > 100 ? slot : inset(slot, lengthOf(slot) / 3);
    const upTo = (cost: number) => ({ start: yOf(cost), end: box.y.end });
    fill(pen, isHigh(data, most.cost) ? ink.high : ink.range, x, upTo(most.cost));
    const solid = isHigh(data, least.cost) ? ink.high : isLow(data, least.cost) ? ink.low : null;
    fill(pen, solid ?? ink.usual, x, upTo(least.cost));
    if (isLow(data, least.cost)) fill(pen, ink.low, x, span(yOf(least.cost) - 1, 3));
    const fitsInside = box.y.end - yOf(most.cost) > 24;
    if (lengthOf(x) > 50 && !isGrouped)
      write(
        pen,
        amount(most.cost, unit),
        middle(x),
        fitsInside ? box.y.end - 12 : yOf(most.cost) - 9,
        {
          align: "center",
          colour: fitsInside ? inkOn(solid ?? ink.usual) : token("text"),
        },
      );
  });
  const meanY = Math.round(yOf(data.all?.mean ?? 0));
  const text = token("text");
  for (let x = box.x.start; x < box.x.end - 4; x += 8) fill(pen, text, span(x, 4), span(meanY, 1));
  labelColumns(pen, size, columns);
  const key: [string, string][] = [];
  if (isGrouped) key.push([ink.usual, "least in a column"], [ink.range, "most"]);
  if (data.high.count) key.push([ink.high, "unusually high"]);
  if (data.low.count) key.push([ink.low, "unusually low"]);
  writeKey(pen, box.x.start + 70, 8, key);
  write(pen, "- - -  mean", box.x.start, 8);
}

const leastStep = (unit: string) => (unit === "seconds" ? 0 : 1);

export function drawHistogram(pen: Pen, size: Size, data: Distribution, unit: string) {
  const box = plotBox(size);
  const ink = inks();
  const { start, step, counts } = data.histogram;
  const yOf = valueAxis(pen, box, Math.max(...counts), whole, 1);
  const labelStep = Math.ceil((80 * counts.length) / lengthOf(box.x));
  counts.forEach((count, i) => {
    const x = columnRange(i, size, counts.length);
    const from = start + i * step;
    const isAllHigh = from + step > (data.high.bound ?? Infinity) && from > data.median;
    const isAllLow = isLow(data, from) && from + step <= data.median;
    /* One holder among many thousands must still show. */
    const top = count ? Math.min(yOf(count), box.y.end - 3) : box.y.end;
    const colour = isAllHigh ? ink.high : isAllLow ? ink.low : ink.usual;
    fill(pen, colour, inset(x, 2), { start: top, end: box.y.end });
    if (i % labelStep || x.start > box.x.end - 24) return;
    fill(pen, token("muted"), span(Math.round(x.start), 1), span(box.y.end, 4));
    write(pen, amount(from, unit), x.start, box.y.end + 15, { align: "center" });
  });
}
