// The robots that say what they are, and the visitors that only behave like them.
import { apiUrl } from "../lib/api.js";
import { html } from "../lib/dom.js";
import { count, counted, percent } from "../lib/format.js";
import { panel } from "../lib/panel.js";
import { badge, table } from "../lib/widgets.js";

/** @typedef {import("../lib/api.js").Row} Row */

const SUSPECTS_SHOWN = 6;
const ROBOTS_SHOWN = 20;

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

/** @param {import("../lib/place.js").Place["range"]} range */
export function robotPanels(range) {
  return [
    panel({
      name: "suspects",
      title: "Suspects",
      url: apiUrl("suspects", { limit: SUSPECTS_SHOWN }),
      note: `They claim a browser and behave like robots. Up to ${SUSPECTS_SHOWN}; CSV has all`,
      empty: "There are no suspects.",
      render: (suspects) => html("ul", { class: "events suspects" }, suspects.map(suspectItem)),
    }),
    panel({
      name: "bots",
      title: "Declared robots",
      url: apiUrl("bots", { ...range, limit: ROBOTS_SHOWN }),
      note: `They are left out of the paths. Up to ${ROBOTS_SHOWN}; CSV has all`,
      empty: "No robot has declared itself on these days.",
      render: (robots) =>
        table(
          [
            { title: "Robot", cell: (row) => [row.name, " ", badge(row.kind)] },
            { title: "Sessions", number: true, cell: (row) => count(row.sessions) },
            { title: "Hits", number: true, cell: (row) => count(row.hits) },
          ],
          robots,
        ),
    }),
  ];
}
