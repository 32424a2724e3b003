// The card of a voxel's lines.
import assert from "node:assert/strict";
import { openModel } from "./model.js";
import { PHONE } from "./tab.js";

/** @import { Flow, Session } from "./session.js" */

const DEPTH = 9;

/** @param {Session} session */
async function openNested(session) {
  const around = (/** @type {number} */ level) => `component level${level + 1} {\n  use level${level}\n}\n`;
  const innermost = "component level0 {\n  fill-box at=(0, 0, 0) size=(9, 9, 9) color=#c04020\n}\n";
  const levels = Array.from({ length: DEPTH }, (_, level) => around(level));
  session.save("nested.vxs", `${innermost}${levels.join("")}use level${DEPTH}\n`);
  await session.serve("nested.vxs");
  const tab = await session.open();
  await tab.hasVoxels(729);
  return tab;
}

/** @type {Flow} */
export async function theCardHidesNoLineInSilenceAndCloses(session) {
  const tab = await openNested(session);
  assert.match(await tab.pointAt(0, 0), /… 5 more lines/);
  await tab.page.mouse.click(400, 400);
  for (let level = 0; level <= DEPTH; level++) await tab.shows("#pick.pinned", `use level${level}`);
  await tab.page.keyboard.press("Escape");
  await tab.hides("#pick");
  await tab.page.mouse.click(400, 400);
  await tab.press("Close the card");
  await tab.hides("#pick.pinned");
}

/** @type {Flow} */
export async function theCardLeavesTheViewButtonsFreeOnAPhone(session) {
  const tab = await openNested(session);
  // So narrow that the buttons take two rows.
  const width = 280;
  await tab.page.setViewportSize({ ...PHONE, width });
  await tab.press("fit");
  await tab.settled();
  await tab.page.mouse.click(width / 2, 220);
  const [views, card, canvas] = await Promise.all(
    ["#views", "#pick.pinned", "#canvas"].map((selector) => tab.page.locator(selector).boundingBox()),
  );
  await tab.photograph("phone");
  assert(views && card && canvas);
  assert(views.y + views.height <= card.y && card.y + card.height <= canvas.height);
}

/** @type {Flow} */
export async function theCardFollowsATakeAndFoldsStd(session) {
  session.save(
    "m.vxs",
    `import "std/rock" as rock
define-part body { use rock.boulder size=(9, 9, 9) }
define-part top { fill-box at=(-9, 2, -9) size=(18, 18, 18) mode=take source=body }`,
  );
  await session.serve("m.vxs");
  const tab = await session.open();
  await tab.shows("#summary", "2 parts");
  await tab.press("top");
  assert.match(
    await tab.pointAt(0, 0),
    /top\s+m.vxs:2 use rock[^\n]*\s+then m.vxs:3 fill-box[^\n]*\s+and \d+ lines? of std$/,
  );
  await tab.page.mouse.click(400, 400);
  await tab.page.locator("#pick summary").click();
  assert.match(await tab.page.innerText("#pick"), /std\/rock/);
}

/** @type {Flow} */
export async function aFingerCanHitEveryButton(session) {
  const tab = await openModel(session);
  await tab.page.setViewportSize(PHONE);
  await tab.slide("yaw", 1);
  await tab.photograph("phone");
  for (const button of await tab.page.locator("button:visible").all()) {
    assert(((await button.boundingBox())?.height ?? 0) >= 44, await button.innerText());
  }
}
