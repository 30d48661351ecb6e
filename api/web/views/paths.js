// The tree of tracked paths to walk and search, with a funnel builder beside it.
import { html } from "../lib/dom.js";
import { heading } from "../lib/widgets.js";
import { funnelPanel } from "./funnel.js";
import { pathView } from "./path.js";
import { steeredPanel } from "./path_parts.js";
import { treePanel } from "./path_tree.js";

/** @typedef {import("../lib/place.js").Place} Place */

/**
 * @param {Place} place
 * @param {import("./path_parts.js").Steer} steer
 */
function searchablePanel({ query, range }, steer) {
  const q = query.get("q")?.trim() ?? "";
  /** @type {HTMLInputElement} */
  const input = html("input", {
    type: "search",
    name: "q",
    value: q,
    placeholder: "Part of a page, such as /docs/",
    "aria-label": "Search the paths",
    autocapitalize: "off",
    spellcheck: "false",
    oninput: () => q && !input.value && steer({ q: null }),
  });
  const search = () => steer({ q: input.value.trim() || null });
  const section = treePanel(
    {
      name: "paths",
      title: q ? "Paths found" : "Path tree",
      filter: q ? { q } : { parent: "" },
      empty: q
        ? `No tracked path has a page that contains “${q}”.`
        : "No path is tracked yet. A path needs history.min_sessions sessions.",
    },
    range,
  );
  return { section, input, label: "Search", submit: search };
}

/** @param {Place} place */
export function pathsView(place) {
  if (place.id || place.query.get("page")) return pathView(place);
  return [
    heading("Paths", "The pages that people see, in the order that they see them."),
    html("div", { class: "path-layout" }, steeredPanel(searchablePanel), funnelPanel([])),
  ];
}
