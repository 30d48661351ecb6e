// The robots that say what they are, and the visitors that only behave like them.
import { apiUrl } from "../lib/api.js";
import { html } from "../lib/dom.js";
import { count, counted, percent } from "../lib/format.js";
import { panel } from "../lib/panel.js";
import { badge, table } from "../lib/widgets.js";
import { paged } from "../lib/paging.js";

/** @typedef {import("../lib/api.js").Row} Row */

const SUSPECTS_SHOWN = 4;
const ROBOTS_SHOWN = 15;
const ROWS_FETCHED = 1000;

/** @param {Row} suspect */
function suspectItem(suspect) {
  return html(
    "li",
    {},
    html(
      "div",
      {},
      badge(`${percent(suspect.probability)} likely`, "warn"),
      html("span", {}, suspect.network || "(logged by name)"),
      html(
        "small",
        { class: "muted" },
        `${counted(suspect.sessions, "session")}, ${counted(suspect.hits, "hit")}`,
      ),
    ),
    html("code", { class: "muted" }, suspect.agent),
    html(
      "ul",
      {},
      suspect.reasons.map((/** @type {string} */ reason) => html("li", {}, reason)),
    ),
  );
}

/** @param {Row[]} robots */
function robotTable(robots) {
  return table(
    [
      { title: "Robot", cell: (row) => [row.name, " ", badge(row.kind)] },
      { title: "Sessions", number: true, cell: (row) => count(row.sessions) },
      { title: "Hits", number: true, cell: (row) => count(row.hits) },
    ],
    robots,
  );
}

/** @param {import("../lib/place.js").Place["range"]} range */
export function robotPanels(range) {
  return [
    paged("suspects", SUSPECTS_SHOWN, ({ start, end, controls }) =>
      panel({
        name: "suspects",
        title: "Suspects",
        url: apiUrl("suspects", { limit: ROWS_FETCHED }),
        note: "They claim a browser and behave like robots",
        empty: "There are no suspects.",
        render: (rows) => [
          html("ul", { class: "events suspects" }, rows.slice(start, end).map(suspectItem)),
          controls(rows.length),
        ],
      }),
    ),
    paged("robots", ROBOTS_SHOWN, ({ start, end, controls }) =>
      panel({
        name: "bots",
        title: "Declared robots",
        url: apiUrl("bots", { ...range, limit: ROWS_FETCHED }),
        note: "They are left out of the paths",
        empty: "No robot has declared itself on these days.",
        render: (rows) => [robotTable(rows.slice(start, end)), controls(rows.length)],
      }),
    ),
  ];
}
