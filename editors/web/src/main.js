// The playground: an editor and the viewer on one script, and the buttons above them.

import { button, byId, iconButton, make, row } from "../../../cli/viewer/dom.js";
import { showStatus } from "../../../cli/viewer/messages.js";
import { Viewer } from "../../../cli/viewer/viewer.js";
import { Editor } from "./editor.js";
import { download, drawInStudio, imported } from "./files.js";
import { linkTo, scriptIn } from "./link.js";
import { Live } from "./live.js";
import { shelf } from "./shelf.js";

/** @import { Script } from "./types.js" */

const LIGHT_MS = 120;

const menu = /** @type {HTMLSelectElement} */ (byId("scripts"));
const chooser = /** @type {HTMLInputElement} */ (byId("chooser"));
const examples = new Map(EXAMPLES);
/**
 * The open script. An example or a link's script is the user's once it is changed.
 * @type {{ name: string, source: "own" | "example" | "link", kept: string | null, isAtRisk: boolean }}
 */
let current = { name: "", source: "example", kept: null, isAtRisk: false };
/** @type {ReturnType<typeof setTimeout> | undefined} */
let lighting;

const script = () => ({ name: current.name, text: editor.text });

const viewer = new Viewer(
  async (changes) => {
    changes.forEach((value, name) => value !== null && editor.setParam(name, value));
    return live.version;
  },
  ({ line }) => editor.goTo(line),
);
/** @type {Live} */
const live = new Live((state, isCurrent) => {
  viewer.show(state, "", null);
  if (isCurrent) editor.mark(state.diagnostics ?? [], state.name);
  if (state.scene) light(editor.cursorLine);
});
/** @type {Editor} */
const editor = new Editor(byId("editor"), {
  ask: (kind, at) => live.checker.ask(kind, { ...script(), at }).catch(() => null),
  onChange() {
    keep();
    live.change(script());
  },
  onCursor: light,
  format: () => attempt(format),
});

/**
 * It waits for a pause, so that it never holds up a new model.
 * @param {number | null} line
 */
function light(line) {
  clearTimeout(lighting);
  lighting = setTimeout(() => viewer.light(line), LIGHT_MS);
}

/** @param {string[]} messages */
function say(...messages) {
  const line = row(
    make("span", {}, messages.join(" · ")),
    iconButton("×", "Dismiss the message", () => say()),
  );
  byId("said").replaceChildren(...(messages.length > 0 ? [line] : []));
}

/** @param {() => Promise<unknown>} work */
const attempt = (work) => work().catch((error) => say(error.message));

function keep() {
  const { text } = script();
  const name = shelf.keep(script(), current.kept);
  const isNew = current.source !== "own" || name !== current.name;
  current = name === null ? { ...current, isAtRisk: true } : { name, source: "own", kept: text, isAtRisk: false };
  if (name === null) say("The browser has no room to keep this script. Download it, or delete another.");
  else if (isNew) showChoices();
}

function showChoices() {
  const key = `${current.source}/${current.name}`;
  /** @type {(label: string, source: string, names: string[]) => HTMLElement[]} */
  const group = (label, source, names) =>
    names.length > 0
      ? [make("optgroup", { label }, ...names.map((name) => new Option(name, `${source}/${name}`)))]
      : [];
  menu.replaceChildren(
    ...group("Not kept yet", "link", current.source === "link" ? [current.name] : []),
    ...group("Yours", "own", shelf.names()),
    ...group("Examples", "example", [...examples.keys()]),
  );
  menu.value = key;
  byId("delete").hidden = current.source !== "own";
  if (current.source === "link") return;
  shelf.remember(key);
  if (location.hash) history.replaceState(null, "", location.href.split("#")[0]);
}

/**
 * Returns whether it did.
 * @type {(script: Script, source: (typeof current)["source"]) => boolean}
 */
function open({ name, text }, source) {
  const mayLeave = !current.isAtRisk || confirm(`The browser could not keep ${current.name}. Leave it, and lose it?`);
  if (mayLeave) {
    current = { name, source, kept: source === "own" ? text : null, isAtRisk: false };
    say();
    editor.open(text);
    viewer.forget();
    showStatus("compiling…", false);
    live.open(script());
  }
  showChoices();
  return mayLeave;
}

/** @param {string | null} key */
function choose(key) {
  const [source, name = ""] = key?.split("/") ?? [];
  const [own, example] = [source === "own" ? shelf.read(name) : null, examples.get(name)];
  if (own !== null) open({ name, text: own }, "own");
  else
    open(example === undefined ? { name: EXAMPLES[0][0], text: EXAMPLES[0][1] } : { name, text: example }, "example");
}

/** @param {File[]} files */
async function take(files) {
  say(`Reading ${files[0].name}…`);
  const { warnings, ...read } = await imported(files);
  if (!open(read, "link")) return;
  say(...warnings);
  keep();
  live.change(script());
}

async function format() {
  const before = script();
  const text = (await live.checker.ask("format", before))?.text;
  if (text === null) say("The script cannot be formatted until its syntax is right.");
  else if (text && text !== before.text && editor.text === before.text) editor.replace(text);
}

async function share() {
  const link = await linkTo(script());
  try {
    await navigator.clipboard.writeText(link);
    say("The link is copied. The script is in the link itself.");
  } catch {
    say(link);
  }
}

async function follow() {
  const linked = await scriptIn(location.hash);
  if (linked) open(linked, "link");
  return linked;
}

menu.onchange = () => choose(menu.value);
byId("open").onclick = () => chooser.click();
chooser.onchange = () => {
  const files = [...(chooser.files ?? [])];
  chooser.value = "";
  if (files.length > 0) attempt(() => take(files));
};
byId("format").onclick = () => attempt(format);
byId("share").onclick = () => attempt(share);
byId("delete").onclick = () => {
  if (!confirm(`Delete ${current.name}?`)) return;
  shelf.remove(current.name);
  choose(null);
  menu.focus();
};
byId("draw").onclick = () => attempt(() => drawInStudio(script(), viewer.settings));
for (const ending of ["glb", "vox", "vxs"]) {
  const save = () => attempt(async () => say(...(await download(script(), ending))));
  byId("downloads").append(Object.assign(button(`↓ .${ending}`, save), { ariaLabel: `Download .${ending}` }));
}
addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  const files = [...(event.dataTransfer?.files ?? [])];
  if (files.length === 0) return;
  event.preventDefault();
  attempt(() => take(files));
});
addEventListener("beforeunload", (event) => current.isAtRisk && event.preventDefault());
addEventListener("hashchange", () => attempt(follow));
follow().then(
  (linked) => linked || choose(shelf.last()),
  (error) => (choose(shelf.last()), say(error.message)),
);
