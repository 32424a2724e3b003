// Following edits, and servers that come and go.
import assert from "node:assert/strict";
import { renameSync } from "node:fs";
import { MARKUP, SCRIPT, openModel } from "./model.js";

/** @import { Flow } from "./session.js" */

/** @type {Flow} */
export async function editsAndErrorsShow(session) {
  const tab = await openModel(session);

  // An import that is saved by renaming changes the picture, and the camera stays.
  const before = await tab.canvas();
  session.save("paint.tmp", "export let main = #20a040");
  renameSync(session.path("paint.tmp"), session.path("paint.vxs"));
  await tab.pointAt(-4, -4);
  await tab.shows("#pick", "(0, 3, 0) #20a040");
  const green = await tab.canvas();
  assert(!green.equals(before));

  // An error shows as text, over the last good model.
  session.save("model.vxs", `${SCRIPT}assert (1 > 2) "${MARKUP}"\n`);
  await tab.shows("#problems", MARKUP);
  await tab.shows("#problems", "model.vxs:15 assert (1 > 2)");
  await tab.shows("#status", "last good model");
  assert((await tab.canvas()).equals(green));
  await tab.photograph("error");
  session.save("model.vxs", `${SCRIPT}set-voxel part=base at=(8, 7, 0) color=#ffffff\nwarn text="${MARKUP}"\n`);
  await tab.shows("#problems", "floating-voxels");
  await tab.slide("width", 12);
  await tab.shows("#summary", "442 voxels");
}

/** @type {Flow} */
export async function anEditLeavesTheControlsInHand(session) {
  const tab = await openModel(session);
  await tab.press("y");
  await tab.settled();
  await tab.slider("Layer").focus();
  session.save("model.vxs", SCRIPT.replace("width = 9", "width = 10"));
  await tab.hasVoxels(369);
  await tab.page.keyboard.press("Home");
  await tab.shows("#cut", "y ≤ 0");

  await tab.slider("Statement").hover();
  await tab.page.mouse.down();
  session.save("model.vxs", SCRIPT);
  await tab.hasVoxels(333);
  await tab.page.mouse.move(810, (await tab.slider("Statement").boundingBox())?.y ?? 0);
  await tab.page.mouse.up();
  await tab.shows("#replay", "1 / 3");
}

/** @type {Flow} */
export async function anotherFileOnThePortStartsAfresh(session) {
  const tab = await openModel(session);
  await tab.press("y");
  await tab.slide("Layer", 0);
  await tab.slide("Statement", 1);
  const post = (/** @type {number} */ x) => `fill-box at=(${x}, 5, 0) size=(1, 4, 1) color=#ffffff\n`;
  session.save("other/model.vxs", post(0) + post(1) + post(2));
  await session.serve("other/model.vxs");
  await tab.hasVoxels(12);
  await tab.shows("#cut", "off");
  await tab.shows("#replay", "3 / 3");
  const followed = await tab.canvas();
  const fresh = await session.open();
  await fresh.hasVoxels(12);
  assert((await fresh.canvas()).equals(followed));
}
