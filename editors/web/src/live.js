// Keeps the model and its problems in step with the text.

import { Compiler } from "./compiler.js";

/** @import { Declared, Param, Problem, State } from "../../../cli/viewer/types.js" */
/** @import { Script } from "./types.js" */

/** Outdated work that has run this long is cancelled. Shorter work is let finish, so that a drag shows as it goes. */
const PATIENCE_MS = 400;
/** Lints wait for a pause in the typing. */
const PAUSE_MS = 350;

export class Live {
  /** It also answers the editor's questions. */
  checker = new Compiler();
  /** Counts the changes of the text. */
  version = 0;
  #builder = new Compiler();
  /** @type {Script} */
  #script = { name: "", text: "" };
  #state = emptyState("");
  #isBuilding = false;
  /** @type {ReturnType<typeof setTimeout>[]} */
  #timers = [];
  #show;

  /** @param {(state: State, isCurrent: boolean) => void} show */
  constructor(show) {
    this.#show = show;
  }

  /** @param {Script} script */
  open(script) {
    if (this.#isBuilding) this.#builder.cancel();
    this.#state = emptyState(script.name);
    this.change(script);
  }

  /** @param {Script} script */
  change(script) {
    this.#script = script;
    this.version += 1;
    this.#timers.splice(0).forEach(clearTimeout);
    if (this.checker.busyMs > PATIENCE_MS) this.checker.cancel();
    if (this.#isBuilding)
      this.#timers.push(setTimeout(() => this.#builder.cancel(), PATIENCE_MS - this.#builder.busyMs));
    else this.#build();
  }

  async #build() {
    const [script, version, before] = [this.#script, this.version, this.#state];
    this.#isBuilding = true;
    const built = await this.#builder
      .ask("build", script)
      .catch((error) => ({ diagnostics: [problemOf(error)], params: [], scene: null }));
    this.#isBuilding = false;
    this.#timers.splice(0).forEach(clearTimeout);
    const isOutdated = version !== this.version;
    if (built && before === this.#state) {
      const { diagnostics, params, scene } = built;
      const model = scene && { params, overrides: { ...before.overrides, declared: firstValues(params, before) } };
      this.#state = { ...before, ...model, name: script.name, version, diagnostics };
      this.#show({ ...this.#state, scene }, !isOutdated);
    }
    if (isOutdated) this.#build();
    else if (built?.scene) this.#timers.push(setTimeout(() => this.#check(script, version), PAUSE_MS));
  }

  /** @type {(script: Script, version: number) => Promise<void>} */
  async #check(script, version) {
    const checked = await this.checker
      .ask("check", script)
      .catch((error) => ({ diagnostics: [problemOf(error, "warning")] }));
    if (checked && version === this.version) this.#show({ ...this.#state, diagnostics: checked.diagnostics }, true);
  }
}

/**
 * A slider's range is guessed from the first value that it had, so that no drag changes it.
 * @type {(params: Param[], before: State) => Record<string, Declared>}
 */
function firstValues(params, before) {
  const known = new Map(Object.entries(before.overrides.declared));
  const kindOf = (/** @type {string} */ value) => (value.startsWith("#") ? "#" : value.replace(/[-\d.]/g, ""));
  const first = (/** @type {Param} */ { name, value, hasDecimalPoint }) => {
    const own = known.get(name);
    return [name, own && kindOf(own.value) === kindOf(value) ? own : { value, hasDecimalPoint }];
  };
  return Object.fromEntries(params.map(first));
}

/** @type {(name: string) => State} */
const emptyState = (name) => ({
  name,
  version: 0,
  firstVersion: 0,
  fileKey: "",
  diagnostics: null,
  params: null,
  overrides: { wanted: {}, built: {}, dropped: {}, declared: {} },
  sceneVersion: 0,
  scene: null,
  frames: {},
});

/** @type {(error: Error, severity?: Problem["severity"]) => Problem} */
const problemOf = ({ message }, severity = "error") => ({
  severity,
  code: "limit",
  message,
  file: null,
  line: null,
  column: null,
});
