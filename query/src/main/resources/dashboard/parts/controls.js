import { change, option } from "../core/address.js";
import { h } from "../core/dom.js";

/** @import { Child } from "../core/dom.js" */
/** @typedef {{value: string, text: string, group?: string}} Choice */

/**
 * @param {string} label
 * @param {Choice[]} choices
 * @param {string} chosen
 * @param {(value: string) => void} onChoose
 */
export function select(label, choices, chosen, onChoose) {
  const menu = h(
    "select",
    { "aria-label": label, change: () => onChoose(menu.value) },
    d3
      .groups(choices, (choice) => choice.group)
      .map(([group, members]) => {
        const options = members.map(({ value, text }) => h("option", { value }, text));
        return group ? h("optgroup", { label: group }, options) : options;
      }),
  );
  menu.value = chosen;
  return menu;
}

/**
 * A few choices side by side, kept in the address. The one named "" is the default.
 * @param {string} name
 * @param {[value: string, text: string][]} choices
 */
export function switcher(name, choices) {
  return h(
    "div",
    { class: "switcher", role: "group" },
    choices.map(([value, text]) =>
      h(
        "button",
        {
          "aria-pressed": (option(name) ?? "") === value,
          click: () => change({ [name]: value || undefined }),
        },
        text,
      ),
    ),
  );
}

/**
 * A checkbox that is kept in the address.
 * @param {string} name
 * @param {string} label
 */
export function toggle(name, label) {
  const checked = isOn(name);
  const flip = () => change({ [name]: checked ? undefined : "true" });
  return h(
    "label",
    "check",
    h("input", { type: "checkbox", "data-key": name, checked, change: flip }),
    label,
  );
}

/** @param {string} name of a toggle */
export const isOn = (name) => option(name) === "true";

/**
 * @param {string} symbol
 * @param {string} label
 * @param {() => void} click
 */
export function iconButton(symbol, label, click) {
  return h("button", { class: "icon", "aria-label": label, title: label, click }, symbol);
}

/**
 * @param {string} text
 * @param {(() => void) | undefined} onRemove
 * @param {Child} [before]
 */
export function chip(text, onRemove, before) {
  return h(
    "span",
    "chip",
    before,
    h("span", "", text),
    onRemove && iconButton("×", `Remove ${text}`, onRemove),
  );
}
