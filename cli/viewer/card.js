// The card that tells where a voxel came from.

import { byId, iconButton, make, row } from "./dom.js";
import { abridged, statement } from "./messages.js";

/** @import { Hit } from "./stage.js" */
/** @import { Scene } from "./types.js" */

/**
 * A pinned card, which is one that can be closed, leaves nothing out.
 * @type {(scene: Scene, hit: Hit | null, close: (() => void) | null) => void}
 */
export function showCard(scene, hit, close) {
  const card = Object.assign(byId("pick"), { hidden: !hit, className: close ? "pinned" : "" });
  if (!hit) return;
  const [material, history] = scene.marks[hit.mark - 1];
  const [color] = scene.materials[material];
  const swatch = make("span", { className: "swatch" });
  swatch.style.background = color;
  const lines = history.flatMap((index, order) => statement(scene.statements[index], order > 0 ? "then " : ""));
  card.replaceChildren(
    row(
      swatch,
      make("code", {}, `(${hit.cell.join(", ")}) ${color}`),
      make("b", {}, scene.parts[hit.part].name),
      close ? iconButton("×", "Close the card", close) : "",
    ),
    ...(close ? lines : abridged(lines, ": click to see all")),
  );
}
