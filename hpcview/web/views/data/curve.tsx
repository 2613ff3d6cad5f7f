// SPDX-License-Identifier: BSD-3-Clause
// The ranks' memory over time.
import "uplot/dist/uPlot.min.css";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import UPlot from "uplot";
import { go, href, numberOf, useAddress } from "../../frame/address";
import { useApi } from "../../frame/api";
import { type Size, useSize } from "../../frame/canvas";
import { bytes } from "../../frame/format";
import { Card, Loaded, SaveButtons } from "../../frame/parts";
import { useRun } from "../../frame/run";
import { token, useTheme } from "../../frame/theme";
import { ANY_TIME, type Levels } from "../charts/answers";
import { span, write, writeKey } from "../charts/pen";
import { convert, lengthOf, timeLabel } from "../charts/scale";

const COLUMNS = 400;
const AXIS_WIDTH = 64;
const BYTE_STEPS = Array.from({ length: 56 }, (_, power) => 2 ** power);

interface Memory {
  start: number;
  end: number;
  resident: Levels | null;
  allocated: Levels | null;
}

interface Line {
  label: string;
  colour: string;
  isMean: boolean;
  values: (number | null)[];
}

function linesOf(memory: Memory, hasRanks: boolean): Line[] {
  const kinds = [
    ["Resident", "series-0", memory.resident],
    ["Allocated", "series-1", memory.allocated],
  ] as const;
  return kinds.flatMap(([label, colour, levels]) => {
    if (!levels) return [];
    const most = { label, colour, isMean: false, values: levels.most };
    return hasRanks
      ? [most, { label: `${label}, mean`, colour, isMean: true, values: levels.mean }]
      : [most];
  });
}

function timesOf(memory: Memory): number[] {
  return Array.from({ length: COLUMNS }, (_, i) => convert(i + 0.5, span(0, COLUMNS), memory));
}

function optionsFor(
  size: Size,
  memory: Memory,
  lines: Line[],
  onPoint: (column: number | null) => void,
): UPlot.Options {
  const axis = {
    stroke: token("muted"),
    font: `11.5px ${token("font")}`,
    grid: { stroke: token("border"), width: 1 },
    ticks: { show: false },
  };
  const zoom = (plot: UPlot) => {
    const { left, width } = plot.select;
    const timeAt = (x: number) => Math.max(plot.posToVal(x, "x"), 0).toFixed(6);
    if (width > 4) go({ start: timeAt(left), end: timeAt(left + width) });
  };
  /* On the canvas, so that a saved image has it. */
  const drawKey = ({ ctx }: UPlot) => {
    const solid = lines.filter((line) => !line.isMean);
    ctx.save();
    ctx.scale(devicePixelRatio, devicePixelRatio);
    writeKey(
      ctx,
      AXIS_WIDTH,
      8,
      solid.map((line) => [token(line.colour), line.label]),
    );
    if (solid.length < lines.length)
      write(ctx, "solid: the largest rank; dashed: the mean", size.width - 12, 8, {
        align: "right",
      });
    ctx.restore();
  };
  return {
    width: size.width,
    height: size.height,
    padding: [26, 22, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { setScale: false } },
    hooks: {
      setSelect: [zoom],
      draw: [drawKey],
      setCursor: [(plot) => onPoint(plot.cursor.idx ?? null)],
    },
    scales: {
      x: { time: false, range: [memory.start, memory.end] },
      y: { range: (_, __, most) => [0, 1.1 * most] },
    },
    axes: [
      {
        ...axis,
        size: 26,
        space: 80,
        values: (_, times, __, ___, gap) => times.map((time) => timeLabel(time, gap)),
      },
      { ...axis, size: AXIS_WIDTH, incrs: BYTE_STEPS, values: (_, levels) => levels.map(bytes) },
    ],
    series: [
      {},
      ...lines.map(({ colour, isMean }) => ({
        stroke: token(colour),
        points: { show: false },
        ...(isMean ? { dash: [4, 4] } : { width: 2, fill: `${token(colour)}18` }),
      })),
    ],
  };
}

function Curve({ memory, lines }: { memory: Memory; lines: Line[] }) {
  const box = useRef<HTMLDivElement>(null);
  const size = useSize(box);
  const theme = useTheme();
  const [column, setColumn] = useState<number | null>(null);
  useLayoutEffect(() => {
    if (!box.current || !size.width) return;
    const values = lines.map((line) => line.values);
    const plot = new UPlot(
      optionsFor(size, memory, lines, setColumn),
      [timesOf(memory), ...values],
      box.current,
    );
    return () => plot.destroy();
  }, [memory, size.width, theme]);
  const readings = lines
    .filter((line) => !line.isMean)
    .map(({ label, values }) => {
      const level = column === null ? Math.max(...values.map(Number)) : values[column];
      return `${bytes(level ?? 0)} ${label.toLowerCase()}`;
    });
  const when =
    column === null ? "most" : timeLabel(timesOf(memory)[column] ?? 0, lengthOf(memory) / COLUMNS);
  return (
    <>
      <div ref={box} class="curve" />
      <p class="aside">
        At {when}: {readings.join(", ")}
      </p>
    </>
  );
}

export function MemoryCard() {
  const address = useAddress();
  const hasRanks = useRun().ranks > 1;
  const image = useRef<HTMLDivElement>(null);
  const zoom = { start: numberOf(address.start), end: numberOf(address.end) };
  const answer = useApi<Memory>("memory", { ...ANY_TIME, ...zoom, columns: COLUMNS });
  const draw = (memory: Memory) => {
    const lines = linesOf(memory, hasRanks);
    if (!lines.length && !address.start) return null;
    const csv = () => [
      ["seconds", ...lines.map((line) => line.label)],
      ...timesOf(memory).map((time, i) => [time, ...lines.map((line) => line.values[i])]),
    ];
    const note = address.start ? (
      <a href={href({ start: null, end: null })}>Zoom out</a>
    ) : (
      "drag to zoom"
    );
    return (
      <div ref={image}>
        <Card
          title="Memory over time"
          note={note}
          tools={<SaveButtons name="memory" csv={csv} image={image} />}
        >
          <Curve memory={memory} lines={lines} />
        </Card>
      </div>
    );
  };
  return <Loaded answer={answer}>{draw}</Loaded>;
}
