// SPDX-License-Identifier: BSD-3-Clause
// Sizes and pens for views that draw.
import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

const PATIENCE_MS = 100;

export interface Size {
  width: number;
  height: number;
}

/** In CSS pixels; zero at first. The element must be there from the first drawing on. */
export function useSize(ref: RefObject<Element>): Size {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const observer = new ResizeObserver(() => {
      setSize({ width: element.clientWidth, height: element.clientHeight });
    });
    observer.observe(element);
    return () => {
      observer.disconnect();
    };
  }, [ref]);
  return size;
}

/** True while newer data is due, and not yet slow to come. To draw the old data would delay it. */
export function useIsWorthWaiting(isDue: boolean): boolean {
  const [isLate, setLate] = useState(false);
  useLayoutEffect(() => {
    if (!isDue) return;
    const timer = setTimeout(() => setLate(true), PATIENCE_MS);
    return () => {
      clearTimeout(timer);
      setLate(false);
    };
  }, [isDue]);
  return isDue && !isLate;
}

/** Sizes and clears the canvas. The pen takes CSS pixels, and is sharp on any screen. */
export function penFor(canvas: HTMLCanvasElement, size: Size): CanvasRenderingContext2D {
  canvas.width = Math.round(size.width * devicePixelRatio);
  canvas.height = Math.round(size.height * devicePixelRatio);
  canvas.style.width = `${size.width}px`;
  canvas.style.height = `${size.height}px`;
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser cannot draw on a canvas");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}
