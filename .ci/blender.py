"""Imports an export into Blender, checks a moment of a clip against `vxs inspect`, and renders it.

Usage: blender -b --python-exit-code 1 -P .ci/blender.py -- VXS SCRIPT CLIP TIME_MS OUT.png [EXPORT FLAGS]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy
from mathutils import Matrix, Vector

TOLERANCE = 0.05
# Blender's z is up, and its -y is forward.
TO_BLENDER = Matrix(((1, 0, 0, 0), (0, 0, -1, 0), (0, 1, 0, 0), (0, 0, 0, 1)))


def ask(vxs: str, *arguments: str) -> Any:
    return json.loads(subprocess.run([vxs, *arguments, "--json"], check=True, capture_output=True).stdout)


def keep_only(clip: str, path: Path) -> None:
    """Blender plays a file's first clip on import, and its pose lingers in joints that another does not key."""
    glb = path.read_bytes()
    length = int.from_bytes(glb[12:16], "little")
    document = json.loads(glb[20 : 20 + length])
    document["animations"] = [animation for animation in document["animations"] if animation["name"] == clip]
    text = json.dumps(document, separators=(",", ":"), ensure_ascii=False).encode().ljust(length)
    path.write_bytes(glb[:20] + text + glb[20 + length :])


def load(path: Path, time_ms: float) -> None:
    # Debian's Blender 3.4 still uses this name, which its NumPy has dropped.
    vars(numpy).setdefault("bool", bool)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(path))
    frame = time_ms * bpy.context.scene.render.fps / 1000
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)


def vertices() -> list[Vector]:
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [thing.evaluated_get(graph) for thing in bpy.context.scene.objects if thing.type == "MESH"]
    return [mesh.matrix_world @ vertex.co for mesh in meshes for vertex in mesh.data.vertices]


def worst_error(points: list[Vector], parts: list[Any]) -> float:
    """The furthest that a vertex is from every corner of a posed voxel."""
    offsets = [(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)]
    corners = []
    for part in parts:
        matrix = TO_BLENDER @ Matrix([part["matrix"][row::4] for row in range(4)])
        cells = {(x + dx, y + dy, z + dz) for x, y, z, _ in part["voxels"] for dx, dy, dz in offsets}
        corners += [matrix @ Vector(cell) for cell in cells]
    posed = numpy.array(corners)
    return max(float(numpy.linalg.norm(posed - numpy.array(point), axis=1).min()) for point in points)


def render(points: list[Vector], out: str) -> None:
    scene = bpy.context.scene
    low, high = (Vector([pick(point[axis] for point in points) for axis in range(3)]) for pick in (min, max))
    size, towards_eye = (high - low).length, Vector((0.612, -0.612, 0.5))
    facing = towards_eye.to_track_quat("Z", "Y").to_euler()
    bpy.ops.object.camera_add(location=(low + high) / 2 + towards_eye * size, rotation=facing)
    scene.camera = bpy.context.object
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", size
    bpy.ops.object.light_add(type="SUN", rotation=(0.8, 0, 0.2))
    bpy.context.object.data.energy = 2
    scene.world = bpy.data.worlds.new("sky")
    scene.world.color = (0.5, 0.5, 0.5)
    scene.view_settings.view_transform = "Standard"
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 24, False
    scene.render.resolution_x = scene.render.resolution_y = 512
    scene.render.filepath = str(Path(out).resolve())
    bpy.ops.render.render(write_still=True)


def main() -> None:
    vxs, script, clip, time_ms, out, *flags = sys.argv[sys.argv.index("--") + 1 :]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.glb")
        ask(vxs, "export", script, "--out", str(path), "--scale=1", "--origin=0,0,0", *flags)
        keep_only(clip, path)
        load(path, float(time_ms))
    points = vertices()
    facts = ask(vxs, "inspect", script, "--voxels", "--animation", clip, "--time", time_ms)
    error = worst_error(points, facts["parts"])
    render(points, out)
    print(f"Blender {bpy.app.version_string}: the worst vertex is off by {error:.4f} voxels")
    if error > TOLERANCE:
        raise SystemExit(1)


main()
