// Makes Rapier bodies for the colliders of a model that vxs exported for three.js.
//   const follow = addBodies(gltf.scene, world, RAPIER);    // and in each frame, after world.step(): follow();
import { Matrix4, Quaternion, Vector3 } from "three";

/**
 * A solid collider stays with its part. A knockable one is loose, and carries its part.
 * @param {import("three").Object3D} model It must be in place already, and not scaled.
 * @param {import("@dimforge/rapier3d-compat").World} world
 * @param {typeof import("@dimforge/rapier3d-compat")} RAPIER
 * @returns {() => void} Brings the bodies and their parts together.
 */
export function addBodies(model, world, { ColliderDesc, RigidBodyDesc }) {
  /** @type {Map<import("three").Object3D, import("@dimforge/rapier3d-compat").RigidBody>} */
  const bodies = new Map();
  const [position, rotation, matrix] = [new Vector3(), new Quaternion(), new Matrix4()];
  model.traverse((node) => {
    const { shape, size, radius, height, response, bounce } = node.userData.collider ?? {};
    const part = node.parent;
    if (!shape || response === "decor" || !part) return;
    const kind = response === "knockable" ? RigidBodyDesc.dynamic() : RigidBodyDesc.kinematicPositionBased();
    kind.setTranslation(...part.getWorldPosition(position).toArray()).setRotation(part.getWorldQuaternion(rotation));
    const body = bodies.get(part) ?? world.createRigidBody(kind);
    const collider =
      shape === "box"
        ? ColliderDesc.cuboid(size[0] / 2, size[1] / 2, size[2] / 2)
        : shape === "cylinder"
          ? ColliderDesc.cylinder(height / 2, radius)
          : ColliderDesc.capsule(Math.max((height ?? 0) / 2 - radius, 0), radius);
    collider.setTranslation(...node.position.toArray()).setRotation(node.quaternion);
    world.createCollider(collider.setRestitution(bounce), body);
    bodies.set(part, body);
  });
  return () => {
    for (const [part, body] of bodies) {
      if (body.isDynamic()) {
        matrix.compose(position.copy(body.translation()), rotation.copy(body.rotation()), part.scale);
        matrix.premultiply(part.parent?.matrixWorld.clone().invert() ?? new Matrix4());
        matrix.decompose(part.position, part.quaternion, part.scale);
      } else {
        body.setNextKinematicTranslation(part.getWorldPosition(position));
        body.setNextKinematicRotation(part.getWorldQuaternion(rotation));
      }
    }
  };
}
