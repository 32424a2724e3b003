// The side panel. Each section is made for a model, and returns what keeps it in step with the settings.

import { button, byId, caption, make, menu, row, slider } from "./dom.js";
import { statement } from "./messages.js";

/** @import { Stage } from "./stage.js" */
/** @import { Joint, Param } from "./types.js" */
/** @typedef {(stage: Stage, redraw: () => void) => () => void} Section */

/** @type {Section} */
export function showControls(stage, redraw) {
  const updates = [clips, cut, replay, parts, joints].map((section) => section(stage, redraw));
  return () => updates.forEach((update) => update());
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
      redraw();
    },
  );
  const play = button("Play", () => {
    settings.clip = stage.clip?.name ?? names[0];
    settings.isPlaying = !settings.isPlaying;
    settings.timeMs %= stage.clip?.lengthMs || 1;
    redraw();
  });
  const time = slider("Time", [0, 0, 1, 0], (timeMs) => {
    Object.assign(settings, { timeMs, isPlaying: false });
    redraw();
  });
  const shown = make("output", {});
  byId("clips").replaceChildren(...(names.length > 0 ? [row(choice, play), row(time, shown)] : []));
  return () => {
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
      settings.cut = settings.cut?.axis === axis ? null : { axis, layer: scene.size[axis] >> 1 };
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
    Object.assign(layer, { disabled: !cut, max: cut ? scene.size[cut.axis] - 1 : 1, value: cut?.layer ?? 1 });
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
      ...(settings.step !== null && step > 0 ? statement(scene.statements[scene.steps[step - 1][1]]) : []),
    );
  };
  const steps = slider("Statement", [0, count, 1, settings.step ?? count], (step) => {
    settings.step = step < count ? step : null;
    update();
    redraw();
  });
  if (count < 2) settings.step = null;
  byId("replay").replaceChildren(...(count > 1 ? [row(steps, shown), source] : []));
  update();
  return () => {};
}

/** @type {Section} */
function parts({ scene, settings }, redraw) {
  /** @type {number[]} */
  const depths = [];
  const entries = scene.order.map((index) => {
    const { name, parent, voxelCount } = scene.parts[index];
    depths[index] = parent === null ? 0 : depths[parent] + 1;
    const box = make("input", { type: "checkbox", checked: !settings.hidden.has(name) });
    box.onchange = () => {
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
    return { name, alone, element: row(label, make("output", {}, voxelCount.toLocaleString("en")), alone) };
  });
  byId("parts").replaceChildren(...entries.filter(() => entries.length > 1).map(({ element }) => element));
  if (entries.length === 1) settings.hidden.clear();
  return () => entries.forEach(({ name, alone }) => (alone.ariaPressed = `${settings.isolated === name}`));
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
    return { index, joint, input, shown: make("output", {}) };
  });
  const release = button("Release", () => {
    settings.held.clear();
    redraw();
  });
  const rows = entries.map(({ joint, input, shown }) => row(caption(joint.name), input, shown));
  byId("joints").replaceChildren(...rows, ...(rows.length > 0 ? [release] : []));
  return () => {
    const values = stage.values();
    release.hidden = settings.held.size === 0;
    for (const { index, joint, input, shown } of entries) {
      input.value = `${values[index]}`;
      setText(shown, jointValue(joint, values[index]));
    }
  };
}

/** @type {(joint: Joint, value: number) => string} */
const jointValue = ({ kind }, value) =>
  kind === "rotation" ? `${Math.round((value * 180) / Math.PI)}°` : value.toFixed(2);

/**
 * Writing the same text again would cost a layout on every frame.
 * @type {(element: HTMLElement, text: string) => void}
 */
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Without `send` there is no compiler to ask, and the params are only shown.
 * @type {(params: Param[], changed: Map<string, string>, send: (() => void) | null) => void}
 */
export function showParams(params, changed, send) {
  const reset = button("Reset", () => {
    changed.clear();
    send?.();
  });
  reset.hidden = changed.size === 0;
  const rows = params.map((param) => {
    const shown = make("output", {}, param.value);
    const input = paramInput(param, (text) => {
      shown.textContent = text;
      changed.set(param.name, text);
      reset.hidden = false;
      send?.();
    });
    input.disabled = !send;
    return row(caption(param.name), input, ...(["range", "color"].includes(input.type) ? [shown] : []));
  });
  byId("params").replaceChildren(...rows, ...(rows.length > 0 ? [reset] : []));
}

/** @type {(param: Param, set: (text: string) => void) => HTMLInputElement | HTMLSelectElement} */
function paramInput({ name, value, min, max, choices }, set) {
  const options = ["true", "false"].includes(value) ? ["true", "false"] : choices;
  if (options.length > 0) {
    return menu(
      name,
      options.map((text) => text.replace(/^"|"$/g, "")),
      options.indexOf(value),
      (index) => set(options[index]),
    );
  }
  const unit = /^-?[\d.]+(|deg|ms|%)$/.exec(value)?.[1];
  if (unit === undefined) {
    const input = make("input", { type: /^#[\da-f]{6}$/.test(value) ? "color" : "text", ariaLabel: name, value });
    input.onchange = () => set(input.value);
    return input;
  }
  const now = parseFloat(value);
  const room = Math.max(Math.abs(now), Number.isInteger(now) ? 5 : 1);
  const low = min ? parseFloat(min) : now > 0 ? 0 : now - room;
  const high = max ? parseFloat(max) : now + room;
  const step =
    [now, low, high].every(Number.isInteger) && high - low > 1 ? 1 : 10 ** Math.floor(Math.log10((high - low) / 50));
  return slider(name, [low, high, step, now], (number) => set(`${number}${unit}`));
}
