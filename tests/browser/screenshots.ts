// SPDX-License-Identifier: BSD-3-Clause
// Pictures of the page, to look at and for docs/.
import type { Page } from "playwright-core";
import { visit } from "./harness";

/** Each shot is "FILE.png#STATE". A file with "dark" in its name gets that theme. */
export async function shoot(page: Page, ...shots: string[]) {
  for (const shot of shots) {
    const [path = "", state = ""] = shot.split("#");
    const theme = await page.locator("html").getAttribute("data-theme");
    if (path.includes("dark") !== (theme === "dark")) await page.keyboard.press("t");
    await visit(page, state);
    await page.screenshot({ path });
  }
}
