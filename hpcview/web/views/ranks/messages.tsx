// SPDX-License-Identifier: BSD-3-Clause
// Who sent how much to whom, point to point.
import { useRef } from "preact/hooks";
import { go, href, numberOf, useAddress } from "../../frame/address";
import { useApi } from "../../frame/api";
import type { Size } from "../../frame/canvas";
import { bytes, count, whole } from "../../frame/format";
import { useKeys } from "../../frame/keys";
import { Bar, Card, Choice, Empty, Loaded, SaveButtons, chosen } from "../../frame/parts";
import { useRun } from "../../frame/run";
import { useIsSelecting } from "../../frame/selection";
import { token } from "../../frame/theme";
import { Drawing, type Point } from "../charts/drawing";
import { Figure } from "../charts/figures";
import { type Box, type Pen, fill, inset, middle, outline, span, write } from "../charts/pen";
import {
  type Range,
  between,
  convert,
  convertRange,
  fit,
  holds,
  inkOn,
  lengthOf,
  mix,
  moved,
  roundStep,
  ticks,
  zoomed,
} from "../charts/scale";

type Pair = [source: number, destination: number, messages: number, bytes: number];

interface Matrix {
  source: number;
  destination: number;
  span: number;
  /** How many ranks share a row or column. */
  group: number;
  cells: Pair[];
  heaviest: Pair[];
  sizes: { least: number; messages: number; bytes: number }[];
  pairs: number;
  messages: number;
  bytes: number;
}

const MEASURES = { bytes: "Bytes", messages: "Messages" };
type Measure = keyof typeof MEASURES;
const UNZOOMED = { source: null, destination: null, span: null };

function squareOf(size: Size): Box {
  const side = Math.max(Math.min(size.width - 150, size.height - 50), 40);
  return { x: span(Math.max(60, (size.width - side - 30) / 2), side), y: span(42, side) };
}

function drawScale(pen: Pen, box: Box, shade: (share: number) => string, labels: string[]) {
  const y = span(box.y.start, Math.min(lengthOf(box.y), 160));
  for (let at = y.start; at < y.end; at++)
    fill(pen, shade(convert(at, y, span(1, -1))), span(box.x.end + 14, 10), span(at, 1.5));
  labels.forEach((label, i) =>
    write(pen, label, box.x.end + 30, convert(i, span(0, labels.length - 1), y)),
  );
}

/** Colour goes with the square root, so that light traffic shows beside heavy. */
function drawMatrix(pen: Pen, size: Size, matrix: Matrix, measure: Measure) {
  const box = squareOf(size);
  const down = span(matrix.source, matrix.span);
  const across = span(matrix.destination, matrix.span);
  const [empty, strong] = [token("raised"), token("accent")];
  const shade = (share: number) => mix(empty, strong, 0.2 + 0.8 * share);
  const valueOf = (pair: Pair) => (measure === "bytes" ? pair[3] : pair[2]);
  const label = measure === "bytes" ? bytes : whole;
  const most = matrix.cells.reduce((most, pair) => Math.max(most, valueOf(pair)), 1);
  const cellOf = (first: number, ranks: Range, pixels: Range) =>
    inset(
      convertRange(between(first, Math.min(first + matrix.group, ranks.end)), ranks, pixels),
      2,
    );
  fill(pen, empty, box.x, box.y);
  for (const pair of matrix.cells) {
    const [x, y] = [cellOf(pair[1], across, box.x), cellOf(pair[0], down, box.y)];
    const colour = shade(Math.sqrt(valueOf(pair) / most));
    fill(pen, colour, x, y);
    if (lengthOf(x) > 56)
      write(pen, label(valueOf(pair)), middle(x), middle(y), {
        align: "center",
        colour: inkOn(colour),
      });
  }
  const step = Math.max(roundStep((40 * matrix.span) / lengthOf(box.x)), 1);
  for (const rank of ticks(span(across.start, matrix.span - 1), step))
    write(pen, String(rank), convert(rank + 0.5, across, box.x), box.y.start - 10, {
      align: "center",
    });
  for (const rank of ticks(span(down.start, matrix.span - 1), step))
    write(pen, String(rank), box.x.start - 8, convert(rank + 0.5, down, box.y), { align: "right" });
  write(pen, "To rank", middle(box.x), 10, { align: "center", bold: true });
  write(pen, "From", box.x.start - 22, box.y.start - 10, { align: "right", bold: true });
  drawScale(pen, box, shade, [label(most), label(most / 4), label(0)]);
}

function describeCell(matrix: Matrix, { x, y }: Point, size: Size) {
  const box = squareOf(size);
  if (!holds(box.x, x) || !holds(box.y, y)) return null;
  const firstOf = (at: number, pixels: Range, first: number) =>
    first + matrix.group * Math.floor(convert(at, pixels, span(0, matrix.span)) / matrix.group);
  const source = firstOf(y, box.y, matrix.source);
  const destination = firstOf(x, box.x, matrix.destination);
  const cell = matrix.cells.find((pair) => pair[0] === source && pair[1] === destination);
  const name = (first: number, start: number) =>
    matrix.group > 1
      ? `ranks ${first}-${Math.min(first + matrix.group, start + matrix.span) - 1}`
      : `rank ${first}`;
  return (
    <>
      <strong>{cell ? `${bytes(cell[3])} in ${count(cell[2], "message")}` : "No messages"}</strong>
      <div>
        from {name(source, matrix.source)} to {name(destination, matrix.destination)}
      </div>
    </>
  );
}

function MatrixCard({ matrix }: { matrix: Matrix }) {
  const { ranks } = useRun();
  const measure = chosen(MEASURES, useAddress().measure);
  const image = useRef<HTMLDivElement>(null);
  const down = span(matrix.source, matrix.span);
  const across = span(matrix.destination, matrix.span);
  const show = (sources: Range, destinations: Range) => {
    const side = Math.ceil(Math.min(Math.max(lengthOf(sources), lengthOf(destinations), 2), ranks));
    const firstOf = (range: Range) => fit(span(Math.round(range.start), side), ranks, 1).start;
    const square = { source: firstOf(sources), destination: firstOf(destinations), span: side };
    go(side < ranks ? square : UNZOOMED);
  };
  const step = Math.ceil(matrix.span / 4);
  useKeys({
    ArrowUp: () => show(moved(down, -step), across),
    ArrowDown: () => show(moved(down, step), across),
    ArrowLeft: () => show(down, moved(across, -step)),
    ArrowRight: () => show(down, moved(across, step)),
    "+": () => show(zoomed(down, 0.5), zoomed(across, 0.5)),
    "-": () => show(zoomed(down, 2), zoomed(across, 2)),
    "0": () => go(UNZOOMED),
  });
  const csv = () => [
    ["source", "destination", "messages", "bytes", "ranks_a_side"],
    ...matrix.cells.map((pair) => [...pair, matrix.group]),
  ];
  const tools = (
    <>
      <Choice
        label="Measure"
        options={MEASURES}
        value={measure}
        onChange={(value) => go({ measure: value })}
      />
      <SaveButtons name="messages" csv={csv} image={image} />
    </>
  );
  const note = useIsSelecting() ? "of the whole run, whatever is selected" : "point to point";
  return (
    <div class="pile" ref={image}>
      <Card class="stretched" title="Messages" note={note} tools={tools}>
        <Drawing
          label="Matrix of messages"
          class="zoomable"
          draw={(pen, size, drag) => {
            drawMatrix(pen, size, matrix, measure);
            if (drag)
              outline(
                pen,
                token("text"),
                between(drag.from.x, drag.to.x),
                between(drag.from.y, drag.to.y),
              );
          }}
          tip={(point, size) => describeCell(matrix, point, size)}
          onDrop={({ from, to }, size) =>
            show(
              convertRange(between(from.y, to.y), squareOf(size).y, down),
              convertRange(between(from.x, to.x), squareOf(size).x, across),
            )
          }
        />
        <p class="aside">
          {matrix.group > 1 && `A cell sums ${matrix.group} senders and as many receivers. `}
          Drag to zoom. {matrix.span < ranks && <a href={href(UNZOOMED)}>Show all ranks</a>}
        </p>
      </Card>
    </div>
  );
}

function Summary({ matrix }: { matrix: Matrix }) {
  const commonest = Math.max(...matrix.sizes.map((size) => size.messages));
  return (
    <div class="pile">
      <Card title="Heaviest pairs">
        <dl class="figures">
          <Figure title="Sent" value={bytes(matrix.bytes)} />
          <Figure title="Messages" value={whole(matrix.messages)} />
          <Figure title="Pairs" value={whole(matrix.pairs)} />
        </dl>
        <table>
          <tbody>
            {matrix.heaviest.map(([source, destination, messages, sent], i) => (
              <tr key={i}>
                <td class="wide">
                  rank {source} → rank {destination}
                </td>
                <td class="number note">{count(messages, "message")}</td>
                <td class="number">{bytes(sent)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </Card>
      {matrix.sizes.length > 0 && (
        <Card title="Sizes" note="of all that these senders sent">
          <table>
            <tbody>
              {matrix.sizes.map((size) => (
                <tr key={size.least}>
                  <td class="wide">
                    {size.least ? `${bytes(size.least)} to ${bytes(2 * size.least)}` : "empty"}
                  </td>
                  <td class="number note">{count(size.messages, "message")}</td>
                  <td>
                    <Bar share={size.messages / commonest} colour="var(--series-0)" />
                  </td>
                  <td class="number">{bytes(size.bytes)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </Card>
      )}
    </div>
  );
}

export function Messages() {
  const address = useAddress();
  const answer = useApi<Matrix>("messages", {
    source: numberOf(address.source),
    destination: numberOf(address.destination),
    span: numberOf(address.span),
  });
  return (
    <Loaded answer={answer}>
      {(matrix) =>
        matrix.pairs || address.span ? (
          <div class="list-and-detail messages">
            <MatrixCard matrix={matrix} />
            <Summary matrix={matrix} />
          </div>
        ) : (
          <Empty title="No point-to-point messages" command="mpirun -n 4 hpcrun ./app">
            They are counted, with no flag, when each rank runs under hpcrun. Collective calls are
            in the trees, and in the SQL table mpi_call.
          </Empty>
        )
      }
    </Loaded>
  );
}
