// SPDX-License-Identifier: BSD-3-Clause
// What hpcview/server/compare.c answers: the JSON of `hpcview diff`, which docs/compare.md describes.
import { amount } from "../../frame/format";

export type Verdict = "same" | "unsure" | "grew" | "shrank";

export interface Change {
  old: number;
  new: number;
  change: number;
  noise: number;
  verdict: Verdict;
}

interface Place {
  file: string | null;
  line: number | null;
}

export interface FunctionChange extends Change, Place {
  name: string;
  label: string;
  includes_callees: boolean;
  lines: Place[];
  paths: { frames: string[] }[];
  /** Where most of the change is, in the run that is shown. */
  context: number | null;
}

export interface Side {
  runs: string[];
  /** Null if an imported database does not tell. */
  ranks: number | null;
  threads: number | null;
  elapsed: number;
}

export interface Comparison {
  unit: string;
  old: Side;
  new: Side;
  threshold: number;
  total: Change;
  functions: FunctionChange[];
  scaling: { kind: string; efficiency: number; causes: FunctionChange[] } | null;
  notes: string[];
}

export const signed = (value: number, unit: string) => (value < 0 ? "" : "+") + amount(value, unit);

/** In a study of scaling, the old costs are those that perfect scaling would give. */
export const titlesOf = ({ scaling }: Comparison) => [scaling ? "Perfect" : "Old", "New"] as const;
