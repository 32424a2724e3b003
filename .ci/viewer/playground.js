// The playground, opened as a file with no network.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { deflateSync, gzipSync } from "node:zlib";
import { MARKUP } from "./model.js";
import { PHONE } from "./tab.js";

/** @import { Flow, Session } from "./session.js" */
/** @import { Tab } from "./tab.js" */

const ROOT = join(import.meta.dirname, "../..");
const DIST = join(ROOT, "editors/web/dist");
const PAGE = pathToFileURL(join(DIST, "index.html")).href;
const BOXES = `vxs 2
param wide = 9 min=3 max=20
fill-box at=(0, 0, 0) size=(wide, 9, 9) color=#404040
fill-box at=(3, 3, 8) size=(3, 3, 1) color=#2060e0 mode=paint
`;

/** @type {(text: string | Buffer, name?: string) => string} */
const linkTo = (text, name = "boxes") => `${PAGE}#name=${name}&script=${deflateSync(text).toString("base64url")}`;

/** @type {(session: Session, url?: string) => Promise<Tab>} */
async function openPlayground(session, url = linkTo(BOXES)) {
  await session.browser.setOffline(true);
  const tab = await session.open(url);
  await tab.page.setViewportSize({ width: 1400, height: 800 });
  await tab.shows("#summary", "voxel");
  return tab;
}

/** @type {(tab: Tab, text: string) => Promise<void>} */
async function append(tab, text) {
  await tab.page.locator(".cm-content").press("Control+End");
  await tab.page.keyboard.insertText(text);
}

/** @type {(tab: Tab, key: string) => Promise<unknown>} */
const choose = (tab, key) => tab.page.getByRole("combobox", { name: "Script" }).selectOption(key);

/** @type {(tab: Tab, press: () => Promise<unknown>) => Promise<Buffer>} */
async function downloaded(tab, press) {
  const [download] = await Promise.all([tab.page.waitForEvent("download", { timeout: 120_000 }), press()]);
  return readFileSync(await download.path());
}

/** @type {(tab: Tab, ending: string) => Promise<Buffer>} */
const download = (tab, ending) => downloaded(tab, () => tab.press(`Download .${ending}`));

/** @type {Flow} */
export async function playgroundIsSmallAndOpensOnAMovingModel(session) {
  const size = readdirSync(DIST).reduce((sum, name) => sum + gzipSync(readFileSync(join(DIST, name))).length, 0);
  assert(size <= 3e6, `it is ${size} bytes`);
  const tab = await openPlayground(session, PAGE);
  await tab.shows("#clips", "Pause");
  await tab.photograph("desktop");
  await tab.press("Pause");
  await tab.page.setViewportSize(PHONE);
  await tab.photograph("phone");
  assert.equal(await tab.page.evaluate("document.documentElement.scrollWidth"), PHONE.width);
}

/** @type {Flow} */
export async function playgroundShowsProblemsInPlaceOverTheLastGoodModel(session) {
  const tab = await openPlayground(session);
  await append(tab, "// ☃😀\nset-voxel at=(0, 12, 0) color=#ffffff");
  await tab.hasVoxels(730);
  await tab.shows("#problems", "floating-voxels");
  await tab.shows(".cm-lintRange-warning >> nth=0", "set-voxel");
  await append(tab, '\nlet a = "😀" + missing');
  await tab.shows("#status", "last good model");
  assert.equal(await tab.page.innerText(".cm-lintRange-error"), "missing");
  await tab.hasVoxels(730);
  await tab.photograph("error");
}

/** @type {Flow} */
export async function playgroundCompletesExplainsAndFormats(session) {
  const tab = await openPlayground(session);
  await append(tab, "// 😀\n");
  await tab.page.keyboard.type("fill-sph");
  await tab.shows(".cm-tooltip-autocomplete [aria-selected]", "fill-sphere");
  await tab.photograph("completion");
  await tab.page.locator(".cm-tooltip-autocomplete [aria-selected]").click();
  await tab.page.keyboard.insertText("    center=(4,9,4) r=2 color=#ffffff");
  await tab.page.keyboard.press("Shift+Alt+F");
  await tab.shows(".cm-line", /^fill-sphere center=\(4, 9, 4\) r=2/);
  await tab.page.getByText("fill-sphere", { exact: true }).hover();
  await tab.shows(".cm-tooltip-hover .documentation", /sphere|ball/i);
}

/** @type {Flow} */
export async function playgroundLeadsFromAVoxelToItsLineAndBack(session) {
  const tab = await openPlayground(session);
  await tab.press("front");
  const box = (await tab.page.locator("#canvas").boundingBox()) ?? assert.fail();
  const middle = [box.x + box.width / 2, box.y + box.height / 2];
  const places = [
    [middle[0] + box.width / 11, middle[1]],
    [middle[0] + box.width / 3, middle[1]],
  ];
  const reds = async () => (await tab.colorsIn(await tab.page.screenshot(), places)).map(([red]) => red);
  const before = await reds();
  await tab.page.locator("#canvas").press("Enter");
  await tab.shows(".cm-activeLine", "mode=paint");
  for (let tries = 0; (await reds())[0] < before[0] + 40; tries++) assert(tries < 20, "the line's voxels are not lit");
  assert.equal((await reds())[1], before[1]);
  await tab.photograph("lit");
}

/** @type {Flow} */
export async function playgroundSlidersWriteTheScript(session) {
  const tab = await openPlayground(session);
  await tab.slider("wide").focus();
  for (let step = 0; step < 5; step++) await tab.page.keyboard.press("ArrowRight");
  await tab.hasVoxels(14 * 81);
  assert.equal(String(await download(tab, "vxs")), BOXES.replace("wide = 9", "wide = 14"));
}

/** @type {Flow} */
export async function playgroundGivesTheCommandsBytes(session) {
  const tab = await openPlayground(session);
  session.save("keep", "");
  for (const name of ["hero", "castle", "stall", "guard"]) {
    await choose(tab, `example/${name}.vxs`);
    await tab.shows("#summary", "voxel");
    if (await tab.page.getByRole("button", { name: "Pause" }).count()) await tab.press("Pause");
    for (const ending of ["glb", "vox"]) {
      session.run("export", join(ROOT, `examples/${name}.vxs`), "--out", `${name}.${ending}`);
      assert(
        (await download(tab, ending)).equals(readFileSync(session.path(`${name}.${ending}`))),
        `${name}.${ending}`,
      );
    }
  }
  for (const file of ["guard.vox", "guard.glb"]) {
    const made = await tab.page.evaluateHandle(
      ([name, bytes]) => {
        const data = new globalThis.DataTransfer();
        data.items.add(new globalThis.File([Uint8Array.from(bytes)], name));
        return data;
      },
      /** @type {[string, number[]]} */ ([file, [...readFileSync(session.path(file))]]),
    );
    await tab.page.dispatchEvent(".cm-content", "drop", { dataTransfer: made });
    await tab.shows(".cm-content", `Imported from ${file}`);
    session.run("import", file, "--keys", "--force", "--out", "back.vxs");
    assert.equal(String(await download(tab, "vxs")), readFileSync(session.path("back.vxs"), "utf8"));
  }
  await tab.page.setInputFiles("#chooser", { name: "bad.vox", mimeType: "", buffer: Buffer.from("VOX \0\0") });
  await tab.shows("#said", "bad.vox: not a sound");
}

/** @type {Flow} */
export async function playgroundDrawsTheStudioPicture(session) {
  const tab = await openPlayground(session);
  session.save("boxes.vxs", BOXES);
  session.run("render", "boxes.vxs", "--style", "studio", "--size", "768", "--out", "boxes.png");
  await tab.press("Studio picture");
  const png = await downloaded(tab, () => tab.page.getByRole("link", { name: "Save the picture" }).click());
  assert(png.equals(readFileSync(session.path("boxes.png"))));
  await tab.photograph("studio");
}

/** @type {Flow} */
export async function playgroundNeverLosesAText(session) {
  const tab = await openPlayground(session);
  await append(tab, "// mine");
  await tab.page.waitForURL(PAGE);
  await tab.page.reload();
  await tab.shows(".cm-content", "// mine");
  await choose(tab, "example/cube.vxs");
  await append(tab, "// my cube");
  await choose(tab, "example/cube.vxs");
  await append(tab, "// another");

  // A link of the same name, and a second tab on the same script, each get a name of their own.
  const other = await openPlayground(session);
  await append(other, "// linked");
  await choose(other, "own/cube-2.vxs");
  await append(other, " and there");
  await append(tab, " and here");
  for (const [name, text] of Object.entries({
    boxes: "// mine",
    "boxes-2": "// linked",
    cube: "// my cube",
    "cube-2": "// another and there",
    "cube-3": "// another and here",
  })) {
    await choose(tab, `own/${name}.vxs`);
    await tab.shows(".cm-content", text);
  }
}

/** @type {Flow} */
export async function playgroundLinksCarryTextAsText(session) {
  const text = `${BOXES}warn text="${MARKUP} é😀"\n`;
  const tab = await openPlayground(session, linkTo(text, encodeURIComponent(MARKUP)));
  await tab.shows("#problems", MARKUP);
  await session.browser.grantPermissions(["clipboard-read", "clipboard-write"]);
  await tab.press("Copy link");
  await tab.shows("#said", "copied");
  const other = await openPlayground(session, String(await tab.page.evaluate("navigator.clipboard.readText()")));
  assert.equal(String(await download(other, "vxs")), text);
  await other.page.goto(linkTo(text).slice(0, -30));
  await other.shows("#said", "cut short");
  await other.page.goto(linkTo(Buffer.alloc(9 << 20, " ")));
  await other.shows("#said", "limit of 8 MiB");
}

/** @type {Flow} */
export async function playgroundGoesOnPastALimitACrashAndSlowWork(session) {
  const tab = await openPlayground(session);
  const undo = () => tab.page.keyboard.press("Control+z");
  await append(tab, "component deep { use deep }\nuse deep");
  await tab.shows("#problems", "limit");
  await undo();
  await tab.hides("#faults");
  await append(tab, "for i in 0..900 { fill-sphere center=(i, 0, 0) r=500 deform=9 color=#ffffff }");
  await undo();
  await append(tab, "set-voxel at=(0, 9, 0) color=#ffffff");
  await tab.hasVoxels(730);

  // This is what a lack of memory does to the compiler.
  for (const worker of tab.page.workers()) {
    await worker
      .evaluate(`void (TextDecoder = function () { throw new WebAssembly.RuntimeError("unreachable"); })`)
      .catch(() => {});
  }
  await append(tab, " ");
  await tab.shows("#problems", "lack of memory");
  await append(tab, "\nset-voxel at=(1, 9, 0) color=#ffffff");
  await tab.hasVoxels(731);
}
