// The exposed faces of a grid, chunk by chunk, merged where their colour and shading agree.

import { AXES } from "./maths.js";
import { EDGE, keyOf } from "./voxels.js";

/** @import { Vector } from "./types.js" */
/** @import { Chunk, Voxels } from "./voxels.js" */
/**
 * @typedef {object} Palette
 * @property {Uint32Array} materialOf By mark: its material's index plus one, or 0 for an empty cell.
 * @property {Uint32Array} colors By that number: red, green, blue and opacity, from the lowest byte.
 * @property {Uint16Array} finishes By that number: glow and metal.
 * @property {Uint8Array} isOpaque By that number.
 */

/** A quad is four words: x and y; z, width and height; face, shading, glow and metal; colour. */
export const WORDS = 4;
const PADDED = EDGE + 2;
const STRIDES = [1, PADDED, PADDED * PADDED];
const padded = new Uint32Array(PADDED ** 3);
const layer = new Uint32Array(EDGE * EDGE);

export class Mesher {
  /** @type {Map<number, number[][]>} */
  #byChunk = new Map();
  #limit = [Infinity, Infinity, Infinity];
  /** The opaque quads, and those of glass. */
  quads = [new Uint32Array(), new Uint32Array()];

  /**
   * @param {Voxels} voxels
   * @param {Palette} palette
   */
  constructor(voxels, palette) {
    this.voxels = voxels;
    this.palette = palette;
  }

  /**
   * Brings the quads up to date, leaving out the cells from `limit` on.
   * @param {Vector} limit
   */
  update(limit) {
    const { chunks, changed } = this.voxels;
    for (const axis of AXES.filter((i) => limit[i] !== this.#limit[i])) {
      const [low, high] = [limit[axis], this.#limit[axis]].sort((a, b) => a - b);
      chunks.forEach(({ corner }, key) => corner[axis] + EDGE >= low && corner[axis] <= high && changed.add(key));
    }
    this.#limit = limit;
    if (changed.size === 0) return this.quads;
    for (const key of changed) {
      const chunk = chunks.get(key);
      if (chunk) this.#byChunk.set(key, this.#mesh(chunk));
    }
    changed.clear();
    this.quads = [0, 1].map((kind) => {
      const lists = [...this.#byChunk.values()].map((both) => both[kind]);
      const all = new Uint32Array(lists.reduce((sum, list) => sum + list.length, 0));
      lists.reduce((at, list) => (all.set(list, at), at + list.length), 0);
      return all;
    });
    return this.quads;
  }

  /** @param {Chunk} chunk */
  #mesh({ corner }) {
    /** @type {number[][]} */
    const quads = [[], []];
    if (!this.#gather(corner)) return quads;
    for (let face = 0; face < 6; face++) {
      for (let level = 0; level < EDGE; level++) {
        if (findFaces(face, level, this.palette.isOpaque)) this.#merge(corner, face, level, quads);
      }
    }
    return quads;
  }

  /**
   * Copies a chunk's materials with a border of its neighbours', and says whether it can have any face.
   * @param {Vector} corner
   */
  #gather([left, bottom, back]) {
    const { materialOf, isOpaque } = this.palette;
    const [endX, endY, endZ] = this.#limit;
    const near = Array.from({ length: 27 }, (_, i) => {
      const key = keyOf(
        left + ((i % 3) - 1) * EDGE,
        bottom + ((((i / 3) | 0) % 3) - 1) * EDGE,
        back + (((i / 9) | 0) - 1) * EDGE,
      );
      return this.voxels.chunks.get(key)?.cells ?? 0;
    });
    let [at, opaque, occupied] = [0, 0, 0];
    for (let z = -1; z <= EDGE; z++) {
      for (let y = -1; y <= EDGE; y++) {
        const first = 9 * (z >> 4) + 3 * (y >> 4) + 13;
        const row = ((z & 15) * EDGE + (y & 15)) * EDGE;
        const end = back + z < endZ && bottom + y < endY ? endX - left : -1;
        for (let x = -1; x <= EDGE; x++) {
          const cells = near[first + (x >> 4)];
          const material = x < end ? materialOf[typeof cells === "number" ? cells : cells[row + (x & 15)]] : 0;
          padded[at++] = material;
          opaque += isOpaque[material];
          occupied |= material;
        }
      }
    }
    return occupied !== 0 && opaque < padded.length;
  }

  /** @type {(corner: Vector, face: number, level: number, quads: number[][]) => void} */
  #merge(corner, face, level, quads) {
    const { colors, finishes, isOpaque } = this.palette;
    const axis = face >> 1;
    for (let at = 0; at < layer.length; at++) {
      const look = layer[at];
      if (!look) continue;
      const [u, v, shading, material] = [at % EDGE, at >> 4, look & 255, look >>> 8];
      let [width, height] = [1, 1];
      // A quad can grow only in a direction that its shading does not change in.
      while ((shading & 0x33) === ((shading >> 2) & 0x33) && u + width < EDGE && layer[at + width] === look) width++;
      while ((shading & 15) === shading >> 4 && v + height < EDGE && isRun(at + height * EDGE, width, look)) height++;
      for (let row = 0; row < height; row++) layer.fill(0, at + row * EDGE, at + row * EDGE + width);
      const cell = [...corner];
      cell[axis] += level;
      cell[(axis + 1) % 3] += u;
      cell[(axis + 2) % 3] += v;
      quads[1 - isOpaque[material]].push(
        cell[0] | (cell[1] << 16),
        cell[2] | (width << 16) | (height << 24),
        face | (shading << 8) | (finishes[material] << 16),
        colors[material],
      );
    }
  }
}

/** @type {(start: number, length: number, look: number) => boolean} */
function isRun(start, length, look) {
  for (let at = start; at < start + length; at++) if (layer[at] !== look) return false;
  return true;
}

/**
 * Fills `layer` with each exposed face's material and, two bits to a corner, the cells that crowd it.
 * @type {(face: number, level: number, isOpaque: Uint8Array) => boolean}
 */
function findFaces(face, level, isOpaque) {
  const across = STRIDES[face >> 1];
  const [du, dv] = [STRIDES[((face >> 1) + 1) % 3], STRIDES[((face >> 1) + 2) % 3]];
  const outward = face & 1 ? across : -across;
  let isFound = false;
  for (let at = 0; at < layer.length; at++) {
    const cell = (level + 1) * across + ((at & 15) + 1) * du + ((at >> 4) + 1) * dv;
    const material = padded[cell];
    const front = cell + outward;
    if (!material || isOpaque[padded[front]] || padded[front] === material) continue;
    let look = material << 8;
    for (let corner = 0; corner < 4; corner++) {
      const u = corner & 1 ? du : -du;
      const v = corner & 2 ? dv : -dv;
      const sides = isOpaque[padded[front + u]] + isOpaque[padded[front + v]];
      look |= (sides === 2 ? 3 : sides + isOpaque[padded[front + u + v]]) << (2 * corner);
    }
    layer[at] = look;
    isFound = true;
  }
  return isFound;
}
