// The model with its controls. It is given each state, and draws whenever something has changed.

import { Camera, VIEWS } from "./camera.js";
import { showCard } from "./card.js";
import { showControls } from "./controls.js";
import { button, byId } from "./dom.js";
import { Painter } from "./draw.js";
import { add, corners, scaled } from "./maths.js";
import { showFrames, showProblems, showStatus } from "./messages.js";
import { Params } from "./params.js";
import { Stage } from "./stage.js";

/** @import { Deliver } from "./changes.js" */
/** @import { Hit, Settings } from "./stage.js" */
/** @import { Line, Scene, State, Vector } from "./types.js" */

/** @returns {Settings} */
const usualSettings = () => ({
  clip: null,
  timeMs: 0,
  isPlaying: false,
  isNight: false,
  held: new Map(),
  hidden: new Set(),
  isolated: null,
  cut: null,
  step: null,
});

export class Viewer {
  settings = usualSettings();
  /** @type {State | null} */
  shown = null;
  #canvas = /** @type {HTMLCanvasElement} */ (byId("canvas"));
  #camera = new Camera(this.#canvas);
  #gl = this.#canvas.getContext("webgl2");
  #painter = this.#gl && new Painter(this.#gl);
  #night = button("night", () => {
    this.settings.isNight = !this.settings.isNight;
    if (this.#stage) this.#showScene(this.#stage.scene);
  });
  #params;
  #goTo;
  /** @type {Stage | null} */
  #stage = null;
  /**
   * What the camera last had to hold.
   * @type {Vector[]}
   */
  #outline = [];
  /** @type {Vector | null} */
  #pointer = null;
  /** @type {Hit | null} */
  #pinned = null;
  /** @type {number | null} */
  #lastFrameMs = null;
  #updateControls = () => {};
  #isFrameDue = false;
  #isFitted = false;
  #isSliderHeld = false;
  #areControlsStale = false;

  /**
   * @param {Deliver} deliver
   * @param {((line: Line) => void) | null} goTo Shows a line of the script, if the page has an editor.
   */
  constructor(deliver, goTo = null) {
    this.#params = new Params(deliver);
    this.#goTo = goTo;
    this.#camera.listen({
      move: this.#unpin,
      hover: (pixel) => {
        this.#pointer = pixel;
        this.#redraw();
      },
      click: (pixel) => this.#pin(pixel),
    });
    for (const [name, angles] of [...Object.entries(VIEWS), /** @type {const} */ (["fit", null])]) {
      const look = () => {
        this.#camera.angles = angles ?? this.#camera.angles;
        if (this.#stage) this.#camera.fit((this.#outline = this.#stage.outline()));
        this.#unpin();
      };
      byId("views").append(button(name, look));
    }
    byId("views").append(this.#night);
    addEventListener("keydown", (event) => event.key === "Escape" && this.#closeCard());
    byId("panel").addEventListener("pointerdown", ({ target }) => {
      this.#isSliderHeld = target instanceof HTMLInputElement && target.type === "range";
    });
    for (const release of ["pointerup", "pointercancel", "blur"]) {
      addEventListener(release, () => {
        this.#isSliderHeld = false;
        this.#refreshControls();
      });
    }
    this.#canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    this.#canvas.addEventListener("webglcontextrestored", () => {
      this.#painter = this.#gl && new Painter(this.#gl);
      this.#redraw();
    });
    new ResizeObserver(() => {
      if (this.#camera.isFitted) this.#camera.fit(this.#camera.fitted);
      this.#unpin();
    }).observe(this.#canvas);
  }

  /** Nothing that was chosen for one file means anything for another. */
  forget() {
    [this.settings, this.shown, this.#stage, this.#isFitted] = [usualSettings(), null, null, false];
    this.#camera.angles = VIEWS.iso;
    this.#painter?.clear();
    document.querySelectorAll("#summary, #panel section > div").forEach((each) => each.replaceChildren());
    this.#pointer = this.#pinned = null;
    byId("pick").hidden = true;
  }

  /**
   * @param {State} state
   * @param {string} status What to say while all is well.
   * @param {string | null} whyFixed Why the params cannot be changed, if they cannot.
   */
  show(state, status, whyFixed) {
    const problems = state.diagnostics ?? [];
    const isBroken = problems.some((problem) => problem.severity === "error");
    document.title = byId("name").textContent = state.name;
    if (state.scene) this.#showScene(state.scene);
    const own = isBroken ? (this.#stage ? "last good model" : "no model yet") : status;
    showStatus(this.#gl ? own : "this browser has no WebGL 2", isBroken || !this.#gl);
    if (JSON.stringify(state.diagnostics) !== JSON.stringify(this.shown?.diagnostics)) showProblems(problems);
    if (state.scene || JSON.stringify(state.frames) !== JSON.stringify(this.shown?.frames))
      showFrames(state.frames, this.#stage?.scene);
    this.shown = state;
    this.#params.show(state, whyFixed, isBroken);
  }

  /**
   * Lights the voxels that a line of the script made.
   * @param {number | null} line
   */
  light(line) {
    const isIt = (/** @type {Line} */ own) =>
      line !== null && own.file === this.shown?.name && own.line <= line && line <= own.lastLine;
    this.#stage?.light(isIt);
    this.#redraw();
  }

  #redraw() {
    if (!this.#isFrameDue) requestAnimationFrame((nowMs) => this.#frame(nowMs));
    this.#isFrameDue = true;
  }

  /** For a change that would leave a pinned voxel behind. */
  #unpin = () => {
    this.#pinned = null;
    this.#redraw();
  };

  #closeCard = () => {
    this.#pointer = null;
    this.#unpin();
  };

  /** @param {Vector} pixel */
  #pin(pixel) {
    const hit = (this.#pinned = this.#pick(pixel));
    this.settings.isPlaying &&= !hit;
    const line = this.#stage && showCard(this.#stage.scene, hit, this.#closeCard, this.shown?.name);
    if (line) this.#goTo?.(line);
    this.#redraw();
  }

  /** @param {Vector | null} pixel */
  #pick(pixel) {
    const camera = this.#camera;
    return pixel && (this.#stage?.pick(camera.under(pixel[0], pixel[1]), scaled(camera.frame[2], -1)) ?? null);
  }

  /** Making the controls again would tear one from under the pointer, so that waits until it is lifted. */
  #refreshControls() {
    const stage = this.#stage;
    if (!stage || !this.#areControlsStale || this.#isSliderHeld) return;
    this.#areControlsStale = false;
    this.#updateControls = showControls(stage, (isNewClip) => {
      if (isNewClip) this.#follow(stage, this.#camera.isFitted);
      this.#unpin();
    });
  }

  /** @type {(stage: Stage, fits: boolean) => void} */
  #follow(stage, fits) {
    const before = this.#outline;
    this.#outline = stage.outline();
    if (fits) this.#camera.fit(this.#outline);
    else this.#camera.follow(before, this.#outline);
  }

  /** @param {number} nowMs */
  #frame(nowMs) {
    this.#isFrameDue = false;
    const [stage, settings] = [this.#stage, this.settings];
    if (!stage) return;
    const { clip } = stage;
    settings.isPlaying &&= clip !== undefined;
    if (clip && settings.isPlaying) {
      const timeMs = settings.timeMs + nowMs - (this.#lastFrameMs ?? nowMs);
      settings.timeMs = clip.loops ? timeMs % (clip.lengthMs || 1) : Math.min(timeMs, clip.lengthMs);
      settings.isPlaying = clip.loops || timeMs < clip.lengthMs;
      if (!settings.isPlaying && clip.then !== null)
        Object.assign(settings, { clip: clip.then, timeMs: 0, isPlaying: true });
      this.#redraw();
    }
    this.#lastFrameMs = settings.isPlaying ? nowMs : null;
    const hit = this.#pinned ?? this.#pick(this.#pointer);
    this.#painter?.paint(stage, this.#camera, hit);
    this.#updateControls();
    if (!this.#pinned) showCard(stage.scene, hit, null, this.shown?.name);
  }

  /** @param {Scene} scene */
  #showScene(scene) {
    const { settings } = this;
    const auto = this.#stage ? undefined : scene.clips.find((clip) => clip.autoPlays);
    if (auto && !matchMedia("(prefers-reduced-motion)").matches)
      Object.assign(settings, { clip: auto.name, isPlaying: true });
    const stage = (this.#stage = new Stage(scene, settings));
    // A model that is only starting needs room to grow.
    const isStarting = (stage.isEmpty || Boolean(this.shown?.diagnostics)) && scene.size.every((extent) => extent > 0);
    if (!this.#isFitted && isStarting) {
      this.#camera.fit((this.#outline = corners(scene.corner, add(scene.corner, scene.size))));
    } else if (!this.#isFitted || !stage.isEmpty) {
      this.#follow(stage, !this.#isFitted);
    }
    this.#isFitted ||= isStarting || !stage.isEmpty;
    this.#canvas.style.background = settings.isNight ? scene.night.background : (scene.background ?? "");
    this.#night.ariaPressed = `${settings.isNight}`;
    byId("summary").textContent = scene.summary;
    this.#areControlsStale = true;
    this.#refreshControls();
    this.#unpin();
  }
}
