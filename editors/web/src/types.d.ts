// What the page and the compiler say to each other. `cli/src/playground` is the other side.

import type { Param, Problem, Scene } from "../../../cli/viewer/types.js";

export interface Script {
  name: string;
  text: string;
}

/** A place in the text is an index into the string. */
export interface Request extends Script {
  at?: number;
  ending?: string;
  clip?: string | null;
  timeMs?: number;
  isNight?: boolean;
  size?: number;
}

export interface Answers {
  import: { text: string; warnings: string[] };
  build: { diagnostics: Problem[]; params: Param[]; scene: Scene | null };
  check: { diagnostics: Problem[] };
  format: { text: string | null };
  complete: { from: number; offers: { label: string; text: string; kind: string; documentation: string }[] };
  hover: { found: { from: number; to: number; documentation: string } | null };
  export: { warnings: string[]; bytes: Uint8Array<ArrayBuffer> };
  draw: { bytes: Uint8Array<ArrayBuffer> };
}

export type Files = [name: string, bytes: Uint8Array][];

// `build.js` puts these in.
declare global {
  const WORKER: string;
  const EXAMPLES: [name: string, text: string][];
  const FILES: [name: string, base64: string][];
  /** The WebAssembly, packed with Brotli, in base64. */
  const PACKED_COMPILER: string;
}
