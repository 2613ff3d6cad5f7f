// SPDX-License-Identifier: BSD-3-Clause
// Parts of answers that hpcview/server/pieces.h writes, and where they lead.
import type { Changes } from "../../frame/address";

/** A process, or one of its threads. */
export interface Holder {
  label: string;
  /** Of the thread, or of the process's first. */
  id: number;
  rank: number | null;
  thread: number | null;
  host: string;
}

export interface Code {
  context: number;
  name: string;
  /** The name, for a narrow column. */
  brief: string;
  place: string;
}

/** Bytes in each column, over the ranks then alive. */
export interface Levels {
  mean: (number | null)[];
  most: (number | null)[];
  peak: number;
}

export function onlyHolder(holder: Holder): Changes {
  return { ranks: holder.rank, threads: holder.thread };
}

export function inTree(context: number): Changes {
  return { view: "trees", context, everywhere: null };
}

/** For a view that draws all of the run's time, whatever part is selected. */
export const ANY_TIME = { from: null, to: null, interval: null };
