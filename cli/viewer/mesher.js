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
 * @property {Uint8Array} isSmooth By that number.
 */

/**
 * A quad is four words: x and y; z, width and height; face, shading, glow and metal; colour.
 * One on a smooth slope is a single face, and has its lean in place of its size.
 */
export const WORDS = 4;
/** The bit of a quad's face that says so. */
export const LEANS = 8;
const PADDED = EDGE + 2;
const STRIDES = [1, PADDED, PADDED * PADDED];
const padded = new Uint32Array(PADDED ** 3);
/** For each row of `padded` along x, a bit for each cell. */
const [occupiedRows, opaqueRows] = [0, 1].map(() => new Int32Array(PADDED * PADDED));
/** The exposed faces that look one way, level by level: each one's material and shading, and a bit for each. */
const looks = new Uint32Array(EDGE ** 3);
const exposedRows = new Uint16Array(EDGE * EDGE);

export class Mesher {
  /** @type {Map<number, number[][]>} */
  #byChunk = new Map();
  /** @type {Map<number, number>} */
  #leans = new Map();
  #limit = [Infinity, Infinity, Infinity];
  /** The opaque quads, and those of glass. */
  quads = [new Uint32Array(), new Uint32Array()];

  /**
   * @param {Voxels} voxels
   * @param {Palette} palette
   * @param {Int16Array} leans For each face on a smooth slope: its cell, which face it is, and its lean.
   */
  constructor(voxels, palette, leans = new Int16Array()) {
    this.voxels = voxels;
    this.palette = palette;
    for (let at = 0; at < leans.length; at += 5) {
      this.#leans.set(faceKey(leans.subarray(at, at + 3), leans[at + 3]), leans[at + 4]);
    }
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
      findFaces(face, this.palette);
      this.#merge(corner, face, quads);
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
    let at = 0;
    let anyOccupied = 0;
    let allOpaque = -1;
    for (let z = -1; z <= EDGE; z++) {
      for (let y = -1; y <= EDGE; y++) {
        const first = 9 * (z >> 4) + 3 * (y >> 4) + 13;
        const row = ((z & 15) * EDGE + (y & 15)) * EDGE;
        const end = back + z < endZ && bottom + y < endY ? Math.min(endX - left, PADDED) : -1;
        let occupied = 0;
        let opaque = 0;
        for (let x = -1; x <= EDGE; x++) {
          const cells = near[first + (x >> 4)];
          const material = x < end ? materialOf[typeof cells === "number" ? cells : cells[row + (x & 15)]] : 0;
          padded[at++] = material;
          occupied |= (material ? 1 : 0) << (x + 1);
          opaque |= isOpaque[material] << (x + 1);
        }
        occupiedRows[(z + 1) * PADDED + y + 1] = occupied;
        opaqueRows[(z + 1) * PADDED + y + 1] = opaque;
        anyOccupied |= occupied;
        allOpaque &= opaque;
      }
    }
    return anyOccupied !== 0 && allOpaque !== 2 ** PADDED - 1;
  }

  /** @type {(corner: Vector, face: number, quads: number[][]) => void} */
  #merge(corner, face, quads) {
    const { colors, finishes, isOpaque, isSmooth } = this.palette;
    const axis = face >> 1;
    const cell = [0, 0, 0];
    for (let row = 0; row < exposedRows.length; row++) {
      while (exposedRows[row]) {
        const u = lowestBit(exposedRows[row]);
        const look = looks[row * EDGE + u];
        const shading = look & 255;
        let width = 1;
        let height = 1;
        const grows = !isSmooth[look >>> 8];
        // A quad can grow only in a direction that its shading does not change in.
        while (grows && (shading & 0x33) === ((shading >> 2) & 0x33) && isRun(row, u + width, 1, look)) width++;
        while (grows && (shading & 15) === shading >> 4 && (row + height) % EDGE && isRun(row + height, u, width, look))
          height++;
        for (let own = row; own < row + height; own++) exposedRows[own] &= ~(((1 << width) - 1) << u);
        cell[axis] = corner[axis] + (row >> 4);
        cell[(axis + 1) % 3] = corner[(axis + 1) % 3] + u;
        cell[(axis + 2) % 3] = corner[(axis + 2) % 3] + (row & 15);
        const lean = grows ? undefined : this.#leans.get(faceKey(cell, face));
        quads[1 - isOpaque[look >>> 8]].push(
          (cell[0] & 0xffff) | (cell[1] << 16),
          (cell[2] & 0xffff) | ((lean ?? width | (height << 8)) << 16),
          face | (lean === undefined ? 0 : LEANS) | (shading << 8) | (finishes[look >>> 8] << 16),
          colors[look >>> 8],
        );
      }
    }
  }
}

/** @type {(cell: ArrayLike<number>, face: number) => number} */
const faceKey = (cell, face) => ((cell[0] * 65536 + cell[1]) * 65536 + cell[2]) * 6 + face;

/** @param {number} bits */
const lowestBit = (bits) => 31 - Math.clz32(bits & -bits);

/** @type {(row: number, start: number, length: number, look: number) => boolean} */
function isRun(row, start, length, look) {
  for (let u = start; u < start + length; u++) {
    if (!((exposedRows[row] >> u) & 1) || looks[row * EDGE + u] !== look) return false;
  }
  return true;
}

/**
 * Finds the exposed faces. A look is a material and, two bits to a corner, the cells that crowd the face.
 * @type {(face: number, palette: Palette) => void}
 */
function findFaces(face, { isOpaque, isSmooth }) {
  const axis = face >> 1;
  const [du, dv] = [STRIDES[(axis + 1) % 3], STRIDES[(axis + 2) % 3]];
  const outward = face & 1 ? STRIDES[axis] : -STRIDES[axis];
  for (let at = 0; at < EDGE * EDGE; at++) {
    const y = at & 15;
    const z = at >> 4;
    const row = (z + 1) * PADDED + y + 1;
    const cover = axis ? opaqueRows[row + outward / PADDED] : face ? opaqueRows[row] >> 1 : opaqueRows[row] << 1;
    for (let bits = ((occupiedRows[row] & ~cover) >> 1) & 0xffff; bits; bits &= bits - 1) {
      const x = lowestBit(bits);
      const material = padded[row * PADDED + x + 1];
      const front = row * PADDED + x + 1 + outward;
      if (padded[front] === material) continue;
      let look = material << 8;
      for (let corner = 0; corner < 4 && !isSmooth[material]; corner++) {
        const u = corner & 1 ? du : -du;
        const v = corner & 2 ? dv : -dv;
        const sides = isOpaque[padded[front + u]] + isOpaque[padded[front + v]];
        look |= (sides === 2 ? 3 : sides + isOpaque[padded[front + u + v]]) << (2 * corner);
      }
      // Four bits each for the level, and then the third and the second axis from the face's own.
      const place =
        axis === 0 ? (x << 8) | (z << 4) | y : axis === 1 ? (y << 8) | (x << 4) | z : (z << 8) | (y << 4) | x;
      looks[place] = look;
      exposedRows[place >> 4] |= 1 << (place & 15);
    }
  }
}
