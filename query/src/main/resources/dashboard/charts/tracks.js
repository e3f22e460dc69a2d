/** Arranges a timeline's spans in rows. */
import { NANOS_PER_MILLI, millis } from "../core/format.js";

/** @import { Span, Timeline } from "../core/documents.js" */

/** @typedef {Span & {thread: string, start: number, end: number, lane: number}} Bar */

/** Spans that nest deeper share the last lane. */
const MAX_LANES = 6;
const MARGIN = 0.01;

/**
 * @param {string} name
 * @param {Span[]} spans
 */
function track(name, spans) {
  /** @type {number[]} */
  const laneEnds = [];
  const timed = spans.map((span) => {
    const start = millis(span.startAt);
    return { ...span, thread: name, start, end: start + span.durationNanos / NANOS_PER_MILLI };
  });
  /** @type {Bar[]} */
  const bars = timed
    .sort((a, b) => a.start - b.start || b.end - a.end)
    .map((bar) => {
      const free = laneEnds.findIndex((end) => end <= bar.start);
      const lane = free >= 0 ? free : Math.min(laneEnds.length, MAX_LANES - 1);
      laneEnds[lane] = bar.end;
      return { ...bar, lane };
    });
  return { name, bars, lanes: laneEnds.length };
}

/**
 * @param {Timeline} data
 * @param {number} maxThreads
 * @param {string[]} first the names of the threads that go on top
 */
export function layOut(data, maxThreads, first) {
  const stops = track("All threads", data.pauses);
  const threads = d3
    .sort(data.threads, ({ thread }) => (first.includes(thread) ? 0 : 1))
    .slice(0, maxThreads)
    .map(({ thread, spans }) => track(thread, spans));
  const tracks = [stops, ...threads].filter(({ bars }) => bars.length > 0);
  const [from, to] = d3.extent(
    tracks.flatMap(({ bars }) => bars.flatMap((bar) => [bar.start, bar.end])),
  );
  /** @type {[number, number] | undefined} */
  let extent;
  if (from !== undefined) {
    const margin = (to - from) * MARGIN || 1;
    extent = [from - margin, to + margin];
  }
  return { tracks, pauses: stops.bars, extent };
}
