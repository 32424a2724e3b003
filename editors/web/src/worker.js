// Runs the compiler off the page's thread. Its first message has the module, and each later one a request.

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} vxs_reserve
 * @property {() => number} vxs_answer
 * @property {() => number} vxs_answer_length
 */

const NEW_LINE = 10;

/** @type {Promise<Exports>} */
let started;

/** @type {(compiler: Exports, request: object, bytes?: Uint8Array) => object} */
function ask(compiler, request, bytes = new Uint8Array()) {
  const head = new TextEncoder().encode(`${JSON.stringify(request)}\n`);
  // Addresses come signed, and memory may move in any call.
  const view = (/** @type {number} */ at, /** @type {number} */ length) =>
    new Uint8Array(compiler.memory.buffer, at >>> 0, length >>> 0);
  const message = view(compiler.vxs_reserve(head.length + bytes.length), head.length + bytes.length);
  message.set(head);
  message.set(bytes, head.length);
  const answer = view(compiler.vxs_answer(), compiler.vxs_answer_length());
  const end = answer.indexOf(NEW_LINE);
  return { ...JSON.parse(new TextDecoder().decode(answer.subarray(0, end))), bytes: answer.slice(end + 1) };
}

/** @type {(module: WebAssembly.Module, files: import("./types.js").Files) => Promise<Exports>} */
async function start(module, files) {
  const compiler = /** @type {Exports} */ ((await WebAssembly.instantiate(module)).exports);
  files.forEach(([name, bytes]) => ask(compiler, { kind: "store", name }, bytes));
  return compiler;
}

onmessage = ({ data }) => {
  if (data.module) started = start(data.module, data.files);
  else
    started
      .then((compiler) => postMessage(ask(compiler, data)))
      .catch((error) => postMessage({ crash: String(error) }));
};
