// SPDX-License-Identifier: BSD-3-Clause
// The browser's address and history, which follow the page's state a moment later. A change of
// address takes a browser longer than most answers take, so it waits until the answer is shown.
import { whenShown } from "./loads";

const LONGEST_DELAY_MS = 250;

const unwritten: { hash: string; replace: boolean }[] = [];
let written = location.hash;
let deadline: ReturnType<typeof setTimeout> | undefined;

function write() {
  if (!unwritten.length) return;
  clearTimeout(deadline);
  for (const { hash, replace } of unwritten.splice(0))
    if (replace) location.replace(hash);
    else location.assign(hash);
  written = location.hash;
}

export function record(hash: string, replace: boolean) {
  const last = unwritten.at(-1);
  if (!last) deadline = setTimeout(write, LONGEST_DELAY_MS);
  if (last && replace) last.hash = hash;
  else unwritten.push({ hash, replace });
  whenShown(() => write());
}

/** Tells of links that are followed, of the back button, and of addresses that are typed. */
export function onNavigation(listener: (hash: string) => void) {
  addEventListener("hashchange", () => {
    if (location.hash === written) return;
    clearTimeout(deadline);
    unwritten.length = 0;
    written = location.hash;
    listener(written);
  });
}

// A link adds its own entry, which must come after those that wait.
addEventListener(
  "click",
  ({ target }) => {
    if (target instanceof Element && target.closest("a")) write();
  },
  true,
);
