// An orthographic camera, as in the compiler's pictures, and the gestures that move it.

import { add, around, clamp, cross, dot, scaled } from "./maths.js";

/** @import { Vector } from "./types.js" */

/** Azimuth and elevation, in degrees. */
export const VIEWS = {
  iso: [45, 30],
  front: [0, 0],
  side: [90, 0],
  top: [0, 90],
  back: [180, 0],
  left: [270, 0],
  bottom: [0, -90],
};
const DEGREES_PER_PIXEL = 0.4;
/** A press that moves less than this many pixels is a click. */
const CLICK_PIXELS = 4;
const DRAGS = new Map(
  Object.entries({ ArrowLeft: [-25, 0], ArrowRight: [25, 0], ArrowUp: [0, -25], ArrowDown: [0, 25] }),
);
const ZOOMS = new Map(Object.entries({ "+": 0.8, "=": 0.8, "-": 1.25 }));

export class Camera {
  angles = VIEWS.iso;
  target = [0, 0, 0];
  /** Voxels from the top of the canvas to its bottom. */
  span = 16;
  /** Whether the user has neither panned nor zoomed since the last fit. */
  isFitted = false;
  /**
   * What that fit was to.
   * @type {Vector[]}
   */
  fitted = [];

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
  }

  /** The eye's right, up and backward directions. */
  get frame() {
    const [azimuth, elevation] = this.angles.map((angle) => (angle * Math.PI) / 180);
    const back = [
      Math.sin(azimuth) * Math.cos(elevation),
      Math.sin(elevation),
      Math.cos(azimuth) * Math.cos(elevation),
    ];
    const right = [Math.cos(azimuth), 0, -Math.sin(azimuth)];
    return [right, cross(back, right), back];
  }

  get aspect() {
    return (this.canvas.clientWidth || 1) / (this.canvas.clientHeight || 1);
  }

  /** @param {Vector[]} points */
  fit(points) {
    const { frame } = this;
    const [low, high] = around(points.map((point) => frame.map((axis) => dot(axis, point))));
    this.target = frame.reduce((sum, axis, i) => add(sum, axis, (low[i] + high[i]) / 2), [0, 0, 0]);
    this.span = 1.25 * Math.max(high[1] - low[1], (high[0] - low[0]) / this.aspect, 2);
    [this.isFitted, this.fitted] = [true, points];
  }

  /**
   * Follows a model that has changed its size or place, unless the user is looking closely at a piece that is still there.
   * @type {(before: Vector[], now: Vector[]) => void}
   */
  follow(before, now) {
    if (this.isFitted) this.fitted = now;
    if (`${around(before)}` === `${around(now)}`) return;
    const [was, is] = [this.#share(before), this.#share(now)];
    const hasOutgrown = is !== "all" && (this.isFitted || was === "all");
    if (hasOutgrown || (is === "none" && was !== "none")) this.fit(now);
  }

  /**
   * How much of the box around some points is on the canvas.
   * @param {Vector[]} points
   */
  #share(points) {
    const { frame, target, span } = this;
    const [low, high] = around(points.map((point) => frame.map((axis) => dot(axis, add(point, target, -1)))));
    const reach = [(this.aspect * span) / 2, span / 2];
    if (reach.every((edge, i) => -edge <= low[i] && high[i] <= edge)) return "all";
    return reach.every((edge, i) => low[i] < edge && -edge < high[i]) ? "some" : "none";
  }

  /**
   * The point under a pixel, in the plane of the target.
   * @type {(x: number, y: number) => Vector}
   */
  under(x, y) {
    const [right, up] = this.frame.map((axis) => scaled(axis, this.span / this.canvas.clientHeight));
    return add(add(this.target, right, x - this.canvas.clientWidth / 2), up, this.canvas.clientHeight / 2 - y);
  }

  /**
   * Zooms about a pixel, which stays on the same point.
   * @type {(factor: number, x: number, y: number) => void}
   */
  zoom(factor, x, y) {
    const before = this.under(x, y);
    this.isFitted = false;
    this.span = clamp(this.span * factor, 1, 20000);
    this.target = add(this.target, add(before, this.under(x, y), -1));
  }

  /** @type {(right: number, down: number) => void} */
  #pan(right, down) {
    this.isFitted = false;
    this.target = add(this.target, add(this.under(0, 0), this.under(right, down), -1));
  }

  /** @type {(right: number, down: number) => void} */
  #orbit(right, down) {
    const [azimuth, elevation] = this.angles;
    this.angles = [azimuth - DEGREES_PER_PIXEL * right, clamp(elevation + DEGREES_PER_PIXEL * down, -90, 90)];
  }

  /**
   * One pointer orbits, or pans with Shift or another button. Two pan and pinch. An arrow key is a short drag.
   * @param {{ move(): void, hover(pixel: Vector | null): void, click(pixel: Vector): void }} on
   */
  listen(on) {
    const { canvas } = this;
    /** @type {Map<number, Vector>} */
    const pointers = new Map();
    let travel = 0;
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerleave = () => on.hover(null);
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
      travel = 0;
    };
    canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
    canvas.onpointerup = (event) => {
      if (pointers.delete(event.pointerId) && travel < CLICK_PIXELS) on.click([event.offsetX, event.offsetY]);
    };
    canvas.onpointermove = ({ pointerId, offsetX: x, offsetY: y, buttons, shiftKey }) => {
      const last = pointers.get(pointerId);
      on.hover(last ? null : [x, y]);
      if (!last) return;
      pointers.set(pointerId, [x, y]);
      travel += Math.hypot(x - last[0], y - last[1]);
      const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
      if (other || shiftKey || buttons !== 1) {
        this.#pan((x - last[0]) / pointers.size, (y - last[1]) / pointers.size);
      } else {
        this.#orbit(x - last[0], y - last[1]);
      }
      if (other) {
        const [before, now] = [last, [x, y]].map((pixel) => Math.hypot(pixel[0] - other[0], pixel[1] - other[1]) || 1);
        this.zoom(before / now, (x + other[0]) / 2, (y + other[1]) / 2);
      }
      on.move();
    };
    canvas.onkeydown = (event) => {
      const middle = [canvas.clientWidth / 2, canvas.clientHeight / 2];
      const [drag, factor] = [DRAGS.get(event.key), ZOOMS.get(event.key)];
      if (event.key === "Enter") on.click(middle);
      if (!(drag || factor) || event.ctrlKey || event.metaKey || event.altKey) return;
      if (drag && event.shiftKey) this.#pan(drag[0], drag[1]);
      else if (drag) this.#orbit(drag[0], drag[1]);
      else this.zoom(factor ?? 1, middle[0], middle[1]);
      event.preventDefault();
      on.move();
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.zoom(Math.exp(event.deltaY * (event.deltaMode ? 0.04 : 0.0015)), event.offsetX, event.offsetY);
      on.move();
    };
  }
}
