// What the checks of the engines have in common.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { Texture } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const [binary, outputs] = process.argv.slice(2).map((path) => resolve(path));

export const HERO = join(import.meta.dirname, "../../examples/hero.vxs");
export const [FLOOR, CRATE, DRUM, CART] = ["floor", "crate", "drum", "cart"].map((name) =>
  join(import.meta.dirname, `${name}.vxs`),
);

/** @param {string[]} args */
export function vxs(...args) {
  return JSON.parse(execFileSync(binary, [...args, "--json"], { encoding: "utf8", maxBuffer: 1 << 28 }));
}

/** @param {string} name */
export function folderFor(name) {
  mkdirSync(join(outputs, name), { recursive: true });
  return join(outputs, name);
}

/**
 * Returns the file's path.
 * @param {string} script
 * @param {string} engine
 * @param {string[]} flags
 */
export function exportFor(script, engine, ...flags) {
  const path = join(folderFor([engine, ...flags].join("_")), `${basename(script, ".vxs")}.glb`);
  vxs("export", script, "--for", engine, "--out", path, ...flags);
  return path;
}

/** Node cannot decode images, so every texture is a blank one. */
export function threeLoader() {
  return new GLTFLoader().register(() => ({ name: "blank", loadTexture: async () => new Texture() }));
}

/**
 * @param {string} path
 * @param {GLTFLoader} loader
 */
export function loadInThree(path, loader = threeLoader()) {
  return loader.parseAsync(new Uint8Array(readFileSync(path)).buffer, "");
}

/**
 * Imports the script that was written beside a model, from a place where it finds its engine.
 * @param {string} model
 */
export async function bodiesScriptOf(model) {
  const folder = mkdtempSync(join(import.meta.dirname, "../node_modules/.bodies-"));
  copyFileSync(model.replace(/glb$/, "bodies.js"), join(folder, "bodies.mjs"));
  return import(pathToFileURL(join(folder, "bodies.mjs")).href).finally(() => rmSync(folder, { recursive: true }));
}
