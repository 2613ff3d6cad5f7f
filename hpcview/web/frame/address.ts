// SPDX-License-Identifier: BSD-3-Clause
// The page's state, which lives in the address after "#", so that the address restores the view
// and the back button works. Values are text; an absent one has its default.
import { useLayoutEffect, useState } from "preact/hooks";
import { onNavigation, record } from "./history";

export type Address = Readonly<Partial<Record<string, string>>>;

/** Undefined, null, false and "" remove a key; true is "1". */
export type Changes = Record<string, string | number | boolean | null | undefined>;

/** They narrow every view, and are written as on the command line. */
export const SELECTION_KEYS = ["ranks", "threads", "from", "to", "interval"] as const;

/** These outlast a change of view. `context` is the chosen node; with `everywhere`, it stands for
 * its function, loop or line on all call paths. */
const SHARED_KEYS = ["metric", ...SELECTION_KEYS, "context", "everywhere"];

let current = read(location.hash);
let redraw: ((address: Address) => void) | undefined;

function read(hash: string): Address {
  return Object.fromEntries(new URLSearchParams(hash.slice(1)));
}

function show(hash: string) {
  current = read(hash);
  redraw?.(current);
}

onNavigation(show);

export function encode(values: Changes): string {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(values))
    if (value || value === 0) query.set(key, value === true ? "1" : String(value));
  return query.toString();
}

export function pick(address: Address, keys: readonly string[]): Address {
  return Object.fromEntries(keys.map((key) => [key, address[key]]));
}

/** For a link. Naming another view drops the keys that belong to the present one. */
export function href(changes: Changes): string {
  const leaves = "view" in changes && changes.view !== current.view;
  return `#${encode({ view: null, ...(leaves ? pick(current, SHARED_KEYS) : current), ...changes })}`;
}

/** Use `replace` for small steps, such as typing, that the back button should pass over. */
export function go(changes: Changes, { replace = false } = {}) {
  const hash = href(changes);
  if (hash === href({})) return;
  record(hash, replace);
  show(hash);
}

/** For the outermost component, which then draws the whole page anew at each change. */
export function useRedrawing() {
  const [, setShown] = useState(current);
  useLayoutEffect(() => {
    redraw = setShown;
  }, []);
}

export function useAddress(): Address {
  return current;
}

export function numberOf(text: string | undefined): number | undefined {
  return text && Number.isFinite(Number(text)) ? Number(text) : undefined;
}
