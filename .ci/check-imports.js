// Imports glTF files, and compares each script with what three.js makes of the file: its surface and its bones.
// Usage: node check-imports.js VXS FOLDER FILE...
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import process from "node:process";
import { AnimationMixer, Box3, LoopOnce, Matrix4, Mesh, Texture, Triangle, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

/**
 * @typedef {import("three").Object3D} Object3D
 * @typedef {{ name: string, pivot: number[], matrix: number[], voxels: number[][] }} Part
 */

const RESOLUTION = 48;
const SHARES_OF_A_CLIP = [0.31, 0.77];
const STEPS = [0, 1, 2].flatMap((axis) => [-1, 1].map((step) => new Vector3().setComponent(axis, step)));

const [vxs, folder, ...files] = process.argv.slice(2).map((path) => resolve(path));

/** @param {string[]} args */
function run(...args) {
  return JSON.parse(execFileSync(vxs, [...args, "--json"], { encoding: "utf8", maxBuffer: 1 << 28 }));
}

/**
 * The triangles as they rest, with skins applied.
 * @param {Object3D} scene
 */
function trianglesOf(scene) {
  /** @type {Triangle[]} */
  const triangles = [];
  scene.updateMatrixWorld(true);
  scene.traverse((mesh) => {
    if (!(mesh instanceof Mesh)) return;
    const { index, attributes } = mesh.geometry;
    /** @param {number} nth */
    const corner = (nth) =>
      mesh.getVertexPosition(index?.getX(nth) ?? nth, new Vector3()).applyMatrix4(mesh.matrixWorld);
    for (let first = 0; first < (index ?? attributes.position).count; first += 3) {
      triangles.push(new Triangle(corner(first), corner(first + 1), corner(first + 2)));
    }
  });
  return triangles.filter((triangle) => triangle.getArea() > 0);
}

/**
 * The map to cells that the manual describes.
 * @param {Triangle[]} triangles
 */
function fit(triangles) {
  const box = new Box3().setFromPoints(triangles.flatMap(({ a, b, c }) => [a, b, c]));
  const scale = RESOLUTION / Math.max(...box.getSize(new Vector3()).toArray());
  const extent = box.getSize(new Vector3()).multiplyScalar(scale);
  const slack = extent.clone().subScalar(0.002).ceil().sub(extent).divideScalar(2).setY(0);
  return new Matrix4().makeScale(scale, scale, scale).setPosition(slack.addScaledVector(box.min, -scale));
}

/**
 * How far the surface gets from a voxel's centre, and an outer voxel's centre from the surface.
 * @param {Triangle[]} triangles In cells.
 * @param {Part[]} parts
 */
function distances(triangles, parts) {
  /** @param {Vector3} point */
  const key = (point) => `${point.clone().floor().toArray()}`;
  const centres = parts.flatMap((part) => part.voxels.map(([x, y, z]) => new Vector3(x, y, z).addScalar(0.5)));
  const cells = new Map(centres.map((centre) => [key(centre), centre]));
  const [nearest, closest] = [new Map(), new Vector3()];
  let fromVoxels = 0;
  for (const triangle of triangles) {
    const { min, max } = new Box3().setFromPoints([triangle.a, triangle.b, triangle.c]).expandByScalar(1);
    const near = [];
    for (let x = Math.floor(min.x); x <= max.x; x++) {
      for (let y = Math.floor(min.y); y <= max.y; y++) {
        for (let z = Math.floor(min.z); z <= max.z; z++) near.push(cells.get(`${[x, y, z]}`) ?? []);
      }
    }
    for (const centre of near.flat()) {
      const distance = triangle.closestPointToPoint(centre, closest).distanceTo(centre);
      if (distance < (nearest.get(centre) ?? Infinity)) nearest.set(centre, distance);
    }
    for (const point of [triangle.a, triangle.b, triangle.c, triangle.getMidpoint(new Vector3())]) {
      fromVoxels = Math.max(fromVoxels, Math.min(...near.flat().map((centre) => centre.distanceTo(point))));
    }
  }
  const outer = [...cells.values()].filter((centre) => STEPS.some((step) => !cells.has(key(centre.clone().add(step)))));
  return [fromVoxels, outer.reduce((most, centre) => Math.max(most, nearest.get(centre) ?? Infinity), 0)];
}

/** @param {string} file */
async function check(file) {
  // Node cannot decode images, so every texture is a blank one.
  const loader = new GLTFLoader().register(() => ({ name: "blank", loadTexture: async () => new Texture() }));
  const { scene, animations } = await loader.parseAsync(new Uint8Array(readFileSync(file)).buffer, "");
  const script = join(folder, `${basename(file)}.vxs`);
  run("import", file, "--resolution", `${RESOLUTION}`, "--out", script, "--force");

  const triangles = trianglesOf(scene);
  const toCells = fit(triangles);
  triangles.forEach(({ a, b, c }) => [a, b, c].forEach((corner) => corner.applyMatrix4(toCells)));
  // The script shows only one of the things in a hand, and the file shows them all.
  const whole = run("inspect", file, "--resolution", `${RESOLUTION}`, "--voxels");
  const [fromVoxels, fromSurface] = distances(triangles, whole.parts);

  /** @type {Map<string, Object3D>} */
  const bones = new Map();
  scene.traverse((node) => bones.set(node.userData.name, node));
  let fromBones = 0;
  for (const clip of animations) {
    const mixer = new AnimationMixer(scene);
    mixer.clipAction(clip).setLoop(LoopOnce, 1).play().clampWhenFinished = true;
    for (const seconds of SHARES_OF_A_CLIP.map((share) => share * clip.duration)) {
      mixer.setTime(seconds);
      /** @type {Part[]} */
      const parts = run("inspect", script, "--animation", clip.name, "--time", `${seconds}s`).parts;
      for (const { name, pivot, matrix } of parts) {
        const theirs = (bones.get(name) ?? assert.fail(name)).getWorldPosition(new Vector3()).applyMatrix4(toCells);
        const ours = new Vector3(...pivot).applyMatrix4(new Matrix4().fromArray(matrix));
        fromBones = Math.max(fromBones, ours.distanceTo(theirs));
      }
    }
    mixer.stopAllAction();
  }
  const figures = [fromVoxels, fromSurface, fromBones].map((distance) => distance.toFixed(2));
  process.stdout.write(
    `${basename(file)}: surface to voxels ${figures[0]}, and back ${figures[1]}; bones ${figures[2]}\n`,
  );
  assert(fromVoxels <= 1 && fromSurface <= 1 && fromBones <= 0.5, file);
}

mkdirSync(folder, { recursive: true });
for (const file of files) await check(file);
