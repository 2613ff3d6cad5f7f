// SPDX-License-Identifier: BSD-3-Clause
// Beside the timeline: its legend, and the stack under the pointer or the cursor.
import { go, href, useAddress } from "../../frame/address";
import type { Margin } from "../../frame/download";
import { percent, seconds } from "../../frame/format";
import { token } from "../../frame/theme";
import { Stack } from "../charts/figures";
import { type Pen, fill, span, write } from "../charts/pen";
import { timeLabel } from "../charts/scale";
import { type Moment, type Picture, otherColour } from "./picture";

const ROW_HEIGHT = 24;
const SAVED_WIDTH = 330;

interface LegendRow {
  name: string;
  brief?: string | undefined;
  place: string;
  colour: string;
  share: number;
  isWaiting: boolean;
  /** False for the rest, and for gaps. */
  isNamed: boolean;
}

function legendRows(picture: Picture, colours: string[]): LegendRow[] {
  const gapName = picture.calls ? "no sample" : "in no interval";
  const sum = (values: number[]) => values.reduce((sum, value) => sum + value, 0);
  const area = picture.pixels.length;
  const painted = sum(picture.painted);
  const rest = (name: string, colour: string, pixels: number) =>
    pixels
      ? [{ name, place: "", colour, share: pixels / area, isWaiting: false, isNamed: false }]
      : [];
  return [
    ...picture.legend.map((entry, i) => ({
      name: entry.name,
      brief: entry.brief,
      place: entry.place ?? "",
      colour: colours[i] ?? "",
      share: entry.pixels / area,
      isWaiting: entry.isWaiting,
      isNamed: true,
    })),
    ...rest(
      "all others",
      otherColour(),
      painted - sum(picture.legend.map((entry) => entry.pixels)),
    ),
    ...rest(gapName, token("surface"), area - painted),
  ];
}

/** The legend of a saved image. */
export function legendMargin(picture: Picture, colours: string[]): Margin {
  const draw = (pen: Pen) =>
    legendRows(picture, colours).forEach(({ name, colour }, i) => {
      const y = 30 + i * ROW_HEIGHT;
      fill(pen, colour, span(8, 10), span(y, 10));
      write(pen, name, 24, y + 5, { width: SAVED_WIDTH - 30, colour: token("text") });
    });
  return { width: SAVED_WIDTH, draw };
}

export function Legend({ picture, colours }: { picture: Picture; colours: string[] }) {
  const rows = legendRows(picture, colours);
  const { highlight } = useAddress();
  return (
    <section class="shades" aria-label="Legend">
      <h3>
        In sight <span class="note">share of the picture</span>
      </h3>
      <div class="scrolled">
        {rows.map((row, i) => (
          <button
            key={i}
            disabled={!row.isNamed}
            aria-pressed={row.name === highlight}
            title={`${row.name} ${row.place}`}
            onClick={() => go({ highlight: row.name === highlight ? null : row.name })}
          >
            <span class="swatch" style={{ background: row.colour }} />
            <span class="clipped">{row.brief ?? row.name}</span>
            <span class="number note">{percent(row.share, 1)}</span>
          </button>
        ))}
      </div>
    </section>
  );
}

/** `depth` is the one that is coloured, and `step` the seconds in a pixel. */
export function MomentPanel(props: { moment: Moment | undefined; depth: number; step: number }) {
  const { moment } = props;
  if (!moment)
    return (
      <section class="moment" aria-label="Stack">
        <h3>Stack</h3>
        <p class="note">Point at the timeline to see what ran there. Click to keep it.</p>
      </section>
    );
  const { lane, time, stack, intervals } = moment;
  return (
    <section class="moment" aria-label="Stack">
      <h3>
        {lane.label} <span class="note">at {timeLabel(time, props.step)}</span>
      </h3>
      <div class="scrolled">
        {intervals.map(({ name, start, end }, i) => (
          <p key={i} class="clipped">
            <span class="tag">interval</span>{" "}
            <a href={href({ view: "trees", interval: name })}>{name}</a>{" "}
            <span class="note">{end === null ? "never ended" : seconds(end - start)}</span>
          </p>
        ))}
        {!stack.length && <p class="note">No sample: the thread was asleep, or had no CPU.</p>}
        <Stack isNarrow frames={stack} marked={Math.min(props.depth, stack.length) - 1} />
      </div>
    </section>
  );
}
