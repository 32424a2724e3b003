// A sparse grid of marks, filled from boxes.

import { AXES } from "./maths.js";

/** @import { Vector } from "./types.js" */
/** @typedef {{ corner: Vector, cells: number | Uint32Array }} Chunk A number fills the whole chunk. */

export const EDGE = 16;

/** @type {(x: number, y: number, z: number) => number} */
export const keyOf = (x, y, z) => (x >> 4) + ((y >> 4) << 8) + ((z >> 4) << 16);

/** @param {string} base64 */
export function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes.buffer;
}

export class Voxels {
  /** @type {Map<number, Chunk>} */
  chunks = new Map();
  /**
   * The keys of the chunks whose faces may have changed.
   * @type {Set<number>}
   */
  changed = new Set();
  /** The box around everything that has been written. */
  low = [Infinity, Infinity, Infinity];
  high = [-Infinity, -Infinity, -Infinity];

  /** @param {Uint16Array} boxes */
  write(boxes) {
    for (let at = 0; at < boxes.length; at += 8) {
      const [left, bottom, back] = [boxes[at], boxes[at + 1], boxes[at + 2]];
      const low = [left, bottom, back];
      const high = [left + boxes[at + 3], bottom + boxes[at + 4], back + boxes[at + 5]];
      for (let i = 0; i < 3; i++) {
        this.low[i] = Math.min(this.low[i], low[i]);
        this.high[i] = Math.max(this.high[i], high[i]);
      }
      // One cell further, since the faces and shading of a neighbour depend on these.
      for (let z = (back - 1) & -EDGE; z <= high[2]; z += EDGE) {
        for (let y = (bottom - 1) & -EDGE; y <= high[1]; y += EDGE) {
          for (let x = (left - 1) & -EDGE; x <= high[0]; x += EDGE) {
            this.changed.add(keyOf(x, y, z));
            this.#fill([x, y, z], low, high, boxes[at + 6] + boxes[at + 7] * 65536);
          }
        }
      }
    }
    return this;
  }

  /** @type {(corner: Vector, low: Vector, high: Vector, mark: number) => void} */
  #fill(corner, low, high, mark) {
    const [x0, y0, z0] = AXES.map((i) => Math.max(low[i] - corner[i], 0));
    const [x1, y1, z1] = AXES.map((i) => Math.min(high[i] - corner[i], EDGE));
    if (x0 >= x1 || y0 >= y1 || z0 >= z1) return;
    const key = keyOf(corner[0], corner[1], corner[2]);
    const chunk = this.chunks.get(key) ?? { corner, cells: 0 };
    this.chunks.set(key, chunk);
    if ((x1 - x0) * (y1 - y0) * (z1 - z0) === EDGE ** 3) {
      chunk.cells = mark;
      return;
    }
    if (typeof chunk.cells === "number") chunk.cells = new Uint32Array(EDGE ** 3).fill(chunk.cells);
    for (let z = z0; z < z1; z++) {
      for (let y = y0; y < y1; y++) chunk.cells.fill(mark, (z * EDGE + y) * EDGE + x0, (z * EDGE + y) * EDGE + x1);
    }
  }

  /** @param {Vector} cell */
  get([x, y, z]) {
    const cells = this.chunks.get(keyOf(x, y, z))?.cells ?? 0;
    return typeof cells === "number" ? cells : cells[((z & 15) * EDGE + (y & 15)) * EDGE + (x & 15)];
  }

  /**
   * The first voxel on a line, of those below `limit` on every axis.
   * @type {(origin: Vector, direction: Vector, limit: Vector) => { cell: Vector, mark: number, distance: number } | null}
   */
  cast(origin, direction, limit) {
    const high = AXES.map((i) => Math.min(this.high[i], limit[i]));
    const steps = direction.map((part) => part || 1e-12);
    const [near, far] = [Math.min, Math.max].map((pick) =>
      AXES.map((i) => pick((this.low[i] - origin[i]) / steps[i], (high[i] - origin[i]) / steps[i])),
    );
    let distance = Math.max(...near);
    if (!(distance < Math.min(...far)) || AXES.some((i) => this.low[i] >= high[i])) return null;
    const cell = AXES.map((i) =>
      Math.min(Math.max(Math.floor(origin[i] + distance * steps[i]), this.low[i]), high[i] - 1),
    );
    while (AXES.every((i) => this.low[i] <= cell[i] && cell[i] < high[i])) {
      const mark = this.get(cell);
      if (mark) return { cell, mark, distance };
      const exits = AXES.map((i) => (cell[i] + (steps[i] > 0 ? 1 : 0) - origin[i]) / steps[i]);
      distance = Math.min(...exits);
      cell[exits.indexOf(distance)] += Math.sign(steps[exits.indexOf(distance)]);
    }
    return null;
  }
}
