"""Compares the studio style's light with Mitsuba's, in linear values, by day and by night.

Usage: python check_light.py VXS
"""

import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import mitsuba
import numpy
from PIL import Image

TOLERANCE = 0.03
PIXELS_PER_VOXEL = 8
SIZE = (16, 8, 16)
# Each box has its corner, its size, its colour and whether it glows.
BOXES = [
    ((0, 0, 0), (16, 1, 16), "#c8c8c8", False),
    ((0, 1, 0), (16, 7, 1), "#d06048", False),
    ((0, 1, 1), (1, 7, 15), "#58b070", False),
    ((9, 1, 4), (4, 4, 4), "#e0e0e0", False),
    ((5, 2, 10), (1, 1, 1), "#ffe0b0", True),
]
SUN_AZIMUTH, SUN_ELEVATION = 40, 50
# The light of the sky and of the sun by day and by night, as docs/pictures.md gives it.
LIGHT = {False: ((0.42, 0.45, 0.52), (0.98, 0.89, 0.74)), True: ((0.06, 0.08, 0.16), (0.12, 0.15, 0.24))}
GLOW, FLOOR, KNEE = 6, 0.35, 0.55
# Each view's way to the eye, its up, and the axis of its height.
VIEWS = {"top": ((0, 1, 0), (0, 0, -1), 2), "front": ((0, 0, 1), (0, 1, 0), 1)}


def linear(srgb: Any) -> Any:
    return numpy.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def rgb(values: Any) -> dict[str, Any]:
    return {"type": "rgb", "value": [float(value) for value in values]}


def ours(vxs: str, view: str, is_night: bool) -> Any:
    stops = 1 if is_night else -1
    with tempfile.TemporaryDirectory() as folder:
        script, picture = Path(folder, "room.vxs"), Path(folder, "room.png")
        lines = [
            f"define-material m{nth} color={color} glow={100 * glows}%\nfill-box at={at} size={size} color=m{nth}\n"
            for nth, (at, size, color, glows) in enumerate(BOXES)
        ]
        script.write_text("".join(lines))
        flags = f"--style studio --samples 256 --view {view} --pixels-per-voxel {PIXELS_PER_VOXEL} --exposure {stops}"
        flags += f" --sun {SUN_AZIMUTH},{SUN_ELEVATION} --sun-size 0 --backdrop transparent --bare-light"
        flags += " --night" * is_night
        subprocess.run([vxs, "render", script, "--out", picture, *flags.split()], check=True, capture_output=True)
        light = linear(numpy.asarray(Image.open(picture))[..., :3] / 255)
    # Above its knee, the tone curve has changed the light.
    return numpy.where(light.max(axis=2, keepdims=True) < KNEE, light / 2**stops, numpy.nan)


def theirs(view: str, is_night: bool) -> Any:
    transform, (sky, sun), (to_eye, up, tall) = mitsuba.ScalarTransform4f, LIGHT[is_night], VIEWS[view]
    azimuth, elevation, middle = math.radians(SUN_AZIMUTH), math.radians(SUN_ELEVATION), numpy.array(SIZE) / 2
    to_sun = [math.sin(azimuth) * math.cos(elevation), math.sin(elevation), math.cos(azimuth) * math.cos(elevation)]
    eye = transform().look_at(origin=list(middle + 50 * numpy.array(to_eye)), target=list(middle), up=list(up))
    width, height = SIZE[0] * PIXELS_PER_VOXEL, SIZE[tall] * PIXELS_PER_VOXEL
    scene: dict[str, Any] = {
        "type": "scene",
        "integrator": {"type": "path", "max_depth": 6},
        "sensor": {
            "type": "orthographic",
            "to_world": eye.scale([SIZE[0] / 2, SIZE[0] / 2, 1]),
            "film": {"type": "hdrfilm", "width": width, "height": height, "rfilter": {"type": "box"}},
        },
        "sky": {"type": "constant", "radiance": rgb(sky)},
        "sun": {
            "type": "directional",
            "direction": [-way for way in to_sun],
            "irradiance": rgb(math.pi * numpy.array(sun)),
        },
        "floor": {
            "type": "rectangle",
            "to_world": transform().rotate([1, 0, 0], -90).scale(2000),
            "bsdf": {"type": "diffuse", "reflectance": rgb([FLOOR] * 3)},
        },
    }
    for nth, (at, size, color, glows) in enumerate(BOXES):
        half, light = numpy.array(size) / 2, linear(numpy.array(list(bytes.fromhex(color[1:]))) / 255)
        box = {"type": "cube", "to_world": transform().translate(list(at + half)).scale(list(half))}
        box["bsdf"] = {"type": "diffuse", "reflectance": rgb(light)}
        scene[f"box{nth}"] = box | ({"emitter": {"type": "area", "radiance": rgb(GLOW * light)}} if glows else {})
    return numpy.array(mitsuba.render(mitsuba.load_dict(scene), spp=512))


def main() -> None:
    mitsuba.set_variant("scalar_rgb")
    side, worst = 4 * PIXELS_PER_VOXEL, 0.0
    for view, is_night in [(view, is_night) for view in VIEWS for is_night in LIGHT]:
        found, expected = ours(sys.argv[1], view, is_night), theirs(view, is_night)
        expected[numpy.isnan(found)] = numpy.nan
        means = [numpy.nanmean(light.reshape(-1, side, 4, side, 3), axis=(1, 3)) for light in (found, expected)]
        worst = float(numpy.max([worst, numpy.abs(means[0] / means[1] - 1).max()]))
    print(f"Mitsuba: in squares of 4 by 4 voxels, each channel's light is within {100 * worst:.1f}%")
    if not worst <= TOLERANCE:
        raise SystemExit(1)


main()
