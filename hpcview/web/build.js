// SPDX-License-Identifier: BSD-3-Clause
// Usage: node build.js FOLDER
// Writes page.html, with its script and style inside it, and policy.txt, which allows just those.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const here = dirname(fileURLToPath(import.meta.url));
const folder = process.argv[2] ?? ".";

const { outputFiles } = buildSync({
  absWorkingDir: here,
  entryPoints: ["main.tsx"],
  outdir: "unused",
  write: false,
  bundle: true,
  minify: true,
  target: ["es2020", "chrome94", "firefox102", "safari15.4"],
});

/** @param {string} suffix */
const output = (suffix) => outputFiles.find((file) => file.path.endsWith(suffix))?.text ?? "";
/** @param {string} text */
const hash = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

// Within a script element, "<!--" would change how the HTML parser finds its end.
const script = output(".js").replaceAll("<!--", "\\x3c!--");
const style = output(".css");
const policy =
  `default-src 'none'; script-src ${hash(script)}; style-src ${hash(style)}; ` +
  "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'";
const licences = ["preact", "uplot", "highlight.js"].map(
  (name) => `${name}\n\n${readFileSync(join(here, "../../node_modules", name, "LICENSE"), "utf8")}`,
);

const parts = new Map(Object.entries({ policy, script, style, licences: licences.join("\n\n") }));
const page = readFileSync(join(here, "page.html"), "utf8").replace(
  /@(\w+)@/g,
  (_, /** @type {string} */ name) => parts.get(name) ?? "",
);

const path = join(folder, "page.html");
if (!existsSync(path) || readFileSync(path, "utf8") !== page) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "policy.txt"), `${policy}; frame-ancestors 'none'`);
  writeFileSync(path, page);
}
