// Poses a .geo.json by its .animation.json as the game does, and compares each cube's corners with where vxs poses them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { MathUtils, Matrix4, Vector3 } from "three";
import { folderFor, vxs } from "../engines/shared.js";

const [TOLERANCE, SAMPLES] = [0.25, 6];

/**
 * @typedef {number[] | { pre: number[], post: number[] }} Key
 * @typedef {Record<string, Record<string, Key | Record<string, Key>>>} Moves
 * @typedef {{ origin: number[], size: number[] }} Cube
 * @typedef {{ name: string, parent?: string, pivot: number[], rotation?: number[], cubes?: Cube[] }} Bone
 * @typedef {{ name: string, matrix: number[], bounds?: { min: number[], max: number[] } }} Part
 */

/** @param {string} name */
const plain = (name) => name.toLowerCase().replace(/\W/g, "_");

/**
 * @param {Key | Record<string, Key>} track
 * @param {number} seconds
 */
function sample(track, seconds) {
  if (Array.isArray(track)) return new Vector3().fromArray(track);
  const keys = Object.entries(track).map(([time, key]) => ({
    time: Number(time),
    ...(Array.isArray(key) ? { pre: key, post: key } : key),
  }));
  const before = keys.filter(({ time }) => time <= seconds).at(-1) ?? keys[0];
  const after = keys.find(({ time }) => time > seconds) ?? { ...before, time: Infinity };
  const share = (seconds - before.time) / (after.time - before.time);
  return new Vector3().fromArray(before.post).lerp(new Vector3().fromArray(after.pre), share);
}

/**
 * Each bone's matrix in the file's own space. The game turns about x, then y, then z, in a space whose y points down.
 * @param {Bone[]} bones
 * @param {Moves} moves
 * @param {number} seconds
 */
function pose(bones, moves, seconds) {
  const flip = new Matrix4().makeScale(1, -1, 1);
  /** @type {Map<string | undefined, Matrix4>} */
  const matrices = new Map();
  for (const { name, parent, pivot, rotation } of bones) {
    const own = { position: [0, 0, 0], rotation: [0, 0, 0], scale: [1, 1, 1], ...moves[name] };
    const degrees = sample(own.rotation, seconds).add(new Vector3().fromArray(rotation ?? [0, 0, 0]));
    const [x, y, z] = degrees.toArray().map(MathUtils.degToRad);
    const steps = [
      new Matrix4().makeTranslation(sample(own.position, seconds).add(new Vector3().fromArray(pivot))),
      flip,
      new Matrix4().makeRotationZ(z),
      new Matrix4().makeRotationY(y),
      new Matrix4().makeRotationX(x),
      flip,
      new Matrix4().scale(sample(own.scale, seconds)),
      new Matrix4().makeTranslation(new Vector3().fromArray(pivot).negate()),
    ];
    const above = matrices.get(parent)?.clone() ?? new Matrix4();
    matrices.set(
      name,
      steps.reduce((matrix, step) => matrix.multiply(step), above),
    );
  }
  return matrices;
}

/**
 * @param {string} script
 * @param {string[]} flags
 * @returns {Map<string, Part>}
 */
function partsOf(script, ...flags) {
  const { parts, pieces } = vxs("inspect", script, "--pieces", ...flags);
  return new Map([...parts, ...pieces].map((part) => [plain(part.name), part]));
}

/**
 * Returns how far the worst corner is off, in voxels.
 * @param {string} script
 */
export function checkPoses(script) {
  const stem = join(folderFor("geometry"), basename(script, ".vxs"));
  vxs("export", script, "--for=bedrock", `--scale=${1 / 32}`, "--out", `${stem}.geo.json`);
  /** @type {Bone[]} */
  const bones = JSON.parse(readFileSync(`${stem}.geo.json`, "utf8"))["minecraft:geometry"][0].bones;
  const clips = JSON.parse(readFileSync(`${stem}.animation.json`, "utf8")).animations;
  /** @type {{ origin: number[], animations: { name: string, periodMs: number }[] }} */
  const { origin, animations } = vxs("inspect", script);
  const toOurs = new Matrix4().makeScale(2, 2, -2).setPosition(new Vector3().fromArray(origin));
  const [rest, parts] = [pose(bones, {}, 0), partsOf(script)];

  const corners = bones.flatMap(({ name, cubes }) => {
    // A flipbook's frame is no part.
    const part = parts.get(name);
    if (!part?.bounds) return [];
    const unposed = new Matrix4().fromArray(part.matrix).invert().multiply(toOurs);
    const [min, max] = [part.bounds.min, part.bounds.max];
    return (cubes ?? []).slice(0, 40).flatMap(({ origin, size }) =>
      [0, 3, 5, 6].map((bits) => {
        const inFile = new Vector3().fromArray(origin.map((at, i) => at + size[i] * ((bits >> i) & 1)));
        const cell = inFile.clone().applyMatrix4(unposed.clone().multiply(rest.get(name) ?? assert.fail()));
        const fits = (/** @type {number} */ at, /** @type {number} */ i) =>
          Math.abs(4 * at - Math.round(4 * at)) < 0.02 && at > min[i] - 1.01 && at < max[i] + 2.01;
        assert(cell.toArray().every(fits), `${script}: a cube of ${name} rests at ${cell.toArray()}`);
        return { name, inFile, cell };
      }),
    );
  });
  assert(corners.length > 0, `${script} has no cubes`);

  let worst = 0;
  for (const { name: clip, periodMs } of animations) {
    const moves = clips[`animation.${plain(basename(stem))}.${plain(clip)}`].bones ?? {};
    for (let nth = 1; nth <= SAMPLES; nth++) {
      const time = Math.floor(periodMs * ((nth * 0.618034) % 1));
      const [theirs, ours] = [pose(bones, moves, time / 1000), partsOf(script, "--animation", clip, `--time=${time}`)];
      for (const { name, inFile, cell } of corners) {
        const found = inFile.clone().applyMatrix4(toOurs.clone().multiply(theirs.get(name) ?? assert.fail()));
        const wanted = cell.clone().applyMatrix4(new Matrix4().fromArray(ours.get(name)?.matrix ?? []));
        const error = found.distanceTo(wanted);
        assert(error <= TOLERANCE, `${script}: ${name} is off by ${error} in ${clip} at ${time} ms`);
        worst = Math.max(worst, error);
      }
    }
  }
  return worst;
}
