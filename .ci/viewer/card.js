// The card of a voxel's lines.
import assert from "node:assert/strict";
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
