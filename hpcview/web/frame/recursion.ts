// SPDX-License-Identifier: BSD-3-Clause
// Shortens a call path that goes round and round, so that both its ends stay in sight.

const LONGEST_CYCLE = 8;
const LEAST_TURNS = 3;

export interface Folded<T> {
  frame: T;
  /** Its place in the whole path. */
  index: number;
  /** How many frames it stands for. */
  turns: number;
}

function turnsOf(keys: string[], start: number, length: number): number {
  let end = start + length;
  while (end < keys.length && keys[end] === keys[end - length]) end++;
  return Math.floor((end - start) / length);
}

/** Of calls that repeat in a cycle, it keeps the first turn. */
export function foldRecursion<T>(frames: T[], keyOf: (frame: T) => string): Folded<T>[] {
  const keys = frames.map(keyOf);
  const folded: Folded<T>[] = [];
  for (let start = 0; start < frames.length;) {
    let length = 1;
    while (length <= LONGEST_CYCLE && turnsOf(keys, start, length) < LEAST_TURNS) length++;
    const isCycle = length <= LONGEST_CYCLE;
    const turns = isCycle ? turnsOf(keys, start, length) : 1;
    const kept = frames.slice(start, start + (isCycle ? length : 1));
    folded.push(...kept.map((frame, i) => ({ frame, index: start + i, turns })));
    start += turns * kept.length;
  }
  return folded;
}
