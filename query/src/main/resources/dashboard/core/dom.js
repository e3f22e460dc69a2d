/** Builds elements. A string child always becomes a text node: nothing here parses markup. */

/** @typedef {Node | string | false | null | undefined} Leaf */
/** @typedef {Leaf | (Leaf | Leaf[])[]} Child */
/**
 * A string is the class. A function listens to the event of its name, and an object is the style,
 * which is set by property because the Content-Security-Policy forbids the attribute.
 * @typedef {string | Record<string, string | number | boolean | undefined |
 *   ((event: any) => void) | Record<string, string>>} Attributes
 */

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  const named = typeof attributes === "string" ? { class: attributes || undefined } : attributes;
  for (const [name, value] of Object.entries(named)) {
    if (typeof value === "function") {
      element.addEventListener(name, value);
    } else if (typeof value === "object") {
      Object.entries(value).forEach(([key, text]) => element.style.setProperty(key, text));
    } else if (value !== undefined && (value !== false || name.startsWith("aria-"))) {
      element.setAttribute(name, String(value));
    }
  }
  element.append(...nodes(children));
  return element;
}

/** @param {Child[]} children */
export function nodes(children) {
  return children.flat(2).filter((child) => typeof child === "string" || child instanceof Node);
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export function h(tag, attributes = "", ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} id of an element in index.html */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {number} fraction */
export function cssPercent(fraction) {
  return `${(100 * fraction).toFixed(4)}%`;
}

/** @param {Element} element */
function identity(element) {
  const name = ["data-key", "aria-label", "href"].map((key) => element.getAttribute(key));
  return `${element.tagName} ${name.find(Boolean) ?? element.textContent}`;
}

/**
 * Replaces the content, and carries over the focus, what was unfolded, and how far it was scrolled.
 * @param {HTMLElement} parent
 * @param {...Child} children
 */
export function redraw(parent, ...children) {
  const active = document.activeElement;
  const focused = active && parent.contains(active) ? active : undefined;
  const alike = () => {
    const wanted = focused && identity(focused);
    return [...parent.querySelectorAll(focused?.tagName ?? ":not(*)")].filter(
      (element) => identity(element) === wanted,
    );
  };
  const rank = focused ? alike().indexOf(focused) : 0;
  const folds = () => [...parent.querySelectorAll("details")];
  const unfolded = new Map(folds().map((fold) => [fold.dataset.key, fold.open]));
  const scrollers = () => [...parent.querySelectorAll(".scroll")];
  const offsets = scrollers().map((box) => ({ left: box.scrollLeft, top: box.scrollTop }));

  parent.replaceChildren(...nodes(children));

  folds().forEach((fold) => (fold.open = unfolded.get(fold.dataset.key) ?? fold.open));
  scrollers().forEach((box, index) => {
    if (offsets[index]?.left || offsets[index]?.top) box.scrollTo(offsets[index]);
  });
  const successor = alike()[rank];
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

/**
 * Makes a chart's buttons one tab stop, within which the arrow keys move.
 * @param {HTMLElement} chart
 */
export function moveByArrows(chart) {
  /** @type {Record<string, number>} */
  const steps = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
  chart.tabIndex = 0;
  chart.addEventListener("keydown", (event) => {
    if (event.key in steps) {
      const buttons = [...chart.querySelectorAll("button")];
      const at = buttons.findIndex((button) => button === document.activeElement);
      buttons[Math.max(0, at + steps[event.key])]?.focus();
      event.preventDefault();
    }
  });
  return chart;
}
