// SPDX-License-Identifier: BSD-3-Clause
// The pieces that views are made of. parts.css styles them, and plain tables and fields.
import type { ComponentChildren, RefObject } from "preact";
import { type Answer } from "./api";
import { type Cell, type Margin, saveCsv, saveImage } from "./download";
import { Icon } from "./icons";

export function Card(props: {
  title: string;
  note?: ComponentChildren;
  tools?: ComponentChildren;
  class?: string;
  children: ComponentChildren;
}) {
  return (
    <section class={`card ${props.class ?? ""}`} aria-label={props.title}>
      <header>
        <h2 class="clipped">{props.title}</h2>
        <span class="note">{props.note}</span>
        {props.tools}
      </header>
      {props.children}
    </section>
  );
}

/** For a view with no data. `command` is what would collect it. */
export function Empty(props: { title: string; command?: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <h2>{props.title}</h2>
      <p>{props.children}</p>
      {props.command && <code>{props.command}</code>}
    </div>
  );
}

export function Failure({ text }: { text: string }) {
  return (
    <div class="failure" role="alert">
      {text}
    </div>
  );
}

/** Draws an answer's data or its failure. */
export function Loaded<T>(props: { answer: Answer<T>; children: (data: T) => ComponentChildren }) {
  const { data, error } = props.answer;
  return (
    <>
      {error !== undefined && <Failure text={error} />}
      {data !== undefined && props.children(data)}
    </>
  );
}

/** A few buttons, of which one is pressed. */
export function Choice<T extends string>(props: {
  label: string;
  options: Record<T, string>;
  value: T;
  onChange: (value: T) => void;
}) {
  return (
    <div class="choice" role="group" aria-label={props.label}>
      {(Object.keys(props.options) as T[]).map((option) => (
        <button
          key={option}
          aria-pressed={option === props.value}
          onClick={() => {
            props.onChange(option);
          }}
        >
          {props.options[option]}
        </button>
      ))}
    </div>
  );
}

/** Reads a key of the address that is one of a Choice's options; the first is the default. */
export function chosen<T extends string>(options: Record<T, string>, value: string | undefined): T {
  const keys = Object.keys(options) as [T, ...T[]];
  return keys.find((key) => key === value) ?? keys[0];
}

/** `image` is an element with canvases in it. */
export function SaveButtons(props: {
  name: string;
  csv?: () => Cell[][] | Promise<Cell[][]>;
  image?: RefObject<Element>;
  margin?: Margin | undefined;
}) {
  const { name, csv, image } = props;
  const saveRows = async () => {
    if (csv) saveCsv(name, await csv());
  };
  const savePicture = () => {
    if (image?.current) saveImage(name, image.current, props.margin);
  };
  return (
    <>
      {csv && (
        <button class="quiet" title="Save as CSV" onClick={() => void saveRows()}>
          <Icon name="download" /> CSV
        </button>
      )}
      {image && (
        <button class="quiet" title="Save as an image" onClick={savePicture}>
          <Icon name="download" /> PNG
        </button>
      )}
    </>
  );
}

/** Beside the pointer, on the side that has room. The position is clientX and clientY. */
export function Tooltip(props: { x: number; y: number; children: ComponentChildren }) {
  const { x, y } = props;
  const gap = 14;
  const style = {
    ...(x < innerWidth / 2 ? { left: x + gap } : { right: innerWidth - x + gap }),
    ...(y < innerHeight / 2 ? { top: y + gap } : { bottom: innerHeight - y + gap }),
  };
  return (
    <div class="tooltip" role="tooltip" style={style}>
      {props.children}
    </div>
  );
}

/** A share from 0 to 1, as a short bar. */
export function Bar({ share, colour }: { share: number; colour?: string }) {
  return (
    <span class="bar">
      <span style={{ width: `${100 * Math.min(share || 0, 1)}%`, background: colour }} />
    </span>
  );
}
