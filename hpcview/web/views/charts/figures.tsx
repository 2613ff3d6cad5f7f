// SPDX-License-Identifier: BSD-3-Clause
// Small pieces of text that stand beside the drawings.
import "./charts.css";
import type { ComponentChildren } from "preact";
import { go, href, useAddress } from "../../frame/address";
import { foldRecursion } from "../../frame/recursion";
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
export function Stack(props: {
  frames: Code[];
  marked?: number;
  metric?: string;
  isNarrow?: boolean;
}) {
  const metric = props.metric ? { metric: props.metric } : {};
  const frames = foldRecursion(props.frames, ({ name, place }) => `${name} ${place}`);
  const marked = frames.filter(({ index }) => index <= (props.marked ?? -1)).at(-1);
  return (
    <ol class="stack">
      {frames.map(({ frame, index, turns }, i) => (
        <li key={i} aria-current={index === marked?.index}>
          <a
            class="clipped"
            title={frame.name}
            href={href({ ...inTree(frame.context), ...metric })}
          >
            {props.isNarrow ? frame.brief : frame.name}
          </a>
          {turns > 1 && <span class="tag">{turns} deep</span>}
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

function reveal(row: Element | null) {
  row?.scrollIntoView({ block: "nearest" });
}

/** A table's row, which comes into sight when it is chosen. */
export function Choosable(props: {
  isChosen: boolean;
  onClick: () => void;
  children: ComponentChildren;
}) {
  const { isChosen, onClick, children } = props;
  return (
    <tr ref={isChosen ? reveal : null} class="choosable" aria-selected={isChosen} onClick={onClick}>
      {children}
    </tr>
  );
}
