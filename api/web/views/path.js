// One tracked path, or any sequence of pages and globs: its curve, and what comes before and after.
import { apiUrl, getObject, getRows } from "../lib/api.js";
import { dayChart } from "../lib/charts.js";
import { html, nodes } from "../lib/dom.js";
import { count, percent, shortDay } from "../lib/format.js";
import { emptyState, panel } from "../lib/panel.js";
import { linkTo } from "../lib/place.js";
import { heading, pageLink, table, tile } from "../lib/widgets.js";
import { funnelPanel } from "./funnel.js";
import { shareBar, shownDays, totalSessions } from "./path_parts.js";
import { treePanel } from "./path_tree.js";

/** @typedef {import("../lib/api.js").Row} Row */
/** @typedef {import("../lib/place.js").Place} Place */

const MOVES_SHOWN = 8;
const MOVES_FETCHED = 1000;
const NAMESAKES_FETCHED = 1000;

const SIDES = [
  { title: "Previous pages", inner: "previous", outer: "entry", words: "Began the visit" },
  { title: "Next pages", inner: "next", outer: "exit", words: "Ended the visit" },
];

/**
 * Walks down the tree to the path with these pages.
 * @param {string[]} pages
 * @returns {Promise<Row | undefined>}
 */
async function findTracked(pages) {
  /** @type {Row | undefined} */
  let path;
  for (const page of pages) {
    const query = { parent: path?.id ?? "", q: page, limit: NAMESAKES_FETCHED };
    /** @type {Row[]} */
    const namesakes = await getRows(apiUrl("paths", query));
    path = namesakes.find((row) => row.pages[row.depth - 1] === page);
    if (!path) break;
  }
  return path;
}

/** @param {string[]} pages */
function breadcrumb(pages) {
  const before = pages
    .slice(0, -1)
    .map((page, index) =>
      html("a", { href: linkTo("paths", { page: pages.slice(0, index + 1) }) }, page),
    );
  return html(
    "nav",
    { class: "breadcrumb name", "aria-label": "Breadcrumb" },
    html("a", { href: linkTo("paths") }, "Paths"),
    before,
    html("span", { class: "muted", "aria-current": "page" }, pages.at(-1)),
  );
}

/**
 * @param {Row | undefined} path
 * @param {Row | null} cluster
 */
function clusterTile(path, cluster) {
  if (!cluster) {
    return tile("Cluster", "None", path ? "It moves with no group" : "It is not a tracked path");
  }
  const link = html(
    "a",
    { class: "name", href: linkTo(`clusters/${cluster.id}`), title: cluster.label },
    cluster.label,
  );
  return tile("Cluster", `${count(cluster.size)} paths`, link);
}

/**
 * @param {Row[]} days
 * @param {HTMLElement} lastTile
 */
function renderCurve(days, lastTile) {
  const sessions = totalSessions(days);
  if (!sessions) return emptyState("No session saw this on these days.");
  const busiest = days.reduce((most, day) => (day.sessions > most.sessions ? day : most));
  const share = days.reduce((sum, day) => sum + day.support, 0) / days.length;
  const span = `${shortDay(days[0].day)} to ${shortDay(days[days.length - 1].day)}`;
  return [
    html(
      "div",
      { class: "tiles" },
      tile("Sessions", count(sessions), span),
      tile("Sessions a day", count(sessions / days.length), `${percent(share)} of the site's`),
      tile("Busiest day", count(busiest.sessions), shortDay(busiest.day)),
      lastTile,
    ),
    dayChart("Sessions by day", [{ label: "Sessions", rows: days, column: "sessions" }]),
  ];
}

/**
 * @param {string[]} pages
 * @param {Row | undefined} path
 * @param {Place["range"]} range
 */
function curvePanel(pages, path, range) {
  /** @param {Place["range"]} days */
  const urlFor = (days) =>
    path ? apiUrl(`paths/${path.id}/history`, days) : apiUrl("support", { page: pages, ...days });
  const loadCluster = async () => {
    const { cluster } = path ? await getObject(apiUrl(`paths/${path.id}`)) : { cluster: null };
    return cluster && getObject(apiUrl(`clusters/${cluster}`));
  };
  return panel({
    name: "curve",
    title: "Sessions by day",
    url: urlFor(range),
    wide: true,
    note: pages.length > 1 ? "Those that saw these pages in order, whatever lay between" : "",
    load: () => Promise.all([shownDays(range).then(urlFor).then(getRows), loadCluster()]),
    render: ([days, cluster]) => renderCurve(days, clusterTile(path, cluster)),
  });
}

/**
 * @param {Row[]} moves
 * @param {typeof SIDES[0]} side
 * @param {string} page
 */
function sideTable(moves, { title, inner, outer, words }, page) {
  /** @param {Row} move */
  const name = (move) =>
    move.direction === inner
      ? pageLink(move.page)
      : [html("em", {}, words), move.page !== page && [" at ", pageLink(move.page)]];
  return table(
    [
      { title, cell: (move) => [html("div", {}, name(move)), shareBar(move.share)] },
      { title: "Sessions", number: true, cell: (move) => count(move.sessions) },
      { title: "Share", number: true, cell: (move) => percent(move.share) },
    ],
    moves.filter(({ direction }) => [inner, outer].includes(direction)).slice(0, MOVES_SHOWN),
  );
}

/**
 * @param {string} page
 * @param {Place["range"]} range
 */
function transitionsPanel(page, range) {
  return panel({
    name: "transitions",
    title: "Before and after",
    note: `Of all the sessions that saw ${page}`,
    url: apiUrl("transitions", { ...range, page, limit: MOVES_FETCHED }),
    wide: true,
    empty: "No session saw this page on these days.",
    render: (moves) =>
      html(
        "div",
        { class: "path-sides" },
        SIDES.map((side) => sideTable(moves, side, page)),
      ),
  });
}

/**
 * What is not tracked has no children, so paths that have some of its text stand in for them.
 * @param {string} page
 * @param {Row | undefined} path
 * @param {Place["range"]} range
 */
function relativesPanel(page, path, range) {
  const [q] = page.split("*").sort((a, b) => b.length - a.length);
  return treePanel(
    path
      ? {
          name: "children",
          title: "Paths that go on from here",
          filter: { parent: path.id },
          empty: "No tracked path goes on from here.",
        }
      : {
          name: "related",
          title: `Tracked paths with “${q}”`,
          filter: { q },
          empty: "There are none.",
        },
    range,
  );
}

/**
 * The rest depends on which path this is, so a first panel looks it up and then gives way.
 * @param {Place} place
 */
export function pathView({ id, query, range }) {
  const asked = query.getAll("page").filter(Boolean);
  const url = id ? apiUrl(`paths/${id}`) : apiUrl("support", { page: asked });
  const title = html(
    "div",
    { class: "path-title" },
    breadcrumb(id ? [id] : asked),
    heading(id ? "Path" : asked.join(" › ")),
  );
  const lookup = panel({
    name: "path",
    title: "Path",
    url,
    wide: true,
    noCsv: true,
    load: () => (id ? getObject(url) : findTracked(asked)),
    render: (path) => {
      const pages = path?.pages ?? asked;
      const last = pages.at(-1);
      title.replaceChildren(breadcrumb(pages), heading(pages.join(" › ")));
      lookup.replaceWith(
        ...nodes([
          curvePanel(pages, path, range),
          transitionsPanel(last, range),
          html(
            "div",
            { class: "path-layout" },
            relativesPanel(last, path, range),
            funnelPanel(pages),
          ),
        ]),
      );
      return null;
    },
  });
  return [title, lookup];
}
