// Other programs read our schematics block for block, and we read theirs.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import minecraftData from "minecraft-data";
import nbt from "prismarine-nbt";
import { Schematic } from "prismarine-schematic";
import { folderFor, vxs } from "../engines/shared.js";

/** @typedef {Map<string, string>} Blocks The name or the colour in each cell. */

/** The stable blocks in our table, each with its colour and its finish. */
function stableBlocks() {
  const table = readFileSync(join(import.meta.dirname, "../../ir/src/interchange/voxels/blocks/table.txt"), "utf8");
  const finishes = new Map(Object.entries({ S: "", G: "glass=50%", L: "glow=100%" }));
  const rows = table.split("\n").map((line) => line.split(" "));
  return rows.flatMap(([name, kind, color]) =>
    finishes.has(kind) ? [{ name, color: `#${color}`, finish: finishes.get(kind) }] : [],
  );
}

/**
 * @param {string} path
 * @returns {Blocks}
 */
function colorsIn(path) {
  /** @type {[number, number, number, string][]} */
  const voxels = vxs("inspect", path, "--voxels").parts[0].voxels;
  return new Map(voxels.map(([x, y, z, color]) => [`${x},${y},${z}`, color]));
}

export async function checkBlocks() {
  const at = (/** @type {string} */ name) => join(folderFor("blocks"), name);
  // Each block once, with gaps, in a box whose sides all differ.
  const placed = stableBlocks().map((block, nth) => ({
    ...block,
    cell: [(2 * nth) % 7, Math.floor((2 * nth) / 35), Math.floor((2 * nth) / 7) % 5],
  }));
  const lines = placed.map(
    ({ name, color, finish, cell }) =>
      `define-material m_${name} color=${color} ${finish}\nset-voxel at=(${cell}) color=m_${name}\n`,
  );
  writeFileSync(at("all.vxs"), lines.join(""));
  ["schem", "litematic", "mcstructure"].forEach((to) => vxs("export", at("all.vxs"), "--out", at(`ours.${to}`)));
  const names = new Map(placed.map(({ cell, name }) => [`${cell}`, name]));
  const colors = new Map(placed.map(({ cell, color }) => [`${cell}`, color]));

  const schematic = await Schematic.read(readFileSync(at("ours.schem")));
  const solid = placed.map(({ cell: [x, y, z] }) => schematic.getBlock(schematic.start().offset(x, y, z)).name);
  const found = new Map(placed.map(({ cell }, nth) => [`${cell}`, solid[nth]]));
  assert.equal(schematic.blocks.filter((index) => schematic.palette[index] !== 0).length, placed.length);
  assert.deepEqual(found, names);
  writeFileSync(at("theirs.schem"), await schematic.write());
  assert.deepEqual(colorsIn(at("theirs.schem")), colors);

  const python = process.env.VXS_PYTHON ?? assert.fail("VXS_PYTHON is not set");
  const paths = [join(import.meta.dirname, "litematic.py"), at("ours.litematic"), at("theirs.litematic")];
  assert.deepEqual(new Map(Object.entries(JSON.parse(execFileSync(python, paths, { encoding: "utf8" })))), names);
  assert.deepEqual(colorsIn(at("theirs.litematic")), colors);

  const { size, structure } = nbt.simplify((await nbt.parse(readFileSync(at("ours.mcstructure")), "little")).parsed);
  const known = minecraftData("bedrock_1.21.50").blocksByName;
  for (const { cell, name } of placed) {
    const index = structure.block_indices[0][(cell[0] * size[1] + cell[1]) * size[2] + cell[2]];
    const own = structure.palette.default.block_palette[index].name.replace("minecraft:", "");
    assert(own in known && (own === name || !(name in known)), `${name} is ${own} in the Bedrock edition`);
  }
  assert.deepEqual(colorsIn(at("ours.mcstructure")), colors);
  return placed.length;
}
