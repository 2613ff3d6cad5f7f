// SPDX-License-Identifier: BSD-3-Clause
// One host's CPUs, by package, NUMA node and core, with where each thread was bound and ran.
import { useRef } from "preact/hooks";
import { go, useAddress } from "../../frame/address";
import { useApi } from "../../frame/api";
import type { Size } from "../../frame/canvas";
import { count, percent, seconds } from "../../frame/format";
import { useKeys } from "../../frame/keys";
import { Card, Empty, Loaded, SaveButtons } from "../../frame/parts";
import { token } from "../../frame/theme";
import type { Holder } from "../charts/answers";
import { Drawing, type Point } from "../charts/drawing";
import { Choosable, stepIn } from "../charts/figures";
import { type Pen, fill, inset, middle, span, write, writeKey } from "../charts/pen";
import { type Range, clamp, convert, convertRange, inkOn, lengthOf, mix } from "../charts/scale";

interface Host {
  name: string;
  threads: number;
  /** The share of their runnable time in which they had no CPU. */
  queued: number;
}

interface Cpu {
  number: number;
  core: number;
  package: number;
  node: number;
  isAllowed: boolean;
}

interface Thread extends Holder {
  cpus: string;
  /** A 0 or 1 for each CPU. */
  bound: string;
  ran: [cpu: number, share: number][];
  seconds: number;
  queued: number;
  moves: number;
}

interface Seating {
  hostCount: number;
  hosts: Host[];
  host: Host;
  cpus: Cpu[];
  threads: Thread[];
}

const BANDS = { package: "Package", node: "NUMA node", core: "Core", number: "CPU" };
const BAND_HEIGHT = 22;
const TOP = 28;
const ROWS_TOP = TOP + 4 * BAND_HEIGHT + 6;
const LEFT = 140;
const FIGURE_WIDTH = 68;
/** From this share on, queueing is marked. */
const CROWDED = 0.1;

const rowHeight = (map: Seating) => clamp(Math.floor(560 / map.threads.length), 14, 30);

function cpuAxis(map: Seating, size: Size): Range {
  return span(LEFT, Math.min(size.width - LEFT - 3 * FIGURE_WIDTH, 480 * map.cpus.length));
}

function drawBands(pen: Pen, cpus: Cpu[], xOf: (cpus: Range) => Range) {
  Object.entries(BANDS).forEach(([name, title], level) => {
    const key = name as keyof typeof BANDS;
    const y = span(TOP + level * BAND_HEIGHT, BAND_HEIGHT - 2);
    write(pen, title, LEFT - 10, middle(y), { align: "right", bold: true });
    const groups = cpus.flatMap((cpu, i) => (cpus[i - 1]?.[key] === cpu[key] ? [] : [i]));
    const rangeOf = (group: number) =>
      xOf({ start: groups[group] ?? 0, end: groups[group + 1] ?? cpus.length });
    const step = 2 ** Math.max(Math.ceil(Math.log2(26 / lengthOf(rangeOf(0)))), 0);
    groups.forEach((first, group) => {
      const cpu = cpus[first];
      const x = inset(rangeOf(group), 2);
      const isBarred = key === "number" && !cpu?.isAllowed;
      if (step === 1 && !isBarred) fill(pen, token("border"), x, y);
      if (step > 1 && !isBarred) fill(pen, token("border"), x, span(y.end - 4, 4));
      const style = { align: "center", colour: token(isBarred ? "muted" : "text") } as const;
      if (group % step === 0)
        write(pen, String(cpu?.[key]), middle(x), middle(y) - Number(step > 1), style);
    });
  });
}

function drawMap(pen: Pen, size: Size, map: Seating) {
  const axis = cpuAxis(map, size);
  const xOf = (cpus: Range) => convertRange(cpus, span(0, map.cpus.length), axis);
  const [free, ran] = [token("raised"), token("series-0")];
  const bound = mix(token("surface"), ran, 0.3);
  const writeFigure = (text: string, column: number, y: number, colour = "muted") =>
    write(pen, text, axis.end + (column + 1) * FIGURE_WIDTH - 2, y, {
      align: "right",
      colour: token(colour),
    });
  writeKey(pen, LEFT, 10, [
    [bound, "bound to"],
    [ran, "sampled there"],
  ]);
  drawBands(pen, map.cpus, xOf);
  ["CPU time", "Queued", "Moves"].forEach((title, i) => writeFigure(title, i, ROWS_TOP - 18));
  map.threads.forEach((thread, row) => {
    const y = inset(span(ROWS_TOP + row * rowHeight(map), rowHeight(map)), 2);
    const seat = (cpu: number) => inset(xOf(span(cpu, 1)), 2);
    write(pen, thread.label, LEFT - 10, middle(y), {
      align: "right",
      width: LEFT - 10,
      colour: token("text"),
    });
    map.cpus.forEach((_, cpu) => fill(pen, thread.bound[cpu] === "1" ? bound : free, seat(cpu), y));
    for (const [cpu, share] of thread.ran) {
      const colour = mix(bound, ran, 0.25 + 0.75 * share);
      fill(pen, colour, seat(cpu), y);
      if (lengthOf(seat(cpu)) > 44)
        write(pen, percent(share, 1), middle(seat(cpu)), middle(y), {
          align: "center",
          colour: inkOn(colour),
        });
    }
    const isCrowded = thread.queued > CROWDED * (thread.seconds + thread.queued);
    writeFigure(seconds(thread.seconds), 0, middle(y), "text");
    writeFigure(seconds(thread.queued), 1, middle(y), isCrowded ? "hot" : "text");
    writeFigure(String(thread.moves), 2, middle(y), "text");
  });
}

function describeSeat(map: Seating, { x, y }: Point, size: Size) {
  const place = Math.floor(convert(x, cpuAxis(map, size), span(0, map.cpus.length)));
  const cpu = map.cpus[place];
  const thread = map.threads[Math.floor((y - ROWS_TOP) / rowHeight(map))];
  if (!cpu) return null;
  const share = thread?.ran.find(([at]) => at === place)?.[1] ?? 0;
  return (
    <>
      <strong>CPU {cpu.number}</strong>: core {cpu.core}, NUMA node {cpu.node}, package{" "}
      {cpu.package}
      {!cpu.isAllowed && "; not the job's"}
      {thread && (
        <div>
          {thread.label} is bound to {thread.cpus}, and had {percent(share, 1)} of its samples here
        </div>
      )}
    </>
  );
}

function HostMap({ map }: { map: Seating }) {
  const image = useRef<HTMLDivElement>(null);
  const { host, hosts, threads } = map;
  const isShown = ({ name }: Host) => name === host.name;
  const step = (by: number) => () =>
    go({ host: (stepIn(hosts, isShown, by) ?? host).name }, { replace: true });
  useKeys({ ArrowUp: step(-1), ArrowDown: step(1) });
  const csv = () => [
    ["host", "rank", "thread", "bound_to", "cpu_seconds", "queued_seconds", "moves"],
    ...threads.map((at) => [at.host, at.rank, at.thread, at.cpus, at.seconds, at.queued, at.moves]),
  ];
  return (
    <div class="list-and-detail hosts">
      <div class="pile">
        <Card
          title="Hosts"
          note={map.hostCount > hosts.length && `${hosts.length} of ${map.hostCount}`}
        >
          <table>
            <thead>
              <tr>
                <th />
                <th class="number">Threads</th>
                <th class="number">Queued</th>
              </tr>
            </thead>
            <tbody>
              {hosts.map((row) => (
                <Choosable
                  key={row.name}
                  isChosen={isShown(row)}
                  onClick={() => go({ host: row.name })}
                >
                  <td class="wide" title={row.name}>
                    {row.name}
                  </td>
                  <td class="number">{row.threads}</td>
                  <td class="number">{percent(row.queued, 1)}</td>
                </Choosable>
              ))}
            </tbody>
          </table>
          <p class="aside">
            A thread is queued while it could run but has no CPU. The most crowded host is first.
          </p>
        </Card>
      </div>
      <div class="pile" ref={image}>
        <Card
          title={host.name}
          note={`${count(host.threads, "thread")} on ${count(map.cpus.length, "CPU")}`}
          tools={<SaveButtons name="placement" csv={csv} image={image} />}
        >
          <Drawing
            label="Threads on CPUs"
            height={ROWS_TOP + threads.length * rowHeight(map)}
            draw={(pen, size) => drawMap(pen, size, map)}
            tip={(point, size) => describeSeat(map, point, size)}
          />
          <p class="aside">
            {!map.cpus.length && "This host's topology was not recorded. "}
            {threads.length < host.threads &&
              `These are the first ${threads.length}; filter by rank or thread to see others. `}
            Each thread that ran for 20 ms or more is shown with its last binding.
          </p>
        </Card>
      </div>
    </div>
  );
}

export function Placement() {
  const answer = useApi<Seating | null>("placement", { host: useAddress().host });
  return (
    <Loaded answer={answer}>
      {(map) =>
        map ? (
          <HostMap map={map} />
        ) : (
          <Empty title="No placement was recorded" command="hpcrun ./app">
            Plumbline's hpcrun records it, with no flag, for each thread that runs for 20 ms or
            more.
          </Empty>
        )
      }
    </Loaded>
  );
}
