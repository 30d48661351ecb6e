// One target's models: their scores beside the floor, their ROC curves and their mistakes.
import { apiUrl } from "../lib/api.js";
import { chart, color, seriesColor } from "../lib/charts.js";
import { html } from "../lib/dom.js";
import { count, percent } from "../lib/format.js";
import { emptyState, panel } from "../lib/panel.js";
import { currentPlace, linkHere } from "../lib/place.js";
import { badge, table } from "../lib/widgets.js";

/** @typedef {import("../lib/api.js").Row} Row */
/** @typedef {import("../lib/dom.js").Child} Child */

const FLOOR = "majority";
const SHADES = 4;

/** @type {Record<string, string>} */
const MODEL_WORDS = {
  tree: "decision tree",
  knn: "nearest neighbors",
  nb: "naive Bayes",
  bn: "Bayes net",
  boost: "gradient boosting",
  stack: "all five, weighted",
};

const SCORES = [
  ["ROC area", "roc_area"],
  ["Kappa", "kappa"],
  ["MCC", "mcc"],
  ["Precision", "precision"],
  ["Recall", "recall"],
  ["F measure", "f_measure"],
];

/**
 * Models differ by less than the whole percent that shares are shown in elsewhere.
 * @param {number} share
 */
export function rate(share) {
  return `${(100 * share).toFixed(1)}%`;
}

/** @param {number | null} value */
function score(value) {
  return value === null ? "–" : value.toFixed(3).replace("-", "−");
}

/** @param {Row[]} models */
function servedAndFloor(models) {
  const floor = models.find(({ model }) => model === FLOOR) ?? models[0];
  return { served: models.find((row) => row.served) ?? floor, floor };
}

/** @param {Row[]} models */
function verdict(models) {
  const { served, floor } = servedAndFloor(models);
  const guess = `always answering with the commonest class is right ${rate(floor.accuracy)}`;
  if (!models.some((row) => row.beats_floor)) {
    return html(
      "p",
      { class: "verdict warn" },
      `No model beats the floor: ${guess} of the time, and none does reliably better.`,
    );
  }
  return html(
    "p",
    { class: served.beats_floor ? "verdict" : "verdict warn" },
    "The served model, ",
    html("strong", {}, served.model),
    `, is right ${rate(served.accuracy)} `,
    `of the time, while ${guess}. It is ${served.verdict}.`,
  );
}

/** @param {Row[]} models */
function comparison(models) {
  const { floor } = servedAndFloor(models);
  /** @param {Row} row */
  const lead = ({ accuracy, beats_floor: beats }) => {
    const points = 100 * (accuracy - floor.accuracy);
    return html(
      "span",
      { class: beats ? "good" : "muted" },
      `${points < 0 ? "−" : "+"}${Math.abs(points).toFixed(1)} pt`,
    );
  };
  /** @param {Row} row */
  const name = (row) => [
    row.model,
    html("small", { class: "muted" }, MODEL_WORDS[row.model]),
    row.served && badge("served", "good"),
    row === floor && badge("floor"),
  ];
  return [
    verdict(models),
    table(
      [
        { title: "Model", cell: name },
        { title: "Accuracy", number: true, cell: (row) => rate(row.accuracy) },
        { title: "Over floor", number: true, cell: (row) => (row === floor ? "–" : lead(row)) },
        ...SCORES.map(([title, key]) => ({
          title,
          number: true,
          cell: (/** @type {Row} */ row) => score(row[key]),
        })),
      ],
      models.toSorted((a, b) => b.roc_area - a.roc_area),
    ),
  ];
}

/**
 * There are too few colors for the votes, so one is drawn only when it is served.
 * @param {Row[]} models
 */
function rocChart(models) {
  const { served } = servedAndFloor(models);
  const positive = served.per_class[0].class;
  const drawn = [served, ...models.filter((row) => row !== served && row.model in MODEL_WORDS)];
  const curves = drawn.map((row, index) => ({
    label: row.model,
    data: row.per_class[0].roc.map((/** @type {number[]} */ [x, y]) => ({ x, y })),
    borderColor: seriesColor(index),
    backgroundColor: seriesColor(index),
    borderWidth: row === served ? 3 : 1.5,
  }));
  const chance = {
    label: "chance",
    data: [
      { x: 0, y: 0 },
      { x: 1, y: 1 },
    ],
    borderWidth: 1,
    borderDash: [4, 4],
    borderColor: color("muted"),
    backgroundColor: color("muted"),
  };
  /** @param {string} text */
  const axis = (text) => ({
    min: 0,
    max: 1,
    title: { display: true, text },
    ticks: { stepSize: 0.25, callback: percent },
  });
  /** @param {any} item */
  const label = ({ dataset, raw }) =>
    `${dataset.label}: finds ${percent(raw.y)} with ${percent(raw.x)} false alarms`;
  return chart(`ROC curves for the class ${positive}`, {
    type: "scatter",
    data: { datasets: [...curves, chance] },
    options: {
      datasets: { scatter: { showLine: true, pointRadius: 0, clip: 4 } },
      interaction: { mode: "nearest", intersect: false },
      plugins: { legend: { position: "bottom" }, tooltip: { callbacks: { label } } },
      scales: { x: axis(`Others taken for “${positive}”`), y: axis(`“${positive}” found`) },
    },
  });
}

/**
 * It is shaded by its share of its row.
 * @param {number} sessions
 * @param {number} total
 * @param {boolean} isRight
 */
function confusionCell(sessions, total, isRight) {
  const shade = Math.ceil((SHADES * sessions) / total);
  return html(
    "td",
    { class: `${isRight ? "right" : "wrong"} shade-${shade}` },
    html("strong", {}, count(sessions)),
    html("small", {}, rate(sessions / total)),
  );
}

/**
 * @param {Row} row
 * @param {string} caption
 */
function confusionMatrix(row, caption) {
  const { classes, confusion } = /** @type {{classes: string[], confusion: number[][]}} */ (row);
  const rows = confusion.map((cells, actual) => {
    const total = cells.reduce((sum, cell) => sum + cell, 0) || 1;
    const title = html("th", { scope: "row" }, `Is ${classes[actual]}`);
    return html(
      "tr",
      {},
      title,
      cells.map((cell, taken) => confusionCell(cell, total, taken === actual)),
    );
  });
  return html(
    "table",
    { class: "confusion" },
    html("caption", {}, caption),
    html(
      "thead",
      {},
      html(
        "tr",
        {},
        html("td"),
        classes.map((name) => html("th", { scope: "col" }, `Taken for ${name}`)),
      ),
    ),
    html("tbody", {}, rows),
  );
}

/** @param {Row[]} models */
function confusionMatrices(models) {
  const { served, floor } = servedAndFloor(models);
  const chosen = () =>
    models.find(({ model }) => model === currentPlace().query.get("model")) ?? served;
  const matrix = html("div", {}, confusionMatrix(chosen(), ""));
  const select = html(
    "select",
    {
      name: "model",
      onchange: () => {
        history.replaceState(null, "", linkHere({ model: select.value }));
        matrix.replaceChildren(confusionMatrix(chosen(), ""));
      },
    },
    models.map((row) =>
      html(
        "option",
        { value: row.model, selected: row === chosen() },
        row.served ? `${row.model} (served)` : row.model,
      ),
    ),
  );
  return [html("label", {}, "Model ", select), matrix, confusionMatrix(floor, "The floor")];
}

/** @param {string} target */
export function scorePanels(target) {
  const url = apiUrl(`models/${target}`);
  /** @type {[string, string, string, (models: Row[]) => Child][]} */
  const parts = [
    [
      "comparison",
      `Models for “${target}”`,
      "By cross-validation, best ROC area first",
      comparison,
    ],
    ["roc", "ROC curves", "The nearer to the top left corner, the better", rocChart],
    ["confusion", "Confusion matrices", "Sessions, and their share of the row", confusionMatrices],
  ];
  return parts.map(([name, title, note, render]) =>
    panel({
      name,
      title,
      note,
      url,
      wide: render === comparison,
      empty: "Nothing has been trained yet.",
      render: (models) =>
        models[0].reason ? emptyState(`Not trained: ${models[0].reason}.`) : render(models),
    }),
  );
}
