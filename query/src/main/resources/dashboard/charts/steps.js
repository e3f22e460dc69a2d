import { NANOS_PER_MILLI } from "../core/format.js";

/** @import { Figure, Row, Sums } from "../core/documents.js" */

/** @typedef {{starts: number[], stepMillis: number}} Steps */

/**
 * All the steps of an answer. Its rows have points only for those with data.
 * @param {Sums} sums
 * @returns {Steps}
 */
export function stepsOf({ from = "", to = "", stepNanos = 0 }) {
  const stepMillis = stepNanos / NANOS_PER_MILLI;
  const first = Math.floor(Date.parse(from) / stepMillis) * stepMillis;
  return { starts: d3.range(first, Date.parse(to), stepMillis), stepMillis };
}

/**
 * @param {Steps} steps
 * @param {Row} row
 * @param {Figure} figure
 */
export function valuesAt({ starts, stepMillis }, row, figure) {
  /** @type {(number | null)[]} */
  const values = starts.map(() => null);
  for (const point of row.points ?? []) {
    values[Math.floor((Date.parse(point.at) - starts[0]) / stepMillis)] = point[figure] ?? null;
  }
  return values;
}
