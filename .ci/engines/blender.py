"""Imports a floor and a crate, runs the script that went beside them, and prints where the crate ends."""

import runpy
import sys
from pathlib import Path

import bpy
import numpy

# Debian's Blender 3.4 still uses this name, which its NumPy has dropped.
vars(numpy).setdefault("bool", bool)
bpy.ops.wm.read_factory_settings(use_empty=True)
files = sys.argv[sys.argv.index("--") + 1 :]
for file in files:
    bpy.ops.import_scene.gltf(filepath=file)
crate = next(thing for thing in bpy.context.selected_objects if thing.type == "MESH")
runpy.run_path(str(Path(files[0]).with_suffix(".bodies.py")))
for frame in range(1, 60):
    bpy.context.scene.frame_set(frame)
print("lowest point:", min((crate.matrix_world @ vertex.co).z for vertex in crate.data.vertices))
