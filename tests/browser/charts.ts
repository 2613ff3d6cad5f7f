// SPDX-License-Identifier: BSD-3-Clause
// Tasks in the views Ranks and threads, Timeline, Data and Compare, for tests/viewer_charts.bats.
// Each gets the database, and holds the page's numbers against what the terminal says of it.
import assert from "node:assert/strict";
import type { Locator, Page } from "playwright-core";
import { click, press, saved, settled, terminal, visit } from "./harness";

const squeezed = (text: string) => text.replace(/\s+/g, " ").trim();
const textOf = async (part: Locator) => squeezed(await part.innerText());
const card = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const address = (page: Page) => new URLSearchParams(new URL(page.url()).hash.slice(1));
const figure = (within: Page | Locator, name: string) =>
  textOf(within.getByRole("group", { name, exact: true }).locator("dd"));
const cellsOf = async (row: Locator) => (await row.locator("td").allInnerTexts()).map(squeezed);

function assertHolds(whole: string, part: string) {
  assert.ok(squeezed(whole).includes(part), `"${part}" is missing from:\n${whole}`);
}

function query<Row>(database: string, sql: string): Row[] {
  return JSON.parse(terminal("query", database, sql, "--format", "json")) as Row[];
}

async function savedRows(within: Page | Locator): Promise<string[][]> {
  const text = String(await saved(within.getByRole("button", { name: "CSV" })));
  return text
    .trimEnd()
    .split("\n")
    .slice(1)
    .map((line) => line.replace(/"[^"]*"/g, "name").split(","));
}

async function assertSavesImage(within: Page | Locator) {
  const image = await saved(within.getByRole("button", { name: "PNG" }));
  assert.equal(image.toString("latin1", 1, 4), "PNG");
  assert.ok(image.length > 5000, "the image is blank");
}

/** Plots the total, which the report has in its spread. */
async function assertTotalIsReported(page: Page, ranks: number, ...words: string[]) {
  await click(page.getByRole("row", { name: /^Total/ }));
  const figures = await Promise.all(["Mean", "Least", "Most"].map((name) => figure(page, name)));
  assertHolds(terminal("report", ...words), `${ranks} ranks ${figures.join(" ")}`);
}

export async function lateRank(page: Page, database: string) {
  await click(page.getByRole("link", { name: "Ranks and threads" }));
  assert.match(await figure(page, "Most"), / rank 0$/);
  await assertTotalIsReported(page, 4, database);
  await press(page, "ArrowUp");
  const outlier = card(page, "Outliers").getByRole("row").first();
  assert.match(await textOf(outlier), /^rank 0 /);

  await click(outlier.getByRole("link", { name: "timeline" }));
  assertHolds(await textOf(card(page, "Stack")), "rank 0, thread 0");
  await page.getByRole("slider").fill("2");
  await settled(page);
  assertHolds(await textOf(card(page, "Legend")), "write_results");

  await visit(page, "view=ranks&metric=mpi_wait");
  assert.match(await figure(page, "Least"), / rank 0$/);
  await press(page, "c");
  await page.getByText("No point-to-point messages").waitFor();
  await visit(page, "view=data");
  await page.getByText("hpcrun --memory ./app").waitFor();
  await visit(page, "view=compare");
  await page.getByText("hpcview DATABASE --old EARLIER").waitFor();
}

/** On a generated run of 300 ranks of 4 threads, which send around a ring. */
export async function manyRanks(page: Page, database: string) {
  await visit(page, "view=ranks");
  await assertTotalIsReported(page, 300, database);
  const [node] = query<{ id: number }>(database, "SELECT id FROM context WHERE name = 'advect'");
  const costs = query<{ inclusive: number }>(
    database,
    `SELECT inclusive FROM cost WHERE context_id = ${node?.id ?? 0} AND metric = 'cputime' ORDER BY utid`,
  );
  await visit(page, `view=ranks&over=all&context=${node?.id ?? 0}`);
  assert.deepEqual(
    (await savedRows(page)).map((row) => Number(row[4]).toFixed(6)),
    costs.map((row) => row.inclusive.toFixed(6)),
  );
  await assertSavesImage(page);
  await press(page, "s", "ArrowRight");
  const [, most, holder] = /^(\S+ \S+) (.*)/.exec(await figure(page, "Most")) ?? [];
  assertHolds(await textOf(page.getByRole("status")), `${holder ?? ""}: ${most ?? ""}`);
  await press(page, "+");
  assert.equal(address(page).get("count"), "480");

  await press(page, "c");
  assert.equal(await figure(page, "Messages"), "6,000");
  await press(page, "+", "+");
  const pairs = await savedRows(page);
  assert.ok(pairs.length > 70 && pairs.every(([from, to]) => Number(to) === Number(from) + 1));

  await press(page, "p", "ArrowDown");
  assertHolds(await textOf(card(page, "node0001")), "64 threads on 64 CPUs");
  assert.deepEqual((await savedRows(page))[5]?.slice(0, 4), ["node0001", "17", "1", "5"]);
}

/** The functions of the sample that stands for that time, the outermost first. */
function stackAt(database: string, thread: string, time: string): string[] {
  const sql = `WITH RECURSIVE up(id, height) AS (
      SELECT * FROM (SELECT context_id, 0 FROM sample WHERE utid = ${thread} AND
        ts >= (SELECT min(start_ts) FROM process) + CAST(round(${time} * 1e9) AS INTEGER) ORDER BY ts LIMIT 1)
      UNION ALL SELECT parent_id, height + 1 FROM up JOIN context USING (id))
    SELECT name FROM up CROSS JOIN context USING (id)
    WHERE name IS NOT NULL AND parent_id IS NOT NULL ORDER BY height DESC`;
  return query<{ name: string }>(database, sql).map((row) => row.name);
}

export async function timeline(page: Page, database: string) {
  const shownStack = () =>
    card(page, "Stack")
      .locator("li a")
      .evaluateAll((links) => links.map((link) => link.getAttribute("title")));
  const pinnedStack = () =>
    stackAt(database, address(page).get("lane") ?? "", address(page).get("time") ?? "");
  await visit(page, "view=timeline");
  assertHolds(await textOf(page.getByRole("status")), "1,200 threads, of which");

  await page.mouse.move(600, 300);
  await settled(page);
  const pointed = await shownStack();
  await page.mouse.click(600, 300);
  await page.mouse.move(600, 10);
  await settled(page);
  assert.deepEqual(pointed, pinnedStack());
  await press(page, "ArrowRight", "ArrowDown", "ArrowRight");
  assert.deepEqual(await shownStack(), pinnedStack());

  await page.mouse.move(600, 300);
  await page.mouse.wheel(0, -200);
  await page.waitForURL(/start=/);
  await press(page, "w", "w", "w", "]");
  const status = await textOf(page.getByRole("status"));
  assertHolds(status, "in 150 threads, over");
  const legend = await textOf(card(page, "Legend"));
  await page.reload();
  await settled(page);
  assert.equal(await textOf(page.getByRole("status")), status);
  assert.equal(await textOf(card(page, "Legend")), legend);
  await assertSavesImage(page);
  await click(page.getByRole("button", { name: "Interval", exact: true }));
  assert.ok((await savedRows(page)).some((row) => row[4] === "step"));

  await page.mouse.move(400, 300);
  await page.mouse.down();
  await page.mouse.move(700, 300, { steps: 2 });
  await page.mouse.up();
  await click(page.getByRole("link", { name: "Ranks and threads" }));
  const [from, to] = [address(page).get("from") ?? "", address(page).get("to") ?? ""];
  await assertTotalIsReported(page, 300, database, "--from", from, "--to", to);
  for (let step = 0; step < 3; step++) await page.goBack();
  assert.ok(address(page).get("view") === "timeline" && !address(page).has("from"));
}

export async function serialTouch(page: Page, database: string) {
  await click(page.getByRole("link", { name: "Data", exact: true }));
  await click(page.getByRole("button", { name: "Size" }));
  const row = card(page, "Objects").locator("tbody tr").first();
  await click(row);
  const [name = "", cost = "", ...sizes] = await cellsOf(row);
  assert.match(name, /^grid in make_grid /);
  assertHolds(terminal("data", database), `${sizes.join(" ")} ${name}`);

  const detail = terminal("data", database, "grid");
  assertHolds(await textOf(card(page, "grid in make_grid")), "32.0 MB");
  const touch = card(page, "First touch");
  const [first, second] = await savedRows(touch);
  assert.ok(first && first.slice(4).filter((share) => share === "1").length > 32);
  assert.deepEqual(second?.slice(4), Array(64).fill("0"));
  assertHolds(detail, `${Number(first[2]).toLocaleString("en-US")} pages thread 0`);
  assertHolds(detail, `${cost} @`);
  for (const [within, code] of [
    [touch, "loop in init"],
    [card(page, "Used in"), "loop in gather"],
  ] as const) {
    const loop = within.locator("summary").first();
    assertHolds(
      detail,
      `${await textOf(loop.locator(".number"))} ${code} ${await textOf(loop.locator(".note"))}`,
    );
  }
  assert.match(await textOf(card(page, "Allocated in")), /main .* team .* make_grid /);
  await assertSavesImage(touch);
  const allocated = (await savedRows(card(page, "Memory over time"))).map((cells) =>
    Number(cells.at(-1)),
  );
  assert.ok(Math.max(...allocated) >= 32 << 20);
}

export async function regression(page: Page, before: string, after: string) {
  await click(page.getByRole("link", { name: "Compare" }));
  const said = terminal("diff", before, after);
  const row = card(page, "Functions").locator("tbody tr").first();
  const [name = "", old, now, change, share, noise, verdict] = await cellsOf(row);
  assert.match(name, /^build_mesh scaling\.c:\d+ from /);
  assert.equal(verdict, "grew");
  assertHolds(said, [share, change, noise, old, now, name].join(" "));
  const totals = await Promise.all(
    ["Old", "New"].map((side) => figure(card(page, side), "CPU time")),
  );
  const [growth] = (await figure(card(page, "Total"), "Change")).split(" ");
  assertHolds(said, `grew: from ${totals.join(" to ")}, ${growth ?? ""}`);

  const { functions } = JSON.parse(terminal("diff", before, after, "--format", "json")) as {
    functions: { verdict: string }[];
  };
  assert.deepEqual(
    (await savedRows(card(page, "Functions"))).map((cells) => cells.at(-1)).sort(),
    functions.map((entry) => entry.verdict).sort(),
  );
  await assertSavesImage(card(page, "Functions"));

  const paths = card(page, "Call paths");
  assertHolds(await textOf(paths), "build_mesh");
  const openRows = await paths.getByRole("row").count();
  await press(page, "ArrowDown", "ArrowLeft");
  assert.ok((await paths.getByRole("row").count()) <= openRows - 2);
  await click(row.getByRole("link"));
  const sql = `SELECT name FROM context WHERE id = ${address(page).get("context") ?? ""}`;
  assert.deepEqual(query(after, sql), [{ name: "build_mesh" }]);
}
