// Times the playground on the hero, from a keystroke to its picture, beside the viewer of the native compiler.
// Usage: node time-playground.js VXS
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { performance } from "node:perf_hooks";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { Session, findProgram } from "./viewer/session.js";
import { DESKTOP } from "./viewer/tab.js";

const RUNS = 21;
const root = join(import.meta.dirname, "..");
const browser = await chromium.launch({
  executablePath: findProgram("chromium"),
  args: ["--enable-unsafe-swiftshader"],
});
const folder = mkdtempSync(join(tmpdir(), "vxs-"));
const session = new Session(resolve(process.argv[2]), folder, await browser.newContext({ viewport: DESKTOP }));

/** Each edit changes the voxels. */
const line = (/** @type {number} */ run) => `fill-box part=hips at=(0, 60, 0) size=(1, 1, ${run + 1}) color=steel\n`;

/** @type {(page: import("playwright-core").Page, edit: (run: number) => unknown) => Promise<string>} */
async function time(page, edit) {
  await page.locator("#summary", { hasText: "voxel" }).waitFor();
  const times = [];
  for (let run = 0; run < RUNS; run++) {
    await page.waitForTimeout(1200);
    // Reading a pixel back waits until the frame has been drawn.
    await page.evaluate(`void (globalThis.drawn = new Promise((changed) => {
      new MutationObserver(changed).observe(document.getElementById("summary"), { childList: true });
    }).then(() => new Promise(requestAnimationFrame)).then(() => {
      const gl = document.getElementById("canvas").getContext("webgl2");
      gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    }))`);
    const start = performance.now();
    await Promise.all([edit(run), page.evaluate("drawn")]);
    times.push(performance.now() - start);
  }
  await page.close();
  return `${times.sort((a, b) => a - b)[RUNS >> 1].toFixed(0)} ms`;
}

const web = await session.open(pathToFileURL(join(root, "editors/web/dist/index.html")).href);
await web.page.getByRole("combobox", { name: "Script" }).selectOption("example/hero.vxs");
await web.page.locator(".cm-content").press("Control+End");
const typed = await time(web.page, (run) => web.page.keyboard.insertText(line(run)));
const hero = readFileSync(join(root, "examples/hero.vxs"), "utf8");
session.save("hero.vxs", hero);
await session.serve("hero.vxs");
const saved = await time((await session.open()).page, (run) => session.save("hero.vxs", hero + line(run)));
process.stdout.write(`from a keystroke to the picture: ${typed}; from a save to the picture in vxs view: ${saved}\n`);
await session.stop();
await browser.close();
rmSync(folder, { recursive: true });
