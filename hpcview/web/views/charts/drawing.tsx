// SPDX-License-Identifier: BSD-3-Clause
// A canvas that fills its box, draws itself when it must, and tells what the pointer does.
import "./charts.css";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Size, penFor, useIsWorthWaiting, useSize } from "../../frame/canvas";
import { Tooltip } from "../../frame/parts";
import { useTheme } from "../../frame/theme";
import type { Pen } from "./pen";

export interface Point {
  x: number;
  y: number;
}

export interface Drag {
  from: Point;
  to: Point;
}

const LEAST_DRAG = 4;

interface Props {
  label: string;
  class?: string;
  height?: number;
  /** `drag` is one that is under way. */
  draw: (pen: Pen, size: Size, drag: Drag | null) => void;
  /** Newer data is due, so a drawing is worth its time only if that is slow to come. */
  isStale?: boolean;
  /** What the tooltip says there, if anything. */
  tip?: (point: Point, size: Size) => ComponentChildren;
  onSize?: (size: Size) => void;
  onPoint?: (point: Point | null, size: Size) => void;
  onClick?: (point: Point, size: Size) => void;
  onDrag?: (drag: Drag) => void;
  onDrop?: (drag: Drag, size: Size) => void;
  onWheel?: (point: Point, event: WheelEvent) => void;
}

export function Drawing(props: Props) {
  const box = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const pressed = useRef<Drag | null>(null);
  const [drag, setDrag] = useState<Drag | null>(null);
  const [pointer, setPointer] = useState<{ at: Point; client: Point } | null>(null);
  const size = useSize(box);
  const theme = useTheme();
  const waits = useIsWorthWaiting(!!props.isStale) && !drag;
  useLayoutEffect(() => props.onSize?.(size), [size]);
  useLayoutEffect(() => {
    if (canvas.current && size.width && !waits)
      props.draw(penFor(canvas.current, size), size, drag);
  }, [props.draw, size, theme, drag, waits]);

  const pointOf = (event: MouseEvent) => ({ x: event.offsetX, y: event.offsetY });
  const isDrag = ({ from, to }: Drag) =>
    drag !== null || Math.hypot(to.x - from.x, to.y - from.y) >= LEAST_DRAG;
  const press = (event: PointerEvent) => {
    if (event.button) return;
    canvas.current?.setPointerCapture(event.pointerId);
    pressed.current = { from: pointOf(event), to: pointOf(event) };
  };
  const move = (event: PointerEvent) => {
    const to = pointOf(event);
    setPointer({ at: to, client: { x: event.clientX, y: event.clientY } });
    props.onPoint?.(to, size);
    const before = pressed.current;
    if (!before || !props.onDrop || !isDrag({ ...before, to })) return;
    pressed.current = { ...before, to };
    setDrag(pressed.current);
    props.onDrag?.(pressed.current);
  };
  const cancel = () => {
    pressed.current = null;
    setDrag(null);
  };
  const release = (event: PointerEvent) => {
    const done = pressed.current && { ...pressed.current, to: pointOf(event) };
    if (done && isDrag(done)) props.onDrop?.(done, size);
    else if (done) props.onClick?.(done.to, size);
    cancel();
  };
  const leave = () => {
    setPointer(null);
    props.onPoint?.(null, size);
  };
  const tip = pointer && !drag && props.tip?.(pointer.at, size);
  return (
    <div ref={box} class={`drawing ${props.class ?? ""}`} style={{ height: props.height }}>
      <canvas
        ref={canvas}
        role="img"
        aria-label={props.label}
        onPointerDown={press}
        onPointerMove={move}
        onPointerUp={release}
        onPointerCancel={cancel}
        onPointerLeave={leave}
        onWheel={(event) => props.onWheel?.(pointOf(event), event)}
      />
      {tip && <Tooltip {...pointer.client}>{tip}</Tooltip>}
    </div>
  );
}
