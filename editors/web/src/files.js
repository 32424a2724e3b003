// Files into the page and out of it. Each job has a compiler of its own, so that typing does not cancel it.

import { byId, make } from "../../../cli/viewer/dom.js";
import { Compiler } from "./compiler.js";
import { scriptName } from "./link.js";

/** @import { Settings } from "../../../cli/viewer/stage.js" */
/** @import { Files, Script } from "./types.js" */

const MOST_BYTES = 256 << 20;
const PICTURE_SIDE = 768;
/** What only goes with another file, if there is another. */
const COMPANION = /\.(png|jpe?g|bin|mtl|animation\.json)$/i;

/** @type {(files: File[]) => Promise<Script & { warnings: string[] }>} */
export async function imported(files) {
  if (files.reduce((sum, { size }) => sum + size, 0) > MOST_BYTES)
    throw new Error(`That is more than the limit of ${MOST_BYTES >> 20} MiB.`);
  const [{ name }, ...others] = [...files.filter(({ name }) => !COMPANION.test(name)), files[0]];
  /** @type {Files} */
  const contents = await Promise.all(files.map(async (file) => [file.name, new Uint8Array(await file.arrayBuffer())]));
  const compiler = new Compiler(contents);
  const answer = await compiler.ask("import", { name, text: "" }).finally(() => compiler.cancel());
  const left = others.slice(0, -1).map((other) => `${other.name} is not opened, since one model is opened at a time`);
  return { name: scriptName(name), text: answer?.text ?? "", warnings: [...(answer?.warnings ?? []), ...left] };
}

/**
 * Returns the warnings.
 * @type {(script: Script, ending: string) => Promise<string[]>}
 */
export async function download(script, ending) {
  const compiler = new Compiler();
  const made =
    ending === "vxs" ? null : await compiler.ask("export", { ...script, ending }).finally(() => compiler.cancel());
  const href = URL.createObjectURL(new Blob([made?.bytes ?? script.text]));
  make("a", { href, download: script.name.replace(/vxs$/, ending) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return made?.warnings ?? [];
}

/** @type {(script: Script, settings: Settings) => Promise<void>} */
export async function drawInStudio(script, { clip, timeMs, isNight }) {
  const [dialog, save] = /** @type {[HTMLDialogElement, HTMLAnchorElement]} */ ([byId("studio"), byId("save")]);
  const compiler = new Compiler();
  byId("print").replaceChildren("Tracing the light. This takes some seconds…");
  URL.revokeObjectURL(save.href);
  save.hidden = true;
  dialog.onclose = () => compiler.cancel();
  dialog.showModal();
  try {
    const drawn = await compiler.ask("draw", { ...script, clip, timeMs, isNight, size: PICTURE_SIDE });
    if (!drawn) return;
    const src = URL.createObjectURL(new Blob([drawn.bytes], { type: "image/png" }));
    byId("print").replaceChildren(make("img", { src, alt: `${script.name} in the studio` }));
    Object.assign(save, { href: src, download: script.name.replace(/vxs$/, "png"), hidden: false }).focus();
  } catch (error) {
    dialog.close();
    throw error;
  } finally {
    compiler.cancel();
  }
}
