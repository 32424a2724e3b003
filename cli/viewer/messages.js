// What the page says: lines of the script, problems, notices and live frames.

import { byId, iconButton, make, row } from "./dom.js";

/** @import { Line, Problem, Scene, State } from "./types.js" */

const MOST_PROBLEMS = 50;
const LINES_AT_EACH_END = 3;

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
 * @type {(lines: Line[], lead?: string) => HTMLElement[]}
 */
export const statement = (lines, lead = "") =>
  lines.map(({ file, line, text }, index) =>
    make(
      "div",
      { className: index > 0 ? "faint" : "" },
      index > 0 ? "in " : lead,
      place(file, line),
      make("code", {}, text),
    ),
  );

/** @param {Line} line */
export const isBuiltIn = ({ file }) => file.startsWith("std/");

/** @type {(lines: Line[]) => Line[]} */
export const ownLines = (lines) => lines.filter((line) => !isBuiltIn(line)).map((line) => ({ ...line, isMove: false }));

/**
 * Keeps the two ends of a long list, and says how much is missing between them.
 * @type {(lines: HTMLElement[], advice?: string) => HTMLElement[]}
 */
export function abridged(lines, advice = "") {
  const missing = lines.length - 2 * LINES_AT_EACH_END;
  if (missing < 2) return lines;
  const gap = make("div", { className: "faint" }, `… ${missing} more lines${advice}`);
  return [...lines.slice(0, LINES_AT_EACH_END), gap, ...lines.slice(-LINES_AT_EACH_END)];
}

/** @param {{ text: string, dismiss: () => void }[]} notices */
export function showNotices(notices) {
  const list = byId("notices");
  const texts = JSON.stringify(notices.map(({ text }) => text));
  // Making them again would have a screen reader say them again.
  if (list.dataset.texts === texts) return;
  list.dataset.texts = texts;
  list.replaceChildren(
    ...notices.map(({ text, dismiss }) => row(make("span", {}, text), iconButton("×", "Dismiss", dismiss))),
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

/** @type {(frames: State["frames"], scene?: Scene) => void} */
export function showFrames(frames, scene) {
  const figures = Object.entries(frames).map(([index, { version, operationCount }]) => {
    const name = scene?.parts[Number(index)]?.name ?? `part ${index}`;
    const picture = make("img", { src: `frame?index=${index}&version=${version}`, alt: name });
    return make("figure", {}, picture, make("figcaption", { title: `${operationCount} operations` }, name));
  });
  byId("frames").replaceChildren(...figures);
}
