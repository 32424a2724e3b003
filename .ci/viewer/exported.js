// The page as one file, in two browsers.
/* global document */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { withFirefox } from "./firefox.js";
import { MARKUP, SCRIPT, saveModel } from "./model.js";

/** @import { Flow, Session } from "./session.js" */

/** @param {Session} session */
function exportModel(session) {
  saveModel(session, `${SCRIPT}set-voxel part=base at=(8, 7, 0) color=#ffffff\nwarn text="${MARKUP}"\n`);
  session.run("export", "model.vxs", "--out", "model.html");
  return pathToFileURL(session.path("model.html")).href;
}

/** @type {Flow} */
export async function anExportedPageNeedsNoServer(session) {
  const tab = await session.open(exportModel(session));
  await tab.shows("#problems", MARKUP);
  await tab.page.getByText("2 problems").click();
  await tab.press("top");
  assert.match(await tab.pointAt(0, 3), /\(4, 8, 7\) #f0c020\s+arm\s+model.vxs:7/);
  assert(await tab.slider("width").isDisabled());
  await tab.shows("#why-fixed", "no compiler");
  assert.equal(await tab.page.evaluate(() => document.images.length), 0);
}

/** @type {Flow} */
export async function anExportedPageHoldsNoFolder(session) {
  session.save("lib/dot.vxs", 'export component dot {\n  set-voxel at=(0, 5, 0) color=#ffffff\n  warn text="far"\n}\n');
  const base = "fill-box at=(0, 0, 0) size=(3, 3, 3) color=#ffffff";
  session.save("models/a.vxs", `import "../lib/dot.vxs" as lib\n${base}\nuse lib.dot\n`);
  session.run("export", session.path("models/a.vxs"), "--root", session.folder, "--out", "a.html");
  const page = readFileSync(session.path("a.html"), "utf8");
  assert(page.includes("floating-voxels") && page.includes("dot.vxs"));
  assert(!page.includes(session.folder));
}

/** @type {Flow} */
export async function anExportedPageShowsItsModelInFirefox(session) {
  const url = exportModel(session);
  await withFirefox(async (page) => {
    page.on("pageerror", (error) => session.faults.push(String(error)));
    page.on("console", (message) => message.type() === "error" && session.faults.push(message.text()));
    await page.goto(url);
    assert.match(await page.$eval("#summary", (summary) => summary.textContent ?? ""), /334 voxels/);
    await page.click("#views button:nth-child(4)");
    await page.mouse.move(400, 613);
    await page.waitForFunction(() => document.getElementById("pick")?.textContent?.includes("(4, 8, 7) #f0c020"));
    await page.screenshot({ path: `${session.path("firefox")}.png` });

    // Picking needs no WebGL, so only the picture shows that the model was drawn.
    const picture = await page.screenshot({ encoding: "base64" });
    const [red, green, blue] = await page.evaluate(pixelOf, picture, 200, 400);
    assert(red > 2 * green && red > 2 * blue, `the base is red, but is drawn as ${[red, green, blue]}`);
  });
}

/**
 * It runs in the browser, which can read a PNG.
 * @type {(base64: string, x: number, y: number) => Promise<number[]>}
 */
async function pixelOf(base64, x, y) {
  const picture = Object.assign(document.createElement("img"), { src: `data:image/png;base64,${base64}` });
  await picture.decode();
  const context = document.createElement("canvas").getContext("2d");
  context?.drawImage(picture, -x, -y);
  return [...(context?.getImageData(0, 0, 1, 1).data ?? [])];
}
