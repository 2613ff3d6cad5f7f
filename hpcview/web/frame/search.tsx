// SPDX-License-Identifier: BSD-3-Clause
// The field that searches functions by name. Its text is `search` in the address.
import type { ComponentChildren, KeyboardEventHandler } from "preact";
import { useRef } from "preact/hooks";
import { go, useAddress } from "./address";
import { isExport, useApi } from "./api";
import type { Code } from "./code";
import { Icon } from "./icons";
import { useKeys } from "./keys";

export interface Found {
  matches: (Code & { total: number })[];
  count: number;
  /** Of all the matches together, with what they call. */
  cost: number;
  total: number;
}

export function useFound() {
  const text = useAddress().search;
  return useApi<Found>("search", text && !isExport ? { text } : null);
}

export function matchesSearch(name: string, search: string | undefined): boolean {
  return !!search && name.toLowerCase().includes(search.toLowerCase());
}

export function SearchField(props: {
  onKeyDown?: (event: KeyboardEvent) => void;
  children?: ComponentChildren;
}) {
  const input = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => input.current?.focus() });
  const onKeyDown: KeyboardEventHandler<HTMLInputElement> = (event) => {
    if (event.key === "Escape") event.currentTarget.blur();
    else props.onKeyDown?.(event);
  };
  return (
    <div class="search">
      <Icon name="search" />
      <input
        ref={input}
        type="search"
        aria-label="Search functions"
        placeholder="Search functions"
        spellcheck={false}
        value={useAddress().search ?? ""}
        onInput={(event) => go({ search: event.currentTarget.value }, { replace: true })}
        onKeyDown={onKeyDown}
      />
      {props.children}
    </div>
  );
}
