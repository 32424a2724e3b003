// The params, as the server's list of overrides has them. Rows change in place, so that a drag or a held key goes on.

import { Changes } from "./changes.js";
import { button, byId, caption, iconButton, make, menu, row, setText, slider } from "./dom.js";
import { showNotices } from "./messages.js";

/** @import { Declared, Param, State } from "./types.js" */
/**
 * @typedef {object} Editor
 * @property {(HTMLInputElement | HTMLSelectElement)[]} inputs
 * @property {(value: string) => void} show
 *
 * @typedef {Editor & { shape: string, element: HTMLElement, reset: HTMLButtonElement }} Row
 * @typedef {(value: string) => void} Setter
 */

const NUMBER = /^-?[\d.]+(|deg|ms|%)$/;
const COLOR = /^#[\da-f]{6}$/;

export class Params {
  #changes;
  /** @type {Map<string, Row>} */
  #rows = new Map();
  /** @type {State | null} */
  #state = null;
  /** @type {string | null} */
  #whyFixed = null;
  #isBroken = false;
  #resetAll = button("Reset all", () => [...this.#overridden().keys()].forEach((name) => this.#change(name, null)));
  /** Whether overrides ended with the server that had them. */
  #wereLost = false;

  /** @param {import("./changes.js").Deliver} deliver */
  constructor(deliver) {
    this.#changes = new Changes(deliver, () => this.#update());
    byId("changed").append(make("span", { id: "changed-count" }), this.#resetAll);
  }

  /** @type {(state: State, whyFixed: string | null, isBroken: boolean) => void} */
  show(state, whyFixed, isBroken) {
    if (this.#state && this.#state.firstVersion !== state.firstVersion) {
      const before = Object.entries(this.#state.overrides.wanted);
      this.#wereLost = before.some(([name, value]) => state.overrides.wanted[name] !== value);
    }
    [this.#state, this.#whyFixed, this.#isBroken] = [state, whyFixed, isBroken];
    this.#update();
  }

  /** @type {(name: string, value: string | null) => void} */
  #change(name, value) {
    this.#wereLost = false;
    this.#changes.send(name, value);
    this.#update();
  }

  #overridden() {
    const values = new Map(Object.entries(this.#state?.overrides.wanted ?? {}));
    this.#changes
      .after(this.#state?.version ?? 0)
      .forEach((value, name) => (value === null ? values.delete(name) : values.set(name, value)));
    return values;
  }

  #update() {
    if (!this.#state) return;
    const { params, overrides } = this.#state;
    const [built, declared] = [new Map(Object.entries(overrides.built)), new Map(Object.entries(overrides.declared))];
    const [overridden, isFixed] = [this.#overridden(), this.#whyFixed !== null];
    const rows = (params ?? []).map((param) => {
      const own = declared.get(param.name) ?? { value: param.value, hasDecimalPoint: param.hasDecimalPoint };
      const override = overridden.get(param.name);
      const shown = this.#row(param, own);
      // The model's own value is the tidier, but is out of date until it has been built again.
      shown.show(this.#isBroken || override === built.get(param.name) ? param.value : (override ?? own.value));
      shown.inputs.forEach((input) => (input.disabled = isFixed || this.#isBroken));
      shown.element.classList.toggle("overridden", override !== undefined);
      Object.assign(shown.reset, { disabled: isFixed, title: `Back to the script's ${own.value}` });
      return /** @type {const} */ ([param.name, shown]);
    });
    this.#rows = new Map(rows);
    arrange(
      byId("params"),
      rows.map(([, { element }]) => element),
    );
    setText(byId("changed-count"), `${overridden.size} overridden`);
    byId("changed").hidden = overridden.size === 0;
    this.#resetAll.disabled = isFixed;
    const whileBroken = this.#isBroken ? "These are the last good model's, until the error is mended." : "";
    setText(byId("why-fixed"), this.#whyFixed ?? whileBroken);
    this.#showLosses(overrides.dropped);
  }

  /** @param {State["overrides"]["dropped"]} dropped */
  #showLosses(dropped) {
    const notices = Object.entries(dropped).map(([name, { value, reason, kept }]) => ({
      text: `Dropped the override ${name} = ${value}: ${reason}.${kept === null ? "" : ` It stays ${kept}.`}`,
      dismiss: () => this.#change(name, kept),
    }));
    const forget = () => {
      this.#wereLost = false;
      this.#update();
    };
    if (this.#wereLost) notices.push({ text: "The server was restarted, which reset the params.", dismiss: forget });
    showNotices(notices);
  }

  /** @type {(param: Param, own: Declared) => Row} */
  #row(param, own) {
    const { name, min, max, choices } = param;
    const [shape, known] = [JSON.stringify([own, min, max, choices]), this.#rows.get(name)];
    if (known?.shape === shape) return known;
    const editor = editorOf(param, own, (value) => this.#change(name, value));
    const reset = iconButton("↺", `Reset ${name}`, () => {
      this.#change(name, null);
      editor.inputs[0].focus();
    });
    return { ...editor, shape, reset, element: row(caption(name), ...editor.inputs, reset) };
  }
}

/**
 * Leaves alone the children that stay, since moving one would take the focus and the pointer from it.
 * @type {(parent: HTMLElement, children: Element[]) => void}
 */
function arrange(parent, children) {
  [...parent.children].filter((child) => !children.includes(child)).forEach((child) => child.remove());
  children.forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
}

/** @type {(param: Param, own: Declared, set: Setter) => Editor} */
function editorOf(param, own, set) {
  const { name, choices } = param;
  const options = ["true", "false"].includes(own.value) && choices.length === 0 ? ["true", "false"] : choices;
  if (options.length > 0) return choiceEditor(name, options, set);
  if (NUMBER.test(own.value)) return numberEditor(param, own, set);
  return COLOR.test(own.value) ? colorEditor(name, set) : textEditor(name, set);
}

/** @type {(name: string, options: string[], set: Setter) => Editor} */
function choiceEditor(name, options, set) {
  const words = options.map((text) => text.replace(/^"|"$/g, ""));
  const select = menu(name, words, 0, (index) => set(options[index]));
  return {
    inputs: [select],
    show(value) {
      if (options[select.selectedIndex] !== value) select.selectedIndex = options.indexOf(value);
    },
  };
}

/** @type {(label: string, set: Setter) => Editor} */
function textEditor(ariaLabel, set) {
  const input = make("input", { type: "text", ariaLabel, spellcheck: false });
  let isTyping = false;
  input.oninput = () => (isTyping = true);
  input.onblur = () => (isTyping = false);
  input.onchange = () => {
    isTyping = false;
    set(input.value);
  };
  return {
    inputs: [input],
    show(value) {
      if (!isTyping) input.value = value;
    },
  };
}

/** @type {(name: string, set: Setter) => Editor} */
function colorEditor(name, set) {
  const picker = make("input", { type: "color", ariaLabel: name });
  picker.oninput = () => set(picker.value);
  const text = textEditor(`Value of ${name}`, set);
  return {
    inputs: [picker, ...text.inputs],
    show(value) {
      text.show(value);
      if (COLOR.test(value) && picker.value !== value) picker.value = value;
    },
  };
}

/** @type {(param: Param, own: Declared, set: Setter) => Editor} */
function numberEditor(param, own, set) {
  const unit = NUMBER.exec(own.value)?.[1] ?? "";
  const [low, high, step] = rangeOf(param, own);
  const input = slider(param.name, [low, high, step, low], (number) => set(`${number}${unit}`));
  // A number that is typed bare is in the unit that the box shows.
  const text = textEditor(`Value of ${param.name}`, (typed) =>
    set(NUMBER.exec(typed)?.[1] === "" ? typed + unit : typed),
  );
  return {
    inputs: [input, ...text.inputs],
    show(value) {
      text.show(value);
      if (NUMBER.test(value)) input.value = `${parseFloat(value)}`;
    },
  };
}

/**
 * A slider's ends and step. They come from the script alone, so that no drag changes them.
 * @type {(param: Param, own: Declared) => number[]}
 */
function rangeOf({ min, max }, { value, hasDecimalPoint }) {
  const start = parseFloat(value);
  const isCount = (/** @type {number} */ number) => Number.isInteger(number) && !hasDecimalPoint;
  const room = Math.max(Math.abs(start), isCount(start) ? 5 : 1);
  const low = min ? parseFloat(min) : start > 0 ? 0 : start - room;
  const high = max ? parseFloat(max) : start + room;
  return [low, high, [start, low, high].every(isCount) ? 1 : 10 ** Math.floor(Math.log10((high - low) / 50 || 1))];
}
