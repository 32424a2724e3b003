// A script in a link's fragment, which a browser sends to no server.

import { decode } from "../../../cli/viewer/voxels.js";

/** @import { Script } from "./types.js" */

const MOST_BYTES = 8 << 20;

/** @param {string} name */
export const scriptName = (name) =>
  `${
    name
      .replace(/\..*/, "")
      .replace(/[^\p{L}\p{N}_-]/gu, "_")
      .slice(0, 60) || "model"
  }.vxs`;

/** @param {Script} script */
export async function linkTo({ name, text }) {
  const packed = await new Response(
    new Blob([text]).stream().pipeThrough(new CompressionStream("deflate")),
  ).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  const script = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return new URL(`#${new URLSearchParams({ name, script })}`, location.href).href;
}

/**
 * Null if the fragment has none.
 * @type {(fragment: string) => Promise<Script | null>}
 */
export async function scriptIn(fragment) {
  const fields = new URLSearchParams(fragment.slice(1));
  const base64 = fields.get("script")?.replaceAll("-", "+").replaceAll("_", "/");
  if (base64 === undefined) return null;
  let length = 0;
  const limit = new TransformStream({
    transform: (chunk, out) => ((length += chunk.length) > MOST_BYTES ? out.error() : out.enqueue(chunk)),
  });
  try {
    const stream = new Blob([decode(base64)]).stream().pipeThrough(new DecompressionStream("deflate"));
    return { name: scriptName(fields.get("name") ?? ""), text: await new Response(stream.pipeThrough(limit)).text() };
  } catch {
    const isLong = length > MOST_BYTES;
    throw new Error(
      `The link's script is ${isLong ? `longer than the limit of ${MOST_BYTES >> 20} MiB` : "cut short or damaged"}.`,
    );
  }
}
