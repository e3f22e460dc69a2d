const PIXELS_PER_TICK = 130;
/** Below this, ticks fall between the whole milliseconds that a Date can hold. */
const MIN_CALENDAR_MILLIS = 20;

/**
 * A time on an axis, as exact as the distance between ticks needs.
 * @param {number} epochMillis
 * @param {number} stepMillis
 */
function tick(epochMillis, stepMillis) {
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
 * Round times for an axis.
 * @param {[number, number]} range in epoch milliseconds
 * @param {number} widthPixels
 */
export function timeTicks([from, to], widthPixels) {
  const count = Math.max(2, widthPixels / PIXELS_PER_TICK);
  const times =
    to - from > MIN_CALENDAR_MILLIS
      ? d3.scaleTime([from, to], [0, 1]).ticks(count).map(Number)
      : d3.ticks(from, to, count);
  const stepMillis = times.length > 1 ? times[1] - times[0] : (to - from) / 2;
  return { times, labels: times.map((time) => tick(time, stepMillis)) };
}
