// SPDX-License-Identifier: BSD-3-Clause
// Usage: node viewer.cjs DATABASE
// Serves the database, goes through its views in Chromium, and prints a line of "NAME FIGURE" for
// each step. A time is in milliseconds, from the input to the last frame that it changes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { Browser, Page } from "playwright-core";
import { launch, settled } from "../tests/browser/harness";

/** Milliseconds since the epoch. */
interface Watch {
  input: number;
  drawn: number;
}

declare const watch: Watch;

/** Runs in the page, before its script. */
function startWatching() {
  const times: Watch = { input: 0, drawn: 0 };
  Object.assign(globalThis, { watch: times });
  for (const type of ["keydown", "pointerup"])
    addEventListener(
      type,
      (event) => (times.input = performance.timeOrigin + event.timeStamp),
      true,
    );
  const afterFrame = () =>
    setTimeout(() => (times.drawn = performance.timeOrigin + performance.now()));
  new MutationObserver(() => requestAnimationFrame(afterFrame)).observe(document, {
    subtree: true,
    childList: true,
    attributes: true,
    characterData: true,
  });
}

async function watched(page: Page): Promise<Watch> {
  await settled(page);
  const failures = await page.getByRole("alert").allInnerTexts();
  if (failures.length) throw new Error(failures.join("\n"));
  return page.evaluate(() => watch);
}

/** A key, or the name of a button. */
async function step(page: Page, name: string, input: string | RegExp) {
  if (typeof input === "string") await page.keyboard.press(input);
  else await page.getByRole("button", { name: input }).click();
  const { input: start, drawn } = await watched(page);
  if (drawn < start) throw new Error(`${String(input)} changed nothing`);
  console.log(name, drawn - start);
}

async function open(page: Page, title: string) {
  await page.getByRole("link", { name: title, exact: true }).first().click();
  const { input, drawn } = await watched(page);
  console.log("open", drawn - input);
}

async function walk(page: Page) {
  await open(page, "Trees");
  await step(page, "choose", "ArrowUp");
  await step(page, "expand", "ArrowLeft");
  await step(page, "expand", "ArrowRight");
  await step(page, "sort", /^Self/);
  await step(page, "zoom", "z");
  await step(page, "open", /^Bottom-up/);
  await step(page, "sort", /^Total/);
  await step(page, "choose", "ArrowDown");
  await step(page, "expand", "ArrowRight");
  await step(page, "expand", "h");
  await open(page, "Flame graph");
  for (let depth = 0; depth < 3; depth++) await step(page, "choose", "ArrowDown");
  await step(page, "zoom", "Enter");
  await open(page, "Ranks and threads");
  await step(page, "open", /^Busy threads/);
  await step(page, "sort", "s");
  await step(page, "zoom", "+");
  await open(page, "Timeline");
  for (const key of ["+", "d", "w", "w", "0"]) await step(page, "timeline", key);
}

/** The peak resident memory of the largest renderer, with the libraries that it shares. */
async function tabMegabytes(browser: Browser): Promise<number> {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const peaks = processInfo
    .filter(({ type }) => type === "renderer")
    .map(({ id }) =>
      Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))?.[1]),
    );
  return Math.max(...peaks) / 1024;
}

/** The browser is running already, as a user's is. */
async function measure(browser: Browser, database: string) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.addInitScript(startWatching);
  await page.waitForTimeout(1000); // for the browser to finish starting
  const start = Date.now();
  const server = spawn("hpcview", [database, "--no-browser"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  try {
    const [address] = (await Promise.race([
      once(server.stdout, "data"),
      once(server, "exit"),
    ])) as unknown[];
    await page.goto(String(address).trim(), { waitUntil: "commit" });
    console.log("first", (await watched(page)).drawn - start);
    await walk(page);
    console.log("memory", await tabMegabytes(browser));
  } finally {
    server.kill();
  }
}

launch()
  .then((browser) => measure(browser, process.argv[2] ?? "").finally(() => browser.close()))
  .catch((failure: unknown) => {
    console.error(failure);
    process.exitCode = 1;
  });
