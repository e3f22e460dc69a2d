import { cssPercent, h } from "../core/dom.js";
import { duration, whole } from "../core/format.js";
import { tooltipContent, withTooltip } from "../parts/tooltip.js";

/** @import { Bin } from "../core/documents.js" */

const MIN_BINS = 8;
const MAX_LABELS = 5;

/**
 * Counts of durations by power of two.
 * @param {Bin[]} bins those that are not empty, the shortest first
 */
export function histogram(bins) {
  const counts = new Map(bins.map((bin) => [Math.round(Math.log2(bin.toNanos)), bin.count]));
  const [lowest = 0, highest = 0] = d3.extent(counts.keys());
  const padding = Math.max(0, Math.ceil((MIN_BINS - (highest - lowest + 1)) / 2));
  const powers = d3.range(Math.max(0, lowest - padding), highest + padding + 1);
  const tallest = d3.max(counts.values()) ?? 1;
  const labelEvery = Math.ceil(powers.length / MAX_LABELS);
  return h(
    "div",
    "histogram",
    powers.map((power, index) => {
      const count = counts.get(power) ?? 0;
      const from = duration(Math.floor(2 ** (power - 1)));
      const title = `${from} to ${duration(2 ** power)}`;
      const bar = h(
        "span",
        { style: { height: cssPercent(count / tallest) } },
        h("span", "", d3.format(".2~s")(count)),
      );
      return withTooltip(
        h(
          "div",
          { role: "img", "aria-label": `${title}: ${whole(count)}` },
          count > 0 && bar,
          index % labelEvery === 1 && h("small", "", from),
        ),
        () => tooltipContent(title, [["Waits", whole(count)]]),
      );
    }),
  );
}
