// Tokenises a script with VS Code's own TextMate engine, and checks the scope of some words.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
/** @type {typeof import("vscode-textmate")} */
const textmate = require("vscode-textmate");
/** @type {typeof import("vscode-oniguruma")} */
const oniguruma = require("vscode-oniguruma");

await oniguruma.loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
const source = readFileSync(require.resolve("../editors/vscode/vxs.tmLanguage.json"), "utf8");
const grammar = await new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => JSON.parse(source),
}).loadGrammar("source.vxs");
assert(grammar);

const script = `export let größe = 30deg # why
for i in 0..4 { define-part "leg_{i}" pivot=(1,
  high, 2) { fill-box color=lighten(#a0b0c0, 10%) } }`;
const scopes = new Map();
let state = textmate.INITIAL;
for (const line of script.split("\n")) {
  const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
  tokens.forEach((token) => scopes.set(line.slice(token.startIndex, token.endIndex), token.scopes.at(-1)));
  state = ruleStack;
}
const expected = {
  let: "storage.type",
  größe: "variable.other",
  "30deg": "constant.numeric",
  "# why": "comment.line",
  in: "keyword.control",
  "..": "keyword.operator",
  "define-part": "support.function.statement",
  leg_: "string.quoted.double",
  pivot: "entity.other.attribute-name",
  high: "variable.other",
  "fill-box": "support.function.statement",
  lighten: "entity.name.function",
  "#a0b0c0": "constant.other.color",
};
Object.entries(expected).forEach(([word, scope]) => assert.equal(scopes.get(word), `${scope}.vxs`, word));
