// Builds the example project, and opens all that its index lists in three.js and Godot 3.
import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { Box3, Vector3 } from "three";
import { importInGodot } from "./godot.js";
import { folderFor, loadInThree, vxs } from "./shared.js";

/** @typedef {{ name: string, file: string, size: number[], clips: string[], variants: Record<string, string> }} Listed */

export async function checkDungeon() {
  const [project, before] = [folderFor("dungeon"), process.cwd()];
  cpSync(join(import.meta.dirname, "../../examples/dungeon"), project, { recursive: true });
  process.chdir(project);
  vxs("build");
  process.chdir(before);
  const assets = join(project, "assets");
  /** @type {{ models: Listed[] }} */
  const { models } = JSON.parse(readFileSync(join(assets, "index.json"), "utf8"));
  const imported = importInGodot(assets);
  assert.equal(models.length, 7);
  for (const { file, size, clips, variants } of models) {
    for (const each of [file, ...Object.values(variants)]) {
      const { scene, animations } = await loadInThree(join(assets, each));
      const nodes = imported[each.replace(/\.glb$/, "")];
      const inGodot = Object.keys(nodes.find((node) => node.clips)?.clips ?? {});
      for (const names of [animations.map(({ name }) => name), inGodot]) {
        assert.deepEqual(names.map((name) => name.replace(/-loop$/, "")).sort(), [...clips].sort(), each);
      }
      const found = new Box3().setFromObject(scene, true).getSize(new Vector3());
      assert(found.distanceTo(new Vector3(...size)) < 0.07, `${each} measures ${found.toArray()}`);
    }
  }
  const count = (/** @type {RegExp} */ type) => imported["levels/room"].filter((node) => type.test(node.type)).length;
  // The room has 4 torches, 20 floor tiles and 8 walls.
  assert(count(/OmniLight/) === 4 && count(/CollisionShape/) >= 28);
  const [blue, red] = ["", ".red"].map(
    (team) => imported[`heroes/knight${team}`].find(({ texture }) => texture)?.texture,
  );
  assert(blue?.includes("2f62c4") && red?.includes("c4362f") && !red.includes("2f62c4"));
}
