/** What is compared. A side's choices are in the address under the names that the API has for them. */
import { change, filters, option } from "../core/address.js";
import { WINDOW_MILLIS } from "../core/api.js";
import { h } from "../core/dom.js";
import { counted, duration, iso } from "../core/format.js";
import { select } from "../parts/controls.js";
import { panel } from "../parts/panel.js";
import { labelChoices, loadSourceChoices, rangePicker } from "../parts/pickers.js";

/** @import { Round } from "../core/api.js" */
/** @import { Comparison, Paged, Source } from "../core/documents.js" */

/** @typedef {Record<string, string | undefined>} Sides */

const SIDES = /** @type {const} */ (["baseline", "candidate"]);
const NAMES = SIDES.flatMap((side) =>
  ["label", "source", "from", "to"].map((name) => `${side}.${name}`),
);

/**
 * What the user chose. Until then: the two highest versions, two recordings, or two halves of the time.
 * @param {Round} round
 * @returns {Promise<Sides>}
 */
export async function loadSides(round) {
  if (NAMES.some(option)) return Object.fromEntries(NAMES.map((name) => [name, option(name)]));
  const { labels, sources, liveSources, from, to } = await round.matching();
  const versions = (labels.version ?? []).toSorted(
    new Intl.Collator("en", { numeric: true }).compare,
  );
  if (versions.length > 1) {
    return {
      "baseline.label": `version=${versions.at(-2)}`,
      "candidate.label": `version=${versions.at(-1)}`,
    };
  }
  if (sources > 1 && liveSources === 0) {
    /** @type {Paged<Source>} */
    const { rows } = await round.get("sources", { limit: 2 });
    const [earlier, later] = d3.sort(rows, (source) => Date.parse(source.from));
    return { "baseline.source": earlier?.id, "candidate.source": later?.id };
  }
  if (!from || !to) return {};
  // The API widens a range to whole windows, minutes or more; halves that met elsewhere would overlap.
  // The coarser the middle, the fewer digests there are to read.
  const length = Date.parse(to) - Date.parse(from);
  const unit =
    [86_400_000, 3_600_000, 600_000, 60_000].find((millis) => millis <= length / 5) ??
    WINDOW_MILLIS;
  const middle = iso(Math.round((Date.parse(from) + length / 2) / unit) * unit);
  return Date.parse(from) < Date.parse(middle) && Date.parse(middle) < Date.parse(to)
    ? { "baseline.to": middle, "candidate.from": middle }
    : {};
}

export function sidePickers() {
  return panel(
    { empty: "" },
    async (round) => {
      const sides = await loadSides(round);
      /** @type {[Comparison, {labels: Record<string, string[]>}]} */
      const [comparison, { labels }] = await Promise.all([
        round.get("compare/lost-time", sides),
        round.everything(),
      ]);
      const sources = await loadSourceChoices(
        round,
        SIDES.flatMap((side) => sides[`${side}.source`] ?? []),
      );
      return { sides, comparison, labels, sources };
    },
    ({ sides, comparison, labels, sources }) => {
      const choices = [
        { value: "", text: "Every source in the filter" },
        ...labelChoices(labels).map((choice) => ({ ...choice, value: `label:${choice.value}` })),
        ...sources.map(({ value, text }) => ({ value: `source:${value}`, text, group: "Sources" })),
      ];
      const cards = SIDES.map((side) => {
        const title = side === "baseline" ? "Baseline" : "Candidate";
        const own = (/** @type {string} */ name) => sides[`${side}.${name}`];
        const set = (/** @type {Sides} */ values) =>
          change({
            ...sides,
            ...Object.fromEntries(
              Object.entries(values).map(([name, value]) => [`${side}.${name}`, value]),
            ),
          });
        const kind = ["label", "source"].find(own);
        const { sources, sourceSeconds } = comparison[side];
        return h(
          "section",
          "card",
          h("h2", "", title),
          h(
            "p",
            sources > 0 ? "hint" : "problem",
            sources > 0
              ? `${counted(sources, "source")}, ${duration(sourceSeconds * 1e9)} recorded`
              : "No data on this side.",
          ),
          h(
            "div",
            "controls",
            select(`${title} sources`, choices, kind ? `${kind}:${own(kind)}` : "", (value) => {
              const [, name, chosen] = /^(\w+):(.*)$/s.exec(value) ?? [];
              set({ label: undefined, source: undefined, ...(name ? { [name]: chosen } : {}) });
            }),
            rangePicker(
              `${title} time range`,
              own("from") ?? filters().from[0],
              own("to") ?? filters().to[0],
              set,
            ),
          ),
        );
      });
      return h("div", "side-by-side", cards);
    },
  );
}
