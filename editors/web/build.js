// Writes the playground to dist/. It needs Rust with the target wasm32-unknown-unknown.
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { build } from "esbuild";

const TARGET = "wasm32-unknown-unknown";
/** The first is on the first screen. */
const EXAMPLES = "camp ship stall griffin hero mounted-knight windmill castle bakehouse tank digger beam-engine guard";
/** What those import. */
const FILES = ["masonry.vxs", "guard.vox"];

const here = import.meta.dirname;
const [root, dist] = [join(here, "../.."), join(here, "dist")];
/** @param {string[]} steps */
const read = (...steps) => readFileSync(join(root, ...steps), "utf8");

function compiler() {
  const flags = `--locked -p vxs --lib --crate-type cdylib --no-default-features --features web --profile web`;
  const said = execFileSync(
    "cargo",
    ["rustc", ...flags.split(" "), "--target", TARGET, "--message-format", "json-render-diagnostics"],
    {
      cwd: root,
      encoding: "utf8",
      maxBuffer: 1 << 28,
      stdio: ["ignore", "pipe", "inherit"],
      env: { ...process.env, RUSTFLAGS: "-C target-feature=+simd128 -C link-arg=-zstack-size=16777216" },
    },
  );
  /** @type {string[]} */
  const made = said
    .trim()
    .split("\n")
    .flatMap((line) => JSON.parse(line).filenames ?? []);
  return readFileSync(made.filter((path) => path.endsWith(".wasm")).at(-1) ?? "");
}

/** @type {(entry: string, define?: Record<string, unknown>) => Promise<string>} */
async function bundle(entry, define = {}) {
  const constants = Object.fromEntries(Object.entries(define).map(([name, value]) => [name, JSON.stringify(value)]));
  const { outputFiles } = await build({
    entryPoints: [join(here, "src", entry)],
    bundle: true,
    minify: true,
    write: false,
    define: { ...constants, "import.meta.url": '""' },
    loader: { ".wasm": "binary" },
  });
  return outputFiles[0].text;
}

const templates = readdirSync(join(root, "cli/templates")).filter((name) => name.endsWith(".vxs"));
const examples = [
  ...EXAMPLES.split(" ").map((name) => [`${name}.vxs`, read("examples", `${name}.vxs`)]),
  ...templates.sort().map((name) => [name, read("cli/templates", name)]),
];
const viewer = /<main>.*<\/aside>/s.exec(read("cli/viewer/page.html"))?.[0] ?? "";
// A page that is opened as a file can fetch nothing, so the compiler and the worker come within scripts.
const files = {
  "index.html": read("editors/web/src/index.html").replace("<!-- viewer -->", () => viewer),
  "style.css": await bundle("style.css"),
  "compiler.js": `globalThis.PACKED_COMPILER = "${brotliCompressSync(compiler()).toString("base64")}";\n`,
  "main.js": await bundle("main.js", {
    WORKER: await bundle("worker.js"),
    EXAMPLES: examples,
    FILES: FILES.map((name) => [name, readFileSync(join(root, "examples", name), "base64")]),
  }),
};
rmSync(dist, { recursive: true, force: true });
mkdirSync(dist);
Object.entries(files).forEach(([name, text]) => writeFileSync(join(dist, name), text));
const size = Object.values(files).reduce((sum, text) => sum + gzipSync(Buffer.from(text)).length, 0);
process.stdout.write(`wrote ${dist}: ${(size / 1e6).toFixed(2)} MB with gzip\n`);
