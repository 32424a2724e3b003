// Runs the flows of the viewer and the playground, which must be built. Usage: check-viewer.js VXS FOLDER [PATTERN]
// Each flow whose name matches leaves its screenshots in a folder of that name.
import assert from "node:assert/strict";
import { join, resolve } from "node:path";
import process from "node:process";
import { inspect } from "node:util";
import { chromium } from "playwright-core";
import * as card from "./viewer/card.js";
import * as exported from "./viewer/exported.js";
import * as following from "./viewer/following.js";
import * as looking from "./viewer/looking.js";
import * as params from "./viewer/params.js";
import * as playground from "./viewer/playground.js";
import { Session, findProgram } from "./viewer/session.js";
import { DESKTOP } from "./viewer/tab.js";

const [vxs, folder, pattern = ""] = process.argv.slice(2);
const flows = Object.entries({ ...looking, ...following, ...params, ...card, ...exported, ...playground });
const chosen = flows.filter(([name]) => new RegExp(pattern, "i").test(name));
assert(chosen.length > 0, `no flow matches ${pattern}`);

const browser = await chromium.launch({
  executablePath: findProgram("chromium"),
  args: ["--enable-unsafe-swiftshader"],
});
for (const [name, flow] of chosen) {
  const context = await browser.newContext({ viewport: DESKTOP });
  const session = new Session(resolve(vxs), join(resolve(folder), name), context);
  try {
    await flow(session);
    assert.deepEqual(session.faults, []);
    process.stdout.write(`viewer: ${name} passed\n`);
  } catch (error) {
    process.stdout.write(`viewer: ${name} FAILED\n${[inspect(error), ...session.faults].join("\n")}\n`);
    process.exitCode = 1;
  } finally {
    await session.stop();
    await context.close();
  }
}
await browser.close();
