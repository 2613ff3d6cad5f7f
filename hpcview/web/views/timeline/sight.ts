// SPDX-License-Identifier: BSD-3-Clause
// What of the timeline is in sight, selected and pinned, as the address holds it.
import { useEffect, useState } from "preact/hooks";
import { type Changes, go, numberOf, useAddress } from "../../frame/address";
import { useRun } from "../../frame/run";
import { span } from "../charts/pen";
import { type Range, fit, lengthOf } from "../charts/scale";
import type { Sight } from "./layout";

const SHORTEST_SECONDS = 1e-6;
/** Browsers refuse an address that changes with every turn of the wheel. */
const SETTLING_MS = 250;

export const UNZOOMED = { start: null, end: null, first: null, count: null };

export const isPartOfRun = (time: Range, seconds: number) => lengthOf(time) < seconds * 0.9999;

/** To a ten-thousandth of what is in sight, which keeps the address short. */
export function roundTime(time: number, inSight: Range): number {
  const decimals = Math.ceil(4 - Math.log10(lengthOf(inSight)));
  return Number(time.toFixed(Math.min(Math.max(decimals, 0), 9)));
}

/** `query` has nothing for an axis that is whole. `glide` is for the many small steps of a gesture. */
export function useSight(laneCount: number) {
  const address = useAddress();
  const { seconds } = useRun();
  const [draft, setDraft] = useState<Changes | null>(null);
  useEffect(() => {
    if (!draft) return;
    const timer = setTimeout(() => go(draft), SETTLING_MS);
    return () => clearTimeout(timer);
  }, [draft]);
  useEffect(() => setDraft(null), [address]);

  const read = (key: string) => numberOf(String((draft ?? address)[key] ?? ""));
  const query = {
    start: read("start"),
    end: read("end"),
    first: read("first"),
    count: read("count"),
  };
  const fitted = ({ time, lanes }: Sight): Sight => ({
    time: fit(time, Math.max(seconds, SHORTEST_SECONDS), SHORTEST_SECONDS),
    lanes: fit(lanes, laneCount, 1),
  });
  const sight = fitted({
    time: { start: query.start ?? 0, end: query.end ?? seconds },
    lanes: span(query.first ?? 0, query.count ?? laneCount),
  });
  const changesFor = (wanted: Partial<Sight>): Changes => {
    const { time, lanes } = fitted({ ...sight, ...wanted });
    const count = Math.round(lengthOf(lanes));
    return {
      ...UNZOOMED,
      ...(isPartOfRun(time, seconds) && {
        start: roundTime(time.start, time),
        end: roundTime(time.end, time),
      }),
      ...(count < laneCount && { first: Math.round(lanes.start), count }),
    };
  };
  return {
    sight,
    query,
    changesFor,
    isGliding: draft !== null,
    jump: (wanted: Partial<Sight>) => go(changesFor(wanted)),
    glide: (wanted: Partial<Sight>) => setDraft(changesFor(wanted)),
  };
}

export type SightControl = ReturnType<typeof useSight>;

/** Seconds, from a time as the command line takes it. The server refuses any other text. */
function secondsOf(text: string | undefined): number | undefined {
  const units: Partial<Record<string, number>> = {
    ns: 1e-9,
    us: 1e-6,
    µs: 1e-6,
    ms: 1e-3,
    m: 60,
    min: 60,
    h: 3600,
  };
  const [, number, unit = ""] = /^\s*([\d.e+-]+)\s*([a-zµ]*)\s*$/i.exec(text ?? "") ?? [];
  const value = numberOf(number);
  return value && value * (units[unit.toLowerCase()] ?? 1);
}

export function useSelectedTime(): Range | null {
  const { from, to } = useAddress();
  const { seconds } = useRun();
  return from || to ? { start: secondsOf(from) ?? 0, end: secondsOf(to) ?? seconds } : null;
}

export function usePinned(): { lane: number; time: number } | null {
  const address = useAddress();
  const [lane, time] = [numberOf(address.lane), numberOf(address.time)];
  return lane === undefined || time === undefined ? null : { lane, time };
}
