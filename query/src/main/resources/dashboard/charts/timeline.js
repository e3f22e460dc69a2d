/** Spans by thread, under the pauses that stop all threads. */
import { filters, linkTo } from "../core/address.js";
import { cssPercent, h, moveByArrows, redraw } from "../core/dom.js";
import { WINDOW_MILLIS } from "../core/api.js";
import { NANOS_PER_MILLI, duration, iso, moment, splitPackage, words } from "../core/format.js";
import { colourOf } from "../core/palette.js";
import { iconButton } from "../parts/controls.js";
import { codeName, facts, legend } from "../parts/marks.js";
import { stack } from "../parts/stack.js";
import { tooltipContent, withTooltip } from "../parts/tooltip.js";
import { listenForGestures } from "./gestures.js";
import { timeTicks } from "./ticks.js";
import { layOut } from "./tracks.js";

/** @import { Timeline } from "../core/documents.js" */
/** @import { Bar } from "./tracks.js" */

const MIN_VISIBLE_MILLIS = 0.02;
const MIN_LABELLED_FRACTION = 0.04;

/** @param {Bar} bar */
const keyOf = (bar) => `${bar.thread} ${bar.kind} ${bar.name} ${bar.startAt}`;

/**
 * @param {Bar} bar
 * @returns {[string, string][]}
 */
const factsOf = (bar) => [
  [words(bar.kind), duration(bar.durationNanos)],
  ["Thread", bar.thread],
  ["Start", `${moment(bar.start)}.${bar.startAt.split(/[.Z]/)[1].padEnd(3, "0").slice(0, 6)}`],
];

/**
 * A timeline that keeps its zoom and its selected span when its data changes.
 * @returns {(data: Timeline, options: {source: string, maxThreads: number, focus?: [number, number], first?: string[]}) => HTMLElement | false}
 */
export function timeline() {
  /** @type {[number, number] | undefined} */
  let zoomed;
  let selected = "";
  let scope = "";

  return (data, { source, maxThreads, focus, first = [] }) => {
    const { tracks, pauses, extent } = layOut(data, maxThreads, first);
    if (!extent) return false;
    const whole = focus ?? extent;
    if (scope !== JSON.stringify([source, filters()])) zoomed = undefined;
    scope = JSON.stringify([source, filters()]);

    const rows = h("div", "timeline-rows");
    const axis = h("div", "lanes");
    const details = h("div", "span-details");
    const closer = h("a", "button", "Load more detail here");
    const strip = moveByArrows(
      h(
        "div",
        { class: "timeline scroll", role: "group", "aria-label": "Timeline" },
        h("div", "track axis", h("span"), axis),
        rows,
      ),
    );
    const allBars = tracks.flatMap((track) => track.bars);

    const hasMore =
      data.stepNanos > WINDOW_MILLIS * NANOS_PER_MILLI ||
      data.totalSpans > d3.sum(data.threads, ({ spans }) => spans.length);

    /** @param {number} time */
    function position(time) {
      const [from, to] = zoomed ?? whole;
      return (time - from) / (to - from);
    }

    /**
     * @param {Bar[]} bars
     * @param {(bar: Bar, style: Record<string, string>, width: number) => HTMLElement} draw
     */
    function visible(bars, draw) {
      return bars
        .filter((bar) => position(bar.end) >= 0 && position(bar.start) <= 1)
        .map((bar) => {
          const left = Math.max(0, position(bar.start));
          const width = Math.min(1, position(bar.end)) - left;
          const style = {
            left: cssPercent(left),
            width: cssPercent(width),
            "--lane": String(bar.lane),
            "--colour": colourOf(bar.kind),
          };
          return draw(bar, style, width);
        });
    }

    /** @type {Parameters<typeof visible>[1]} */
    function button(bar, style, width) {
      const click = () => {
        selected = keyOf(bar);
        draw();
      };
      const label = `${splitPackage(bar.name)[1] || words(bar.kind)} · ${duration(bar.durationNanos)}`;
      return withTooltip(
        h(
          "button",
          {
            style,
            click,
            tabindex: -1,
            "data-key": keyOf(bar),
            "aria-label": label,
            "aria-pressed": selected === keyOf(bar),
          },
          width >= MIN_LABELLED_FRACTION && label,
        ),
        () => tooltipContent(bar.name, factsOf(bar)),
      );
    }

    function draw() {
      const [from, to] = zoomed ?? whole;
      const { times: ticks, labels } = timeTicks([from, to], axis.clientWidth || innerWidth * 0.7);
      const at = (/** @type {number} */ time) => ({ style: { left: cssPercent(position(time)) } });
      redraw(
        axis,
        ticks.map((time, index) => h("span", at(time), labels[index])),
      );
      redraw(
        rows,
        h(
          "div",
          "bands",
          ticks.map((time) => h("hr", at(time))),
          visible(pauses, (_, style) => h("span", { style })),
        ),
        tracks.map(({ name, lanes, bars }) =>
          h(
            "div",
            "track",
            h("span", { title: name }, h("bdi", "", name)),
            h(
              "div",
              { class: "lanes", style: { "--lanes": String(lanes) } },
              visible(bars, button),
            ),
          ),
        ),
      );
      const bar = allBars.find((candidate) => keyOf(candidate) === selected);
      const frames = bar && data.stacks[bar.stack];
      redraw(
        details,
        bar && [
          h("h3", "", codeName(bar.name)),
          facts(factsOf(bar)),
          frames && stack("span", frames),
        ],
      );
      closer.hidden = !zoomed || !hasMore;
      closer.href = linkTo("threads", { source, from: iso(from), to: iso(to + 1) });
    }

    /**
     * @param {number} factor above 1 to come closer
     * @param {number} pan in widths of the screen
     * @param {number} anchor the place on the screen that stays still
     */
    function move(factor, pan, anchor = 0.5) {
      const [from, to] = zoomed ?? whole;
      const [least, most] = [
        Math.min(extent?.[0] ?? from, whole[0]),
        Math.max(extent?.[1] ?? to, whole[1]),
      ];
      const length = Math.min(most - least, Math.max(MIN_VISIBLE_MILLIS, (to - from) / factor));
      const wanted = from + (anchor + pan) * (to - from) - anchor * length;
      const start = Math.max(least, Math.min(most - length, wanted));
      zoomed = length === whole[1] - whole[0] && !focus ? undefined : [start, start + length];
      draw();
    }

    listenForGestures(strip, axis, move);
    draw();
    const reset = () => {
      zoomed = undefined;
      draw();
    };
    const kinds = d3.sort(new Set(allBars.map((bar) => bar.kind)));
    return h(
      "div",
      "",
      h(
        "div",
        "timeline-tools",
        legend(kinds.map((kind) => ({ label: words(kind), colour: colourOf(kind) }))),
        h(
          "div",
          "controls",
          closer,
          h(
            "div",
            "switcher",
            iconButton("−", "Zoom out", () => move(0.5, 0)),
            iconButton("+", "Zoom in", () => move(2, 0)),
            h("button", { click: reset }, "Reset"),
          ),
        ),
      ),
      strip,
      details,
    );
  };
}
