// Everything that the page says: problems, the voxel under the pointer, and live frames.

import { byId, make, row } from "./dom.js";

/** @import { Hit } from "./stage.js" */
/** @import { Line, Problem, Scene, State } from "./types.js" */

const MOST_PROBLEMS = 50;
const MOST_LINES = 4;

/** @type {(file: string, line: number | null) => HTMLElement} */
const place = (file, line) =>
  make(
    "code",
    { className: "place" },
    `${file
      .split(/[\\/]/)
      .slice(file.startsWith("std/") ? 0 : -1)
      .join("/")}:${line} `,
  );

/**
 * A statement's line, and those of the uses and loops around it. The last is in the script itself.
 * @param {Line[]} lines
 */
export function statement(lines) {
  const shown = lines.filter((_, index) => index < MOST_LINES - 1 || index === lines.length - 1);
  return shown.map(({ file, line, text }, index) =>
    make(
      "div",
      { className: index > 0 ? "faint" : "" },
      index > 0 ? "in " : "",
      place(file, line),
      make("code", {}, text),
    ),
  );
}

/** @param {Problem[]} problems */
export function showProblems(problems) {
  const errorsFirst = [...problems].sort((a, b) => a.severity.localeCompare(b.severity));
  const cards = errorsFirst
    .slice(0, MOST_PROBLEMS)
    .map(({ severity, code, message, file, line, hint, notes, excerpt }) => {
      const source = excerpt ? [make("code", {}, excerpt[0], make("mark", {}, excerpt[1]), excerpt[2])] : [];
      return make(
        "div",
        { className: severity },
        make("div", {}, make("b", {}, code), " ", message),
        make("div", {}, file ? place(file, line) : "", ...source),
        ...(notes ?? []).map((note) => make("div", { className: "faint" }, place(note.file, note.line), note.message)),
        make("div", { className: "faint" }, hint ?? ""),
      );
    });
  const more = problems.length > MOST_PROBLEMS ? [make("div", {}, `and ${problems.length - MOST_PROBLEMS} more`)] : [];
  byId("problems").replaceChildren(...cards, ...more);
  byId("tally").textContent = `${problems.length} ${problems.length === 1 ? "problem" : "problems"}`;
  byId("faults").hidden = problems.length === 0;
  // Warnings stay folded away once the user has done that, and an error does not.
  if (errorsFirst[0]?.severity === "error") byId("faults").setAttribute("open", "");
}

/** @type {(text: string, isError: boolean) => void} */
export function showStatus(text, isError) {
  Object.assign(byId("status"), { textContent: text, className: isError ? "error" : "" });
}

/** @type {(scene: Scene, hit: Hit | null, isPinned: boolean) => void} */
export function showPick(scene, hit, isPinned) {
  const card = Object.assign(byId("pick"), { hidden: !hit, className: isPinned ? "pinned" : "" });
  if (!hit) return;
  const [material, history] = scene.marks[hit.mark - 1];
  const [color] = scene.materials[material];
  const swatch = make("span", { className: "swatch" });
  swatch.style.background = color;
  const later = history
    .slice(1)
    .slice(-MOST_LINES)
    .flatMap((index) => scene.statements[index].slice(0, 1));
  card.replaceChildren(
    row(swatch, make("code", {}, `(${hit.cell.join(", ")}) ${color}`), make("b", {}, scene.parts[hit.part].name)),
    ...statement(scene.statements[history[0]] ?? []),
    ...later.map(({ file, line, text }) => make("div", {}, "then ", place(file, line), make("code", {}, text))),
  );
}

/** @type {(frames: State["frames"], scene?: Scene) => void} */
export function showFrames(frames, scene) {
  const figures = Object.entries(frames).map(([index, { version, operationCount }]) => {
    const name = scene?.parts[Number(index)]?.name ?? `part ${index}`;
    const picture = make("img", { src: `frame?index=${index}&version=${version}`, alt: name });
    return make("figure", {}, picture, make("figcaption", { title: `${operationCount} operations` }, name));
  });
  byId("frames").replaceChildren(...figures);
}
