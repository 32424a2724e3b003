// The page: takes each state from the server, or the one within it, and draws whenever something has changed.

import { Camera, VIEWS } from "./camera.js";
import { showControls, showParams } from "./controls.js";
import { button, byId } from "./dom.js";
import { Painter } from "./draw.js";
import { corners, scaled } from "./maths.js";
import { showFrames, showPick, showProblems, showStatus } from "./messages.js";
import { Stage } from "./stage.js";

/** @import { Hit, Settings } from "./stage.js" */
/** @import { Scene, State, Vector } from "./types.js" */

const RETRY_MS = 1000;

const canvas = /** @type {HTMLCanvasElement} */ (byId("canvas"));
const camera = new Camera(canvas);
const gl = canvas.getContext("webgl2");
let painter = gl && new Painter(gl);
/** @type {Settings} */
const settings = {
  clip: null,
  timeMs: 0,
  isPlaying: false,
  held: new Map(),
  hidden: new Set(),
  isolated: null,
  cut: null,
  step: null,
};
/** @type {State | null} */
const embedded = JSON.parse(byId("state").textContent ?? "null");
/** @type {Map<string, string>} */
const changedParams = new Map();
/** @type {Stage | null} */
let stage = null;
/** @type {State | null} */
let shown = null;
/** @type {Vector | null} */
let pointer = null;
/** @type {Hit | null} */
let pinned = null;
/** @type {number | null} */
let lastFrameMs = null;
let updateControls = () => {};
let [isFrameDue, isFitted] = [false, false];

function redraw() {
  if (!isFrameDue) requestAnimationFrame(frame);
  isFrameDue = true;
}

/** For a change that would leave a pinned voxel behind. */
function unpin() {
  pinned = null;
  redraw();
}

/** @param {number} nowMs */
function frame(nowMs) {
  isFrameDue = false;
  if (!stage) return;
  const { clip } = stage;
  settings.isPlaying &&= clip !== undefined;
  if (clip && settings.isPlaying) {
    const timeMs = settings.timeMs + nowMs - (lastFrameMs ?? nowMs);
    settings.timeMs = clip.loops ? timeMs % (clip.lengthMs || 1) : Math.min(timeMs, clip.lengthMs);
    settings.isPlaying = clip.loops || timeMs < clip.lengthMs;
    redraw();
  }
  lastFrameMs = settings.isPlaying ? nowMs : null;
  const hit = pinned ?? pick(pointer);
  painter?.paint(stage, camera, hit);
  updateControls();
  if (!pinned) showPick(stage.scene, hit, false);
}

/** @param {Vector | null} pixel */
function pick(pixel) {
  return pixel && (stage?.pick(camera.under(pixel[0], pixel[1]), scaled(camera.frame[2], -1)) ?? null);
}

/** @param {Scene} scene */
function showScene(scene) {
  const auto = stage ? undefined : scene.clips.find((clip) => clip.autoPlays);
  if (auto && !matchMedia("(prefers-reduced-motion)").matches)
    Object.assign(settings, { clip: auto.name, isPlaying: true });
  stage = new Stage(scene, settings);
  // A model that is only starting needs room to grow. After the first fit, the camera is the user's.
  const isStarting = (stage.isEmpty || Boolean(shown?.diagnostics)) && scene.size.every((extent) => extent > 0);
  if (!isFitted) camera.fit(isStarting ? corners([0, 0, 0], scene.size) : stage.points);
  isFitted ||= isStarting || !stage.isEmpty;
  canvas.style.background = scene.background ?? "";
  byId("summary").textContent = scene.summary;
  updateControls = showControls(stage, unpin);
  unpin();
}

/** @param {State} state */
function show(state) {
  const problems = state.diagnostics ?? [];
  const isBroken = problems.some((problem) => problem.severity === "error");
  document.title = byId("name").textContent = state.name;
  if (state.scene) showScene(state.scene);
  const status = isBroken ? (stage ? "last good model" : "no model yet") : embedded ? "" : "live";
  showStatus(gl ? status : "this browser has no WebGL 2", isBroken || !gl);
  if (JSON.stringify(state.diagnostics) !== JSON.stringify(shown?.diagnostics)) showProblems(problems);
  if (state.scene || JSON.stringify(state.frames) !== JSON.stringify(shown?.frames))
    showFrames(state.frames, stage?.scene);
  shown = state;
  // Making the sliders again would tear one from under the pointer.
  if (state.scene && !byId("params").querySelector("input:active")) refreshParams();
}

function refreshParams() {
  const params = shown?.params ?? [];
  const focused = document.activeElement?.closest("#params input, #params select")?.ariaLabel;
  [...changedParams.keys()]
    .filter((name) => params.every((param) => param.name !== name))
    .forEach((name) => changedParams.delete(name));
  showParams(params, changedParams, embedded ? null : sendParams);
  const inputs = /** @type {NodeListOf<HTMLElement>} */ (byId("params").querySelectorAll("input, select"));
  [...inputs].find((input) => input.ariaLabel === focused)?.focus();
}

let sending = Promise.resolve();

/** One after another, so that the last value is the one that stays. */
function sendParams() {
  const send = () => fetch("params", { method: "POST", body: JSON.stringify(Object.fromEntries(changedParams)) });
  sending = sending.then(send).then(
    () => {},
    () => {},
  );
}

async function follow() {
  for (let after = shown?.version; ;) {
    const answer = await fetch(`state?after=${after}&scene=${shown?.sceneVersion}`)
      .then((response) => response.json())
      .catch(() => null);
    after = answer?.version;
    if (answer) {
      show(answer);
    } else {
      showStatus("disconnected", true);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

camera.listen({
  move: unpin,
  hover(pixel) {
    pointer = pixel;
    redraw();
  },
  click(pixel) {
    const hit = pick(pixel);
    pinned = hit;
    settings.isPlaying &&= !hit;
    if (stage) showPick(stage.scene, hit, true);
    redraw();
  },
});
for (const [name, angles] of [...Object.entries(VIEWS), /** @type {const} */ (["fit", null])]) {
  const look = () => {
    camera.angles = angles ?? camera.angles;
    if (stage) camera.fit(stage.points);
    unpin();
  };
  byId("views").append(button(name, look));
}
canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
canvas.addEventListener("webglcontextrestored", () => {
  painter = gl && new Painter(gl);
  redraw();
});
new ResizeObserver(unpin).observe(canvas);
if (embedded) show(embedded);
else follow();
