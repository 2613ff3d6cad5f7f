// SPDX-License-Identifier: BSD-3-Clause
// Syntax highlighting, as pieces of text: the library's HTML is taken apart, never put on the page.
import hljs from "highlight.js/lib/core";
import cpp from "highlight.js/lib/languages/cpp";
import fortran from "highlight.js/lib/languages/fortran";
import rust from "highlight.js/lib/languages/rust";

export interface Piece {
  text: string;
  kind: string | undefined;
}

for (const [name, language] of Object.entries({ cpp, fortran, rust }))
  hljs.registerLanguage(name, language);

const CHARACTERS: Partial<Record<string, string>> = {
  "&amp;": "&",
  "&lt;": "<",
  "&gt;": ">",
  "&quot;": '"',
  "&#x27;": "'",
};

function languageOf(path: string): string {
  if (/\.(f|for|ftn|fpp|f\d\d)$/i.test(path)) return "fortran";
  return path.endsWith(".rs") ? "rust" : "cpp";
}

export function highlight(path: string, lines: string[]): Piece[][] {
  const { value } = hljs.highlight(lines.join("\n"), { language: languageOf(path) });
  let line: Piece[] = [];
  const result = [line];
  const kinds: string[] = [];
  for (const [part, kind] of value.matchAll(/<span class="([^"]*)">|<\/span>|\n|[^<\n]+/g)) {
    if (kind !== undefined) kinds.push(kind);
    else if (part === "</span>") kinds.pop();
    else if (part === "\n") result.push((line = []));
    else
      line.push({
        text: part.replace(/&#?\w+;/g, (it) => CHARACTERS[it] ?? it),
        kind: kinds.at(-1),
      });
  }
  return result;
}
