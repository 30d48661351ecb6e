// The clusters of a run, each as a card with its curve.
import { apiUrl, getObject, getRows } from "../lib/api.js";
import { sparkline } from "../lib/charts.js";
import { html } from "../lib/dom.js";
import { counted, percent, shortDay } from "../lib/format.js";
import { emptyState, panel } from "../lib/panel.js";
import { linkTo } from "../lib/place.js";
import { badge, heading } from "../lib/widgets.js";
import { clusterPage } from "./cluster.js";
import { clustersOf, withCurves } from "./clusters_data.js";
import { paged } from "../lib/paging.js";

/** @typedef {import("../lib/api.js").Row} Row */
/** @typedef {import("../lib/place.js").Place} Place */
/** @typedef {import("../lib/paging.js").Page} Page */

const CARDS_SHOWN = 24;

/** @param {Row[]} curve */
function smallChart(curve) {
  if (!curve.length) return emptyState("The run has none of these days.");
  const supports = curve.map(({ support }) => support);
  return html(
    "div",
    {},
    sparkline(supports),
    html(
      "p",
      { class: "axis muted" },
      html("span", {}, shortDay(curve[0].day)),
      html("span", {}, `peak ${percent(Math.max(...supports))}`),
      html("span", {}, shortDay(curve[curve.length - 1].day)),
    ),
  );
}

/**
 * @param {Row} cluster With its `curve`.
 * @param {string | null} run
 */
function card({ id, label, shape, size, sessions, automated, curve }, run) {
  return html(
    "li",
    {},
    html(
      "a",
      { class: "cluster-card", href: linkTo(`clusters/${id}`, { run }) },
      html("h3", { title: label }, label),
      html("p", { class: "shape" }, shape, " ", automated && badge("automated", "warn")),
      smallChart(curve),
      html("p", { class: "muted" }, `${counted(size, "path")} · ${counted(sessions, "session")}`),
    ),
  );
}

/**
 * @param {string | null} chosen A run's id, or null for the last one in the range.
 * @param {Place["range"]} range
 * @param {Page} page
 */
async function loadCards(chosen, range, { start, end }) {
  const run = chosen
    ? await getObject(apiUrl(`runs/${encodeURIComponent(chosen)}`))
    : (await getRows(apiUrl("runs", { to: range.to, limit: 1 })))[0];
  if (!run) return null;
  const [clusters, points] = await Promise.all([
    clustersOf(run.id),
    getRows(apiUrl("history", { ...range, run: run.id })),
  ]);
  return { run, clusters: withCurves(points, clusters.slice(start, end)) };
}

/** @param {Row} run */
function summary({ day, clusters, members, paths }) {
  return html(
    "p",
    { class: "run-summary" },
    html("strong", {}, `As of ${day}`),
    `: ${counted(clusters, "cluster")} with ${counted(members, "path")}, `,
    `of ${counted(paths, "path")} looked at.`,
  );
}

/**
 * @param {string} title
 * @param {string | null} run Null for the last one in the range.
 * @param {Place["range"]} range
 */
export function cardsPanel(title, run, range) {
  return paged("cards", CARDS_SHOWN, (page) =>
    panel({
      name: "clusters",
      title,
      wide: true,
      url: apiUrl("clusters", { run }),
      note: "Share of each day's sessions, busiest first",
      load: () => loadCards(run, range, page),
      render(found) {
        if (!found) return emptyState("There is no run yet. Clusters need a few finished days.");
        if (found.run.reason) {
          return emptyState(`The run of ${found.run.day} found no cluster: ${found.run.reason}`);
        }
        const linked = run || (range.to && found.run.id);
        return [
          summary(found.run),
          html(
            "ul",
            { class: "cluster-cards" },
            found.clusters.map((each) => card(each, linked)),
          ),
          page.controls(found.run.clusters),
        ];
      },
    }),
  );
}

/** @param {Place} place */
export function clustersView(place) {
  if (place.id) return clusterPage(place);
  return [
    heading("Clusters", "Groups of visitor paths that rise and fall together"),
    cardsPanel("All clusters", place.query.get("run"), place.range),
  ];
}
