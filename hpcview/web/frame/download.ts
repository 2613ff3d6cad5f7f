// SPDX-License-Identifier: BSD-3-Clause
// Saves a view as a file.
import { token } from "./theme";

export type Cell = string | number | boolean | null | undefined;

export function download(name: string, content: Blob) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

/** A spreadsheet would run text that starts like a formula, so that gets an apostrophe. Where
 * the separator is a semicolon or a tab, our quotes do not hold a field together. */
function csvCell(cell: Cell): string {
  if (typeof cell !== "string") return String(cell ?? "");
  const text = cell.replace(/(^|[;\t\r\n])(?=\s*[=+\-@])/g, "$1'");
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** The first row holds the titles. */
export function saveCsv(name: string, rows: Cell[][]) {
  const lines = rows.map((row) => `${row.map(csvCell).join(",")}\n`);
  download(`${name}.csv`, new Blob(lines, { type: "text/csv" }));
}

/** What a saved image has on its right, such as a legend that is no canvas on the page. */
export interface Margin {
  width: number;
  draw: (pen: CanvasRenderingContext2D) => void;
}

/** All the canvases within an element, as they lie there, on the theme's background. */
export function saveImage(name: string, element: Element, margin?: Margin) {
  const canvases = [...element.querySelectorAll("canvas")];
  const boxes = canvases.map((canvas) => canvas.getBoundingClientRect());
  const left = Math.min(...boxes.map((box) => box.left));
  const top = Math.min(...boxes.map((box) => box.top));
  const image = document.createElement("canvas");
  const width = Math.max(...boxes.map((box) => box.right)) - left;
  image.width = (width + (margin?.width ?? 0)) * devicePixelRatio;
  image.height = (Math.max(...boxes.map((box) => box.bottom)) - top) * devicePixelRatio;
  const pen = image.getContext("2d");
  if (!pen) return;
  pen.fillStyle = token("surface");
  pen.fillRect(0, 0, image.width, image.height);
  pen.scale(devicePixelRatio, devicePixelRatio);
  for (const canvas of canvases) {
    const box = canvas.getBoundingClientRect();
    pen.drawImage(canvas, box.left - left, box.top - top, box.width, box.height);
  }
  pen.translate(width, 0);
  margin?.draw(pen);
  image.toBlob((blob) => {
    if (blob) download(`${name}.png`, blob);
  });
}
