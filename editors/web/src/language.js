// How a script looks in the editor.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { Decoration, EditorView, MatchDecorator, ViewPlugin, WidgetType } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { make } from "../../../cli/viewer/dom.js";

const WORD = /^[\p{L}_][\p{L}\p{N}_]*(?:-[\p{L}\p{N}_]+)*/u;
const KEYWORDS = new Set("vxs let param fn component export for in if then else with use import as assert".split(" "));

const words = StreamLanguage.define({
  startState: () => ({ depth: 0 }),
  token(stream, state) {
    const startsStatement = /(^|[{}])\s*$/.test(stream.string.slice(0, stream.pos));
    if (stream.match(/^(\/\/|#(?![\p{L}\p{N}])).*/u)) return "comment";
    if (stream.match(/^"(\\.|[^"\\])*"?/)) return "string";
    if (stream.match(/^(#\w+|\d+(\.\d+)?(%|deg|rad|ms|s|cm|m)?)/)) return "number";
    if (stream.match(WORD)) {
      if (KEYWORDS.has(stream.current())) return "keyword";
      return stream.match(/^=(?!=)/, false) ? "propertyName" : startsStatement ? "typeName" : null;
    }
    const sign = stream.next();
    if (sign && "{[(".includes(sign)) state.depth += 1;
    if (sign && "}])".includes(sign)) state.depth = Math.max(state.depth - 1, 0);
    return null;
  },
  indent: ({ depth }, rest, { unit }) => unit * Math.max(depth - Number(/^\s*[}\])]/.test(rest)), 0),
  languageData: {
    commentTokens: { line: "//" },
    closeBrackets: { brackets: ["(", "[", "{", '"'] },
    indentOnInput: /^\s*[}\])]$/,
    wordChars: "-",
  },
});

const inks = HighlightStyle.define([
  { tag: tags.comment, color: "#8b95a5" },
  { tag: tags.string, color: "#a5d68a" },
  { tag: tags.number, color: "#f3bd76" },
  { tag: tags.keyword, color: "#d3a0f2" },
  { tag: tags.propertyName, color: "#a9b4c6" },
  { tag: tags.typeName, color: "#7cc4fa" },
]);

class Chip extends WidgetType {
  /** @param {string} color */
  constructor(color) {
    super();
    this.color = color;
  }

  toDOM() {
    const chip = make("span", { className: "chip" });
    chip.style.background = this.color;
    return chip;
  }
}

const colors = new MatchDecorator({
  regexp: /#[\da-f]{6}\b/gi,
  decorate: (add, from, _, [color]) => add(from, from, Decoration.widget({ widget: new Chip(color), side: 1 })),
});

const chips = ViewPlugin.define(
  (view) => ({
    shown: colors.createDeco(view),
    update(update) {
      this.shown = colors.updateDeco(update, this.shown);
    },
  }),
  { decorations: ({ shown }) => shown },
);

const theme = EditorView.theme(
  {
    "&": { background: "#16181d" },
    "&.cm-focused": { outline: "1px solid #414856", outlineOffset: "-1px" },
    ".cm-scroller": { font: "12.5px/1.6 var(--mono)" },
    ".cm-gutters": { background: "#16181d", border: "0", color: "#7a8494" },
    ".cm-activeLine": { background: "#ffffff0a" },
    ".cm-tooltip": { background: "var(--raised)", borderRadius: "5px" },
  },
  { dark: true },
);

export const language = [words, syntaxHighlighting(inks), chips, theme];
