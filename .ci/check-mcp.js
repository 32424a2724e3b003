// Builds a small rig from nothing through `vxs mcp`, with the official TypeScript client.
// Usage: node check-mcp.js VXS FOLDER
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import console from "node:console";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [vxs, root] = process.argv.slice(2).map((path) => resolve(path));
mkdirSync(root, { recursive: true });
const client = new Client({ name: "check-mcp", version: "1" });
await client.connect(new StdioClientTransport({ command: vxs, args: ["mcp", "--root", root] }));

/**
 * Calls a tool on the one script, and checks whether it is refused.
 * @param {string} name
 * @param {Record<string, unknown>} given
 */
async function call(name, given = {}, isRefused = false) {
  const { content, isError } = await client.callTool({ name, arguments: { script: "crane.vxs", ...given } });
  const text = content.map((block) => (block.type === "text" ? block.text : "")).join("");
  assert.equal(Boolean(isError), isRefused, `${name}: ${text}`);
  return { text, image: content.find((block) => block.type === "image") };
}

const { tools } = await client.listTools();
assert.equal(tools.length, 9);
assert(Buffer.byteLength(JSON.stringify(tools)) < 8000);
assert.match((await call("docs", { topic: "craft" })).text, /set-rest/);

// The script in the instructions is the first thing that an agent copies.
const taught = client.getInstructions()?.match(/^ {4}.*$/gm) ?? [];
await call("append", { script: "taught.vxs", text: taught.join("\n") });
assert.match((await call("check", { script: "taught.vxs", strict: true })).text, /: ok; 384 voxels/);

await call("append", { text: "define-part base {\n  fill-box at=(4, 0, 4) size=(8, 4, 8) color=#56684a\n}" });
const arm = `define-part arm parent=base {
  fill-box at=(7, 4, 7) size=(2, 2, 9) colour=#c8402f
  define-joint yaw axis=y pivot=(8, 4, 8)
}
define-animation sweep period-ms=2s {
  add-swing joints=[yaw] value=40deg
}`;
assert.match((await call("append", { text: arm }, true)).text, /unknown-field[^]*<stdin>:2:/);
await call("edit", { action: "retry", lines: "2", text: "fill-box at=(7, 6, 7) size=(2, 2, 9) color=#c8402f" });
assert.match((await call("check")).text, /detached-part/);
assert.match((await call("list", { part: "arm" })).text, /^ 6 +fill-box/m);
await call("edit", { action: "amend", lines: "6", fields: { y: 4 } });
await call("edit", { action: "rename", old: "arm", new: "jib" });
assert.match((await call("edit", { action: "remove", lines: "7" }, true)).text, /line 10 depends/);
await call("edit", { action: "remove", lines: "9" });
await call("undo");
assert.match((await call("check", { strict: true })).text, /ok; 292 voxels in 2 parts/);
assert.match((await call("inspect", { part: "jib" })).text, /36 voxels/);

const { text, image } = await call("render", { animation: "sweep", time: 500, size: 128 });
assert(image?.mimeType === "image/png");
assert.equal(Buffer.from(image.data, "base64").readUInt32BE(16), 128);
assert.match(text, /292 voxels/);

const stop = new globalThis.AbortController();
const slow = { name: "render", arguments: { script: "crane.vxs", style: "studio", samples: 4096, size: 2048 } };
const cancelled = assert.rejects(client.callTool(slow, { signal: stop.signal }));
await sleep(300);
stop.abort();
await cancelled;

await call("export", { out: "../crane.glb" }, true);
await call("export", { out: "crane.glb", for: "three" });
const glb = readFileSync(`${root}/crane.glb`);
assert.equal(JSON.parse(glb.subarray(20, 20 + glb.readUInt32LE(12)).toString()).animations[0].name, "sweep");
assert(!readdirSync(root).some((name) => name.startsWith(".vxs-") && name !== ".vxs-state"));
await client.close();
console.log("mcp: passed");
