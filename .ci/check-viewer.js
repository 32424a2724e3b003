// Drives the viewer in headless Chromium. Usage: check-viewer.js VXS FOLDER. Screenshots are left in the folder.
/* global document */
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [vxs, folder] = process.argv.slice(2).map((path) => resolve(path));
const MARKUP = "</script><img src=x onerror=alert(1)>";
const SCRIPT = `import "./paint.vxs" as paint
param width = 9 min=3 max=15
define-part base {
  fill-box at=(0, 0, 0) size=(width, 4, 9) color=paint.main
  define-part arm pivot=(4.5, 4, 4.5) {
    fill-box at=(4, 4, 4) size=(1, 5, 1) color=#2060e0
    fill-box at=(4, 8, 5) size=(1, 1, 4) color=#f0c020
    define-joint yaw axis=y
  }
}
define-animation turn period-ms=1000 {
  add-keyframe joint=yaw t-ms=0 value=0 interp=linear
  add-keyframe joint=yaw t-ms=1000 value=360deg
}
`;

/** @type {(name: string, text: string) => void} */
const save = (name, text) => writeFileSync(join(folder, name), text);
mkdirSync(folder, { recursive: true });
save("model.vxs", SCRIPT);
save("paint.vxs", "export let main = #c04020");
const server = spawn(vxs, ["view", "model.vxs", "--port", "0", "--json"], { cwd: folder });
process.on("exit", () => server.kill());
const { url } = JSON.parse(String(await once(server.stdout, "data")));

const places = (process.env.PATH ?? "").split(delimiter).map((path) => join(path, "chromium"));
const browser = await chromium.launch({
  executablePath: places.find(existsSync),
  args: ["--enable-unsafe-swiftshader"],
});
const page = await browser.newPage({ viewport: { width: 1120, height: 800 } });
/** @type {string[]} */
const faults = [];
page.on("pageerror", (error) => faults.push(error.message));
page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
page.on("dialog", (dialog) => faults.push(dialog.message()));

/** @type {(selector: string, text: string) => Promise<void>} */
const shows = (selector, hasText) => page.locator(selector, { hasText }).waitFor();
const settled = () => page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
/** @type {(name: string) => Promise<void>} */
const press = (name) => page.getByRole("button", { name, exact: true }).click();
/** @type {(name: string, value: number) => Promise<void>} */
const slide = (name, value) => page.getByRole("slider", { name, exact: true }).fill(`${value}`);

/**
 * What the card says of the voxel at some cells right of and below the middle of a 9-cell model that has been fitted.
 * @type {(right: number, down: number) => Promise<string>}
 */
async function pointAt(right, down) {
  const pixels = 800 / (1.25 * 9);
  await page.mouse.move(400 + right * pixels, 400 + down * pixels);
  await settled();
  return (await page.isVisible("#pick")) ? page.innerText("#pick") : "nothing";
}

async function canvas() {
  await page.mouse.move(1000, 5);
  await settled();
  return page.screenshot({ clip: { x: 0, y: 60, width: 800, height: 480 } });
}

await page.goto(url);
await shows("#summary", "333 voxels in 2 parts");
await page.screenshot({ path: join(folder, "start.png") });

// Picking, from above, where +z is down the screen.
await press("top");
assert.match(await pointAt(-4, -4), /\(0, 3, 0\) #c04020\s+base\s+model.vxs:4 fill-box/);
assert.match(await pointAt(0, 3), /\(4, 8, 7\) #f0c020\s+arm\s+model.vxs:7/);
assert.equal(await pointAt(5, 0), "nothing");

// Scrubbing: a quarter turn about +y takes +z to +x. A joint's slider then overrides the clip.
await page.getByRole("combobox", { name: "Clip" }).selectOption("turn");
await settled();
await slide("Time", 250);
assert.match(await pointAt(3, 0), /\(4, 8, 7\)/);
await slide("yaw", -1.57);
assert.match(await pointAt(-3, 0), /\(4, 8, 7\)/);
await press("Release");
await slide("Time", 0);

// Hiding, isolating, cutting and replaying.
await page.getByRole("checkbox", { name: "arm" }).uncheck();
assert.match(await pointAt(0, 3), /\(4, 3, 7\)/);
await page.getByRole("checkbox", { name: "arm" }).check();
await press("Isolate arm");
assert.equal(await pointAt(-4, -4), "nothing");
await press("Isolate arm");
await press("y");
await settled();
await slide("Layer", 1);
assert.match(await pointAt(0, 3), /\(4, 1, 7\)/);
await press("y");
await slide("Statement", 2);
await shows("#replay", "model.vxs:6");
assert.match((await pointAt(0, 0)) + (await pointAt(0, 3)), /\(4, 8, 4\).*\(4, 3, 7\)/s);
await slide("Statement", 3);

// An import that is saved by renaming changes the picture, and the camera stays.
const before = await canvas();
save("paint.tmp", "export let main = #20a040");
renameSync(join(folder, "paint.tmp"), join(folder, "paint.vxs"));
await pointAt(-4, -4);
await shows("#pick", "(0, 3, 0) #20a040");
const green = await canvas();
assert(!green.equals(before));

// An error shows as text, over the last good model.
save("model.vxs", `${SCRIPT}assert (1 > 2) "${MARKUP}"\n`);
await shows("#problems", MARKUP);
await shows("#problems", "model.vxs:15 assert (1 > 2)");
await shows("#status", "last good model");
assert((await canvas()).equals(green));
await page.screenshot({ path: join(folder, "error.png") });
save("model.vxs", `${SCRIPT}set-voxel part=base at=(8, 7, 0) color=#ffffff\nwarn text="${MARKUP}"\n`);
await shows("#problems", "floating-voxels");
await slide("width", 12);
await shows("#summary", "442 voxels");

// The exported page does the same without a server.
execFileSync(vxs, ["export", "model.vxs", "--out", "model.html"], { cwd: folder });
await page.goto(pathToFileURL(join(folder, "model.html")).href);
server.kill();
await shows("#problems", MARKUP);
await page.getByText("2 problems").click();
await press("top");
assert.match(await pointAt(0, 3), /\(4, 8, 7\) #f0c020\s+arm\s+model.vxs:7/);
assert.equal(await page.evaluate(() => document.images.length), 0);
assert.deepEqual(faults, []);
await browser.close();
process.stdout.write("viewer: passed\n");
