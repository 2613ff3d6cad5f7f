// SPDX-License-Identifier: BSD-3-Clause
// Asks the server's endpoints. In an exported file, the answers are in the page itself.
import { useRef, useState } from "preact/hooks";
import { type Changes, SELECTION_KEYS, encode, pick, useAddress } from "./address";
import { counted } from "./loads";

const token = new URLSearchParams(location.search).get("token") ?? "";
const exported = document.getElementById("answers")?.textContent;
const answers = exported ? (JSON.parse(exported) as Record<string, unknown>) : null;

export const isExport = answers !== null;

/** A body makes it a POST. A failure is thrown with the server's own words. */
export async function ask(name: string, query: Changes, body?: string): Promise<Response> {
  const response = await fetch(`api/${name}?${encode(query)}`, {
    method: body === undefined ? "GET" : "POST",
    headers: { Authorization: `Bearer ${token}` },
    body: body ?? null,
  }).catch(() => {
    throw new Error("hpcview does not answer. Is it still running, and is the ssh tunnel open?");
  });
  if (!response.ok) throw new Error(((await response.json()) as { error: string }).error);
  return response;
}

export async function askJson<T>(name: string, query: Changes, body?: string): Promise<T> {
  if (answers) {
    const answer = answers[name] ?? answers[`${name} ${String(query.context)}`];
    if (answer === undefined) throw new Error("This file holds only part of the profile.");
    return answer as T;
  }
  return (await (await ask(name, query, body)).json()) as T;
}

export interface Answer<T> {
  /** The latest that came, even while a newer one is awaited, so that a view does not flicker. */
  data?: T | undefined;
  error?: string | undefined;
  loading: boolean;
}

export function messageOf(failure: unknown): string {
  return failure instanceof Error ? failure.message : String(failure);
}

/** Loads again whenever `key` changes, and not at all while it is null. Only one load is under way
 * at a time, so that dragging or typing does not queue work for the server. */
export function useLoaded<T>(key: string | null, load: () => Promise<T>): Answer<T> {
  const [settled, setSettled] = useState<{ key?: string; data?: T; error?: string }>({});
  const isBusy = useRef(false);
  if (key !== null && key !== settled.key && !isBusy.current) {
    // An effect would ask only after the view had been drawn; this way the server works meanwhile.
    isBusy.current = true;
    void counted(load())
      .then(
        (data) => ({ key, data }),
        (failure: unknown) => ({ key, error: messageOf(failure) }),
      )
      .then((result) => {
        isBusy.current = false;
        setSettled(result);
      });
  }
  if (key === null) return { loading: false };
  return { data: settled.data, error: settled.error, loading: key !== settled.key };
}

/** The metric and the selection, as endpoints take them. */
export function useSubject(): Changes {
  return pick(useAddress(), ["metric", ...SELECTION_KEYS]);
}

/** Sends the metric and the selection too, unless `query` overrides them. Null asks nothing. */
export function useApi<T>(name: string, query: Changes | null = {}): Answer<T> {
  const whole = { ...useSubject(), ...query };
  return useLoaded(query && `${name}?${encode(whole)}`, () => askJson<T>(name, whole));
}
