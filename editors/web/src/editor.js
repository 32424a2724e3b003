// The text editor, which asks the compiler about its text.

import { autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { EditorView, highlightActiveLine, hoverTooltip, keymap, lineNumbers } from "@codemirror/view";
import { make } from "../../../cli/viewer/dom.js";
import { language } from "./language.js";

/** @import { Problem } from "../../../cli/viewer/types.js" */
/** @import { Answers } from "./types.js" */
/**
 * @typedef {object} Host
 * @property {<Kind extends "complete" | "hover">(kind: Kind, at: number) => Promise<Answers[Kind] | null>} ask
 * @property {() => void} onChange
 * @property {(line: number | null) => void} onCursor It is null while the editor has no focus.
 * @property {() => void} format
 */

/** A value, with up to two levels of brackets. */
const VALUE = /(?:"(?:\\.|[^"\\])*"|[([](?:[^()[\]]|[([][^()[\]]*[)\]])*[)\]]|[^\s"([])+/.source;

export class Editor {
  #view;
  #extensions;

  /**
   * @param {HTMLElement} parent
   * @param {Host} host
   */
  constructor(parent, host) {
    /** @param {import("@codemirror/autocomplete").CompletionContext} context */
    const complete = async (context) => {
      const answer =
        context.explicit || context.matchBefore(/[\p{L}_.=]$/u) ? await host.ask("complete", context.pos) : null;
      const options = (answer?.offers ?? []).map(({ label, text, kind, documentation }) => ({
        label,
        apply: text,
        detail: kind.toLowerCase(),
        info: documentation ? () => prose(documentation) : undefined,
      }));
      return answer && { from: answer.from, options, validFor: /^[\p{L}\p{N}_-]*$/u };
    };
    /** @type {(view: EditorView, at: number) => Promise<import("@codemirror/view").Tooltip | null>} */
    const hover = async (_, at) => {
      const found = (await host.ask("hover", at))?.found;
      return found ? { pos: found.from, end: found.to, create: () => ({ dom: prose(found.documentation) }) } : null;
    };
    const format = { key: "Shift-Alt-f", run: () => (host.format(), true) };
    this.#extensions = [
      language,
      [lineNumbers(), highlightActiveLine(), history(), bracketMatching(), closeBrackets(), indentOnInput()],
      [autocompletion({ override: [complete], icons: false }), hoverTooltip(hover), EditorView.lineWrapping],
      keymap.of([format, ...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...lintKeymap]),
      EditorView.contentAttributes.of({ "aria-label": "The script's text" }),
      // A dropped file is the page's to import, and no text to paste.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
      EditorView.updateListener.of(({ docChanged, selectionSet, focusChanged }) => {
        if (docChanged) host.onChange();
        if (selectionSet || focusChanged) host.onCursor(this.cursorLine);
      }),
    ];
    this.#view = new EditorView({ parent });
  }

  get text() {
    return this.#view.state.doc.toString();
  }

  get cursorLine() {
    const { state, hasFocus } = this.#view;
    return hasFocus ? state.doc.lineAt(state.selection.main.head).number : null;
  }

  /**
   * Its history starts again, so that undo cannot bring another script back.
   * @param {string} text
   */
  open(text) {
    this.#view.setState(EditorState.create({ doc: text, extensions: this.#extensions }));
    this.#view.scrollDOM.scrollTop = 0;
  }

  /** @param {string} text */
  replace(text) {
    const { doc, selection } = this.#view.state;
    const { number } = doc.lineAt(selection.main.head);
    this.#view.dispatch({ changes: { from: 0, to: doc.length, insert: text } });
    this.#view.dispatch({ selection: { anchor: this.#line(number).to }, scrollIntoView: true });
  }

  /** @param {number} number */
  goTo(number) {
    const anchor = this.#line(number).from;
    this.#view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    // On a phone, focus would put a keyboard over the model.
    if (!matchMedia("(pointer: coarse)").matches) this.#view.focus();
  }

  /** @type {(name: string, value: string) => void} */
  setParam(name, value) {
    const found = new RegExp(`^(\\s*param\\s+${name}\\s*=\\s*)${VALUE}`, "m").exec(this.text);
    if (!found) return;
    const changes = { from: found.index + found[1].length, to: found.index + found[0].length, insert: value };
    this.#view.dispatch({ changes, userEvent: "input.type" });
  }

  /** @type {(problems: Problem[], name: string) => void} */
  mark(problems, name) {
    const marks = problems.flatMap((problem) => {
      // A fault within a module is marked where the script uses that.
      const place = [problem, ...(problem.notes ?? [])].find(({ file }) => file === name);
      if (!place) return [];
      const line = this.#line(place.line ?? 1);
      const from = line.from + [...line.text].slice(0, (place.column ?? 1) - 1).join("").length;
      const to = Math.min(from + ((place === problem ? problem.excerpt?.[1].length : null) ?? Infinity), line.to);
      const message = [problem.message, problem.hint].filter(Boolean).join("\n");
      return [{ from, to, message, severity: problem.severity, source: problem.code }];
    });
    this.#view.dispatch(setDiagnostics(this.#view.state, marks));
  }

  /** @param {number} number */
  #line(number) {
    const { doc } = this.#view.state;
    return doc.line(Math.min(number, doc.lines));
  }
}

/**
 * Of Markdown, it shows only code as such. All of it stays text.
 * @param {string} markdown
 */
function prose(markdown) {
  const pieces = markdown
    .replace(/```\w*\n(.*?)\n```/gs, "`$1`")
    .replace(/^#+ /gm, "")
    .trim()
    .split("`");
  return make(
    "div",
    { className: "documentation" },
    ...pieces.map((piece, nth) => (nth % 2 ? make("code", {}, piece) : piece)),
  );
}
