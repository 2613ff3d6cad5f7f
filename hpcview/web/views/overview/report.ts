// SPDX-License-Identifier: BSD-3-Clause
// The part of `hpcview report --format json` that the page shows; docs/json.md describes it.
import type { Changes } from "../../frame/address";
import { isExport } from "../../frame/api";
import type { Code } from "../../frame/code";

export interface Spot extends Code {
  self: number;
  total: number;
  instructions?: { all: number; vector: number; scalar: number; memory: number } | null;
}

export interface Finding {
  kind: string;
  seconds: number;
  text: string;
  metric: string | null;
  where: Code | null;
  cause: Code | null;
}

export interface Efficiency {
  complete: boolean;
  overall: number;
  load_balance: number;
  communication: number;
  serial: number;
}

export interface Report {
  total: number;
  unit: string;
  selection: string | null;
  alarm: string[];
  run: {
    command: string | null;
    hosts: (string | null)[];
    unfinished: boolean;
    ranks: number;
    world_size: number;
    start: number | null;
    elapsed: number | null;
  };
  efficiency: Efficiency | null;
  findings: Finding[];
  functions: Spot[];
  loops: Spot[];
  hot_path: (Code & { total: number; repeats: number })[];
  quality: {
    samples?: number | null;
    precision?: number | null;
    complete_stacks?: number | null;
    overhead?: number | null;
  } | null;
  notes: { kind: string; text: string }[];
}

/** Where a hot function or loop is shown with its source. */
export function spotAddress(spot: Code): Changes {
  const context = spot.context_id;
  return isExport ? { view: "source", context } : { view: "trees", context, everywhere: true };
}
