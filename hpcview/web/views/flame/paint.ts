// SPDX-License-Identifier: BSD-3-Clause
// Draws the flame graph.
import { percent } from "../../frame/format";
import { token } from "../../frame/theme";
import { shorten } from "../charts/pen";
import type { Box, Placed } from "./layout";

const LABEL_PADDING = 6;

/** The share of the old total at which a change has its full colour. */
const FULL_CHANGE = 0.2;

/** A token, and how strongly to lay it on, from 0 to 1. */
export type Tint = (box: Box) => [string, number];

export function byModule(colours: Map<number, string>): Tint {
  return ({ name, module }) => {
    // Neighbours from one module differ a little, and one function always looks the same.
    let hash = 0;
    for (let i = 0; i < name.length; i++) hash = (hash * 31 + name.charCodeAt(i)) % 997;
    return [colours.get(module) ?? "series-other", 0.45 + (0.5 * hash) / 997];
  };
}

export function byChange(oldTotal: number): Tint {
  return ({ change: [before, after, exceedsNoise] = [0, 0, false] }) => {
    if (!exceedsNoise) return ["series-other", 0.3];
    const share = Math.abs(after - before) / oldTotal;
    return [after > before ? "grew" : "shrank", 0.25 + 0.75 * Math.min(share / FULL_CHANGE, 1)];
  };
}

interface Scene {
  placed: Placed[];
  tint: Tint;
  cursor: Placed | undefined;
  total: number;
  rowHeight: number;
  /** The part in sight. */
  top: number;
  height: number;
}

export function paint(pen: CanvasRenderingContext2D, scene: Scene) {
  const { cursor, rowHeight } = scene;
  const strongest = Number(token("tint"));
  pen.translate(0, -scene.top);
  pen.font = `12px ${token("font")}`;
  pen.textBaseline = "middle";
  for (const box of scene.placed) {
    const y = box.depth * rowHeight;
    if (y + rowHeight < scene.top || y > scene.top + scene.height) continue;
    const [name, strength] = scene.tint(box);
    pen.fillStyle = token(name);
    // Callees too narrow to draw must not look like the box's own cost. Wider ones replace this.
    pen.globalAlpha = 0.2 * strength * strongest;
    pen.fillRect(box.left, y + rowHeight, box.width * (1 - box.self / box.total), rowHeight - 1);
    pen.clearRect(box.left, y, box.width, rowHeight - 1);
    pen.globalAlpha = strength * strongest;
    pen.fillRect(box.left, y, box.width > 2 ? box.width - 1 : box.width, rowHeight - 1);
    const room = box.width - 2 * LABEL_PADDING;
    if (room < 16) continue;
    pen.globalAlpha = strength < 0.2 ? 0.55 : 1;
    pen.fillStyle = token("text");
    const label = shorten(pen, box.label, room);
    pen.fillText(label, box.left + LABEL_PADDING, y + rowHeight / 2);
    const share = percent(box.total, scene.total);
    const { width } = pen.measureText(share);
    pen.globalAlpha *= 0.75;
    if (pen.measureText(label).width + width + 2 * LABEL_PADDING <= room)
      pen.fillText(share, box.left + LABEL_PADDING + room - width, y + rowHeight / 2);
  }
  if (!cursor) return;
  pen.globalAlpha = 1;
  pen.strokeStyle = token("text");
  pen.strokeRect(
    cursor.left + 0.5,
    cursor.depth * rowHeight + 0.5,
    cursor.width - 2,
    rowHeight - 2,
  );
}
