// The funnel builder. Its steps are the `step` values of the URL.
import { apiUrl, getRows } from "../lib/api.js";
import { html } from "../lib/dom.js";
import { count, percent } from "../lib/format.js";
import { panel } from "../lib/panel.js";
import { pageLink } from "../lib/widgets.js";
import { shareBar, steeredPanel } from "./path_parts.js";

/** @typedef {import("../lib/api.js").Row} Row */
/** @typedef {import("../lib/place.js").Place["range"]} Range */
/** @typedef {(steps: string[]) => void} SetSteps */

const MAX_STEPS = 20;
const SUGGESTED = 5;

/**
 * The busiest pages for a first step, and after that the pages most often seen next.
 * @param {string[]} steps
 * @param {Range} range
 * @returns {Promise<string[]>}
 */
async function suggest(steps, range) {
  if (steps.length >= MAX_STEPS) return [];
  if (!steps.length) {
    return (await getRows(apiUrl("paths", { parent: "", limit: SUGGESTED }))).map(
      (row) => row.path,
    );
  }
  const moves = await getRows(apiUrl("transitions", { ...range, page: steps.slice(-1) }));
  return moves
    .filter((move) => move.direction === "next" && !steps.includes(move.page))
    .slice(0, SUGGESTED)
    .map((move) => move.page);
}

/**
 * @param {string[]} steps
 * @param {Row[]} rows None when the API could not count these steps.
 * @param {SetSteps} setSteps
 */
function stepList(steps, rows, setSteps) {
  return html(
    "ol",
    { class: "funnel" },
    steps.map((page, index) => {
      const row = rows[index];
      const remove = html(
        "button",
        {
          class: "quiet",
          "aria-label": `Remove step ${index + 1}, ${page}`,
          onclick: () => setSteps(steps.filter((_, other) => other !== index)),
        },
        "Remove",
      );
      return html(
        "li",
        {},
        html("div", {}, html("span", { class: "badge muted" }, index + 1), pageLink(page), remove),
        row && [
          shareBar(row.conversion),
          html(
            "p",
            {},
            html(
              "span",
              {},
              html("strong", {}, count(row.sessions)),
              ` · ${percent(row.conversion)}`,
            ),
            row.lost > 0 && html("span", { class: "muted" }, `${count(row.lost)} lost`),
          ),
        ],
      );
    }),
  );
}

/**
 * @param {string[]} steps
 * @param {{rows: Row[], suggested: string[]}} data
 * @param {SetSteps} setSteps
 */
function renderFunnel(steps, { rows, suggested }, setSteps) {
  const buttons = suggested.map((page) =>
    html("button", { class: "name", onclick: () => setSteps([...steps, page]) }, page),
  );
  return [
    steps.length > 0 && stepList(steps, rows, setSteps),
    steps.length > 0 &&
      !rows.length &&
      html(
        "p",
        { class: "warn" },
        "No one took the first step on these days, or a step names a page that no one viewed.",
      ),
    !steps.length &&
      html(
        "p",
        { class: "muted" },
        "Add the steps that you hope people take, and see where they leave.",
      ),
    buttons.length > 0 &&
      html(
        "div",
        { class: "funnel-suggestions" },
        html("p", { class: "muted" }, steps.length ? "Often next" : "Start from"),
        buttons,
      ),
  ];
}

/** @param {string[]} defaults The steps until the URL has some. */
export function funnelPanel(defaults) {
  return steeredPanel(({ query, range }, steer) => {
    const given = query.has("step") ? query.getAll("step") : defaults;
    const steps = given.filter(Boolean).slice(0, MAX_STEPS);
    /** @type {SetSteps} */
    const setSteps = (chosen) => steer({ step: chosen.length ? chosen : "" });
    const isFull = steps.length === MAX_STEPS;
    const input = html("input", {
      name: "step",
      required: true,
      readonly: isFull,
      "aria-label": "Next step of the funnel",
      placeholder: isFull ? `At most ${MAX_STEPS} steps` : "A page, or a glob such as /docs/*",
      autocapitalize: "off",
      spellcheck: "false",
    });
    const url = apiUrl("funnel", { ...range, page: steps });
    const section = panel({
      name: "funnel",
      title: "Funnel",
      note: "Sessions that took each step, in order",
      url,
      load: async () => {
        const [rows, suggested] = await Promise.all([
          steps.length ? getRows(url) : [],
          suggest(steps, range),
        ]);
        return { rows, suggested };
      },
      render: (data) => renderFunnel(steps, data, setSteps),
    });
    section.classList.toggle("without-steps", !steps.length);
    const submit = () => input.value.trim() && setSteps([...steps, input.value.trim()]);
    return { section, input, label: "Add step", submit };
  });
}
