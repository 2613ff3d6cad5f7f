// SPDX-License-Identifier: BSD-3-Clause
// Keyboard shortcuts.
import { useLayoutEffect } from "preact/hooks";

/** By KeyboardEvent.key. They hold while the component is drawn, except when typing in a field. */
export function useKeys(actions: Partial<Record<string, () => void>>) {
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent) => {
      const action = actions[event.key];
      const target = event.target instanceof Element ? event.target : null;
      const isModified = event.ctrlKey || event.metaKey || event.altKey;
      if (!action || isModified || target?.closest("input, textarea, select, dialog")) return;
      if (event.key === "Enter" && target?.closest("a, button")) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", listener);
    return () => {
      removeEventListener("keydown", listener);
    };
  });
}
