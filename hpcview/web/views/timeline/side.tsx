// SPDX-License-Identifier: BSD-3-Clause
// Beside the timeline: its legend, and the stack under the pointer or the cursor.
import { go, href, useAddress } from "../../frame/address";
import { percent, seconds } from "../../frame/format";
import { token } from "../../frame/theme";
import { Drawing } from "../charts/drawing";
import { Stack } from "../charts/figures";
import { type Pen, fill, span, write } from "../charts/pen";
import { timeLabel } from "../charts/scale";
import { type Moment, type Picture, otherColour } from "./picture";

const ROW_HEIGHT = 24;

export interface LegendRow {
  name: string;
  brief?: string | undefined;
  place: string;
  colour: string;
  share: number;
  isWaiting: boolean;
  /** False for the rest, and for gaps. */
  isNamed: boolean;
}

export function legendRows(picture: Picture, colours: string[], gapName: string): LegendRow[] {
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

function drawLegend(pen: Pen, width: number, rows: LegendRow[]) {
  rows.forEach(({ name, colour }, i) => {
    fill(pen, colour, span(8, 10), span(i * ROW_HEIGHT + 7, 10));
    write(pen, name, 24, (i + 0.5) * ROW_HEIGHT, { width: width - 30, colour: token("text") });
  });
}

/** A saved image is made of canvases, so an unseen one repeats the legend. */
export function Legend({ rows }: { rows: LegendRow[] }) {
  const { highlight } = useAddress();
  return (
    <section class="shades" aria-label="Legend">
      <h3>
        In sight <span class="note">share of the picture</span>
      </h3>
      <Drawing
        label="Legend"
        class="for-saving"
        height={Math.min(rows.length, 14) * ROW_HEIGHT}
        draw={(pen, size) => drawLegend(pen, size.width, rows)}
      />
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
        <Stack frames={stack} marked={Math.min(props.depth, stack.length) - 1} />
      </div>
    </section>
  );
}
