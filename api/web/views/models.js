// What can be predicted about a session, how well, and which visitors are robots.
import { apiUrl } from "../lib/api.js";
import { html } from "../lib/dom.js";
import { count, shortDay } from "../lib/format.js";
import { panel } from "../lib/panel.js";
import { linkTo } from "../lib/place.js";
import { badge, heading } from "../lib/widgets.js";
import { robotPanels } from "./models_robots.js";
import { rate, scorePanels } from "./models_scores.js";

/** @typedef {import("../lib/api.js").Row} Row */

/** @type {Record<string, string>} */
const QUESTIONS = {
  bot: "Is it a robot?",
  daypart: "Morning or afternoon?",
  goal: "Will it reach the goal?",
};

/**
 * @param {Row} row Of /v1/models.
 * @param {boolean} isChosen
 */
function targetCard(row, isChosen) {
  const standing = row.reason
    ? badge("not trained")
    : row.beats_floor
      ? badge("beats the floor", "good")
      : badge("does not beat the floor", "warn");
  const href = linkTo(`models/${row.target}`);
  return html(
    "a",
    { class: "target", href, "aria-current": isChosen && "page" },
    html("div", {}, html("h3", {}, QUESTIONS[row.target] ?? row.target), standing),
    row.reason
      ? html("p", { class: "muted name" }, row.reason)
      : [
          html(
            "p",
            {},
            html("strong", {}, rate(row.accuracy)),
            ` right, against a floor of ${rate(row.floor_accuracy)}`,
          ),
          html(
            "p",
            { class: "muted" },
            `${row.model}, on ${count(row.sessions)} sessions, `,
            `${shortDay(row.from)} to ${shortDay(row.to)}`,
          ),
          row.note && html("p", { class: "warn" }, row.note),
        ],
  );
}

/** @param {import("../lib/place.js").Place} place */
export function modelsView({ id, range }) {
  const target = id || "bot";
  return [
    heading("Models", "What can be told about a session from the way that it behaves."),
    panel({
      name: "targets",
      title: "Targets",
      url: apiUrl("models"),
      wide: true,
      note: "The floor is the score of always answering with the commonest class",
      empty: "Nothing has been trained yet. The job trains the models after a day has finished.",
      render: (rows) =>
        html(
          "div",
          { class: "targets" },
          rows.map((row) => targetCard(row, row.target === target)),
        ),
    }),
    scorePanels(target),
    target === "bot" ? robotPanels(range) : [],
  ];
}
