// A sparse grid of marks, filled from boxes.

import { AXES } from "./maths.js";

/** @import { Vector } from "./types.js" */
/** @typedef {{ corner: Vector, cells: number | Uint32Array }} Chunk A number fills the whole chunk. */

export const EDGE = 16;

/** @type {(x: number, y: number, z: number) => number} */
export const keyOf = (x, y, z) => ((x >> 4) & 1023) | (((y >> 4) & 1023) << 10) | (((z >> 4) & 1023) << 20);

/** @param {string} base64 */
export function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes.buffer;
}

/**
 * The corners of some boxes that reach furthest in each of 26 directions.
 * @param {Uint16Array} boxes
 */
export function outermost(boxes) {
  const signed = new Int16Array(boxes.buffer);
  /** @type {Map<string, Vector>} */
  const found = new Map();
  for (let way = 0; way < 27 && boxes.length > 0; way++) {
    const [x, y, z] = [(way % 3) - 1, (Math.floor(way / 3) % 3) - 1, Math.floor(way / 9) - 1];
    const [farX, farY, farZ] = [x, y, z].map((step) => Math.max(step, 0));
    let [best, furthest] = [0, -Infinity];
    for (let at = 0; at < boxes.length; at += 8) {
      const start = x * signed[at] + y * signed[at + 1] + z * signed[at + 2];
      const reach = start + farX * boxes[at + 3] + farY * boxes[at + 4] + farZ * boxes[at + 5];
      if (reach > furthest) [best, furthest] = [at, reach];
    }
    const corner = [farX, farY, farZ].map((isFar, i) => signed[best + i] + isFar * boxes[best + 3 + i]);
    found.set(`${corner}`, corner);
  }
  return [...found.values()];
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
    const [low, high] = [
      [0, 0, 0],
      [0, 0, 0],
    ];
    for (let at = 0; at < boxes.length; at += 8) {
      for (let i = 0; i < 3; i++) {
        low[i] = (boxes[at + i] << 16) >> 16;
        high[i] = low[i] + boxes[at + 3 + i];
        this.low[i] = Math.min(this.low[i], low[i]);
        this.high[i] = Math.max(this.high[i], high[i]);
      }
      // One cell further, since the faces and shading of a neighbour depend on these.
      for (let z = (low[2] - 1) & -EDGE; z <= high[2]; z += EDGE) {
        for (let y = (low[1] - 1) & -EDGE; y <= high[1]; y += EDGE) {
          for (let x = (low[0] - 1) & -EDGE; x <= high[0]; x += EDGE) {
            this.changed.add(keyOf(x, y, z));
            this.#fill(x, y, z, low, high, boxes[at + 6] + boxes[at + 7] * 65536);
          }
        }
      }
    }
    return this;
  }

  /**
   * Writes a box's cells within the chunk at one corner. It runs for every box, so it makes no arrays.
   * @type {(left: number, bottom: number, back: number, low: Vector, high: Vector, mark: number) => void}
   */
  #fill(left, bottom, back, low, high, mark) {
    const x0 = Math.max(low[0] - left, 0);
    const y0 = Math.max(low[1] - bottom, 0);
    const z0 = Math.max(low[2] - back, 0);
    const x1 = Math.min(high[0] - left, EDGE);
    const y1 = Math.min(high[1] - bottom, EDGE);
    const z1 = Math.min(high[2] - back, EDGE);
    if (x0 >= x1 || y0 >= y1 || z0 >= z1) return;
    let chunk = this.chunks.get(keyOf(left, bottom, back));
    if (!chunk) this.chunks.set(keyOf(left, bottom, back), (chunk = { corner: [left, bottom, back], cells: 0 }));
    if ((x1 - x0) * (y1 - y0) * (z1 - z0) === EDGE ** 3) {
      chunk.cells = mark;
      return;
    }
    if (typeof chunk.cells === "number") chunk.cells = new Uint32Array(EDGE ** 3).fill(chunk.cells);
    const { cells } = chunk;
    for (let z = z0; z < z1; z++) {
      for (let y = y0; y < y1; y++) {
        for (let x = x0; x < x1; x++) cells[(z * EDGE + y) * EDGE + x] = mark;
      }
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
