// SPDX-License-Identifier: BSD-3-Clause
// The tasks of tests/viewer.bats. Each gets the database, to compare the page with the terminal.
import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { click, eventually, press, saved, settled, terminal, visit } from "./harness";

const HOT_LINE = "sink = sink * 0.5 + i;";

const button = (page: Page, name: string) => page.getByRole("button", { name });
const card = (page: Page, name: string) => page.getByRole("region", { name });
const chosenRow = (page: Page) => page.locator(".tree [aria-selected=true][role=row]");
const treeRows = (page: Page) => page.locator(".tree [role=row]");

/** Amounts and percentages, such as "2.05 s" and "46.9%". */
function figures(text: string): string[] {
  return text.match(/[\d.]+(%| (s|ms|us|[kMGT])\b)/g) ?? [];
}

async function assertHotTable(page: Page, title: string, report: string) {
  const lines = report.split(`\n${title} `)[1]?.split("\n\n")[0]?.split("\n") ?? [];
  const expected = lines.map(figures).filter((row) => row.length === 3);
  const shown = [];
  for (const row of await card(page, title).locator("tbody tr").all()) {
    const [amount, self, total] = await row.locator(".number").allTextContents();
    shown.push([self, amount, total]);
  }
  assert.ok(expected.length > 0);
  assert.deepEqual(shown.slice(0, expected.length), expected);
}

/** The top level of the tree, as far as it is in sight, against `hpcview tree`. */
async function assertTopRows(page: Page, db: string, ...options: string[]) {
  const text = terminal("tree", db, "--depth", "1", "--threshold", "0", ...options);
  const lines = text.split("\n").filter((line) => /^ *[\d.]+% /.test(line));
  const shown = await page
    .locator('.tree [aria-level="1"]')
    .evaluateAll((rows) =>
      rows.map((row) => [...row.querySelectorAll(".cost span")].map((cell) => cell.textContent)),
    );
  assert.ok(shown.length > 0);
  for (const [i, [totalAmount, total, selfAmount, self]] of shown.entries()) {
    const expected = figures(lines[i] ?? "");
    assert.deepEqual([total, totalAmount], expected.slice(0, 2));
    if (self) assert.deepEqual([self, selfAmount], expected.slice(2, 4));
  }
}

export async function hotLoop(page: Page, db: string) {
  const report = terminal("report", db);
  await assertHotTable(page, "Hot functions", report);
  await assertHotTable(page, "Hot loops", report);

  const loop = card(page, "Hot loops").locator("tbody tr").first();
  assert.match(await loop.innerText(), /LAMMPS_NS::PairLJCut::compute/);
  const place = await loop.locator(".place").innerText();
  await click(loop.getByRole("link"));
  assert.equal(await chosenRow(page).locator(".subject").textContent(), `loop${place}`);
  assert.match(await card(page, "Code").locator("header").innerText(), /PairLJCut::compute/);
  assert.equal(await page.locator(".code-row.is-meant[aria-current=true]").count(), 1);

  await click(button(page, "Bottom-up"));
  assert.match(await chosenRow(page).innerText(), /PairLJCut::compute/);
  await assertTopRows(page, db, "--bottom-up");
  await click(button(page, "Flat"));
  await assertTopRows(page, db, "--flat");

  await click(button(page, "Top-down"));
  await click(button(page, "Hide libraries"));
  await click(page.getByLabel("liblammps"));
  assert.match(await chosenRow(page).innerText(), /LAMMPS_NS::Input::file/);
  assert.equal(await treeRows(page).filter({ hasText: "PairLJCut" }).count(), 0);
}

async function assertHotLine(page: Page) {
  const source = page.getByRole("table", { name: "Source" });
  assert.match(await card(page, "Code").innerText(), /^<img src=x onerror=alert\(1\)>é\.c/);
  const lines = await source.locator("code").allTextContents();
  assert.ok(lines.some((line) => /<\/script><!-- <b>&amp; +the hot loop \*\/$/.test(line)));
  assert.ok(lines.includes(`        ${HOT_LINE}`));
  assert.match(await source.locator("[aria-current=true]").innerText(), /sink = sink|the hot loop/);
  assert.equal(await page.locator("main b, main img, header b").count(), 0);
}

async function useConsole(page: Page) {
  const run = async (sql: string) => {
    await page.getByLabel("SQL").fill(sql);
    await press(page, "Control+Enter");
  };
  await click(page.getByRole("link", { name: "SQL" }));
  for (const example of await page.locator(".sql aside > button").all()) {
    await click(example);
    assert.equal(await page.getByRole("alert").count(), 0);
  }
  await run(`SELECT '<b>", "a": 1}' AS text, 1798905927543460001, NULL`);
  const cells = await page.getByLabel("Results").locator("td").allTextContents();
  assert.deepEqual(cells, ['<b>", "a": 1}', "1798905927543460001", "NULL"]);
  await run("SELECT nme FROM context");
  assert.match(await page.getByRole("alert").innerText(), /no such column: nme/);
}

export async function guiltyLine(page: Page, db: string) {
  assert.match(await page.title(), /^=<b>app/);
  await click(card(page, "Hot functions").getByRole("link").first());
  await assertHotLine(page);

  await press(page, "/");
  await page.keyboard.type("HEAV");
  await settled(page);
  await press(page, "Enter");
  assert.match(await chosenRow(page).innerText(), /^heavy/);
  await press(page, "h");
  assert.match(await chosenRow(page).innerText(), /^line/);
  const share = await chosenRow(page).locator(".cost span").nth(1).innerText();
  assert.equal(
    await page.locator(".code-row[aria-current=true] .gutter span").first().innerText(),
    share,
  );

  await click(button(page, "Formulas"));
  await page.getByLabel("New formula").fill("ms = 1000 * cycles");
  await press(page, "Enter");
  assert.match(await page.getByRole("alert").innerText(), /cycles/);
  await page.getByLabel("New formula").fill("one = cputime / cputime");
  await press(page, "Enter");
  await eventually(async () =>
    assert.equal(await treeRows(page).locator(".ratio").first().innerText(), "1"),
  );

  const many = Array.from({ length: 12 }, (_, i) => `f${i}=cputime*${i}`).join(";");
  await visit(page, `view=trees&formulas=${many}`);
  const name = await treeRows(page).first().locator(".subject").boundingBox();
  assert.ok(name && name.width > 250);

  await visit(page, "view=trees&tree=flat");
  await assertHotLine(page);
  assert.match((await saved(button(page, "CSV"))).toString(), /^depth,kind,name,.*\n0,module,/);
  await assertTopRows(page, db, "--flat");
  await visit(page, "view=trees&metric=cycles");
  assert.match(await page.getByRole("alert").innerText(), /no metric 'cycles'/);
  await visit(page, "view=flame&colour=change");
  assert.match(await page.locator(".warning").innerText(), /--old/);
  await useConsole(page);

  await page.route("**/api/**", (route) => route.abort());
  await click(page.getByRole("link", { name: "Overview" }));
  assert.match(await page.getByRole("alert").innerText(), /does not answer/);
}

export async function awkwardProgram(page: Page) {
  const label = "expression_templates::Sum<..>::evaluate";
  const path = await card(page, "Hot path").locator("td.wide").allTextContents();
  assert.match(path.join("\n"), /^main.*\nping100 deep.*\npong100 deep.*\nexpression/);
  await click(card(page, "Hot path").getByRole("link", { name: label }));
  assert.ok((await chosenRow(page).innerText()).startsWith(label));
  assert.ok((await card(page, "Code").locator("header").innerText()).includes(label));

  await visit(page, "view=timeline");
  // On a busy machine, a moment may lie in a gap.
  await eventually(async () => {
    await press(page, "ArrowLeft");
    const frames = await card(page, "Stack").getByRole("link").allTextContents();
    assert.deepEqual(frames.slice(0, 3), ["main", "ping", "pong"]);
    assert.ok(frames.slice(0, 6).includes("Sum<..>::evaluate"), String(frames));
  });
  await visit(page, "view=timeline&depth=202");
  assert.match(String(await saved(button(page, "CSV"))), /Vector.*::evaluate/);
  await stepQuickly(page);
}

export async function tinyRun(page: Page) {
  assert.match(await page.locator(".grave").innerText(), /^No samples/i);
  assert.doesNotMatch(await card(page, "How far to trust this").innerText(), /no count/);
  await visit(page, "view=timeline");
  assert.match(await page.locator(".empty").innerText(), /sample faster/);
}

/** The address is written after the answer is drawn, and must miss no step made before that. */
async function stepQuickly(page: Page) {
  const view = () => page.locator(".top [aria-current=page]").innerText();
  await page.evaluate(() => {
    for (const key of ["3", "4"]) dispatchEvent(new KeyboardEvent("keydown", { key }));
    document.querySelector<HTMLElement>(".top nav a:last-child")?.click();
  });
  for (const title of ["SQL", "Ranks and threads", "Flame graph"]) {
    await settled(page);
    assert.equal(await view(), title);
    await page.goBack();
  }
}

async function exploreTree(page: Page, db: string) {
  await press(page, "2");
  await visit(page, "view=trees&tree=bottom-up");
  await assertTopRows(page, db, "--bottom-up");
  assert.ok((await treeRows(page).count()) < 100);
  await click(button(page, "Total"));
  await assertTopRows(page, db, "--bottom-up", "--sort", "total");

  await page.getByRole("treegrid").focus();
  const first = await chosenRow(page).innerText();
  await press(page, "PageDown", "PageDown", "ArrowRight", "ArrowRight");
  assert.equal(await chosenRow(page).getAttribute("aria-level"), "2");
  await press(page, "ArrowLeft", "z");
  assert.notEqual(await chosenRow(page).innerText(), first);
  assert.equal(await page.locator('.tree [aria-level="1"]').count(), 1);

  const zoomed = await page.locator(".trees").innerText();
  await page.reload();
  await settled(page);
  assert.equal(await page.locator(".trees").innerText(), zoomed);
  await page.goBack();
  await settled(page);
  assert.equal(await page.getByLabel("Zoom").count(), 0);
  await page.getByRole("treegrid").evaluate((rows) => rows.scrollTo(0, rows.scrollHeight));
  await settled(page);
  assert.equal(await page.locator(".rows .tree-row:not([role])").count(), 0);
}

export async function largeProfile(page: Page, db: string) {
  await exploreTree(page, db);

  await press(page, "1", "f");
  for (const [label, text] of Object.entries({ Ranks: "1-2", From: "500ms" })) {
    await page.getByLabel("Selection").getByLabel(label).fill(text);
    await press(page, "Enter");
  }
  await assertHotTable(
    page,
    "Hot functions",
    terminal("report", db, "--ranks", "1-2", "--from", "500ms"),
  );
  await click(button(page, "Show all"));

  await visit(page, "view=flame&colour=change");
  await press(page, "ArrowDown", "ArrowDown", "Enter");
  const footer = page.locator(".flame footer");
  assert.match(await footer.innerText(), /From .* to /);
  const boxes = (await saved(button(page, "CSV"))).toString().split("\n");
  const zoomed = boxes.filter((line) => line.startsWith("2,")).map((line) => line.split(",")[1]);
  assert.deepEqual(zoomed, [await footer.locator("strong").innerText()]);
  assert.equal((await saved(button(page, "PNG"))).toString("latin1", 1, 4), "PNG");
  await page.getByLabel("Search functions").fill("main");
  await settled(page);
  assert.match(await page.getByRole("status").innerText(), /% in \d+ function/);
}

export async function exported(page: Page, db: string) {
  const tabs = await page.locator(".top nav a").allTextContents();
  assert.deepEqual(tabs, ["Overview", "Flame graph", "Hot source"]);
  await assertHotTable(page, "Hot functions", terminal("report", db));
  await click(card(page, "Hot loops").getByRole("link").first());
  await assertHotLine(page);
  await press(page, "2", "ArrowDown", "ArrowDown", "Enter");
  assert.equal(await page.locator(".flame footer strong").innerText(), "heavy");
  await press(page, "Backspace", "t");
  assert.equal(await page.locator(".flame footer strong").innerText(), "main");
  assert.equal(await page.locator("html").getAttribute("data-theme"), "dark");
}

export async function everyView(page: Page, db: string) {
  await assertHotTable(page, "Hot functions", terminal("report", db));
  for (const tab of await page.locator(".top nav a").all()) {
    await click(tab);
    assert.deepEqual(await page.getByRole("alert").allTextContents(), []);
    assert.notEqual(await page.locator("main").innerText(), "");
  }
}
