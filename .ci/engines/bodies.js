// With the scripts that go beside an export, a crate must fall and come to rest on a floor.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import * as BABYLON from "@babylonjs/core";
import HavokPhysics from "@babylonjs/havok";
import RAPIER from "@dimforge/rapier3d-compat";
import { Box3, Group } from "three";
import { loadInBabylon } from "./clips.js";
import { bodiesScriptOf, CRATE, exportFor, FLOOR, loadInThree } from "./shared.js";

const STEPS = 120;

/** @param {string[]} files */
async function three(files) {
  await RAPIER.init();
  const [world, level] = [new RAPIER.World({ x: 0, y: -9.81, z: 0 }), new Group()];
  for (const file of files) level.add((await loadInThree(file)).scene);
  const follow = (await bodiesScriptOf(files[0])).addBodies(level, world, RAPIER);
  for (let step = 0; step < STEPS; step += 1) {
    world.step();
    follow();
  }
  return new Box3().setFromObject(level.children[1]).min.y;
}

/** @param {string[]} files */
async function babylon(files) {
  const wasm = readFileSync(createRequire(import.meta.url).resolve("@babylonjs/havok/lib/esm/HavokPhysics.wasm"));
  const scene = new BABYLON.Scene(new BABYLON.NullEngine());
  const meshes = [];
  const havok = await HavokPhysics({ wasmBinary: new Uint8Array(wasm).buffer });
  scene.enablePhysics(new BABYLON.Vector3(0, -9.81, 0), new BABYLON.HavokPlugin(false, havok));
  scene.activeCamera = new BABYLON.FreeCamera("eye", BABYLON.Vector3.One(), scene);
  for (const file of files) {
    const model = await loadInBabylon(file, scene);
    (await bodiesScriptOf(file)).addBodies(model.transformNodes);
    meshes.push(model.meshes[1]);
  }
  for (let step = 0; step < STEPS; step += 1) scene.render();
  return meshes[1].getHierarchyBoundingVectors().min.y;
}

/** @param {string[]} files */
async function blender(files) {
  const call = ["-b", "--python-exit-code", "1", "-P", join(import.meta.dirname, "blender.py"), "--", ...files];
  return Number(/lowest point: (\S+)/.exec(execFileSync("blender", call, { encoding: "utf8" }))?.[1]);
}

export async function checkBodies() {
  for (const [engine, drop] of Object.entries({ three, babylon, blender })) {
    const height = await drop([FLOOR, CRATE].map((script) => exportFor(script, engine)));
    assert(Math.abs(height) < 0.05, `in ${engine}, the crate ends ${height} m above the floor`);
  }
}
