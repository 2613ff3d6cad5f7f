// SPDX-License-Identifier: BSD-3-Clause
// The flame graph's boxes, and where they lie on the screen. It knows nothing of the DOM.

/** Rows are taller where there is room. */
export function rowHeightFor(levels: number, height: number): number {
  return Math.min(Math.max(Math.floor(height / levels), 20), 36);
}

type Change = [before: number, after: number, exceedsNoise: boolean];

export interface FlameAnswer {
  boxes: [number | null, number, number, number, number, number, Change?][];
  functions: [name: string, label: string, module: number][];
  zoom: number | null;
  isCut: boolean;
}

/** `start` and `total` are costs. */
export interface Box {
  context: number | null;
  depth: number;
  start: number;
  total: number;
  self: number;
  name: string;
  /** The name, cut to fit a table. */
  label: string;
  module: number;
  change: Change | undefined;
}

export interface Placed extends Box {
  left: number;
  width: number;
}

export function boxesOf({ boxes, functions }: FlameAnswer): Box[] {
  return boxes.map(([context, depth, start, total, self, index, change]) => {
    const [name = "", label = "", module = 0] = functions[index] ?? [];
    return { context, depth, start, total, self, name, label, module, change };
  });
}

/** Those that can be seen when `zoom` fills the width, in CSS pixels. */
export function place(boxes: Box[], zoom: Box, width: number): Placed[] {
  const pixel = (cost: number) =>
    Math.min(Math.max(((cost - zoom.start) / zoom.total) * width, 0), width);
  const placed: Placed[] = [];
  for (const { context, depth, start, total, self, name, label, module, change } of boxes) {
    const left = pixel(start);
    const seen = pixel(start + total) - left;
    // Spelt out, as a spread takes ten times as long, and there may be 20,000 boxes.
    if (seen >= 0.5)
      placed.push({
        context,
        depth,
        start,
        total,
        self,
        name,
        label,
        module,
        change,
        left,
        width: seen,
      });
  }
  return placed;
}

export function boxAt(placed: Placed[], x: number, depth: number): Placed | undefined {
  return placed.find((box) => box.depth === depth && x >= box.left && x < box.left + box.width);
}

/** The next box on its level, to the right for a step of 1 and to the left for -1. */
export function neighbour(placed: Placed[], from: Placed, step: number): Placed | undefined {
  const level = placed.filter(({ depth }) => depth === from.depth).sort((a, b) => a.left - b.left);
  return level[level.indexOf(from) + step];
}
