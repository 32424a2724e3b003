// Making elements. Strings always become text, and are never parsed as markup.

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @type {(...children: (Node | string)[]) => HTMLElement} */
export const row = (...children) => make("div", { className: "row" }, ...children);

/** @type {(text: string) => HTMLElement} */
export const caption = (text) => make("span", { className: "name", title: text }, text);

/** @type {(text: string, onclick: () => void) => HTMLButtonElement} */
export const button = (text, onclick) => make("button", { onclick }, text);

/** @type {(icon: string, label: string, onclick: () => void) => HTMLButtonElement} */
export const iconButton = (icon, ariaLabel, onclick) =>
  make("button", { className: "icon", ariaLabel, title: ariaLabel, onclick }, icon);

/**
 * Writing the same text again would cost a layout on every frame.
 * @type {(element: HTMLElement, text: string) => void}
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @type {(label: string, range: number[], change: (value: number) => void) => HTMLInputElement} */
export function slider(ariaLabel, [min, max, step, value], change) {
  const input = make("input", {
    type: "range",
    ariaLabel,
    min: `${min}`,
    max: `${max}`,
    step: `${step || "any"}`,
    value: `${value}`,
  });
  input.oninput = () => change(input.valueAsNumber);
  return input;
}

/** @type {(label: string, options: string[], chosen: number, change: (index: number) => void) => HTMLSelectElement} */
export function menu(ariaLabel, options, chosen, change) {
  const select = make("select", { ariaLabel }, ...options.map((text) => make("option", {}, text)));
  select.selectedIndex = chosen;
  select.onchange = () => change(select.selectedIndex);
  return select;
}
