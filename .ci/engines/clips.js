// three.js, Babylon and Bevy play each clip straight after another of its layer, and every vertex must be where vxs poses its voxel.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import process from "node:process";
import * as BABYLON from "@babylonjs/core";
import "@babylonjs/loaders/glTF/index.js";
import { AnimationMixer, Box3, Matrix4, Mesh, SkinnedMesh, Vector3 } from "three";
import { exportFor, loadInThree, vxs } from "./shared.js";

const [SCALE, TOLERANCE, VERTICES_CHECKED] = [0.1, 0.06, 300];

/**
 * @typedef {{ node: string, at: Vector3 }} Vertex
 * @typedef {(clip: string, seconds: number) => Vertex[]} Player Stops the last clip as it is, and shows a moment of one.
 * @typedef {{ name: string, matrix: number[], bounds?: { min: number[], max: number[] } }} Part
 */

/** @param {number} count */
function someOf(count) {
  const step = Math.ceil(count / VERTICES_CHECKED);
  return Array.from({ length: Math.ceil(count / step) }, (_, nth) => nth * step);
}

/**
 * @param {string} path
 * @returns {Promise<Player>}
 */
async function three(path) {
  const { scene, animations } = await loadInThree(path);
  return (name, seconds) => {
    // A mixer of its own, since one that stops a clip puts the rest pose back, which hides a missing track.
    const [mixer, clip] = [new AnimationMixer(scene), animations.find((clip) => clip.name === name)];
    assert(clip, `there is no clip called ${name}`);
    mixer.clipAction(clip).play();
    mixer.update(seconds);
    scene.updateMatrixWorld(true);
    return scene.getObjectsByProperty("isMesh", true).flatMap((mesh) => {
      assert(mesh instanceof Mesh);
      const { position, skinIndex } = mesh.geometry.attributes;
      return someOf(position.count).map((index) => {
        const node = mesh instanceof SkinnedMesh ? mesh.skeleton.bones[skinIndex.getX(index)] : mesh;
        const at = mesh.getVertexPosition(index, new Vector3()).applyMatrix4(mesh.matrixWorld);
        return { node: node.userData.name ?? node.parent?.userData.name, at };
      });
    });
  };
}

/**
 * @param {string} path
 * @param {BABYLON.Scene} scene
 */
export function loadInBabylon(path, scene) {
  const pluginOptions = { gltf: { skipMaterials: true, animationStartMode: 0 } };
  return BABYLON.ImportMeshAsync(new Uint8Array(readFileSync(path)), scene, { pluginExtension: ".glb", pluginOptions });
}

/**
 * @param {string} path
 * @returns {Promise<Player>}
 */
async function babylon(path) {
  BABYLON.Logger.LogLevels = BABYLON.Logger.ErrorLogLevel;
  const scene = Object.assign(new BABYLON.Scene(new BABYLON.NullEngine()), { useRightHandedSystem: true });
  const { meshes, transformNodes, skeletons, animationGroups } = await loadInBabylon(path, scene);
  return (name, seconds) => {
    const group = animationGroups.find((group) => group.name === name);
    assert(group, `there is no clip called ${name}`);
    animationGroups.forEach((group) => group.stop());
    group.start().goToFrame(seconds * group.targetedAnimations[0].animation.framePerSecond);
    [...transformNodes, ...meshes].forEach((node) => node.computeWorldMatrix(true));
    skeletons.forEach((skeleton) => skeleton.prepare(true));
    return meshes.flatMap((mesh) => {
      const source = mesh instanceof BABYLON.InstancedMesh ? mesh.sourceMesh : mesh;
      const [positions, bones] = [source.getPositionData(true, true) ?? [], source.getVerticesData("matricesIndices")];
      const world = new Matrix4().fromArray(mesh.computeWorldMatrix(true).asArray());
      return someOf(positions.length / 3).map((index) => {
        const bone = bones && mesh.skeleton?.bones.find((bone) => bone.getIndex() === bones[4 * index]);
        const at = new Vector3().fromArray(positions, 3 * index).applyMatrix4(world);
        return { node: (bone ?? mesh).name.replace(/_primitive\d+$/, ""), at };
      });
    });
  };
}

/**
 * It runs the program in `.ci/bevy`, which `VXS_IN_BEVY` names.
 * @param {string} path
 * @returns {Promise<Player>}
 */
async function bevy(path) {
  /** @type {string[]} */
  const played = [];
  return (name, seconds) => {
    played.push(name, `${seconds}`);
    const program = process.env.VXS_IN_BEVY ?? assert.fail("VXS_IN_BEVY is not set");
    /** @type {{ node: string, at: number[] }[]} */
    const found = JSON.parse(execFileSync(program, [path, ...played], { encoding: "utf8", maxBuffer: 1 << 28 }));
    return found.map(({ node, at }) => ({ node, at: new Vector3().fromArray(at) }));
  };
}

/**
 * Returns how far the worst vertex is off, in voxels.
 * @param {string} script
 */
export async function checkClips(script) {
  /** @type {{ name: string, periodMs: number, tracks: unknown[] }[]} */
  const clips = vxs("inspect", script).animations;
  const keyed = clips.filter(({ tracks }) => tracks.length > 0);
  const moments = [...keyed, ...keyed.slice().reverse()].map(({ name, periodMs }, nth) => {
    const time = Math.round(periodMs * (((nth + 1) * 0.618034) % 1));
    /** @type {{ parts: Part[], pieces: Part[] }} */
    const { parts, pieces } = vxs("inspect", script, "--pieces", "--animation", name, "--time", `${time}`);
    return { name, time, parts: [...parts, ...pieces] };
  });
  let worst = 0;
  for (const [engine, load] of Object.entries({ three, babylon, bevy })) {
    const path = exportFor(script, engine, `--scale=${SCALE}`, "--origin=0,0,0", "--forward=+z");
    const layers = new Map(
      (await loadInThree(path)).animations.map((clip) => [clip.name, String(clip.userData.layer)]),
    );
    /** @type {Map<string | undefined, Player>} */
    const players = new Map();
    /** @type {Vector3[]} */
    const corners = [];
    for (const { name, time, parts } of moments) {
      const play = players.get(layers.get(name)) ?? (await load(path));
      players.set(layers.get(name), play);
      const vertices = play(name, time / 1000);
      assert(vertices.length > 0, `${script} shows nothing in ${engine}`);
      vertices.forEach(({ node, at }, index) => {
        const part = parts.find(({ name }) => name === node || node.startsWith(`${name}_mesh`));
        // A flipbook's frame and a fracture's chunk are no parts.
        const matrix = new Matrix4().fromArray(part?.matrix ?? []);
        if (!part?.bounds || Math.abs(matrix.determinant()) < 1e-6) return;
        const [min, max] = [part.bounds.min, part.bounds.max].map((corner) => new Vector3().fromArray(corner));
        const own = at.divideScalar(SCALE).clone().applyMatrix4(matrix.clone().invert());
        // A fine part's corners are on quarters, and may lie just outside the box of its sample.
        const corner = own.multiplyScalar(4).round().divideScalar(4);
        corners[index] ??= new Box3(min, max.addScalar(1)).expandByScalar(1).clampPoint(corner, new Vector3());
        const error = corners[index].clone().applyMatrix4(matrix).distanceTo(at);
        assert(error <= TOLERANCE, `${script} in ${engine}: ${node} is off by ${error} in ${name} at ${time} ms`);
        worst = Math.max(worst, error);
      });
      assert(corners.length > 0, `no vertex of ${script} belongs to a part in ${engine}`);
    }
  }
  return worst;
}
