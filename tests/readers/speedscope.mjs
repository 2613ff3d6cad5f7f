// SPDX-License-Identifier: BSD-3-Clause
// Usage: node speedscope.mjs READERS FILE
// Imports a file with speedscope's own code, and prints the profile's name, its unit, the stack and
// the weight of each node of its call trees in order of time, with tabs between them.
// speedscope comes only as a bundled page, so that is run against a stand-in for the browser, and the
// importer is picked up as the bundle exports it.
import { readdirSync, readFileSync } from "node:fs";
import { argv } from "node:process";
import { setImmediate } from "node:timers/promises";
import { createContext, runInContext } from "node:vm";

const [readers, file] = argv.slice(2);
const folder = `${readers}/npm/node_modules/speedscope/dist/release`;
const bundle = readdirSync(folder).find((name) => /^speedscope-.*\.js$/.test(name));

const anything = new Proxy(function () {}, {
  get: (_, key) => (key === Symbol.toPrimitive ? () => "" : anything),
  apply: () => anything,
  construct: () => anything,
});
const page = createContext({ TextDecoder, TextEncoder, URL, setTimeout: anything });
for (const name of ["window", "self", "document", "navigator", "matchMedia", "console"]) {
  page[name] = anything;
}
let importer;
page.found = (exports) => (importer = exports);
runInContext(
  `const define = Object.defineProperty;
  Object.defineProperty = (object, key, how) => {
    if (key === "importProfilesFromArrayBuffer") found(object);
    return define(object, key, how);
  };`,
  page,
);
let pageError;
try {
  runInContext(readFileSync(`${folder}/${bundle}`, "utf8"), page);
} catch (error) {
  pageError = error; // drawing the page needs a real browser, but comes last
}
await setImmediate();
if (!importer) throw pageError;

const group = await importer.importProfileGroupFromText(file, readFileSync(file, "utf8"));
for (const profile of group.profiles) {
  const print = (node, stack) => {
    const fields = [profile.getName(), profile.getWeightUnit(), stack.join(";")];
    if (node.getSelfWeight()) console.log([...fields, node.getSelfWeight()].join("\t"));
    for (const child of node.children) print(child, [...stack, child.frame.name]);
  };
  print(profile.getAppendOrderCalltreeRoot(), []);
}
