// Exports scripts in every mode into a folder, and has three.js load and play each GLB. It does the same for the
// conformance rigs, against their recorded matrices too.
// Usage: node check-exports.js BINARIES FOLDER SCRIPT...
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import process from "node:process";
import { AnimationMixer, LoopOnce, Matrix4, Mesh, SkinnedMesh, Texture, Vector3 } from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

/**
 * @typedef {import("three/addons/loaders/GLTFLoader.js").GLTF} Gltf
 * @typedef {{ animation: string | null, timeMs: number, matrices: Record<string, number[]> }} Pose
 * @typedef {{ name: string, pivot: number[], matrix: number[], owner?: string }} Part A chunk is like a part, and moves with its owner.
 * @typedef {{ part: string, chunks: { name: string, center: number[] }[] }} Fracture
 * @typedef {{ name: string, periodMs: number, tracks: unknown[] }} Animation
 */

const TOLERANCE = 0.05;
const SAMPLES = 13;
const VERTICES_CHECKED = 400;
const MESHES = ["greedy", "watertight", "atlas", "faces"];
const MODES = [
  ...MESHES.map((mesh) => `--mesh ${mesh}`),
  ...MESHES.filter((mesh) => mesh !== "atlas").map((mesh) => `--mesh ${mesh} --color vertex`),
  "--skin",
  "--meshopt",
  "--meshopt --skin --color vertex",
  "--skin --color vertex",
  "--bake-ao",
  "--bake-ao --color vertex --mesh watertight",
  "--bake-ao --mesh atlas --skin",
];
const PLACED = "--lod 2 --scale 0.1 --origin bottom-center --forward -z";

const [binaries, folder, ...scripts] = process.argv.slice(2).map((path) => resolve(path));
let worst = 0;
let played = 0;

/**
 * @param {string} tool
 * @param {string[]} args
 * @param {string} [cwd]
 */
function run(tool, args, cwd) {
  return JSON.parse(
    execFileSync(join(binaries, tool), [...args, "--json"], { cwd, encoding: "utf8", maxBuffer: 1 << 26 }),
  );
}

/** @param {string} path */
function load(path) {
  // Node cannot decode images, so every texture is a blank one.
  const loader = new GLTFLoader().register(() => ({ name: "blank", loadTexture: async () => new Texture() }));
  return loader.setMeshoptDecoder(MeshoptDecoder).parseAsync(new Uint8Array(readFileSync(path)).buffer, "");
}

/**
 * Our own posing, at uneven times of an animation.
 * @param {string} script
 * @param {Animation} animation
 * @returns {Pose[]}
 */
function posesOf(script, { name, periodMs }) {
  return Array.from({ length: SAMPLES }, (_, step) => {
    const timeMs = periodMs * ((step * 0.618034) % 1);
    const model = run("vxs", ["inspect", script, "--pieces", "--animation", name, "--time", `${timeMs}`]);
    /** @type {Part[]} */
    const parts = [...model.parts, ...model.pieces];
    return { animation: name, timeMs, matrices: Object.fromEntries(parts.map((part) => [part.name, part.matrix])) };
  });
}

/**
 * @param {Gltf} gltf
 * @param {Pose} pose
 * @param {() => void} look
 */
function whilePosed(gltf, { animation, timeMs }, look) {
  const mixer = new AnimationMixer(gltf.scene);
  if (animation !== null) {
    const clip = gltf.animations.find(({ name }) => name === animation);
    assert(clip, `there is no clip called ${animation}`);
    const action = mixer.clipAction(clip);
    const { loop } = gltf.parser.json.animations[gltf.animations.indexOf(clip)].extras;
    if (!loop) {
      action.setLoop(LoopOnce, 1).clampWhenFinished = true;
    }
    action.play();
    // Wrapped in milliseconds, since the clip's length is rounded.
    const periodMs = Math.round(clip.duration * 1000);
    mixer.update((loop ? ((timeMs % periodMs) + periodMs) % periodMs : Math.max(timeMs, 0)) / 1000);
  }
  gltf.scene.updateMatrixWorld(true);
  look();
  mixer.stopAllAction();
}

/**
 * Compares vertices, as three.js places them, with where their part's matrix puts them.
 * @param {Gltf} gltf
 * @param {Part[]} parts
 * @param {Pose} pose
 * @param {string} context
 */
function compare(gltf, parts, pose, context) {
  gltf.scene.traverse((mesh) => {
    if (!(mesh instanceof Mesh)) {
      return;
    }
    const { position, skinIndex } = mesh.geometry.attributes;
    for (let index = 0; index < position.count; index += Math.ceil(position.count / VERTICES_CHECKED)) {
      const isSkinned = mesh instanceof SkinnedMesh;
      const node = isSkinned ? mesh.skeleton.bones[skinIndex.getX(index)] : mesh.userData.name ? mesh : mesh.parent;
      const part = parts.find(({ name }) => name === node?.userData.name);
      assert(part, `${context}: a mesh belongs to no part`);
      const expected = new Vector3().fromBufferAttribute(position, index);
      if (isSkinned) {
        expected.applyMatrix4(new Matrix4().fromArray(part.matrix).invert());
      } else {
        expected.add(new Vector3().fromArray(part.pivot));
      }
      expected.applyMatrix4(new Matrix4().fromArray(pose.matrices[part.owner ?? part.name]));
      const error = mesh.getVertexPosition(index, new Vector3()).applyMatrix4(mesh.matrixWorld).distanceTo(expected);
      assert(error <= TOLERANCE, `${context}: ${part.name} is off by ${error} in ${pose.animation} at ${pose.timeMs}`);
      worst = Math.max(worst, error);
    }
  });
}

/**
 * Every vertex, triangle and key. A triangle starts at its lowest index, since meshopt may turn it.
 * @param {Gltf} gltf
 */
function numbersOf(gltf) {
  /** @type {unknown[]} */
  const numbers = gltf.animations.flatMap(({ tracks }) => tracks.flatMap(({ times, values }) => [times, values]));
  gltf.scene.traverse((mesh) => {
    if (mesh instanceof Mesh) {
      const { attributes, index } = mesh.geometry;
      const turned = index.array.map((/** @type {number} */ _, /** @type {number} */ at) => {
        const corners = [...index.array.subarray(at - (at % 3), at - (at % 3) + 3)];
        return corners[(corners.indexOf(Math.min(...corners)) + at) % 3];
      });
      numbers.push(turned, ...Object.values(attributes).map(({ array }) => array));
    }
  });
  return numbers;
}

/**
 * @param {string} script
 * @param {string} name
 * @param {Pose[]} recorded
 */
async function check(script, name, recorded) {
  /** @type {{ parts: Part[], pieces: Part[], animations: Animation[], extras: { fractures?: Fracture[] } }} */
  const { parts, pieces, animations, extras } = run("vxs", ["inspect", script, "--pieces"]);
  const keyed = animations.filter(({ tracks }) => tracks.length > 0 || pieces.length > 0);
  parts.push(...pieces);
  const matrices = Object.fromEntries(parts.map((part) => [part.name, part.matrix]));
  for (const { part: owner, chunks } of extras.fractures ?? []) {
    parts.push(...chunks.map(({ name, center }) => ({ name, pivot: center, matrix: matrices[owner], owner })));
  }
  const poses = [
    { animation: null, timeMs: 0, matrices },
    ...recorded,
    ...keyed.flatMap((clip) => posesOf(script, clip)),
  ];
  run("vxs", ["export", script, "--out", join(folder, `${name}.gltf`), ...PLACED.split(" ")]);
  for (const [index, mode] of MODES.entries()) {
    const path = join(folder, `${name}-${index}.glb`);
    run("vxs", ["export", script, "--out", path, "--scale=1", "--origin=0,0,0", ...mode.split(" ")]);
    const gltf = await load(path);
    assert.equal(gltf.animations.length, keyed.length, path);
    poses.forEach((pose) => whilePosed(gltf, pose, () => compare(gltf, parts, pose, `${name} ${mode}`)));
    if (mode.includes("--meshopt")) {
      const plain = join(folder, `${name}-plain.glb`);
      run("vxs", ["export", script, "--out", plain, "--scale=1", "--origin=0,0,0", ...mode.split(" ").slice(1)]);
      assert.deepEqual(numbersOf(gltf), numbersOf(await load(plain)), `${name} ${mode} is not lossless`);
    }
    played += 1;
  }
}

/**
 * A conformance rig's script, with a box for each part, since they have no voxels.
 * @param {{ parts: Part[] }} rig
 * @param {string} workspace
 */
function scriptFor(rig, workspace) {
  mkdirSync(workspace, { recursive: true });
  writeFileSync(join(workspace, "rig.json"), JSON.stringify(rig));
  writeFileSync(join(workspace, "voxel-anim.config.json"), JSON.stringify({ width: 32, height: 32, depth: 32 }));
  for (const { name } of rig.parts) {
    run("voxel-anim", ["stroke-box", "--part", name, "--at=0,0,0", "--size=32,32,32", "--color=#808080"], workspace);
  }
  return join(workspace, "rig.vxs");
}

for (const script of scripts) {
  await check(script, basename(script, ".vxs"), []);
}
const cases = JSON.parse(readFileSync(join(import.meta.dirname, "../cli/tests/conformance/poses.json"), "utf8"));
for (const [index, { rig, poses }] of cases.entries()) {
  await check(scriptFor(rig, join(folder, `rig${index}`)), `rig${index}`, poses);
}
process.stdout.write(`three.js: played ${played} exports; the worst vertex is off by ${worst.toFixed(4)} voxels\n`);
