// SPDX-License-Identifier: BSD-3-Clause
// The timeline from the keyboard.
import { type Changes, go } from "../../frame/address";
import type { KeyList } from "../../frame/help";
import { useKeys } from "../../frame/keys";
import { inTree } from "../charts/answers";
import { middle } from "../charts/pen";
import { clamp, holds, lengthOf, moved, zoomed } from "../charts/scale";
import type { Moment, Picture } from "./picture";
import { type SightControl, UNZOOMED, roundTime, usePinned, useSelectedTime } from "./sight";

export const timelineKeys: KeyList = [
  ["← → ↑ ↓", "Move the cursor"],
  ["+ - 0", "Zoom time in, out, and to all"],
  ["a d", "Pan earlier, later"],
  ["w s", "Show fewer lanes, more"],
  ["[ ]", "Colour by a shallower function, a deeper one"],
  ["i o", "Select from the cursor, up to the cursor"],
  ["z", "Zoom to the selection"],
  ["Escape", "Select all of the run's time"],
  ["Enter", "Show the cursor's line in the tree"],
];

export function useTimelineKeys(
  control: SightControl,
  picture: Picture | undefined,
  moment: Moment | undefined,
) {
  const { sight, jump, changesFor } = control;
  const pinned = usePinned();
  const selected = useSelectedTime();
  const rows = picture?.rows ?? [];
  const row = Math.max(
    rows.findIndex((lane) => lane.id === pinned?.lane),
    0,
  );
  const time = pinned && holds(sight.time, pinned.time) ? pinned.time : middle(sight.time);
  const lanePivot = sight.lanes.start + ((row + 0.5) * lengthOf(sight.lanes)) / (rows.length || 1);
  const step = (changes: Changes) => go(changes, { replace: true });
  const pin = (lane: number, at: number) => ({
    lane: rows[lane]?.id,
    time: roundTime(Math.max(at, 0), sight.time),
  });
  const moveAlong = (share: number) => () => {
    const by = share * lengthOf(sight.time);
    const pan = holds(sight.time, time + by)
      ? {}
      : changesFor({ time: moved(sight.time, 10 * by) });
    step({ ...pin(row, time + by), ...pan });
  };
  const moveAcross = (by: number) => () => {
    const lanes = moved(sight.lanes, by * Math.ceil(lengthOf(sight.lanes) / 4));
    step(rows[row + by] ? pin(row + by, time) : { ...pin(row, time), ...changesFor({ lanes }) });
  };
  const deepen = (by: number) => () => {
    if (picture) step({ depth: clamp(picture.depth + by, 1, picture.deepest) });
  };
  useKeys({
    ArrowLeft: moveAlong(-0.01),
    ArrowRight: moveAlong(0.01),
    ArrowUp: moveAcross(-1),
    ArrowDown: moveAcross(1),
    "+": () => jump({ time: zoomed(sight.time, 0.5, time) }),
    "-": () => jump({ time: zoomed(sight.time, 2, time) }),
    "0": () => go(UNZOOMED),
    a: () => jump({ time: moved(sight.time, -lengthOf(sight.time) / 4) }),
    d: () => jump({ time: moved(sight.time, lengthOf(sight.time) / 4) }),
    w: () => jump({ lanes: zoomed(sight.lanes, 0.5, lanePivot) }),
    s: () => jump({ lanes: zoomed(sight.lanes, 2, lanePivot) }),
    "[": deepen(-1),
    "]": deepen(1),
    i: () =>
      go({
        from: roundTime(time, sight.time),
        ...(selected && selected.end <= time && { to: null }),
      }),
    o: () =>
      go({
        to: roundTime(time, sight.time),
        ...(selected && selected.start >= time && { from: null }),
      }),
    z: () => jump({ time: selected ?? sight.time }),
    Escape: () => go({ from: null, to: null }),
    Enter: () => go(typeof moment?.context === "number" ? inTree(moment.context) : {}),
  });
}
