// What the compiler gives the page. `src/describe` and `src/viewer` write it.

export type Vector = number[];
/** Three columns and a translation. */
export type Affine = number[];

export interface State {
  version: number;
  /** Tells one run of the server from the next. */
  firstVersion: number;
  name: string;
  /** Tells apart files of the same name. */
  fileKey: string;
  diagnostics: Problem[] | null;
  params: Param[] | null;
  overrides: Overrides;
  sceneVersion: number;
  /** Absent if there is no good model yet, or if the page has this one already. */
  scene: Scene | null;
  frames: Record<string, { version: number; operationCount: number }>;
}

export interface Problem {
  severity: "error" | "warning";
  code: string;
  message: string;
  file: string | null;
  line: number | null;
  /** In characters, from 1. */
  column: number | null;
  hint?: string;
  notes?: { message: string; file: string; line: number; column: number }[];
  /** The line's text before the fault, in it and after it. */
  excerpt?: [string, string, string];
}

/** Its values are as a script would write them. */
export interface Param {
  name: string;
  value: string;
  min: string | null;
  max: string | null;
  choices: string[];
  hasDecimalPoint: boolean;
}

/** Each is by the name of a param. */
export interface Overrides {
  wanted: Record<string, string>;
  /** Those that the last good model was built with. */
  built: Record<string, string>;
  /** Each may have gone back to an earlier override. */
  dropped: Record<string, { value: string; reason: string; kept: string | null }>;
  declared: Record<string, Declared>;
}

/** A param as the script gives it, with nothing overridden. */
export interface Declared {
  value: string;
  hasDecimalPoint: boolean;
}

export interface Scene {
  summary: string;
  /** The volume's lowest cell. */
  corner: Vector;
  size: Vector;
  background: string | null;
  materials: [color: string, opacity: number, glow: number, metal: number, isSmooth: boolean, night: string | null][];
  night: { background: string; lamps: Lamp[] };
  /** A piece of cloth, rope or water has the index and the name of the part that it was made for. */
  parts: { name: string; owner: number; parent: number | null; voxelCount: number; isParticle: boolean }[];
  /** The indices of the parts, parents first. */
  order: number[];
  joints: Joint[];
  clips: Clip[];
  /**
   * The voxels of each part, and then of each frame, in cells whose side is `cell`. Boxes are base64 of eight 16-bit
   * numbers: corner, size and mark. Leans are of five, for each face on a smooth slope: cell, face and lean.
   */
  pieces: { part: number; cell: number; boxes: string; leans: string }[];
  /** The operations in order, each with where its boxes end in `stepBoxes`. */
  steps: [piece: number, statement: number, end: number][];
  stepBoxes: string;
  /** Cell value n stands for entry n − 1. Its first statement placed it, and the others moved or recoloured it. */
  marks: [material: number, statements: number[]][];
  /** Each is a line, followed by the uses and loops around it. */
  statements: Line[][];
}

/** Its position and the way of its beam are those at rest. */
export interface Lamp {
  part: number | null;
  position: Vector;
  /** In linear RGB. */
  light: Vector;
  range: number;
  way: Vector;
  /** Of the angles at which its beam ends and is full. */
  cosines: number[];
}

export interface Line {
  file: string;
  line: number;
  lastLine: number;
  text: string;
  /** Whether its statement only carried voxels that another had made. */
  isMove: boolean;
}

export interface Joint {
  name: string;
  part: number | null;
  /** The part that it makes glow, or bends by way of other joints. */
  governs: number | null;
  kind: "rotation" | "translation" | "scale" | "glow";
  drive: "caller" | "auto";
  min: number;
  max: number;
  rest: number;
  pivot: Vector;
  mount: Affine;
  /** A rotation is right-handed about it. An even scale has none. */
  direction: Vector | null;
}

export interface Clip {
  name: string;
  lengthMs: number;
  loops: boolean;
  autoPlays: boolean;
  then: string | null;
  /** Keys are base64 of 32-bit reals: a time and a value for each, with straight lines between them. */
  tracks: { joint: number; keys: string }[];
  flips: [timeMs: number, part: number, frame: number | null][];
}
