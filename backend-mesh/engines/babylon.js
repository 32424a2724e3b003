// Makes physics bodies for the colliders of a model that vxs exported for Babylon.js. Enable physics first.
//   addBodies((await ImportMeshAsync("crate.glb", scene)).transformNodes);
import * as BABYLON from "@babylonjs/core";

/**
 * A solid collider stays with its part. A knockable one is loose, and carries its part.
 * @param {BABYLON.TransformNode[]} nodes The model's nodes. It must be in place already, and not scaled.
 */
export function addBodies(nodes) {
  const { PhysicsMotionType, Quaternion, Vector3 } = BABYLON;
  for (const node of nodes) {
    const { shape, size, radius, height, response, bounce } = node.metadata?.gltf?.extras?.collider ?? {};
    const [part, scene] = [node.parent, node.getScene()];
    if (!shape || response === "decor" || !(part instanceof BABYLON.TransformNode)) continue;
    const top = new Vector3(0, Math.max((height ?? 0) / 2 - (shape === "cylinder" ? 0 : radius), 0), 0);
    const solid =
      shape === "box"
        ? new BABYLON.PhysicsShapeBox(Vector3.Zero(), Quaternion.Identity(), Vector3.FromArray(size), scene)
        : shape === "cylinder"
          ? new BABYLON.PhysicsShapeCylinder(top.negate(), top, radius, scene)
          : new BABYLON.PhysicsShapeCapsule(top.negate(), top, radius, scene);
    solid.material = { restitution: bounce };

    // The loader mirrors the model, and a body cannot be mirrored. So the body gets a node of its own.
    const isLoose = response === "knockable";
    const holder = new BABYLON.TransformNode(`${node.name} body`, scene);
    const follow = () => {
      const matrix = node.computeWorldMatrix(true);
      const [up, forward] = [Vector3.Up(), Vector3.Forward()].map((way) => Vector3.TransformNormal(way, matrix));
      holder.position = matrix.getTranslation();
      holder.rotationQuaternion = Quaternion.RotationQuaternionFromAxis(up.cross(forward), up, forward);
    };
    follow();
    const motion = isLoose ? PhysicsMotionType.DYNAMIC : PhysicsMotionType.ANIMATED;
    Object.assign(new BABYLON.PhysicsBody(holder, motion, false, scene), { shape: solid, disablePreStep: isLoose });
    if (isLoose) part.setParent(holder);
    else scene.onBeforePhysicsObservable.add(follow);
  }
}
