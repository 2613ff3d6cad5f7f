// SPDX-License-Identifier: BSD-3-Clause
// The run that is shown, and the chosen metric.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { useAddress } from "./address";

export interface Metric {
  name: string;
  label: string;
  unit: string;
}

export interface Run {
  title: string;
  metrics: [Metric, ...Metric[]];
  firstMetric: number;
  /** As named on the command line. The first new run is the one that is shown. */
  oldRuns: string[];
  newRuns: string[];
  ranks: number;
  processes: number;
  /** 0 if an imported database has only sums. */
  threads: number;
  seconds: number;
  hasSamples: boolean;
  hasIntervals: boolean;
  /** From HPCToolkit's XML, which does not count samples. */
  isImported: boolean;
}

export const RunContext = createContext<Run | null>(null);

export function useRun(): Run {
  const run = useContext(RunContext);
  if (!run) throw new Error("a view was drawn before the run was loaded");
  return run;
}

export function useMetric(): Metric {
  const { metrics, firstMetric } = useRun();
  const name = useAddress().metric?.toLowerCase();
  const chosen = metrics.find((metric) => metric.name.toLowerCase() === name);
  return chosen ?? metrics[firstMetric] ?? metrics[0];
}
