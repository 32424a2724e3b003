// Godot 3 imports a kit of four files into one folder.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CART, CRATE, exportFor, FLOOR, folderFor, HERO } from "./shared.js";

/**
 * @typedef {{ loops: boolean, tracks: Record<string, boolean> }} Clip A track is true if it is a value that steps.
 * @typedef {{ name: string, type: string, material?: string, texture?: string, size?: number[], energy?: number,
 *   bones?: string[], clips?: Record<string, Clip> }} Node
 */

/**
 * What Godot makes of each model under a folder, by its path without the ending.
 * @type {(project: string) => Record<string, Node[]>}
 */
export function importInGodot(project) {
  writeFileSync(join(project, "project.godot"), "config_version=4\n");
  copyFileSync(join(import.meta.dirname, "godot.gd"), join(project, "godot.gd"));
  writeFileSync(join(project, "export_presets.cfg"), PRESET);
  // An export waits for the import, and `--quit` does not.
  for (const call of [
    ["--export-pack", "kit", "kit.pck"],
    ["--script", "godot.gd"],
  ]) {
    execFileSync("godot3-server", ["--path", project, ...call], { stdio: "pipe", timeout: 120_000 });
  }
  return JSON.parse(readFileSync(join(project, "found.json"), "utf8"));
}

export function checkGodot() {
  [FLOOR, CRATE, CART, HERO].forEach((script) => exportFor(script, "godot", "--scale=0.0625"));
  const models = importInGodot(folderFor("godot_--scale=0.0625"));
  const { floor, crate, cart, hero } = models;
  const bodies = (/** @type {Node[]} */ nodes) =>
    nodes.map(({ type }) => type).filter((type) => /Body|Wheel/.test(type));
  assert.deepEqual([floor, crate, cart].map(bodies), [["StaticBody"], ["RigidBody"], ["StaticBody"]]);
  const sizes = [floor, crate].map((nodes) =>
    nodes.find(({ size }) => size)?.size?.map((side) => Math.round(16 * side)),
  );
  assert.deepEqual(sizes, [
    [64, 4, 64],
    [16, 8, 16],
  ]);

  const textures = Object.values(models).map((nodes) => nodes.find(({ texture }) => texture)?.texture);
  assert.equal(new Set(textures).size, 4, "each model has its own texture");
  assert(crate.some(({ texture }) => texture?.includes("854c30")));
  assert(floor.some(({ energy }) => energy && energy > 0.1 && energy < 4));

  const [rolling, walking] = [cart, hero].map((nodes) => nodes.find(({ clips }) => clips)?.clips ?? {});
  const looping = (/** @type {Record<string, Clip>} */ clips) => Object.keys(clips).filter((name) => clips[name].loops);
  assert.deepEqual(looping(rolling), ["roll-loop"]);
  assert.deepEqual(
    looping(walking).sort(),
    ["idle", "run", "strafe-left", "strafe-right", "walk"].map((name) => `${name}-loop`),
  );
  for (const clips of [rolling, walking]) {
    const [first, ...others] = Object.values(clips).map(({ tracks }) => Object.keys(tracks).sort());
    assert(others.length > 0 && first.length > 0);
    others.forEach((tracks) => assert.deepEqual(tracks, first, "every clip keeps every track"));
  }
  assert.equal(Object.values(rolling["roll-loop"].tracks).filter(Boolean).length, 2, "the flipbook's two frames step");
  assert(hero.some(({ bones }) => bones?.some((bone) => /^left_?upper_?arm$/i.test(bone))));
}

const PRESET = `[preset.0]
name="kit"
platform="Linux/X11"
runnable=true
export_filter="all_resources"
include_filter=""
exclude_filter=""
patch_list=PoolStringArray()
[preset.0.options]
`;
