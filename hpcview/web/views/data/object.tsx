// SPDX-License-Identifier: BSD-3-Clause
// One data object: who touched it first, who uses it, and where it came from.
import { useRef } from "preact/hooks";
import { go, href, numberOf, useAddress } from "../../frame/address";
import type { Size } from "../../frame/canvas";
import { amount, bytes, count, percent } from "../../frame/format";
import { useKeys } from "../../frame/keys";
import { Card, SaveButtons } from "../../frame/parts";
import { type Metric, useMetric } from "../../frame/run";
import { token } from "../../frame/theme";
import { type Code, type Holder, inTree } from "../charts/answers";
import { Drawing, type Point } from "../charts/drawing";
import { Figure, Stack } from "../charts/figures";
import { type Pen, fill, inset, middle, span, write } from "../charts/pen";
import { type Range, clamp, convert, convertRange, mix } from "../charts/scale";

export interface DataObject extends Omit<Code, "brief"> {
  id: number;
  kind: string;
  cost: number;
  /** The share of its use that is from another NUMA node, where there are several. */
  remote: number | null;
  bytes: number;
  peak: number;
  leaked: number;
  allocated: number;
  allocations: number;
  unseen: number;
}

interface User extends Holder {
  pages: number;
  cost: number;
  /** Its share of the pages that its process touched in each part. */
  parts: number[];
  nodes: number[];
}

interface Loop {
  code: Code;
  stack: Code[];
  cost: number;
  remote: number | null;
}

export interface Detail {
  object: DataObject;
  findings: string[];
  allocation: Code[];
  uses: Loop[];
  touches: Loop[];
  users: { threads: User[]; pageCount: number };
}

const TOP = 24;
const LEFT = 118;
const PAGES_WIDTH = 90;
const USE_WIDTH = 150;

const rowHeight = (users: User[]) => clamp(Math.floor(220 / users.length), 15, 28);

const partsAxis = (size: Size): Range => ({
  start: LEFT,
  end: size.width - PAGES_WIDTH - USE_WIDTH,
});

function drawMap(pen: Pen, size: Size, users: User[], metric: Metric) {
  const axis = partsAxis(size);
  const use = { start: size.width - USE_WIDTH + 20, end: size.width - 56 };
  const [untouched, touched, text] = [token("raised"), token("series-0"), token("text")];
  const mostCost = Math.max(...users.map((user) => user.cost));
  write(pen, "Each block, start to end", axis.start, 10, { width: axis.end - axis.start });
  write(pen, "Touched first", axis.end + PAGES_WIDTH, 10, { align: "right" });
  write(pen, `Its ${metric.label}`, use.start, 10, { width: USE_WIDTH - 20 });
  users.forEach((user, row) => {
    const y = inset(span(TOP + row * rowHeight(users), rowHeight(users)), 4);
    write(pen, user.label, LEFT - 10, middle(y), {
      align: "right",
      width: LEFT - 10,
      colour: text,
    });
    user.parts.forEach((share, part) => {
      const x = convertRange(span(part, 1), span(0, user.parts.length), axis);
      fill(pen, share ? mix(untouched, touched, 0.25 + 0.75 * share) : untouched, inset(x, 1), y);
    });
    const figure = { align: "right", colour: text } as const;
    write(pen, count(user.pages, "page"), axis.end + PAGES_WIDTH, middle(y), figure);
    const end = convert(user.cost, span(0, mostCost), use);
    fill(pen, token("hot"), { start: use.start, end }, span(middle(y) - 4, 8));
    write(pen, amount(user.cost, metric.unit), size.width, middle(y), figure);
  });
}

function describePart(users: User[], { x, y }: Point, size: Size) {
  const user = users[Math.floor((y - TOP) / rowHeight(users))];
  const part = Math.floor(convert(x, partsAxis(size), span(0, user?.parts.length ?? 0)));
  const share = user?.parts[part];
  if (!user || share === undefined) return null;
  const nodes = user.nodes.length ? `; its pages are on NUMA node ${user.nodes.join(", ")}` : "";
  return `${user.label} first touched ${percent(share, 1)} of part ${part + 1} of ${user.parts.length}${nodes}`;
}

function TouchMap({ detail }: { detail: Detail }) {
  const metric = useMetric();
  const image = useRef<HTMLDivElement>(null);
  const page = numberOf(useAddress().page) ?? 0;
  const { threads, pageCount } = detail.users;
  const { unseen } = detail.object;
  const turn = (by: number) => () =>
    go({ page: clamp(page + by, 0, pageCount - 1) || null }, { replace: true });
  useKeys({ ArrowLeft: turn(-1), ArrowRight: turn(1) });
  if (!pageCount && !unseen) return null;
  const csv = () => [
    [
      "rank",
      "thread",
      "pages",
      metric.name,
      ...(threads[0]?.parts ?? []).map((_, i) => `part_${i}`),
    ],
    ...threads.map((user) => [user.rank, user.thread, user.pages, user.cost, ...user.parts]),
  ];
  const tools = (
    <>
      {pageCount > 1 && (
        <>
          <button class="quiet" aria-label="Earlier threads" disabled={!page} onClick={turn(-1)}>
            ‹
          </button>
          <span>
            {page + 1} of {pageCount}
          </span>
          <button
            class="quiet"
            aria-label="Later threads"
            disabled={page + 1 >= pageCount}
            onClick={turn(1)}
          >
            ›
          </button>
        </>
      )}
      <SaveButtons name="first-touch" csv={csv} image={image} />
    </>
  );
  return (
    <div ref={image}>
      <Card title="First touch" note="puts a page on that thread's NUMA node" tools={tools}>
        <Drawing
          label={threads.map((user) => `${user.label}: ${count(user.pages, "page")}`).join("; ")}
          height={TOP + threads.length * rowHeight(threads)}
          draw={(pen, size) => drawMap(pen, size, threads, metric)}
          tip={(point, size) => describePart(threads, point, size)}
        />
        {unseen > 0 && (
          <p class="aside">Unseen: {count(unseen, "page")} that the kernel filled, as in read.</p>
        )}
        <Loops
          loops={detail.touches}
          label={(pages) => count(pages, "page")}
          metric="first_touch"
        />
      </Card>
    </div>
  );
}

function Loops(props: { loops: Loop[]; label: (cost: number) => string; metric: string }) {
  const { metric } = props;
  return (
    <div class="loops">
      {props.loops.map(({ code, stack, cost, remote }) => (
        <details key={code.context}>
          <summary>
            <a class="clipped" title={code.name} href={href({ ...inTree(code.context), metric })}>
              {code.name}
            </a>
            <span class="note clipped">{code.place}</span>
            <span class="spacer" />
            {remote !== null && <span class="tag">{percent(remote, 1)} remote</span>}
            <span class="number">{props.label(cost)}</span>
          </summary>
          <Stack frames={stack} metric={metric} />
        </details>
      ))}
    </div>
  );
}

export function ObjectDetail({ detail, total }: { detail: Detail; total: number }) {
  const { unit, label, name } = useMetric();
  const { object, allocation, uses } = detail;
  return (
    <>
      <Card
        class="object"
        title={object.name}
        note={[object.kind, object.place].filter(Boolean).join(", ")}
      >
        <dl class="figures">
          <Figure title={label} value={amount(object.cost, unit)}>
            {percent(object.cost, total)}
          </Figure>
          <Figure title="Size" value={bytes(object.bytes)} />
          {object.allocations > 0 && (
            <>
              <Figure title="Allocated" value={bytes(object.allocated)}>
                in {count(object.allocations, "call")}
              </Figure>
              <Figure title="Never freed" value={bytes(object.leaked)} />
            </>
          )}
          {object.remote !== null && <Figure title="Remote" value={percent(object.remote, 1)} />}
        </dl>
        {detail.findings.map((text) => (
          <p key={text} class="warning">
            {text.split("`").map((part, i) => (i % 2 ? <code key={i}>{part}</code> : part))}
          </p>
        ))}
      </Card>
      <TouchMap detail={detail} />
      <Card
        title="Used in"
        note={uses.length ? "open one for its call path" : "no sample found it in use"}
      >
        <Loops loops={uses} label={(cost) => amount(cost, unit)} metric={name} />
      </Card>
      {allocation.length > 0 && (
        <Card title="Allocated in">
          <Stack frames={allocation} metric="allocated" />
        </Card>
      )}
    </>
  );
}
