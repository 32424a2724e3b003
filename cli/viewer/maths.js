// Vectors of three numbers, and affine maps.

/** @import { Affine, Vector } from "./types.js" */

export const IDENTITY = [1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0];
export const AXES = [0, 1, 2];

/** @type {(a: Vector, b: Vector, factor?: number) => Vector} */
export const add = (a, b, factor = 1) => [a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]];

/** @type {(a: Vector, factor: number) => Vector} */
export const scaled = (a, factor) => a.map((part) => part * factor);

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @type {(map: Affine, index: number) => Vector} */
export const column = (map, index) => map.slice(3 * index, 3 * index + 3);

/** @type {(map: Affine, vector: Vector) => Vector} */
export const turn = (map, [x, y, z]) => [
  map[0] * x + map[3] * y + map[6] * z,
  map[1] * x + map[4] * y + map[7] * z,
  map[2] * x + map[5] * y + map[8] * z,
];

/** @type {(map: Affine, point: Vector) => Vector} */
export const apply = (map, point) => add(turn(map, point), column(map, 3));

/** @type {(outer: Affine, inner: Affine) => Affine} */
export function compose(outer, inner) {
  if (outer === IDENTITY || inner === IDENTITY) return outer === IDENTITY ? inner : outer;
  const both = [];
  for (let at = 0; at < 12; at++) {
    const [row, top] = [at % 3, at - (at % 3)];
    const turned = outer[row] * inner[top] + outer[3 + row] * inner[top + 1] + outer[6 + row] * inner[top + 2];
    both.push(at < 9 ? turned : turned + outer[at]);
  }
  return both;
}

/** @type {(map: Affine) => Affine} */
export function invert(map) {
  const rows = AXES.map((i) => cross(column(map, (i + 1) % 3), column(map, (i + 2) % 3)));
  const determinant = dot(rows[0], column(map, 0));
  const linear = AXES.flatMap((i) => rows.map((row) => row[i] / determinant));
  return [...linear, ...scaled(turn(linear, column(map, 3)), -1)];
}

/**
 * The map that changes directions as a function does, and leaves one point where it is.
 * @type {(pivot: Vector, change: (direction: Vector) => Vector) => Affine}
 */
export const about = (pivot, change) => [
  ...AXES.flatMap((i) => change(column(IDENTITY, i))),
  ...add(pivot, change(pivot), -1),
];

/** @type {(low: Vector, high: Vector) => Vector[]} */
export const corners = (low, high) =>
  Array.from({ length: 8 }, (_, corner) => AXES.map((i) => ((corner >> i) & 1 ? high : low)[i]));

/**
 * The lowest and the highest corner of the box around some points.
 * @type {(points: Vector[]) => Vector[]}
 */
export function around(points) {
  const [low, high] = [[...points[0]], [...points[0]]];
  for (const point of points) {
    for (let i = 0; i < 3; i++) {
      low[i] = Math.min(low[i], point[i]);
      high[i] = Math.max(high[i], point[i]);
    }
  }
  return [low, high];
}
