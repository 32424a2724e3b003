// The page: takes each state from the server, or the one within it, and draws whenever something has changed.

import { Camera, VIEWS } from "./camera.js";
import { showCard } from "./card.js";
import { showControls } from "./controls.js";
import { button, byId } from "./dom.js";
import { Painter } from "./draw.js";
import { add, corners, scaled } from "./maths.js";
import { showFrames, showProblems, showStatus } from "./messages.js";
import { Params } from "./params.js";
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
  isNight: false,
  held: new Map(),
  hidden: new Set(),
  isolated: null,
  cut: null,
  step: null,
};
/** @type {State | null} */
const embedded = JSON.parse(byId("state").textContent ?? "null");
const params = new Params();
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
let [isFrameDue, isFitted, isSliderHeld, areControlsStale] = [false, false, false, false];

function redraw() {
  if (!isFrameDue) requestAnimationFrame(frame);
  isFrameDue = true;
}

/** For a change that would leave a pinned voxel behind. */
function unpin() {
  pinned = null;
  redraw();
}

function closeCard() {
  pointer = null;
  unpin();
}

/** Making the controls again would tear one from under the pointer, so that waits until it is lifted. */
function refreshControls() {
  if (!stage || !areControlsStale || isSliderHeld) return;
  areControlsStale = false;
  updateControls = showControls(stage, unpin);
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
    if (!settings.isPlaying && clip.then !== null)
      Object.assign(settings, { clip: clip.then, timeMs: timeMs - clip.lengthMs, isPlaying: true });
    redraw();
  }
  lastFrameMs = settings.isPlaying ? nowMs : null;
  const hit = pinned ?? pick(pointer);
  painter?.paint(stage, camera, hit);
  updateControls();
  if (!pinned) showCard(stage.scene, hit, null);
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
  const before = stage?.outline();
  stage = new Stage(scene, settings);
  // A model that is only starting needs room to grow.
  const isStarting = (stage.isEmpty || Boolean(shown?.diagnostics)) && scene.size.every((extent) => extent > 0);
  if (!isFitted) camera.fit(isStarting ? corners(scene.corner, add(scene.corner, scene.size)) : stage.points);
  else if (before && !stage.isEmpty) camera.follow(before, stage.outline());
  isFitted ||= isStarting || !stage.isEmpty;
  canvas.style.background = settings.isNight ? scene.night.background : (scene.background ?? "");
  byId("summary").textContent = scene.summary;
  areControlsStale = true;
  refreshControls();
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
  params.show(state, !embedded);
}

async function follow() {
  for (let after = shown?.version; ;) {
    const answer = await fetch(`state?after=${after}&scene=${shown?.sceneVersion}`)
      .then((response) => response.json())
      .catch(() => null);
    after = answer?.version;
    // Nothing that was chosen for one file means anything for another.
    if (answer && shown && answer.fileKey !== shown.fileKey) return location.reload();
    if (answer) {
      show(answer);
    } else {
      showStatus("disconnected", true);
      if (shown) params.show(shown, false);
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
    if (stage) showCard(stage.scene, hit, closeCard);
    redraw();
  },
});
for (const [name, angles] of [...Object.entries(VIEWS), /** @type {const} */ (["fit", null])]) {
  const look = () => {
    camera.angles = angles ?? camera.angles;
    if (stage) camera.fit(stage.outline());
    unpin();
  };
  byId("views").append(button(name, look));
}
const night = button("night", () => {
  settings.isNight = !settings.isNight;
  night.ariaPressed = `${settings.isNight}`;
  if (stage) showScene(stage.scene);
});
byId("views").append(Object.assign(night, { ariaPressed: "false" }));
addEventListener("keydown", (event) => event.key === "Escape" && closeCard());
byId("panel").addEventListener("pointerdown", ({ target }) => {
  isSliderHeld = target instanceof HTMLInputElement && target.type === "range";
});
for (const release of ["pointerup", "pointercancel", "blur"]) {
  addEventListener(release, () => {
    isSliderHeld = false;
    refreshControls();
  });
}
canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
canvas.addEventListener("webglcontextrestored", () => {
  painter = gl && new Painter(gl);
  redraw();
});
new ResizeObserver(unpin).observe(canvas);
if (embedded) show(embedded);
else follow();
