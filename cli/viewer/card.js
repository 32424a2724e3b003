// The card that tells where a voxel came from.

import { byId, iconButton, make, row } from "./dom.js";
import { abridged, isBuiltIn, ownLines, statement } from "./messages.js";

/** @import { Hit } from "./stage.js" */
/** @import { Line, Scene } from "./types.js" */

/**
 * A pinned card, which is one that can be closed, leaves nothing out. It folds the lines of built-in modules.
 * Returns the line of a script that gave the voxel its colour.
 * @type {(scene: Scene, hit: Hit | null, close: (() => void) | null, script?: string) => Line | undefined}
 */
export function showCard(scene, hit, close, script) {
  const card = Object.assign(byId("pick"), { hidden: !hit, className: close ? "pinned" : "" });
  if (!hit) return;
  const [material, indices] = scene.marks[hit.mark - 1];
  const history = indices.map((index) => scene.statements[index]);
  const [color] = scene.materials[material];
  const swatch = make("span", { className: "swatch" });
  swatch.style.background = color;
  const listed = (/** @type {Line[][]} */ steps) =>
    steps.flatMap((lines, order) => statement(lines, order > 0 ? "then " : ""));
  // Many steps within a module are one line of the user's.
  const own = history.map(ownLines).filter((lines, at, all) => JSON.stringify(lines) !== JSON.stringify(all[at - 1]));
  const count = history.flat().filter(isBuiltIn).length;
  const folded = `${count} ${count === 1 ? "line" : "lines"} of std`;
  const rest = close
    ? make("details", {}, make("summary", { className: "faint" }, folded), ...listed(history))
    : make("div", { className: "faint" }, `and ${folded}`);
  card.replaceChildren(
    row(
      swatch,
      make("code", {}, `(${hit.cell.join(", ")}) ${color}`),
      make("b", {}, scene.parts[hit.part].name),
      close ? iconButton("×", "Close the card", close) : "",
    ),
    ...(close ? listed(own) : abridged(listed(own), ": click to see all")),
    count > 0 ? rest : "",
  );
  return history
    .filter((lines) => !lines[0]?.isMove)
    .at(-1)
    ?.find(({ file }) => file === script);
}
