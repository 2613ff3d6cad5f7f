// SPDX-License-Identifier: BSD-3-Clause
// What the balance panel is asked to show, as the address holds it.
import { type Address, useAddress } from "../../frame/address";
import { chosen } from "../../frame/parts";
import { useRun } from "../../frame/run";

export const HOLDERS = { ranks: "Ranks", threads: "Busy threads", all: "All threads" };
export const UNZOOMED = { first: null, count: null };

export function useOver() {
  const { ranks } = useRun();
  return chosen(HOLDERS, useAddress().over ?? (ranks > 1 ? "ranks" : "threads"));
}

export function pieceOf({ context, everywhere, total }: Address) {
  if (context) return everywhere ? "everywhere" : "context";
  return total ? "all" : "work";
}
