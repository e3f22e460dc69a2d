/** Numbers, times and names, as people read them. Times are in the browser's zone. */
import { ApiError } from "./api.js";

export const NANOS_PER_MILLI = 1e6;
const NONE = "–";

/** @type {[number, string][]} */
const TIME_UNITS = [
  [86_400e9, "d"],
  [3600e9, "h"],
  [60e9, "min"],
  [1e9, "s"],
  [1e6, "ms"],
  [1e3, "µs"],
  [1, "ns"],
];
/** @type {[number, string][]} */
const BYTE_UNITS = [
  [2 ** 40, "TiB"],
  [2 ** 30, "GiB"],
  [2 ** 20, "MiB"],
  [2 ** 10, "KiB"],
  [1, "B"],
];
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/**
 * @param {number | undefined} value
 * @param {[number, string][]} units the largest first
 */
function scaled(value, units) {
  if (value === undefined) return NONE;
  if (value === 0) return "0";
  const [size, unit] =
    units.find(([size]) => Math.abs(value) >= 0.9995 * size) ?? units[units.length - 1];
  return `${Number((value / size).toPrecision(3))}\u00a0${unit}`;
}

/** @param {number} [nanos] */
export const duration = (nanos) => scaled(nanos, TIME_UNITS);

/** @param {number} [size] */
export const bytes = (size) => scaled(size, BYTE_UNITS);

/** @param {number} [value] */
export const whole = (value) => (value === undefined ? NONE : WHOLE.format(value));

/** @param {number} fraction */
export function percent(fraction) {
  if (fraction > 0 && fraction < 0.001) return "<0.1%";
  return `${Number((100 * fraction).toFixed(fraction < 0.1 ? 1 : 0))}%`;
}

/**
 * @param {number} count
 * @param {string} noun in the singular
 */
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

/**
 * Epoch milliseconds, with the fraction that Date drops.
 * @param {string} iso
 */
export function millis(iso) {
  return Date.parse(iso) + Number(`0.${/\.\d{3}(\d+)/.exec(iso)?.[1] ?? 0}`);
}

/** @param {number} epochMillis */
export const iso = (epochMillis) => new Date(epochMillis).toISOString();

/**
 * Without the date if that is today's.
 * @param {string | number} time ISO 8601, or epoch milliseconds
 */
export function moment(time) {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  return d3.timeFormat(isToday ? "%H:%M:%S" : "%-d %b %Y, %H:%M:%S")(date);
}

/**
 * @param {string | number} from
 * @param {string | number} to
 */
export function period(from, to) {
  const sameDay = new Date(from).toDateString() === new Date(to).toDateString();
  return `${moment(from)} – ${sameDay ? d3.timeFormat("%H:%M:%S")(new Date(to)) : moment(to)}`;
}

/**
 * A time on an axis, as exact as the distance between ticks needs.
 * @param {number} epochMillis
 * @param {number} stepMillis
 */
export function tick(epochMillis, stepMillis) {
  const date = new Date(Math.floor(epochMillis));
  if (stepMillis >= 28 * 86_400_000) return d3.timeFormat("%b %Y")(date);
  if (stepMillis >= 23 * 3_600_000) return d3.timeFormat("%-d %b")(date);
  if (stepMillis >= 60_000) return d3.timeFormat("%H:%M")(date);
  if (stepMillis >= 1000) return d3.timeFormat("%H:%M:%S")(date);
  const digits = Math.min(6, Math.ceil(3 - Math.log10(stepMillis) - 0.01));
  const seconds = ((epochMillis % 60_000) / 1000).toFixed(digits).padStart(digits + 3, "0");
  return d3.timeFormat(digits > 3 ? "%M:" : "%H:%M:")(date) + seconds;
}

/**
 * GC_PAUSE is "GC pause", and long_monitor_wait is "Long monitor wait".
 * @param {string} constant
 */
export function words(constant) {
  const text = constant
    .toLowerCase()
    .replaceAll("_", " ")
    .replace(/\bgc\b/, "GC");
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * Splits a Java name into its package and the rest. Any other name has no package.
 * @param {string} name
 */
export function splitPackage(name) {
  const prefix = /^(?:[a-z][a-z0-9_]*\.)+(?=[A-Z])/.exec(name)?.[0] ?? "";
  return [prefix, name.slice(prefix.length)];
}

/** @param {unknown} error */
export function messageOf(error) {
  if (error instanceof ApiError) {
    return error.status === 0 ? error.message : `Holdup could not answer: ${error.message}.`;
  }
  reportError(error);
  return `The dashboard failed: ${error}.`;
}
