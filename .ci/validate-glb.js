// Runs the Khronos validator on every .glb, .gltf and .vrm under a folder. Any error or warning fails, and so does finding none.
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import process from "node:process";

/**
 * @typedef {{ code: string, message: string, severity: number }} Issue
 * @type {{ validateBytes(bytes: Uint8Array): Promise<{ issues: { messages: Issue[] } }> }}
 */
const validator = createRequire(import.meta.url)("gltf-validator");

const WARNING = 1;

const folder = process.argv[2];
const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) =>
  /\.(glb|gltf|vrm)$/.test(name),
);
let failed = 0;
for (const file of files) {
  const report = await validator.validateBytes(new Uint8Array(readFileSync(join(folder, file))));
  const faults = report.issues.messages.filter((issue) => issue.severity <= WARNING);
  faults.forEach((issue) => process.stderr.write(`${file}: ${issue.code}: ${issue.message}\n`));
  failed += faults.length > 0 ? 1 : 0;
}
process.stdout.write(`gltf-validator: ${files.length - failed} passed, ${failed} failed\n`);
process.exitCode = failed > 0 || files.length === 0 ? 1 : 0;
