// SPDX-License-Identifier: BSD-3-Clause
// Reads a query's JSON without JSON.parse, which would round times in nanoseconds and reorder
// columns whose names are numbers. The server writes each row on a line.

export interface Value {
  text: string;
  kind: "text" | "number" | "null";
}

export interface Results {
  columns: string[];
  rows: Value[][];
}

const FIELD = /("[^"\\]*(?:\\.[^"\\]*)*"): ("[^"\\]*(?:\\.[^"\\]*)*"|[^,}]+)/g;

function valueOf(json: string): Value {
  if (json.startsWith('"')) return { text: JSON.parse(json) as string, kind: "text" };
  return json === "null" ? { text: "NULL", kind: "null" } : { text: json, kind: "number" };
}

export function readResults(json: string): Results {
  const lines = json
    .split("\n")
    .map((line) => [...line.matchAll(FIELD)])
    .filter((line) => line.length);
  return {
    columns: lines[0]?.map(([, name = ""]) => valueOf(name).text) ?? [],
    rows: lines.map((line) => line.map(([, , value = ""]) => valueOf(value))),
  };
}
