// One model as it stands: its voxels at a step of the replay, and its parts at a moment of a clip.

import {
  IDENTITY,
  about,
  add,
  apply,
  around,
  clamp,
  column,
  compose,
  corners,
  cross,
  dot,
  invert,
  scaled,
  turn,
} from "./maths.js";
import { Mesher } from "./mesher.js";
import { Voxels, decode, outermost } from "./voxels.js";

/** @import { Affine, Clip, Joint, Lamp, Line, Scene, Vector } from "./types.js" */
/**
 * @typedef {object} Settings What the user has chosen. It goes by names, so that it outlives each model.
 * @property {string | null} clip
 * @property {number} timeMs
 * @property {boolean} isPlaying
 * @property {boolean} isNight A stage is made for one or the other.
 * @property {Map<string, number>} held The joints whose sliders have been moved.
 * @property {Set<string>} hidden
 * @property {string | null} isolated
 * @property {{ axis: number, layer: number } | null} cut The last layer that is kept.
 * @property {number | null} step How many operations are shown, unless all are.
 *
 * A part may have finer cells than the model. Its `matrix`, its `limit` and a hit's `own` cell count in those.
 * @typedef {{ part: number, matrix: Affine, mesher: Mesher, lit?: Mesher, limit: Vector, glow: number }} Placed
 * @typedef {{ part: number, matrix: Affine, cell: Vector, own: Vector, mark: number, distance: number }} Hit
 */

/** A part that is scaled below this is out of sight. */
const SMALLEST_SCALE = 0.001;

export class Stage {
  /** @type {{ step: number, meshers: Mesher[] } | null} */
  #replay = null;
  /** @type {Uint16Array | null} */
  #stepBoxes = null;
  /**
   * For each piece, the voxels that are lit.
   * @type {Mesher[]}
   */
  #lit = [];

  /**
   * @param {Scene} scene
   * @param {Settings} settings
   */
  constructor(scene, settings) {
    this.scene = scene;
    this.settings = settings;
    this.palette = paletteOf(scene, settings.isNight);
    this.boxes = scene.pieces.map(({ boxes }) => new Uint16Array(decode(boxes)));
    this.hulls = this.boxes.map(outermost);
    this.finished = scene.pieces.map(
      ({ leans }, piece) =>
        new Mesher(new Voxels().write(this.boxes[piece]), this.palette, new Int16Array(decode(leans))),
    );
    this.samples = scene.clips.map((clip) => clip.tracks.map((track) => new Float32Array(decode(track.keys))));
    this.#forgetWhatIsGone();
    this.rest = this.#pose(scene.joints.map((joint) => joint.rest));
    const points = this.#corners(this.rest, (part) => !scene.parts[part].isParticle);
    this.isEmpty = points.length === 0;
    /** The outermost corners of each part, at rest. */
    this.points = this.isEmpty
      ? corners(
          scene.corner,
          scene.size.map((extent, axis) => scene.corner[axis] + (extent || 8)),
        )
      : points;
    this.bounds = around(this.points);
  }

  get clip() {
    return this.scene.clips.find((clip) => clip.name === this.settings.clip);
  }

  /** The first cell on each axis that is cut away. */
  get limit() {
    const { cut } = this.settings;
    return [0, 1, 2].map((axis) => (cut?.axis === axis ? cut.layer + 1 : Infinity));
  }

  /** The end of a loop is its start, as in the compiler's pictures. */
  get timeMs() {
    return this.clip?.loops ? this.settings.timeMs % (this.clip.lengthMs || 1) : this.settings.timeMs;
  }

  /** The value of each joint. */
  values(clip = this.clip, timeMs = this.timeMs) {
    const { scene, settings } = this;
    const values = scene.joints.map((joint) => joint.rest);
    const samples = clip ? this.samples[scene.clips.indexOf(clip)] : [];
    clip?.tracks.forEach(({ joint }, track) => (values[joint] = sample(samples[track], timeMs)));
    return scene.joints.map((joint, index) =>
      clamp(settings.held.get(joint.name) ?? values[index], joint.min, joint.max),
    );
  }

  /**
   * The parts that show, each in its place.
   * @returns {Placed[]}
   */
  placed() {
    const { scene, settings } = this;
    const pieces = scene.parts.map((_, part) => part);
    for (const [timeMs, part, frame] of this.clip?.flips ?? []) {
      if (timeMs <= this.timeMs) pieces[part] = frame === null ? part : scene.parts.length + frame;
    }
    const meshers = settings.step === null ? this.finished : this.#replayed(settings.step);
    const values = this.values();
    const glows = this.#glows(values);
    const placed = this.#pose(values).map((matrix, part) => ({ part, matrix, mesher: meshers[pieces[part]] }));
    const hasSize = (/** @type {Affine} */ matrix) =>
      [0, 1, 2].some((i) => Math.hypot(...column(matrix, i)) > 1.5 * SMALLEST_SCALE);
    const shown = placed.filter(({ part, matrix }) => this.isChosen(part) && hasSize(matrix));
    return shown.map(({ part, matrix, mesher }) => {
      const { cell } = scene.pieces[part];
      const shrunk = matrix.map((number, index) => (index < 9 ? number * cell : number));
      return {
        part,
        matrix: shrunk,
        mesher,
        lit: settings.step === null ? this.#lit[pieces[part]] : undefined,
        limit: scaled(this.limit, 1 / cell),
        glow: glows[scene.parts[part].owner],
      };
    });
  }

  /**
   * The lamps that are lit, each in its place.
   * @returns {Lamp[]}
   */
  lamps() {
    if (!this.settings.isNight) return [];
    const values = this.values();
    const [pose, glows] = [this.#pose(values), this.#glows(values)];
    return this.scene.night.lamps.map((lamp) => {
      if (lamp.part === null) return lamp;
      const moved = compose(pose[lamp.part], invert(this.rest[lamp.part]));
      const light = scaled(lamp.light, glows[lamp.part]);
      return { ...lamp, position: apply(moved, lamp.position), way: turn(moved, lamp.way), light };
    });
  }

  /** @param {number[]} values */
  #glows(values) {
    const glows = this.scene.parts.map(() => 1);
    this.scene.joints.forEach(({ kind, governs }, joint) => {
      if (kind === "glow" && governs !== null) glows[governs] *= values[joint];
    });
    return glows;
  }

  /** @param {number} part */
  isChosen(part) {
    const [{ name }, { isolated, hidden }] = [this.scene.parts[part], this.settings];
    return isolated === null ? !hidden.has(name) : isolated === name;
  }

  /** The corners of the parts that show, all through the clip and those that follow it. Particles may leave the frame. */
  outline() {
    const { parts, joints, clips } = this.scene;
    /** @type {Set<Clip | undefined>} */
    const played = new Set([this.clip]);
    for (const clip of played) played.add(clips.find(({ name }) => name === clip?.then) ?? clip);
    const count = this.clip ? clamp(Math.floor(4000 / (joints.length + parts.length)), 3, 24) : 1;
    const moments = [...played].flatMap((clip) =>
      Array.from({ length: count }, (_, nth) => this.values(clip, ((clip?.lengthMs ?? 0) * nth) / (count - 1 || 1))),
    );
    const isFramed = (/** @type {number} */ part) => this.isChosen(part) && !parts[part].isParticle;
    const points = moments.flatMap((values) => this.#corners(this.#pose(values), isFramed));
    return points.length > 0 ? points : this.points;
  }

  /** @param {(line: Line) => boolean} isLit */
  light(isLit) {
    const statements = this.scene.statements.map((lines) => lines.some(isLit));
    const marks = this.scene.marks.map(([, history]) => history.some((index) => statements[index]));
    const isKept = (/** @type {Uint16Array} */ boxes, /** @type {number} */ at) =>
      marks[boxes[at + 6] + boxes[at + 7] * 65536 - 1];
    const lit = (/** @type {Uint16Array} */ boxes) =>
      new Mesher(new Voxels().write(boxes.filter((_, at) => isKept(boxes, at & ~7))), this.palette);
    this.#lit = marks.includes(true) ? this.boxes.map(lit) : [];
  }

  /** @type {(origin: Vector, direction: Vector) => Hit | null} */
  pick(origin, direction) {
    /** @type {Hit | null} */
    let nearest = null;
    for (const { part, matrix, mesher, limit } of this.placed()) {
      const back = invert(matrix);
      const hit = mesher.voxels.cast(apply(back, origin), turn(back, direction), limit);
      // Where two parts coincide, the later shows.
      if (hit && (!nearest || hit.distance <= nearest.distance + 1e-6)) {
        nearest = { part, matrix, ...hit, own: hit.cell, cell: scaled(hit.cell, this.scene.pieces[part].cell) };
      }
    }
    return nearest;
  }

  /** A choice that this model has no control for could not be undone, and might leave nothing to see. */
  #forgetWhatIsGone() {
    const { scene, settings } = this;
    const { cut, step, isolated, held } = settings;
    settings.timeMs = Math.min(settings.timeMs, this.clip?.lengthMs ?? 0);
    const parts = scene.parts.length > 1 ? scene.parts.map(({ name }) => name) : [];
    settings.hidden = new Set(parts.filter((name) => settings.hidden.has(name)));
    if (isolated !== null && !parts.includes(isolated)) settings.isolated = null;
    if (step !== null && step >= scene.steps.length) settings.step = null;
    if (cut && (cut.layer < scene.corner[cut.axis] || cut.layer >= scene.corner[cut.axis] + scene.size[cut.axis]))
      settings.cut = null;
    const driven = scene.joints.filter(({ drive }) => drive === "caller").map(({ name }) => name);
    settings.held = new Map([...held].filter(([name]) => driven.includes(name)));
  }

  /** @type {(pose: Affine[], isWanted: (part: number) => boolean) => Vector[]} */
  #corners(pose, isWanted) {
    return this.scene.pieces.flatMap(({ part, cell }, piece) =>
      isWanted(part) ? this.hulls[piece].map((point) => apply(pose[part], scaled(point, cell))) : [],
    );
  }

  /** @param {number[]} values */
  #pose(values) {
    const { parts, joints, order } = this.scene;
    const matrices = parts.map(() => IDENTITY);
    joints.forEach((joint, index) => {
      if (joint.part === null) return;
      const own = compose(joint.mount, motion(joint, clamp(values[index], joint.min, joint.max)));
      matrices[joint.part] = compose(matrices[joint.part], own);
    });
    for (const part of order) {
      const { parent } = parts[part];
      if (parent !== null) matrices[part] = compose(matrices[parent], matrices[part]);
    }
    return matrices;
  }

  /**
   * Going forward writes only the new steps, and going back starts again.
   * @param {number} step
   */
  #replayed(step) {
    const { steps, pieces, stepBoxes } = this.scene;
    this.#stepBoxes ??= new Uint16Array(decode(stepBoxes));
    if (!this.#replay || this.#replay.step > step) {
      this.#replay = { step: 0, meshers: pieces.map(() => new Mesher(new Voxels(), this.palette)) };
    }
    for (const replay = this.#replay; replay.step < Math.min(step, steps.length); replay.step++) {
      const [piece, , end] = steps[replay.step];
      replay.meshers[piece].voxels.write(this.#stepBoxes.subarray(8 * (steps[replay.step - 1]?.[2] ?? 0), 8 * end));
    }
    return this.#replay.meshers;
  }
}

/** @type {(keys: Float32Array, timeMs: number) => number} */
function sample(keys, timeMs) {
  let [low, high] = [0, keys.length / 2 - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (keys[2 * middle] <= timeMs) low = middle;
    else high = middle;
  }
  const share = clamp((timeMs - keys[2 * low]) / (keys[2 * high] - keys[2 * low] || 1), 0, 1);
  return keys[2 * low + 1] + (keys[2 * high + 1] - keys[2 * low + 1]) * share;
}

/** @type {(joint: Joint, value: number) => Affine} */
function motion({ kind, pivot, direction }, value) {
  if (value === (direction && kind !== "scale" ? 0 : 1)) return IDENTITY;
  const factor = clamp(value, SMALLEST_SCALE, 1 / SMALLEST_SCALE);
  if (!direction) return about(pivot, (vector) => scaled(vector, factor));
  if (kind === "translation") return [...IDENTITY.slice(0, 9), ...scaled(direction, value)];
  if (kind === "scale") return about(pivot, (vector) => add(vector, direction, (factor - 1) * dot(vector, direction)));
  const [cosine, sine] = [Math.cos(value), Math.sin(value)];
  return about(pivot, (vector) =>
    add(add(scaled(vector, cosine), cross(direction, vector), sine), direction, (1 - cosine) * dot(direction, vector)),
  );
}

/** @type {(scene: Scene, isNight: boolean) => import("./mesher.js").Palette} */
function paletteOf({ marks, materials: byDay }, isNight) {
  /** @type {Scene["materials"]} */
  const materials = byDay.map((own) => (isNight && own[5] ? [own[5], 100, 100, own[3], own[4], null] : own));
  /** @type {(percent: number) => number} */
  const byte = (percent) => Math.round(2.55 * percent);
  const colors = materials.map(([color, opacity]) => {
    const rgb = parseInt(color.slice(1), 16);
    return (rgb >> 16) | (rgb & 0xff00) | ((rgb & 255) << 16) | (byte(opacity) << 24);
  });
  return {
    materialOf: Uint32Array.from([0, ...marks.map(([material]) => material + 1)]),
    colors: Uint32Array.from([0, ...colors]),
    finishes: Uint16Array.from([0, ...materials.map(([, , glow, metal]) => byte(glow) | (byte(metal) << 8))]),
    isOpaque: Uint8Array.from([0, ...materials.map(([, opacity]) => Number(opacity === 100))]),
    isSmooth: Uint8Array.from([0, ...materials.map(([, , , , isSmooth]) => Number(isSmooth))]),
  };
}
