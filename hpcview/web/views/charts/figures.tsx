// SPDX-License-Identifier: BSD-3-Clause
// Small pieces of text that stand beside the drawings.
import "./charts.css";
import type { ComponentChildren } from "preact";
import { go, href, useAddress } from "../../frame/address";
import { type Code, inTree } from "./answers";

/** A headline number. Several stand in a <dl class="figures">. */
export function Figure(props: { title: string; value: string; children?: ComponentChildren }) {
  return (
    <div role="group" aria-label={props.title}>
      <dt>{props.title}</dt>
      <dd>
        <strong>{props.value}</strong> <span class="note">{props.children}</span>
      </dd>
    </div>
  );
}

/** A call path, the outermost first. Each frame leads to the tree, in `metric` if one is named. */
export function Stack(props: { frames: Code[]; marked?: number; metric?: string }) {
  const metric = props.metric ? { metric: props.metric } : {};
  return (
    <ol class="stack">
      {props.frames.map((frame, i) => (
        <li key={i} aria-current={i === props.marked}>
          <a
            class="clipped"
            title={frame.name}
            href={href({ ...inTree(frame.context), ...metric })}
          >
            {frame.brief}
          </a>
          <span class="note clipped">{frame.place}</span>
        </li>
      ))}
    </ol>
  );
}

/** A checkbox for a key of the address. With `isInverse`, it is ticked while the key is absent. */
export function Switch(props: { name: string; label: string; isInverse?: boolean }) {
  const isSet = Boolean(useAddress()[props.name]);
  return (
    <label>
      <input
        type="checkbox"
        checked={isSet !== Boolean(props.isInverse)}
        onChange={() => go({ [props.name]: !isSet })}
      />
      {props.label}
    </label>
  );
}

/** The item `by` places from the chosen one, for the arrow keys. */
export function stepIn<T>(items: T[], isChosen: (item: T) => boolean, by: number): T | undefined {
  return items[Math.max(items.findIndex(isChosen) + by, 0)];
}

/** As the `ref` of a chosen row, it keeps that in sight. */
export function reveal(row: Element | null) {
  row?.scrollIntoView({ block: "nearest" });
}
