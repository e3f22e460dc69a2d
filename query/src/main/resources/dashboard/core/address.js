/** The address holds the view, the filters and the view's options: `#/gc?label=a=b&from=-15m`. */

/** @typedef {Record<string, string | number | boolean | string[] | undefined>} Query */

const FILTERS = ["source", "label", "from", "to"];

export function current() {
  const [, view = "", query = ""] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return { view: view || "overview", parameters: new URLSearchParams(query) };
}

/** @param {string} name */
export function option(name) {
  return current().parameters.get(name) ?? undefined;
}

/** The filters in force, under the names that the API has for them. */
export function filters() {
  const { parameters } = current();
  return Object.fromEntries(FILTERS.map((name) => [name, parameters.getAll(name)]));
}

/**
 * @param {Query} query a name whose value is undefined is removed
 * @param {URLSearchParams} parameters what the query is laid over
 * @returns {string} with its question mark, unless it is empty
 */
export function queryText(query, parameters = new URLSearchParams()) {
  for (const [name, values] of Object.entries(query)) {
    parameters.delete(name);
    for (const value of [values ?? []].flat()) parameters.append(name, String(value));
  }
  return parameters.size > 0 ? `?${parameters}` : "";
}

/**
 * A link to a view, with the filters in force.
 * @param {string} view
 * @param {Query} query
 */
export function linkTo(view, query = {}) {
  return `#/${view}${queryText({ ...filters(), ...query })}`;
}

/**
 * A link to this view, with all its options.
 * @param {Query} changes
 */
export function linkWith(changes) {
  const { view, parameters } = current();
  return `#/${view}${queryText(changes, parameters)}`;
}

/** @param {Query} changes */
export function change(changes) {
  location.hash = linkWith(changes);
}

/** @param {() => void} listener */
export function onAddressChange(listener) {
  window.addEventListener("hashchange", listener);
}
