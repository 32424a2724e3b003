// Exports scripts with every preset into a folder, and tries them in the engines that can run here.
// Usage: node check-engines.js VXS FOLDER SCRIPT...
import process from "node:process";
import { checkBodies } from "./engines/bodies.js";
import { checkClips } from "./engines/clips.js";
import { checkDungeon } from "./engines/dungeon.js";
import { checkGodot } from "./engines/godot.js";
import { CART, CRATE, DRUM, exportFor, FLOOR } from "./engines/shared.js";
import { checkVrm } from "./engines/vrm.js";

let worst = 0;
for (const script of [FLOOR, CRATE, DRUM, CART, ...process.argv.slice(4)]) {
  // These are for the Khronos validator.
  ["godot", "unity", "unreal", "bevy", "blender"].forEach((engine) => exportFor(script, engine));
  exportFor(script, "godot", "--merge", "--lod=1");
  worst = Math.max(worst, await checkClips(script));
}
process.stdout.write(`three.js, Babylon and Bevy: the worst vertex of a clip is off by ${worst.toFixed(4)} voxels\n`);
await checkBodies();
await checkVrm();
checkGodot();
await checkDungeon();
process.stdout.write("Rapier, Havok, Blender, three-vrm and Godot 3 take their exports\n");
