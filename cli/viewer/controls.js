// The side panel. Each section is made for a model, and returns what keeps it in step with the settings.

import { button, byId, caption, make, menu, row, setText, slider } from "./dom.js";
import { abridged, ownLines, statement } from "./messages.js";

/** @import { Stage } from "./stage.js" */
/** @import { Joint } from "./types.js" */
/** @typedef {(stage: Stage, redraw: (isNewClip?: boolean) => void) => () => void} Section */

/** @type {Section} */
export function showControls(stage, redraw) {
  const controls = () => [...document.querySelectorAll("aside :is(button, input, select)")];
  const labelOf = (/** @type {Element} */ control) =>
    `${control.closest("section > div")?.id} ${control.ariaLabel ?? control.textContent}`;
  const focused = controls().find((control) => control === document.activeElement);
  const label = focused && labelOf(focused);
  const updates = [clips, cut, replay, parts, joints].map((section) => section(stage, redraw));
  const update = () => updates.forEach((each) => each());
  update();
  // A key that is held down goes on to the control that replaces its own.
  const heir = focused?.isConnected ? null : controls().find((control) => labelOf(control) === label);
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
  return update;
}

/** @type {Section} */
function clips(stage, redraw) {
  const { scene, settings } = stage;
  const names = scene.clips.map((clip) => clip.name);
  const choice = menu(
    "Clip",
    ["rest pose", ...names],
    names.findIndex((name) => name === settings.clip) + 1,
    (index) => {
      Object.assign(settings, { clip: names[index - 1] ?? null, timeMs: 0, isPlaying: index > 0 });
      redraw(true);
    },
  );
  const play = button("Play", () => {
    const isNewClip = !stage.clip;
    settings.clip = stage.clip?.name ?? names[0];
    settings.isPlaying = !settings.isPlaying;
    settings.timeMs %= stage.clip?.lengthMs || 1;
    redraw(isNewClip);
  });
  const time = slider("Time", [0, 0, 1, 0], (timeMs) => {
    Object.assign(settings, { timeMs, isPlaying: false });
    redraw();
  });
  const shown = make("output", {});
  const warning = make("p", { className: "held" });
  byId("clips").replaceChildren(...(names.length > 0 ? [row(choice, play), row(time, shown), warning] : []));
  return () => {
    const keyed = settings.held.size > 0 ? (stage.clip?.tracks ?? []).map(({ joint }) => scene.joints[joint].name) : [];
    const overruled = keyed.filter((name) => settings.held.has(name));
    setText(warning, overruled.length > 0 ? `Held against this clip, under Joints: ${overruled.join(", ")}` : "");
    choice.selectedIndex = names.findIndex((name) => name === settings.clip) + 1;
    setText(play, settings.isPlaying ? "Pause" : "Play");
    Object.assign(time, { disabled: !stage.clip, max: stage.clip?.lengthMs ?? 0, value: settings.timeMs });
    setText(shown, `${Math.round(settings.timeMs)} ms`);
  };
}

/** @type {Section} */
function cut({ scene, settings }, redraw) {
  const buttons = [..."xyz"].map((name, axis) =>
    button(name, () => {
      settings.cut = settings.cut?.axis === axis ? null : { axis, layer: scene.corner[axis] + (scene.size[axis] >> 1) };
      redraw();
    }),
  );
  const layer = slider("Layer", [0, 0, 1, 0], (layer) => {
    settings.cut &&= { ...settings.cut, layer };
    redraw();
  });
  const shown = make("output", {});
  byId("cut").replaceChildren(row(...buttons, layer, shown));
  return () => {
    const { cut } = settings;
    buttons.forEach((each, axis) => (each.ariaPressed = `${cut?.axis === axis}`));
    const [min, count] = cut ? [scene.corner[cut.axis], scene.size[cut.axis]] : [0, 2];
    Object.assign(layer, { disabled: !cut, min, max: min + count - 1, value: cut?.layer ?? 1 });
    setText(shown, cut ? `${"xyz"[cut.axis]} ≤ ${cut.layer}` : "off");
  };
}

/** @type {Section} */
function replay({ scene, settings }, redraw) {
  const count = scene.steps.length;
  const [shown, source] = [make("output", {}), make("div", {})];
  const update = () => {
    const step = Math.min(settings.step ?? count, count);
    shown.textContent = `${step} / ${count}`;
    source.replaceChildren(
      ...(step < count ? abridged(statement(ownLines(scene.statements[scene.steps[step - 1][1]]))) : []),
    );
  };
  const steps = slider("Statement", [1, count, 1, settings.step ?? count], (step) => {
    settings.step = step < count ? step : null;
    update();
    redraw();
  });
  byId("replay").replaceChildren(...(count > 1 ? [row(steps, shown), source] : []));
  update();
  return () => {};
}

/** @type {Section} */
function parts(stage, redraw) {
  const { scene, settings } = stage;
  /** @type {number[]} */
  const depths = [];
  const listed = scene.order.filter((index) => scene.parts[index].owner === index);
  const entries = listed.map((index) => {
    const { name, parent, voxelCount } = scene.parts[index];
    depths[index] = parent === null ? 0 : depths[scene.parts[parent].owner] + 1;
    const box = make("input", { type: "checkbox", ariaLabel: name });
    box.onchange = () => {
      // The boxes show what "only" has left, so a change starts from there.
      settings.hidden = new Set(scene.parts.filter((_, part) => !stage.isChosen(part)).map((part) => part.name));
      settings.isolated = null;
      settings.hidden[box.checked ? "delete" : "add"](name);
      redraw();
    };
    const alone = button("only", () => {
      settings.isolated = settings.isolated === name ? null : name;
      redraw();
    });
    alone.ariaLabel = `Isolate ${name}`;
    const label = make("label", {}, box, caption(name));
    label.style.paddingLeft = `${12 * Math.min(depths[index], 8)}px`;
    return { index, name, box, alone, element: row(label, make("output", {}, voxelCount.toLocaleString("en")), alone) };
  });
  byId("parts").replaceChildren(...entries.filter(() => entries.length > 1).map(({ element }) => element));
  return () => {
    for (const { index, name, box, alone } of entries) {
      box.checked = stage.isChosen(index);
      alone.ariaPressed = `${settings.isolated === name}`;
    }
  };
}

/** @type {Section} */
function joints(stage, redraw) {
  const { scene, settings } = stage;
  const driven = [...scene.joints.entries()].filter(([, joint]) => joint.drive === "caller" && joint.min < joint.max);
  const entries = driven.map(([index, joint]) => {
    const input = slider(joint.name, [joint.min, joint.max, 0, joint.rest], (value) => {
      settings.held.set(joint.name, value);
      redraw();
    });
    const shown = make("output", {});
    return { index, joint, input, shown, element: row(caption(joint.name), input, shown) };
  });
  const release = button("Release", () => {
    settings.held.clear();
    redraw();
  });
  const count = make("span", {});
  byId("holding").replaceChildren(count, release);
  byId("joints").replaceChildren(...entries.map(({ element }) => element));
  return () => {
    const values = stage.values();
    byId("holding").hidden = settings.held.size === 0;
    setText(count, `${settings.held.size} held`);
    for (const { index, joint, input, shown, element } of entries) {
      element.classList.toggle("held", settings.held.has(joint.name));
      input.value = `${values[index]}`;
      setText(shown, jointValue(joint, values[index]));
    }
  };
}

/** @type {(joint: Joint, value: number) => string} */
const jointValue = ({ kind }, value) =>
  kind === "rotation" ? `${Math.round((value * 180) / Math.PI)}°` : value.toFixed(2);
