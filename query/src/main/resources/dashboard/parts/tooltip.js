/** The page's one tooltip, for the pointer and for the keyboard's focus. */
import { byId, h, nodes } from "../core/dom.js";

/** @import { Child } from "../core/dom.js" */

const GAP_PIXELS = 14;
/** @type {WeakMap<Element, () => Child>} */
const tips = new WeakMap();

/**
 * @template {Element} E
 * @param {E} element
 * @param {() => Child} content asked for whenever the pointer moves over the element
 */
export function withTooltip(element, content) {
  tips.set(element, content);
  element.setAttribute("data-tooltip", "");
  return element;
}

/**
 * @param {string} title
 * @param {[Child, string][]} facts
 */
export function tooltipContent(title, facts) {
  return [
    h("strong", "", title),
    h(
      "dl",
      "",
      facts.map(([name, value]) => [h("dt", "", name), h("dd", "", value)]),
    ),
  ];
}

/**
 * @param {EventTarget | null} target
 * @param {number} x
 * @param {number} y
 */
function showFor(target, x, y) {
  const tooltip = byId("tooltip");
  const owner = target instanceof Element ? target.closest("[data-tooltip]") : null;
  const content = nodes([owner && tips.get(owner)?.()]);
  tooltip.hidden = content.length === 0;
  if (!tooltip.hidden) {
    tooltip.replaceChildren(...content);
    const { offsetWidth, offsetHeight } = tooltip;
    const fitsBelow = y + GAP_PIXELS + offsetHeight < innerHeight;
    const left = Math.min(x + GAP_PIXELS, document.body.clientWidth - offsetWidth - GAP_PIXELS);
    const top = fitsBelow ? y + GAP_PIXELS : y - GAP_PIXELS - offsetHeight;
    tooltip.style.translate = `${Math.max(0, left)}px ${Math.max(0, top)}px`;
  }
}

const hide = () => (byId("tooltip").hidden = true);

document.addEventListener("mousemove", (event) =>
  showFor(event.target, event.clientX, event.clientY),
);
document.addEventListener("focusin", ({ target }) => {
  if (target instanceof Element && target.matches(":focus-visible")) {
    const { left, bottom } = target.getBoundingClientRect();
    showFor(target, left, bottom);
  }
});
document.addEventListener("keydown", (event) => event.key === "Escape" && hide());
document.addEventListener("wheel", hide, { passive: true });
document.documentElement.addEventListener("mouseleave", hide);
window.addEventListener("hashchange", hide);
