// SPDX-License-Identifier: BSD-3-Clause
// What the server says of a tree, and how its rows are named.
import { baseName } from "../../frame/format";

export const TREES = { "top-down": "Top-down", "bottom-up": "Bottom-up", flat: "Flat" };

/** As `enum outline_column`. */
export const Column = { total: 0, self: 1, name: 2, firstRatio: 3 };

export interface Row {
  key: string;
  parent: string;
  kind: "function" | "inline" | "loop" | "line" | "module" | "caller";
  name: string;
  label: string;
  place: string;
  context: number;
  depth: number;
  isOpen: boolean;
  hasChildren: boolean;
  total: number;
  self: number;
  ratios: (number | null)[];
}

export interface Tree {
  count: number;
  first: number;
  rows: Row[];
  chosen: Row | null;
  chosenIndex: number | null;
  total: number;
  columns: string[];
  sort: number;
  open: string[];
  /** The row that is zoomed to, after the nearest above it. */
  zoomPath: Row[];
}

export function titleOf(row: Row): string {
  if (row.kind === "module") return baseName(row.name) || "no module";
  if (row.kind === "line" && !/:\d+$/.test(row.place)) return "code with no line";
  return row.kind === "loop" || row.kind === "line" ? row.kind : row.label;
}
