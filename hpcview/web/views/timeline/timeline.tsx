// SPDX-License-Identifier: BSD-3-Clause
// Ranks and threads against time.
import "./timeline.css";
import { useMemo, useRef, useState } from "preact/hooks";
import { go, href, numberOf, useAddress } from "../../frame/address";
import { useApi } from "../../frame/api";
import { count, seconds } from "../../frame/format";
import { Choice, Empty, Loaded, SaveButtons, chosen } from "../../frame/parts";
import { useRun } from "../../frame/run";
import { useTheme } from "../../frame/theme";
import { ANY_TIME } from "../charts/answers";
import { Switch } from "../charts/figures";
import { span } from "../charts/pen";
import { convert, lengthOf } from "../charts/scale";
import { Board, type Spot, TOOLS } from "./board";
import { useTimelineKeys } from "./keys";
import { layOut, rowsFor, timeAxis } from "./layout";
import {
  type Moment,
  type Picture,
  faded,
  isGap,
  legendColours,
  otherColour,
  runsOf,
  toBitmap,
} from "./picture";
import { Legend, MomentPanel, legendMargin } from "./side";
import { UNZOOMED, isPartOfRun, usePinned, useSelectedTime, useSight } from "./sight";

const COLOURINGS = { function: "Function", interval: "Interval" };
const MOST_COLUMNS = 4096;

/** A line for each stretch of one colour, as precise as the pixels. */
function stretches(picture: Picture) {
  const columns = picture.painted.length;
  const timeOf = (column: number) => convert(column, span(0, columns), picture);
  const lines: (string | number | null)[][] = [["rank", "thread", "start", "end", "name"]];
  picture.rows.forEach(({ rank, thread }, row) => {
    for (const { start, end, place } of runsOf(picture, row)) {
      const shade = picture.legend[place];
      const name = shade?.wholeName ?? shade?.name ?? "<other>";
      if (!isGap(place)) lines.push([rank, thread, timeOf(start), timeOf(end), name]);
    }
  });
  return lines;
}

function Depth({ picture }: { picture: Picture }) {
  const depth = Math.min(numberOf(useAddress().depth) ?? picture.depth, picture.deepest);
  return (
    <label>
      Depth
      <input
        type="range"
        min={1}
        max={picture.deepest}
        value={depth}
        onInput={(event) => go({ depth: event.currentTarget.value }, { replace: true })}
      />
      <span class="depth number">{depth}</span>
    </label>
  );
}

function Status({ picture }: { picture: Picture }) {
  const selected = useSelectedTime();
  const run = useRun();
  const isZoomed = picture.count < picture.lanes || isPartOfRun(picture, run.seconds);
  const notes = [
    `Samples of ${picture.metric} in ${count(picture.count, "thread")}`,
    picture.rows.length < picture.count && `, of which ${picture.rows.length} are drawn`,
    `, over ${seconds(lengthOf(picture))}. `,
    picture.isThinned && "The timeline was thinned; hpcrun -t keeps every sample. ",
  ];
  return (
    <footer class="status" role="status">
      <span class="note">{notes}</span>
      {isZoomed && <a href={href(UNZOOMED)}>Zoom out</a>}
      <span class="spacer" />
      {selected ? (
        <a href={href({ view: "trees" })}>
          Show the tree of the selected {seconds(lengthOf(selected))}
        </a>
      ) : (
        <span class="note">Scroll to zoom; over the names, to zoom the lanes.</span>
      )}
    </footer>
  );
}

function Panes() {
  const address = useAddress();
  const run = useRun();
  const theme = useTheme();
  const image = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  const [laneCount, setLaneCount] = useState(run.threads);
  const [pointed, setPointed] = useState<Spot | null>(null);
  const control = useSight(laneCount);
  const pinned = usePinned();
  const selected = useSelectedTime();
  const tool = chosen(TOOLS, address.tool);
  const colouring = run.hasSamples ? chosen(COLOURINGS, address.colour) : "interval";
  const { depth, plain, helpers, highlight } = address;
  const { time } = control.sight;
  const common = { ...ANY_TIME, helpers };
  const columns = Math.min(lengthOf(timeAxis(size)), MOST_COLUMNS);
  const asked = { depth, plain, intervals: colouring === "interval", lane: pinned?.lane };
  const answer = useApi<Picture>(
    "timeline",
    size.width
      ? { ...common, ...control.query, ...time, ...asked, columns, rows: rowsFor(size) }
      : null,
  );
  const spot = pointed ?? pinned;
  const moment = useApi<Moment>("moment", spot && { ...common, ...spot }).data;
  const picture = answer.data;
  if (picture && picture.lanes !== laneCount) setLaneCount(picture.lanes);
  useTimelineKeys(control, picture, moment);
  const painted = useMemo(() => {
    if (!picture) return null;
    const colours = legendColours(picture.legend, highlight);
    const other = highlight ? faded(otherColour()) : otherColour();
    return { picture, colours, bitmap: toBitmap(picture, colours, other) };
  }, [picture, highlight, theme]);
  // It stays the same while the pointer only moves, which so draws nothing.
  const marks = { sight: control.sight, selected, pinned };
  const scene = useMemo(
    () => painted && { ...painted, ...marks, layout: layOut(size, picture) },
    [painted, size, JSON.stringify(marks)],
  );
  const legend = useMemo(
    () => painted && <Legend picture={painted.picture} colours={painted.colours} />,
    [painted],
  );
  return (
    <>
      <div class="toolbar">
        <span class="note">Drag to</span>
        <Choice
          label="Drag to"
          options={TOOLS}
          value={tool}
          onChange={(value) => go({ tool: value }, { replace: true })}
        />
        <span class="divider" />
        {run.hasIntervals && run.hasSamples && (
          <Choice
            label="Colour by"
            options={COLOURINGS}
            value={colouring}
            onChange={(value) => go({ colour: value, depth: null, highlight: null })}
          />
        )}
        {picture && <Depth picture={picture} />}
        {colouring === "function" && (
          <Switch name="plain" isInverse label="MPI and waiting in grey" />
        )}
        <Switch name="helpers" label="Helper threads" />
        <span class="spacer" />
        <SaveButtons
          name="timeline"
          csv={() => (picture ? stretches(picture) : [])}
          image={image}
          margin={painted ? legendMargin(painted.picture, painted.colours) : undefined}
        />
      </div>
      <Loaded answer={answer}>{() => null}</Loaded>
      <div class="pane timeline" ref={image}>
        <Board
          scene={scene}
          control={control}
          isLoading={answer.loading}
          tool={tool}
          onSize={setSize}
          onPoint={setPointed}
        />
        <aside>
          {legend}
          <MomentPanel
            moment={moment}
            depth={picture?.calls ? picture.depth : 0}
            step={lengthOf(time) / columns}
          />
        </aside>
      </div>
      {picture && <Status picture={picture} />}
    </>
  );
}

export function Timeline() {
  const { hasSamples, hasIntervals, isImported } = useRun();
  if (hasSamples || hasIntervals) return <Panes />;
  const title = "This run has no timeline";
  return isImported ? (
    <Empty title={title} command="hpcrun -t ./app">
      HPCToolkit's hpcrun keeps one only with -t.
    </Empty>
  ) : (
    <Empty title={title} command="hpcrun -t -e CPUTIME@f2000 ./app">
      It has no samples to draw. For a short program, sample faster:
    </Empty>
  );
}
