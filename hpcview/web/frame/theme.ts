// SPDX-License-Identifier: BSD-3-Clause
// The light and dark themes, and their colours for code that draws on a canvas.
import { createContext } from "preact";
import { useContext, useState } from "preact/hooks";

export type Theme = "light" | "dark";

export const ThemeContext = createContext<Theme>("light");

/** How many --series-N there are. */
export const SERIES_COUNT = 8;

const knownTokens = new Map<string, string>();

/** A browser may forbid storage, as in the preview of an attachment. */
function storage(): Storage | undefined {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

function firstTheme(): Theme {
  const kept = storage()?.getItem("theme");
  if (kept === "light" || kept === "dark") return kept;
  return matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
}

export function useThemeSwitch(): [Theme, () => void] {
  const [theme, setTheme] = useState(firstTheme);
  const { dataset } = document.documentElement;
  if (dataset.theme !== theme) {
    dataset.theme = theme;
    knownTokens.clear();
  }
  const other = theme === "dark" ? "light" : "dark";
  return [
    theme,
    () => {
      storage()?.setItem("theme", other);
      setTheme(other);
    },
  ];
}

/** A drawing lists the theme among what it depends on. */
export function useTheme(): Theme {
  return useContext(ThemeContext);
}

/** The present value of a token of tokens.css, such as "text" or "series-2". */
export function token(name: string): string {
  let value = knownTokens.get(name);
  if (value === undefined) {
    value = getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
    knownTokens.set(name, value);
  }
  return value;
}
