/** Small pieces that many views share. */
import { cssPercent, h } from "../core/dom.js";
import { splitPackage } from "../core/format.js";

/** @import { Child } from "../core/dom.js" */

/**
 * A class, method or frame. Its package is dimmed, and gives way first when room is short.
 * @param {string} name
 * @param {string} absent what is said if the name is empty
 */
export function codeName(name, absent = "unknown") {
  const [prefix, rest] = splitPackage(name);
  return name
    ? h(
        "span",
        { class: "code-name", title: name },
        prefix && h("span", "package", prefix),
        h("span", "", rest),
      )
    : h("span", "muted", absent);
}

/** @param {string} colour */
export function swatch(colour) {
  return h("span", { class: "swatch", style: { "--colour": colour } });
}

/** @param {readonly {label: string, colour: string}[]} entries */
export function legend(entries) {
  return h(
    "ul",
    "legend",
    entries.map(({ label, colour }) => h("li", "", swatch(colour), label)),
  );
}

/**
 * A figure beside a bar of one or more parts.
 * @param {string} text
 * @param {{fraction: number, colour: string}[]} parts
 */
export function meter(text, parts) {
  const bars = parts
    .filter(({ fraction }) => fraction > 0)
    .map(({ fraction, colour }) =>
      h("span", { style: { width: cssPercent(fraction), "--colour": colour } }),
    );
  return h("span", "meter", h("span", "", text), h("span", "meter-track", bars));
}

/** @param {{label: string, value: string, note?: string, colour?: string, tone?: string, href?: string}[]} figures */
export function tiles(figures) {
  return h(
    "div",
    "tiles",
    figures.map(({ label, value, note, colour, tone, href }) =>
      h(
        href ? "a" : "div",
        { class: `tile card ${tone ?? ""}`, href },
        h("span", "tile-label", colour && swatch(colour), label),
        h("strong", "", value),
        note && h("span", "hint", note),
      ),
    ),
  );
}

/** @param {[string, Child][]} entries those with no value are left out */
export function facts(entries) {
  return h(
    "dl",
    "facts",
    entries
      .filter(([, value]) => value)
      .map(([name, value]) => h("div", "", h("dt", "", name), h("dd", "", value))),
  );
}
