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
      if (
        !action ||
        isModified ||
        target?.closest("input:not([type=checkbox]), textarea, select, dialog")
      )
        return;
      if (event.key === "Enter" && target?.closest("a, button")) return;
      // After a click on a tab and then the arrows, Enter is meant for the view.
      if (event.key.startsWith("Arrow")) target?.closest<HTMLElement>("a, button")?.blur();
      event.preventDefault();
      action();
    };
    addEventListener("keydown", listener);
    return () => {
      removeEventListener("keydown", listener);
    };
  });
}
