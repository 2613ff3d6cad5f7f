// SPDX-License-Identifier: BSD-3-Clause
// The executable and its libraries, with the colour that each has in every view.
import { type Answer, useApi } from "./api";
import { baseName } from "./format";
import { SERIES_COUNT } from "./theme";

export interface Module {
  id: number;
  path: string;
  role: "program" | "mpi" | "library" | "none";
  self: number;
}

export interface Modules {
  total: number;
  /** In OpenMP; it is in no module's self cost. */
  waiting: number;
  /** The costliest first. */
  modules: Module[];
}

export function useModules(): Answer<Modules> {
  return useApi<Modules>("modules");
}

export function moduleName(module: Module): string {
  return module.role === "none" ? "no module" : baseName(module.path);
}

/** The token of each that has a colour of its own. The program and MPI always have the same. */
export function moduleColours(modules: Module[]): Map<number, string> {
  const program = modules.find(({ role }) => role === "program");
  const mpi = modules.find(({ role }) => role === "mpi");
  const others = modules.filter((it) => it !== program && it !== mpi && it.role !== "none");
  const coloured = [program, mpi, ...others].slice(0, SERIES_COUNT);
  return new Map(coloured.flatMap((module, i) => (module ? [[module.id, `series-${i}`]] : [])));
}
