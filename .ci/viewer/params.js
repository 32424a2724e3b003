// The server's list of overridden params, and the controls that change it.
import assert from "node:assert/strict";
import { PHONE } from "./tab.js";

/** @import { Flow, Session } from "./session.js" */
/** @import { Tab } from "./tab.js" */

const SCRIPT = `param wide = 4 min=3 max=40
param high = 2 min=1 max=2
param deep = 1
param shine = 1.0 min=0 max=1
param paint = #b5432f
param roof = flat choices=[flat, pitched]
param twice = (wide * 2)
fill-box at=(0, 0, 0) size=(wide, high, deep) color=paint
`;

/** @type {(session: Session, ...flags: string[]) => Promise<Tab>} */
async function openBox(session, ...flags) {
  session.save("box.vxs", SCRIPT);
  await session.serve("box.vxs", ...flags);
  const tab = await session.open();
  await tab.shows("#status", "live");
  return tab;
}

/** @type {(tab: Tab, voxels: number, overridden: string[]) => Promise<void>} */
async function settlesOn(tab, voxels, overridden) {
  await tab.hasVoxels(voxels);
  await (overridden.length > 0 ? tab.shows("#changed", `${overridden.length} overridden`) : tab.hides("#changed"));
  assert.deepEqual(await tab.page.locator("#params .overridden .name").allInnerTexts(), overridden);
}

/** @type {(tab: Tab, name: string, text: string) => Promise<void>} */
async function type(tab, name, text) {
  await tab.page.getByRole("textbox", { name: `Value of ${name}` }).fill(text);
  await tab.page.keyboard.press("Enter");
}

/** @type {Flow} */
export async function reloadsAndTabsShareOneList(session) {
  const [first, second] = [await openBox(session), await session.open()];
  await first.slide("wide", 8);
  await settlesOn(second, 16, ["wide"]);
  await second.slide("deep", 3);
  await settlesOn(first, 48, ["wide", "deep"]);
  await first.page.reload();
  await settlesOn(first, 48, ["wide", "deep"]);
  assert.equal(await first.slider("wide").inputValue(), "8");
  await first.press("Reset wide");
  await settlesOn(second, 24, ["deep"]);
  assert.equal(await second.slider("wide").inputValue(), "4");
  await first.slide("high", 1);
  await settlesOn(second, 12, ["high", "deep"]);
  await second.press("Reset all");
  await settlesOn(first, 8, []);
}

/** @type {Flow} */
export async function aRestartBringsNoValueBack(session) {
  const tab = await openBox(session);
  await tab.slide("wide", 8);
  await tab.hasVoxels(16);
  await session.stop();
  await tab.shows("#status", "disconnected");
  assert(await tab.slider("wide").isDisabled());
  await session.serve("box.vxs");
  await settlesOn(tab, 8, []);
  await tab.shows("#notices", "restarted");
  await tab.slide("deep", 3);
  await settlesOn(tab, 24, ["deep"]);
}

/** @type {Flow} */
export async function anEditToAValueWinsOverItsOverride(session) {
  const tab = await openBox(session, "--set", "wide=8");
  await settlesOn(tab, 16, ["wide"]);
  // A default that changes only because of another override has not been edited.
  await tab.slide("twice", 3);
  await tab.slide("wide", 9);
  await settlesOn(tab, 18, ["wide", "twice"]);
  await tab.press("Reset twice");
  await tab.slide("deep", 3);
  await tab.hasVoxels(54);
  session.save("box.vxs", SCRIPT.replace("wide = 4", "wide = 5"));
  await settlesOn(tab, 30, ["deep"]);
  await tab.shows("#notices", "wide = 9: the script now gives it 5");
  await tab.press("Dismiss");
  await tab.page.reload();
  await settlesOn(tab, 30, ["deep"]);
  assert.equal(await tab.page.innerText("#notices"), "");
}

/** @type {Flow} */
export async function anInvalidOverrideIsDroppedAlone(session) {
  const tab = await openBox(session);
  await tab.slide("wide", 8);
  await tab.slide("deep", 3);
  await tab.slide("shine", 0.5);
  await tab.page.getByRole("combobox", { name: "roof" }).selectOption("pitched");
  await settlesOn(tab, 48, ["wide", "deep", "shine", "roof"]);

  // An error of the script's own costs no override.
  session.save("box.vxs", `let broken = (\n${SCRIPT}`);
  await tab.shows("#status", "last good model");
  session.save("box.vxs", SCRIPT.replace("max=40", "max=6").replace("shine", "gloss").replace("pitched", "domed"));
  await settlesOn(tab, 24, ["deep"]);
  for (const text of ["wide = 8: `wide` must be at most 6", "shine = 0.5: the script has no such", "must be one of"]) {
    await tab.shows("#notices", text);
  }
  await tab.slide("high", 1);
  await settlesOn(tab, 12, ["high", "deep"]);
  await type(tab, "paint", "<b>");
  await tab.shows("#notices", "paint = <b>");
  await settlesOn(tab, 12, ["high", "deep"]);
  await tab.photograph("desktop");
  await tab.page.setViewportSize(PHONE);
  await tab.photograph("phone");
}

/** @type {Flow} */
export async function aHeldKeyLosesNoStep(session) {
  const tab = await openBox(session);
  // While changes are held up on their way, every state that arrives is older than the slider.
  let letThrough = () => {};
  const gate = new Promise((resolve) => (letThrough = () => resolve(null)));
  await tab.page.route("**/params", (route) => gate.then(() => route.continue()));
  await tab.slider("wide").focus();
  const repeat = async (/** @type {number} */ count) => {
    for (let step = 0; step < count; step++) await tab.page.keyboard.down("ArrowRight");
  };
  await repeat(5);
  session.save("box.vxs", SCRIPT.replace("deep = 1", "deep = 3"));
  await tab.hasVoxels(24);
  await repeat(5);
  letThrough();
  await repeat(20);
  await tab.hasVoxels(34 * 2 * 3);
}

/** @type {Flow} */
export async function rangesAndStepsComeFromTheScript(session) {
  const tab = await openBox(session);
  const range = (/** @type {string} */ name) =>
    Promise.all(["min", "max", "step"].map((key) => tab.slider(name).getAttribute(key)));
  assert.deepEqual(await range("high"), ["1", "2", "1"]);
  assert.deepEqual(await range("shine"), ["0", "1", "0.01"]);
  const guessed = await range("deep");
  await tab.slide("deep", 6);
  await tab.hasVoxels(48);
  assert.deepEqual(await range("deep"), guessed);
  await type(tab, "deep", "50");
  await tab.page.reload();
  await tab.hasVoxels(400);
  assert.deepEqual(await range("deep"), guessed);
}

/** @type {Flow} */
export async function theSlidersAlwaysAgreeWithTheModel(session) {
  const tab = await openBox(session);
  const sinking = `define-joint sink kind=translation axis=y
define-animation dip period-ms=500 { add-swing joints=[sink] value=(wide - 4) }`;
  session.save("box.vxs", `${SCRIPT}assert (wide != 13) "unlucky"\n${sinking}`);
  await tab.slide("wide", 8);
  await settlesOn(tab, 16, ["wide"]);
  await tab.shows("#problems", "vxs render box.vxs --set 'wide=8' --");
  for (const [typed, reason] of [
    ["8x", "It stays 8."],
    ["13", "unlucky. It stays 8."],
  ]) {
    await type(tab, "wide", typed);
    await tab.shows("#notices", new RegExp(`wide = ${typed}.*${reason}`));
    await settlesOn(tab, 16, ["wide"]);
    assert.equal(await tab.slider("wide").inputValue(), "8");
  }
  session.save("box.vxs", `${SCRIPT.replace("deep = 1", "deep = 3")}fill-bocks\n`);
  await tab.shows("#why-fixed", "last good model");
  assert((await tab.slider("deep").isDisabled()) && (await tab.slider("deep").inputValue()) === "1");
}
