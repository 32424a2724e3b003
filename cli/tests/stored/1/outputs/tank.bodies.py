"""Makes rigid bodies for the colliders of a model that vxs exported for Blender. Run it after importing the model."""

import bpy
from mathutils import Matrix


def add_body(marker: bpy.types.Object) -> None:
    """A solid collider stays with its part. A knockable one is loose, and carries its part."""
    collider, part = marker["collider"], marker.parent
    width = 2 * collider.get("radius", 0)
    x, y, z = collider.get("size", (width, collider.get("height", width), width))
    bpy.ops.mesh.primitive_cube_add(size=1)
    body = bpy.context.object
    # The file's y is Blender's z.
    body.data.transform(Matrix.Diagonal((x, z, y, 1)))
    body.name, body.display_type, body.hide_render = f"{marker.name} body", "WIRE", True
    body.matrix_world = marker.matrix_world
    is_loose = collider["response"] == "knockable"
    bpy.ops.rigidbody.object_add(type="ACTIVE" if is_loose else "PASSIVE")
    body.rigid_body.collision_shape = collider["shape"].upper()
    body.rigid_body.restitution, body.rigid_body.kinematic = collider["bounce"], not is_loose
    child, parent = (part, body) if is_loose else (body, marker)
    place = child.matrix_world.copy()
    child.parent = parent
    child.matrix_world = place


for item in list(bpy.context.scene.objects):
    if "collider" in item and item["collider"]["response"] != "decor":
        add_body(item)
