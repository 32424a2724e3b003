// Looking at a model: clips, parts, the cut, the replay and the camera.
/* global document */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { SCRIPT, openModel, saveModel } from "./model.js";
import { DESKTOP } from "./tab.js";

/** @import { Flow } from "./session.js" */

/** @type {Flow} */
export async function eachControlChangesWhatIsUnderThePointer(session) {
  const tab = await openModel(session);
  await tab.photograph("start");

  // Picking, from above, where +z is down the screen.
  assert.match(await tab.pointAt(-4, -4), /\(0, 3, 0\) #c04020\s+base\s+model.vxs:4 fill-box/);
  assert.match(await tab.pointAt(0, 3), /\(4, 8, 7\) #f0c020\s+arm\s+model.vxs:7/);
  assert.equal(await tab.pointAt(5, 0), "nothing");

  // Scrubbing: a quarter turn about +y takes +z to +x. A joint's slider then overrides the clip.
  await tab.page.getByRole("combobox", { name: "Clip" }).selectOption("turn");
  await tab.settled();
  await tab.slide("Time", 250);
  assert.match(await tab.pointAt(3, 0), /\(4, 8, 7\)/);
  await tab.slide("yaw", -1.57);
  assert.match(await tab.pointAt(-3, 0), /\(4, 8, 7\)/);
  assert.deepEqual(await tab.page.locator("#joints .held .name").allInnerTexts(), ["yaw"]);
  await tab.shows("#clips", "Held against this clip");
  await tab.shows("#holding", "1 held");
  await tab.press("Release");
  await tab.slide("Time", 0);

  // Hiding, isolating, cutting and replaying.
  await tab.page.getByRole("checkbox", { name: "arm" }).uncheck();
  assert.match(await tab.pointAt(0, 3), /\(4, 3, 7\)/);
  await tab.page.getByRole("checkbox", { name: "arm" }).check();
  await tab.press("Isolate arm");
  assert.equal(await tab.pointAt(-4, -4), "nothing");
  await tab.press("Isolate arm");
  await tab.press("y");
  await tab.settled();
  await tab.slide("Layer", 1);
  assert.match(await tab.pointAt(0, 3), /\(4, 1, 7\)/);
  await tab.press("y");
  await tab.slide("Statement", 2);
  await tab.shows("#replay", "model.vxs:6");
  assert.match((await tab.pointAt(0, 0)) + (await tab.pointAt(0, 3)), /\(4, 8, 4\).*\(4, 3, 7\)/s);
  await tab.slide("Statement", 3);
}

/** @type {Flow} */
export async function aClipPlaysOnIntoTheNext(session) {
  const start = "define-animation start period-ms=200 auto-play=true then=turn { add-swing joints=[yaw] value=1 }";
  saveModel(session, SCRIPT + start);
  await session.serve("model.vxs");
  const tab = await session.open();
  await tab.page.waitForFunction(() => document.querySelector("#clips option:checked")?.textContent === "turn");
}

/** @type {Flow} */
export async function onlyAgreesWithTheCheckboxesAndWithFit(session) {
  const tab = await openModel(session);
  const base = tab.page.getByRole("checkbox", { name: "base" });
  await tab.press("Isolate arm");
  await tab.press("fit");
  assert.match(await tab.pointAt(0, -2, 5), /\(4, 8, 4\)/);
  assert.equal(await base.isChecked(), false);
  await base.check();
  assert.match(await tab.pointAt(-2, 0, 5), /base/);
  assert.equal(await tab.page.getByRole("button", { name: "Isolate arm" }).getAttribute("aria-pressed"), "false");
}

/** @type {Flow} */
export async function theCameraFollowsAModelThatOutgrowsIt(session) {
  const tab = await openModel(session);
  /** @type {(side: number, corner?: number) => Promise<void>} */
  const becomeSquare = async (side, corner = 0) => {
    session.save("model.vxs", `fill-box at=(${corner}, 0, ${corner}) size=(${side}, 1, ${side}) color=#c04020`);
    await tab.hasVoxels(side * side);
  };
  await becomeSquare(41);
  assert.match(await tab.pointAt(20, 20, 41), /\(40, 0, 40\)/);

  // A user who has zoomed in stays there, until there is nothing there to see.
  await tab.pointAt(0, 0);
  await tab.page.mouse.wheel(0, -1000);
  await tab.settled();
  const [detail] = (await tab.pointAt(2, 2)).split("#");
  await becomeSquare(81);
  assert((await tab.pointAt(2, 2)).startsWith(detail));
  await becomeSquare(9, 100);
  assert.match(await tab.pointAt(0, 0), /\(104, 0, 104\)/);
}

/** @type {Flow} */
export async function aVoxelFileHasNoReplay(session) {
  const tab = await openModel(session);
  session.run("export", "model.vxs", "--out", "model.vox");
  await session.serve("model.vox");
  await tab.shows("#name", "model.vox");
  await tab.hasVoxels(333);
  assert.equal(await tab.slider("Statement").count(), 0);
}

/** @type {Flow} */
export async function shadowsGlowAndNightAreThoseOfThePreview(session) {
  session.save(
    "model.vxs",
    `define-material pane color=#808080 night=#ff8000
fill-box at=(0, 0, 0) size=(40, 1, 40) color=#a0a0a0
fill-box at=(14, 9, 14) size=(8, 1, 8) color=#2060e0
fill-box at=(2, 1, 30) size=(4, 4, 4) color=pane
define-lamp lamp at=(34, 4, 6) color=#00ff00 range=12`,
  );
  await session.serve("model.vxs");
  const tab = await session.open();
  await tab.shows("#summary", "1,728 voxels");
  await tab.press("top");
  // The cells are of the open floor, the roof's shadow, the pane, and the floor beside the pane and under the lamp.
  const cells = [
    [34, 34],
    [24, 24],
    [4, 32],
    [6.5, 32],
    [34, 6],
  ];
  const places = cells.map((cell) => cell.map((at) => 400 + 16 * (at - 20)));
  for (const flags of [[], ["--night"]]) {
    session.run(
      "render",
      "model.vxs",
      "--view",
      "top",
      "--size",
      "800",
      "--pixels-per-voxel",
      "16",
      "--out",
      "p.png",
      ...flags,
    );
    const drawn = await tab.colorsIn(readFileSync(session.path("p.png")), places);
    const shown = await tab.colorsIn(await tab.page.screenshot(), places);
    await tab.photograph(flags.length ? "night" : "day");
    const apart = shown.flat().map((byte, at) => Math.abs(byte - drawn.flat()[at]));
    assert(Math.max(...apart) < 20 && drawn[1][0] < drawn[0][0] - 10, `${shown.join(" ")} and ${drawn.join(" ")}`);
    await tab.press("night");
  }
}

const LEAPER = `define-part box {
  fill-box at=(0, 0, 0) size=(9, 9, 9) color=#c04020
  define-joint rise kind=translation axis=y
}
define-frame other part=box { fill-box at=(0, 0, 0) size=(9, 9, 9) color=#2060e0 }
define-animation leap period-ms=1000 {
  add-keyframe joint=rise t-ms=0 value=0 interp=step
  add-keyframe joint=rise t-ms=503 value=36 interp=step
  show-frame frame=other t-ms=900
}
`;

/** @type {Flow} */
export async function aClipStaysInTheFrameAndKeepsTheCompilersTime(session) {
  session.save("model.vxs", LEAPER);
  await session.serve("model.vxs");
  const tab = await session.open();
  await tab.hasVoxels(729);
  await tab.press("front");
  await tab.page.getByRole("combobox", { name: "Clip" }).selectOption("leap");
  await tab.settled();
  // The box's top and bottom are 45 cells apart over the clip, and so its middles are 18 from the picture's.
  for (const [time, down, color] of [
    [502, 18, "c04020"],
    [503, -18, "c04020"],
    [999, -18, "2060e0"],
    [1000, 18, "c04020"],
  ]) {
    await tab.slide("Time", Number(time));
    assert.match(await tab.pointAt(0, Number(down), 45), new RegExp(`\\(4, 4, 8\\) #${color}`), `at ${time} ms`);
  }
  session.save("model.vxs", LEAPER.replace("period-ms=1000", "period-ms=950"));
  await tab.shows("#clips", "950 ms");
}

/** @type {Flow} */
export async function aNarrowedWindowStillHoldsTheModel(session) {
  const tab = await openModel(session);
  await tab.page.setViewportSize({ ...DESKTOP, width: 720 });
  await tab.settled();
  await tab.page.mouse.move(200 + (4 * 400) / (1.25 * 9), 400);
  await tab.shows("#pick", "(8, 3, 4)");
}
