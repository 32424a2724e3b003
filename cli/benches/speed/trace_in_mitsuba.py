"""Prints the milliseconds that Mitsuba takes to trace a PLY on a floor, at 512 by 512, 64 samples and depth 6."""

import math
import sys
import time

import mitsuba

mitsuba.set_variant("scalar_rgb")
mitsuba.set_log_level(mitsuba.LogLevel.Error)
transform = mitsuba.ScalarTransform4f
matt = {"type": "diffuse", "reflectance": 0.35}
model = mitsuba.load_dict({"type": "ply", "filename": sys.argv[1], "face_normals": True, "bsdf": matt})
box, to_eye = model.bbox(), mitsuba.ScalarVector3f(0.612, 0.5, 0.612)
radius = box.bounding_sphere().radius
eye = transform().look_at(origin=box.center() + to_eye * 4 * radius, target=box.center(), up=[0, 1, 0])
film = {"type": "hdrfilm", "width": 512, "height": 512, "rfilter": {"type": "box"}}
floor = transform().translate([0, box.min.y, 0]).rotate([1, 0, 0], -90).scale(20 * radius)
scene = mitsuba.load_dict(
    {
        "type": "scene",
        "integrator": {"type": "path", "max_depth": 6},
        "sensor": {"type": "orthographic", "to_world": eye.scale([radius, radius, 1]), "film": film},
        "sky": {"type": "constant", "radiance": 0.5},
        "sun": {"type": "directional", "direction": [0.32, -0.83, -0.46], "irradiance": 0.86 * math.pi},
        "floor": {"type": "rectangle", "to_world": floor, "bsdf": matt},
        "model": model,
    }
)
start = time.perf_counter()
mitsuba.render(scene, spp=64)
print(1000 * (time.perf_counter() - start))
