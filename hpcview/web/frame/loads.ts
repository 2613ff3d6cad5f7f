// SPDX-License-Identifier: BSD-3-Clause
// Counts the loads that are under way. The body has aria-busy while there is one, and shows a bar
// once they are slow. A quick answer so costs one frame: the one that shows it.

const SLOW_MS = 150;

let loads = 0;
let slowTimer: ReturnType<typeof setTimeout> | undefined;
let waiting: (() => void) | undefined;

export async function counted<T>(load: Promise<T>): Promise<T> {
  const { body } = document;
  if (!loads++) {
    body.setAttribute("aria-busy", "true");
    slowTimer = setTimeout(() => body.classList.add("is-slow"), SLOW_MS);
  }
  try {
    return await load;
  } finally {
    if (!--loads) {
      clearTimeout(slowTimer);
      body.removeAttribute("aria-busy");
      body.classList.remove("is-slow");
      if (waiting) whenShown(waiting);
    }
  }
}

const frame = () => new Promise(requestAnimationFrame);
const task = () => new Promise((resolve) => setTimeout(resolve));

/** Acts once no answer is awaited and the last is on the screen. It replaces any earlier action. */
export function whenShown(action: () => void) {
  waiting = action;
  void (async () => {
    // The views ask; a frame is made; it has been put on the screen when the next one ends.
    for (const step of [task, frame, frame, task]) {
      await step();
      if (loads || waiting !== action) return;
    }
    waiting = undefined;
    action();
  })();
}
