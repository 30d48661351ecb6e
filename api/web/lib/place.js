// Where the user is. All of it is in the URL's fragment: #/VIEW/ID?from=DAY&to=DAY&...
import { queryText } from "./api.js";

/**
 * @typedef {object} Place
 * @property {string} view Empty for the overview.
 * @property {string} id Empty when there is none.
 * @property {URLSearchParams} query
 * @property {{from: string | null, to: string | null}} range Can be spread into an API query.
 */

/** @returns {Place} */
export function currentPlace() {
  const [path, ...rest] = location.hash.slice("#/".length).split("?");
  const [view, id = ""] = path.split("/");
  const query = new URLSearchParams(rest.join("?"));
  // An id goes into the path of an API call, so it must not lead to another route.
  return {
    view,
    id: id.replace(/[^\w-]/g, ""),
    query,
    range: { from: query.get("from"), to: query.get("to") },
  };
}

/**
 * A link to a view, which keeps the date range.
 * @param {string} path Such as "clusters/ID".
 * @param {import("./api.js").Query} [query]
 */
export function linkTo(path, query = {}) {
  return `#/${path}${queryText({ ...currentPlace().range, ...query })}`;
}

/**
 * A link to this same place, with some of its query changed.
 * @param {import("./api.js").Query} changes
 */
export function linkHere(changes) {
  const { view, id, query } = currentPlace();
  const kept = Object.fromEntries([...query.keys()].map((name) => [name, query.getAll(name)]));
  return linkTo(id ? `${view}/${id}` : view, { ...kept, ...changes });
}
