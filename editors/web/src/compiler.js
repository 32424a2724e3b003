// The compiler in a worker. A worker can only be stopped whole, so each kind of work has its own.

import startBrotli, { decompress } from "brotli-dec-wasm/web";
// @ts-expect-error The bundler gives the bytes of this file, and its types are those of the running module.
import brotli from "brotli-dec-wasm/web/bg.wasm";
import { byId } from "../../../cli/viewer/dom.js";
import { decode } from "../../../cli/viewer/voxels.js";

/** @import { Answers, Files, Request } from "./types.js" */

/** The editor shows while this is still on its way. */
const compiled = new Promise((resolve, reject) =>
  Object.assign(byId("packed"), {
    onload: resolve,
    onerror: () => reject(new Error("The compiler could not be loaded.")),
  }),
)
  .then(() => startBrotli({ module_or_path: brotli }))
  .then(() => WebAssembly.compile(decompress(new Uint8Array(decode(PACKED_COMPILER))).slice()));

const program = URL.createObjectURL(new Blob([WORKER], { type: "text/javascript" }));

export class Compiler {
  /** @type {Worker | null} */
  #worker = null;
  /** @type {{ resolve: (answer: any) => void, reject: (error: Error) => void }[]} */
  #waiting = [];
  #busySince = 0;
  #files;

  /** @param {Files} files Those that it has besides the examples'. */
  constructor(files = []) {
    /** @type {Files} */
    const usual = FILES.map(([name, base64]) => [name, new Uint8Array(decode(base64))]);
    this.#files = [...usual, ...files];
  }

  /** How long it has been at its present request. */
  get busyMs() {
    return this.#waiting.length > 0 ? performance.now() - this.#busySince : 0;
  }

  /**
   * The answer is null if it is cancelled.
   * @template {keyof Answers} Kind
   * @param {Kind} kind
   * @param {Request} request
   * @returns {Promise<Answers[Kind] | null>}
   */
  ask(kind, request) {
    const worker = (this.#worker ??= this.#start());
    return new Promise((resolve, reject) => {
      if (this.#waiting.push({ resolve, reject }) === 1) this.#busySince = performance.now();
      compiled.then(() => worker.postMessage({ ...request, kind }), reject);
    });
  }

  cancel() {
    this.#worker?.terminate();
    this.#worker = null;
    this.#waiting.splice(0).forEach(({ resolve }) => resolve(null));
  }

  #start() {
    const worker = new Worker(program);
    compiled.then(
      (module) => worker.postMessage({ module, files: this.#files }),
      () => {},
    );
    /** @param {string} cause */
    const crash = (cause) => {
      const advice = "Make the model smaller, or use the `vxs` command";
      this.#waiting
        .shift()
        ?.reject(new Error(`The compiler stopped, probably for lack of memory. ${advice}. (${cause})`));
      this.cancel();
    };
    worker.onerror = ({ message }) => crash(message);
    worker.onmessage = ({ data }) => {
      if (data.crash) return crash(data.crash);
      const asker = this.#waiting.shift();
      this.#busySince = performance.now();
      if (data.error) asker?.reject(new Error(data.error));
      else asker?.resolve(data);
    };
    return worker;
  }
}
