// Times the viewer, from starting the server to the first picture of a script in Chromium.
// Usage: node time-viewer.js VXS SCRIPT
import { dirname, resolve } from "node:path";
import { performance } from "node:perf_hooks";
import process from "node:process";
import { chromium } from "playwright-core";
import { Session, findProgram } from "./viewer/session.js";
import { DESKTOP } from "./viewer/tab.js";

const RUNS = 5;
const [vxs, script] = process.argv.slice(2).map((path) => resolve(path));
const browser = await chromium.launch({
  executablePath: findProgram("chromium"),
  args: ["--enable-unsafe-swiftshader"],
});
const times = [];
for (let run = 0; run < RUNS; run++) {
  const context = await browser.newContext({ viewport: DESKTOP });
  const [session, start] = [new Session(vxs, dirname(script), context), performance.now()];
  await session.serve(script);
  const { page } = await session.open();
  await page.locator("#summary", { hasText: "voxel" }).waitFor();
  // Reading a pixel back waits until the frame has been drawn.
  await page.evaluate(`new Promise(requestAnimationFrame).then(() => {
    const gl = document.getElementById("canvas").getContext("webgl2");
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  })`);
  times.push(performance.now() - start);
  await session.stop();
  await context.close();
}
await browser.close();
process.stdout.write(`${times.sort((a, b) => a - b)[RUNS >> 1].toFixed(0)} ms\n`);
