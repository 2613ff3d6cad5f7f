// SPDX-License-Identifier: BSD-3-Clause
// A piece of the program, as the JSON of all commands describes it.
import { baseName } from "./format";

export interface Code {
  context_id: number;
  kind: "function" | "inline" | "loop" | "line";
  /** Of the function that it is or lies in. */
  name: string | null;
  /** That name, cut to fit a table. */
  label: string | null;
  module: string | null;
  address: string | null;
  file: string | null;
  line: number | null;
}

/** "solver.c:41", or for code with no line "libm.so.6+0x1f20". */
export function placeOf(code: Code): string {
  if (code.file && code.line) return `${baseName(code.file)}:${code.line}`;
  return code.module ? baseName(code.module) + (code.address ? `+${code.address}` : "") : "";
}
