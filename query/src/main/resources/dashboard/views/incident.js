import { deadlockGraph } from "../charts/deadlock-graph.js";
import { timeline } from "../charts/timeline.js";
import { loadSpans } from "../charts/tracks.js";
import { linkTo, option } from "../core/address.js";
import { h } from "../core/dom.js";
import { NANOS_PER_MILLI, duration, iso, millis, moment, whole, words } from "../core/format.js";
import { incidentList, severityBadge, stateText } from "../parts/incident-list.js";
import { facts } from "../parts/marks.js";
import { panel } from "../parts/panel.js";
import { stack } from "../parts/stack.js";
import { rowsWanted, showMore } from "../parts/table.js";

/** @import { Round } from "../core/api.js" */
/** @import { Alert, Paged, Summary, Timeline } from "../core/documents.js" */
/** @import { Child } from "../core/dom.js" */

const LOCK_RULES = [
  "long_monitor_wait",
  "long_lock_park",
  "lock_contention",
  "stuck_thread",
  "deadlock",
];
const PAUSE_RULES = ["long_gc_pause", "long_safepoint", "gc_overhead"];
const MAX_RELATED = 400;
const THREADS_AROUND = 10;

/**
 * @param {Round} round
 * @returns {Promise<Alert>}
 */
const loadAlert = (round) =>
  round.unfiltered("alert", { source: option("source"), id: option("id") });

/**
 * Loads what depends on the incident. If that itself is missing, the first panel alone says so.
 * @template T
 * @param {(round: Round, alert: Alert) => Promise<T>} load
 */
const given = (load) => (/** @type {Round} */ round) =>
  loadAlert(round).then(
    (alert) => load(round, alert),
    () => null,
  );

export const incidentPanels = () => [
  panel({}, loadAlert, (alert) => [
    headline(alert),
    alert.cycle.length > 0 ? deadlock(alert) : stacks(alert),
  ]),
  surroundings(),
  related(),
];

/**
 * The worst breach, with as much again on either side, as far as the source reaches.
 * @param {Alert} alert
 * @param {Summary} source
 * @returns {[number, number]}
 */
function around({ worstEndAt, worstNanos }, { from = worstEndAt, to = worstEndAt }) {
  const end = millis(worstEndAt);
  const length = worstNanos / NANOS_PER_MILLI || 1000;
  const margin = length / 20;
  return [
    Math.max(end - 2 * length, Math.min(millis(from), end - length) - margin),
    Math.min(end + length, Math.max(millis(to), end) + margin),
  ];
}

/** @param {Alert} alert */
function headline(alert) {
  const scope = { source: alert.source, label: undefined, from: undefined, to: undefined };
  const link = (/** @type {string} */ view, /** @type {string} */ text) =>
    h("a", { class: "button", href: linkTo(view, scope) }, text);
  return h(
    "div",
    "card headline",
    h(
      "p",
      "controls",
      severityBadge(alert),
      stateText(alert),
      h("span", "muted", words(alert.rule)),
    ),
    h("h1", "", alert.summary),
    alert.explanation &&
      h(
        "p",
        "notice explanation",
        h("strong", "", "A pause explains most of this wait: "),
        alert.explanation,
      ),
    facts([
      ["Source", h("a", { href: linkTo("overview", scope) }, alert.sourceName)],
      [
        "Labels",
        Object.entries(alert.labels)
          .map((pair) => pair.join("="))
          .join(", "),
      ],
      ["Began", moment(alert.firstAt)],
      ["Latest", moment(alert.lastAt)],
      ["Closed", alert.resolvedAt && moment(alert.resolvedAt)],
      ["Breaches", whole(alert.count)],
      ["Worst", alert.worstNanos > 0 && duration(alert.worstNanos)],
    ]),
    h(
      "div",
      "controls",
      h("span", "muted", "See also"),
      LOCK_RULES.includes(alert.rule) && link("contention", "Contention"),
      (PAUSE_RULES.includes(alert.rule) || alert.explanation !== "") && link("gc", "GC"),
      alert.rule === "code_cache_full" && link("compiler", "Compiler"),
      alert.rule === "workqueue_stall" && link("spans", "Workqueues"),
      link("threads", "Threads"),
      link("quality", "Data quality"),
    ),
  );
}

/**
 * @param {string} title
 * @param {string} threads
 * @param {Child} content
 */
function side(title, threads, content) {
  return h(
    "section",
    { class: "card", "aria-label": title },
    h("h2", "", title),
    h("p", "threads", threads),
    content,
  );
}

/** @param {Alert} alert */
function stacks({ rule, threads, stack: frames, owner, ownerStack }) {
  const hasHolder = owner !== "" || LOCK_RULES.includes(rule);
  const missing = (/** @type {string} */ text) => h("p", "empty", text);
  return (
    (hasHolder || frames.length > 0 || threads.length > 0) &&
    h(
      "div",
      "side-by-side",
      side(
        hasHolder ? "Waiting" : "Affected",
        threads.join(", "),
        frames.length > 0 ? stack("waiter", frames) : missing("The trace has no stack for this."),
      ),
      hasHolder &&
        side(
          "Holding the lock",
          owner,
          ownerStack.length > 0
            ? stack("holder", ownerStack)
            : missing(
                owner
                  ? "The trace names the holder, but has no stack of it from this wait."
                  : "The trace does not say who held the lock.",
              ),
        ),
    )
  );
}

/** @param {Alert} alert */
function deadlock({ cycle }) {
  return h(
    "div",
    "side-by-side",
    side("The cycle", "", deadlockGraph(cycle)),
    cycle.map((edge, index) =>
      side(
        edge.thread,
        `waits for ${edge.lockClass}, held by ${edge.owner}`,
        stack(`edge ${index}`, edge.stack),
      ),
    ),
  );
}

function surroundings() {
  const draw = timeline();
  return panel(
    {
      title: "Around the worst moment",
      hint: "The slowest spans and pauses of this source.",
    },
    given(async (round, alert) => {
      const scope = { source: alert.source, label: undefined };
      const focus = around(alert, await round.unfiltered("overview", scope));
      const data = await loadSpans(round, {
        ...scope,
        from: iso(focus[0]),
        to: iso(focus[1] + 1),
        limit: 1000,
      });
      const inFocus = (/** @type {Timeline["pauses"]} */ spans) =>
        spans.filter(
          (span) =>
            millis(span.startAt) < focus[1] &&
            millis(span.startAt) + span.durationNanos / NANOS_PER_MILLI > focus[0],
        );
      const threads = data.threads
        .map((track) => ({ ...track, spans: inFocus(track.spans) }))
        .filter((track) => track.spans.length > 0);
      return { alert, focus, data: { ...data, threads, pauses: inFocus(data.pauses) } };
    }),
    (loaded) =>
      loaded &&
      draw(loaded.data, {
        source: loaded.alert.source,
        maxThreads: THREADS_AROUND,
        focus: loaded.focus,
        first: [loaded.alert.owner, ...loaded.alert.threads],
      }),
  );
}

function related() {
  return panel(
    { title: "Incidents with the same cause" },
    given(
      (round, { groupKey }) =>
        /** @type {Promise<Paged<Alert>>} */ (
          round.get("alerts", {
            groupKey,
            source: undefined,
            limit: rowsWanted("related", 6, MAX_RELATED),
          })
        ),
    ),
    (page) => {
      const others =
        page?.rows.filter(({ id, source }) => id !== option("id") || source !== option("source")) ??
        [];
      return (
        page && others.length > 0 && [incidentList(others), showMore("related", page, MAX_RELATED)]
      );
    },
  );
}
