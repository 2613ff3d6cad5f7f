// SPDX-License-Identifier: BSD-3-Clause
// Runs a task in the Chromium on PATH, for `browse` in tests/viewer.bash. A task fails if it
// throws, or if the page has an uncaught error or breaks its content security policy.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { type Browser, type Locator, type Page, chromium } from "playwright-core";

export type Task = (page: Page, ...words: string[]) => Promise<void>;

/** Only a hang takes this long, even on a crowded machine. */
const PATIENCE_MS = 60_000;

export function launch(): Promise<Browser> {
  return chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic"], // Playwright turns off background networking itself
  });
}

/** Waits until the page has drawn, and awaits no answer from the server. */
export async function settled(page: Page) {
  await page.waitForFunction(() => document.querySelector("main, [role=alert]"));
  await page.evaluate(async () => {
    // One answer may lead to the next question, a frame or two later. The address follows the last.
    for (let calm = 0; calm < 5;) {
      await new Promise(requestAnimationFrame);
      await new Promise((resolve) => setTimeout(resolve));
      calm = document.querySelector("[aria-busy=true]") ? 0 : calm + 1;
    }
  });
}

export async function click(part: Locator) {
  await part.click();
  await settled(part.page());
}

export async function press(page: Page, ...keys: string[]) {
  for (const key of keys) {
    await page.keyboard.press(key);
    await settled(page);
  }
}

/** Goes to an address such as "view=trees&context=7". */
export async function visit(page: Page, state: string) {
  await page.evaluate((hash) => (location.hash = hash), state);
  await settled(page);
}

/** Repeats the check until it passes. */
export async function eventually(check: () => Promise<void>) {
  for (const deadline = Date.now() + PATIENCE_MS; ;) {
    try {
      await check();
      return;
    } catch (failure) {
      if (Date.now() > deadline) throw failure;
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  }
}

/** The file that a click on the button saves. */
export async function saved(button: Locator): Promise<Buffer> {
  const [download] = await Promise.all([button.page().waitForEvent("download"), button.click()]);
  return readFileSync(await download.path());
}

/** What hpcview prints. */
export function terminal(...words: string[]): string {
  return execFileSync("hpcview", words, { encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
}

async function run(task: Task, address: string, words: string[]) {
  const browser = await launch();
  const faults: string[] = [];
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
    page.on("console", (message) => {
      const isRefusal = message.text().startsWith("Failed to load resource"); // the page shows it
      if (message.type() === "error" && !isRefusal) faults.push(message.text());
    });
    await page.goto(address);
    await settled(page);
    await task(page, ...words);
  } finally {
    for (const fault of faults) console.error(fault);
    await browser.close();
  }
  if (faults.length) throw new Error("the page had the errors above");
}

export function main(tasks: Partial<Record<string, Task>>) {
  const [address = "", name = "", ...words] = process.argv.slice(2);
  const task = tasks[name];
  if (!task) throw new Error(`there is no task "${name}"`);
  run(task, address, words).catch((failure: unknown) => {
    console.error(failure);
    process.exitCode = 1;
  });
}
