// SPDX-License-Identifier: BSD-3-Clause
// The bar that narrows every view to some ranks, threads and times.
import { SELECTION_KEYS, go, useAddress } from "./address";
import { count, seconds } from "./format";
import { useRun } from "./run";

function Field(props: { name: (typeof SELECTION_KEYS)[number]; label: string; hint: string }) {
  const value = useAddress()[props.name] ?? "";
  return (
    <label>
      {props.label}
      <input
        key={value}
        defaultValue={value}
        placeholder={props.hint}
        spellcheck={false}
        onChange={(event) => {
          go({ [props.name]: event.currentTarget.value.trim() });
        }}
      />
    </label>
  );
}

export function useIsSelecting(): boolean {
  const address = useAddress();
  return SELECTION_KEYS.some((key) => address[key]);
}

export function SelectionBar({ onClose }: { onClose: () => void }) {
  const run = useRun();
  const isSelecting = useIsSelecting();
  const clear = () => {
    go(Object.fromEntries(SELECTION_KEYS.map((key) => [key, null])));
    onClose();
  };
  return (
    <div class="selection" role="group" aria-label="Selection">
      <strong>{isSelecting ? "Showing only" : "Show only"}</strong>
      <Field name="ranks" label="Ranks" hint={run.ranks > 1 ? `0-${run.ranks - 1}` : "all"} />
      <Field name="threads" label="Threads" hint="all" />
      <Field name="from" label="From" hint="0 s" />
      <Field name="to" label="To" hint={seconds(run.seconds)} />
      {run.hasIntervals && <Field name="interval" label="Interval" hint="any" />}
      <span class="note">
        {run.threads > 0 && `of ${count(run.threads, "thread")}`}
        {run.seconds > 0 && ` over ${seconds(run.seconds)}`}
      </span>
      <button onClick={clear}>Show all</button>
    </div>
  );
}
