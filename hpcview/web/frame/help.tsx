// SPDX-License-Identifier: BSD-3-Clause
// The list of keys.
import type { RefObject } from "preact";
import { Icon } from "./icons";

/** Pairs of a key and what it does. */
export type KeyList = [string, string][];

const everywhere: KeyList = [
  ["1, 2, 3…", "Go to a view"],
  ["m", "Choose the metric"],
  ["f", "Filter by rank, thread or time"],
  ["t", "Switch between light and dark"],
  ["?", "Show these keys"],
];

function Keys({ title, keys }: { title: string; keys: KeyList }) {
  return (
    <>
      <h3>{title}</h3>
      <dl>
        {keys.map(([key, action]) => (
          <div key={key}>
            <dt>
              <kbd>{key}</kbd>
            </dt>
            <dd>{action}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}

export function Help(props: {
  dialog: RefObject<HTMLDialogElement>;
  title: string;
  keys: KeyList;
}) {
  return (
    <dialog ref={props.dialog} class="help" aria-label="Keys">
      <header>
        <h2>Keys</h2>
        <button class="quiet" aria-label="Close" onClick={() => props.dialog.current?.close()}>
          <Icon name="close" />
        </button>
      </header>
      {props.keys.length > 0 && <Keys title={props.title} keys={props.keys} />}
      <Keys title="Everywhere" keys={everywhere} />
    </dialog>
  );
}
