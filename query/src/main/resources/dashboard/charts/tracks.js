/** Arranges a timeline's spans in rows. */
import { NANOS_PER_MILLI, millis } from "../core/format.js";

/** @import { BlockedThread, Span, Timeline } from "../core/documents.js" */

/** @typedef {Span & {thread: string, start: number, end: number, lane: number}} Bar */

/** Spans that nest deeper share the last lane. */
const MAX_LANES = 6;
const MARGIN = 0.01;
const MAX_BLOCKED = 100;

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
  const namesakes = d3.group(data.threads, ({ thread }) => thread);
  // Compiler threads are always busy, and hold nobody up.
  const rank = (/** @type {Timeline["threads"][0]} */ { thread, spans }) =>
    first.includes(thread) ? 0 : spans.every((span) => span.kind === "COMPILATION") ? 2 : 1;
  const threads = d3
    .sort(data.threads, rank)
    .slice(0, maxThreads)
    .map(({ thread, threadId, spans }) =>
      track(
        namesakes.get(thread)?.length === 1 || threadId < 0
          ? thread || "no thread"
          : `${thread} (${threadId})`,
        spans,
      ),
    );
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

/**
 * Adds the waits that have not ended, which are no spans yet. Their threads go on top.
 * @param {Timeline} data
 * @param {BlockedThread[]} blocked
 * @returns {Timeline}
 */
function withUnfinished(data, blocked) {
  const threads = data.threads.map((track) => ({ ...track, spans: [...track.spans] }));
  const stacks = { ...data.stacks };
  blocked.toReversed().forEach((wait, index) => {
    const stack = `unfinished ${index}`;
    stacks[stack] = wait.stack;
    const at = threads.findIndex(({ thread }) => thread === wait.thread);
    const [track] =
      at >= 0
        ? threads.splice(at, 1)
        : [{ thread: wait.thread, threadId: -1, spans: /** @type {Span[]} */ ([]) }];
    track.spans.push({
      source: wait.source,
      kind: "STILL_BLOCKED",
      name: wait.lockClass,
      startAt: wait.since,
      durationNanos: wait.blockedNanos,
      stack,
    });
    threads.unshift(track);
  });
  return { ...data, threads, stacks };
}

/**
 * @param {import("../core/api.js").Round} round
 * @param {import("../core/address.js").Query} query for the timeline of one source
 */
export async function loadSpans(round, query) {
  const [data, blocked] = await Promise.all([
    round.get("timeline", query),
    round.get("blocked-threads", { ...query, idle: undefined, limit: MAX_BLOCKED }),
  ]);
  return withUnfinished(data, blocked.rows);
}
