"""Prints the blocks of one .litematic as JSON, and builds another of them, with litemapy."""

import json
import sys

from litemapy import BlockState, Region, Schematic

(read,) = Schematic.load(sys.argv[1]).regions.values()
names = {cell: read[cell].id for cell in read.block_positions() if read[cell].id != "minecraft:air"}
print(json.dumps({",".join(map(str, cell)): name.removeprefix("minecraft:") for cell, name in names.items()}))

# A region that is dragged out backward has a negative size.
made = Region(5, 0, 0, -read.width, read.height, read.length)
for (x, y, z), name in names.items():
    made[x + 1 - read.width, y, z] = BlockState(name)
made.as_schematic(name="theirs").save(sys.argv[2])
