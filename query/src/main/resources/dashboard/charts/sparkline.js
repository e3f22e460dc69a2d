import { svg } from "../core/dom.js";
import { stepsOf, valuesAt } from "./steps.js";

/** @import { Figure, Row, Sums } from "../core/documents.js" */

const WIDTH = 96;
const HEIGHT = 18;
const MAX_BARS = 32;

/**
 * A row's figure over the whole range, on a scale of its own.
 * @param {Sums} sums
 * @param {Row} row
 * @param {Figure} figure
 * @param {string} colour
 */
export function sparkline(sums, row, figure, colour) {
  const values = valuesAt(stepsOf(sums), row, figure);
  const perBar = Math.ceil(values.length / MAX_BARS);
  const bars = d3
    .range(0, values.length, perBar)
    .map(
      (start) => d3.mean(values.slice(start, start + perBar), (value) => Math.abs(value ?? 0)) ?? 0,
    );
  const tallest = d3.max(bars) || 1;
  const pitch = WIDTH / bars.length;
  const width = Math.min(pitch - 1, 10);
  const outline = bars.map((value, index) =>
    value > 0
      ? `M${(index + 0.5) * pitch - width / 2},${HEIGHT}v${-Math.max(1, (HEIGHT * value) / tallest)}h${width}V${HEIGHT}z`
      : "",
  );
  return svg(
    "svg",
    { class: "sparkline", width: WIDTH, height: HEIGHT, "aria-hidden": true },
    svg("path", { d: outline.join(""), fill: colour }),
  );
}
