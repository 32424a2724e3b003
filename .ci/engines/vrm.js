// three-vrm must find every bone that VRM requires, in a T-pose that faces +z.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { VRMLoaderPlugin, VRMRequiredHumanBoneName } from "@pixiv/three-vrm";
import { Box3, Vector3 } from "three";
import { folderFor, HERO, loadInThree, threeLoader, vxs } from "./shared.js";

export async function checkVrm() {
  // The hero's script makes 48 voxels 1.75 m, and its hair adds 3.
  await check(HERO, (51 * 1.75) / 48);
  // This one has other names, no hands and no scale.
  const plain = join(folderFor("vrm"), "plain.vxs");
  writeFileSync(plain, 'import "std/creature"\nuse creature.humanoid\n');
  await check(plain, 1.75);
}

/**
 * @param {string} script
 * @param {number} height
 */
async function check(script, height) {
  const path = join(folderFor("vrm"), `${basename(script, ".vxs")}.vrm`);
  vxs("export", script, "--out", path);
  const loader = threeLoader().register((parser) => new VRMLoaderPlugin(parser));
  /** @type {import("@pixiv/three-vrm").VRM} */
  const { humanoid, scene } = (await loadInThree(path, loader)).userData.vrm;
  const place = (/** @type {import("@pixiv/three-vrm").VRMHumanBoneName} */ bone) => {
    const node = humanoid.getRawBoneNode(bone);
    assert(node, `there is no ${bone}`);
    return node.getWorldPosition(new Vector3());
  };
  Object.values(VRMRequiredHumanBoneName).forEach(place);
  assert(
    place("leftHand")
      .sub(place("leftUpperArm"))
      .angleTo(new Vector3(1, 0, 0)) < 0.01,
  );
  assert(
    place("rightHand")
      .sub(place("rightUpperArm"))
      .angleTo(new Vector3(-1, 0, 0)) < 0.01,
  );
  assert(
    place("leftFoot")
      .sub(place("leftUpperLeg"))
      .angleTo(new Vector3(0, -1, 0)) < 0.01,
  );
  const { min, max } = new Box3().setFromObject(scene, true);
  assert(Math.abs(min.y) < 0.01 && Math.abs(max.y - height) < 0.01, `it stands from ${min.y} to ${max.y} m`);
}
