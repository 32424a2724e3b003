// Has Mojang's validator check each script's add-on, poses its geometry, and trades schematics with other programs.
// Usage: VXS_PYTHON=PYTHON node check-minecraft.js VXS FOLDER SCRIPT...
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { basename, join } from "node:path";
import process from "node:process";
import { folderFor, vxs } from "./engines/shared.js";
import { checkBlocks } from "./minecraft/blocks.js";
import { checkPoses } from "./minecraft/poses.js";

/** @param {string} script */
function checkAddon(script) {
  const path = join(folderFor("addons"), `${basename(script, ".vxs")}.mcaddon`);
  vxs("export", script, "--out", path);
  const flags = ["validate", "all", "--offline", "--json", "--warn-only", "--if", path, "-o", folderFor("reports")];
  const said = execFileSync(join(import.meta.dirname, "node_modules/.bin/mct"), flags, { encoding: "utf8" });
  /** @type {{ type: string, generatorId: string }[]} */
  const items = JSON.parse(said.slice(said.indexOf('{"schemaVersion"')).split("\n")[0]).projects[0].items;
  const faults = items.filter(({ type }) => /error|warning|fail/i.test(type));
  assert.deepEqual(faults, [], `${script}: ${JSON.stringify(faults, null, 2)}`);
  for (const test of ["CHKMANIF", "COMJSON", "GEOFMT"]) {
    const isPassed = items.some(({ type, generatorId }) => type === "testPass" && generatorId === test);
    assert(isPassed, `${script}: the validator did not run ${test}`);
  }
}

const scripts = [join(import.meta.dirname, "minecraft/awkward.vxs"), ...process.argv.slice(4)];
const worst = Math.max(...scripts.map(checkPoses));
process.stdout.write(`Bedrock geometry: the worst corner of a clip is off by ${worst.toFixed(3)} voxels\n`);
scripts.forEach(checkAddon);
process.stdout.write(`Mojang's validator accepts ${scripts.length} add-ons\n`);
process.stdout.write(`prismarine-schematic and litemapy agree on ${await checkBlocks()} blocks\n`);
