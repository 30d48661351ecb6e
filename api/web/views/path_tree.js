// A list of paths with sparklines. Each opens into its children, which are fetched only then.
import { apiUrl, getObject, getRows } from "../lib/api.js";
import { sparkline } from "../lib/charts.js";
import { html } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { emptyState, panel } from "../lib/panel.js";
import { linkTo } from "../lib/place.js";
import { shownDays, totalSessions } from "./path_parts.js";

/** @typedef {import("../lib/api.js").Row} Row */
/** @typedef {import("../lib/api.js").Query} Query */
/** @typedef {import("../lib/place.js").Place["range"]} Range */
/** @typedef {{paths: Row[], next: string}} Batch */

/**
 * @typedef {object} Branch
 * @property {Query} filter For /v1/paths.
 * @property {Range} range
 * @property {Set<string>} opened What the user has unfolded, which a refresh unfolds again.
 * @property {string} key Tells this branch from others in `opened`.
 */

const BATCH = 15;

/**
 * @param {Branch} branch
 * @param {string | null} cursor
 * @returns {Promise<Batch>} Each path has its `curve`, and its `sessions` on the days shown.
 */
async function loadBatch({ filter, range }, cursor) {
  const [{ items, next }, days] = await Promise.all([
    getObject(apiUrl("paths", { ...filter, limit: BATCH, cursor })),
    shownDays(range),
  ]);
  const listed = /** @type {Row[]} */ (items);
  const path = listed.map(({ id }) => id);
  const points = path.length
    ? await getRows(apiUrl("history", { of: "paths", path, ...days }))
    : [];
  const curves = Map.groupBy(points, ({ id }) => id);
  const paths = listed.map((row) => {
    const own = curves.get(row.id) ?? [];
    return { ...row, sessions: totalSessions(own), curve: own.map(({ support }) => support) };
  });
  return { paths, next };
}

/**
 * Stands in a list until the batch is there.
 * @param {Branch} branch
 * @param {string | null} cursor
 * @param {boolean} [takesFocus]
 * @returns {HTMLElement}
 */
function pendingBatch(branch, cursor, takesFocus) {
  const item = html("li", { class: "path-note muted", "aria-busy": "true" }, "Loading…");
  loadBatch(branch, cursor)
    .then(
      (batch) => {
        const items = batchItems(branch, batch);
        if (!items.length) item.textContent = "No tracked path goes on from here.";
        else item.replaceWith(...items);
        const link = items.length > 0 && items[0].querySelector("a");
        if (takesFocus && link) link.focus({ preventScroll: true });
      },
      (error) => {
        const retry = () => item.replaceWith(pendingBatch(branch, cursor, true));
        item.replaceChildren(
          html("span", { class: "bad", role: "alert" }, error.message),
          " ",
          html("button", { onclick: retry }, "Try again"),
        );
      },
    )
    .finally(() => item.removeAttribute("aria-busy"));
  return item;
}

/**
 * @param {Branch} branch
 * @param {string} cursor
 */
function moreItem(branch, cursor) {
  const key = `${branch.key}@${cursor}`;
  if (branch.opened.has(key)) return pendingBatch(branch, cursor);
  const item = html(
    "li",
    { class: "path-note" },
    html(
      "button",
      {
        onclick: () => {
          branch.opened.add(key);
          item.replaceWith(pendingBatch(branch, cursor, true));
        },
      },
      "Show more",
    ),
  );
  return item;
}

/**
 * @param {Row} path
 * @param {boolean} isWhole Otherwise the pages before the last are told by its place in the tree.
 */
function pathRow(path, isWhole) {
  const name = isWhole ? path.pages.join(" › ") : path.pages[path.depth - 1];
  const cluster =
    path.cluster &&
    html(
      "a",
      {
        class: "badge",
        href: linkTo(`clusters/${path.cluster}`),
        "aria-label": `The cluster of ${path.path}`,
      },
      "cluster",
    );
  return [
    html("span", { class: "name" }, html("a", { href: linkTo(`paths/${path.id}`) }, name), cluster),
    path.curve.length ? sparkline(path.curve) : html("span"),
    html("span", { class: "number" }, count(path.sessions)),
  ];
}

/**
 * @param {Branch} branch
 * @param {Row} path
 */
function pathItem(branch, path) {
  const { opened } = branch;
  const key = `${branch.key}/${path.id}`;
  const children = html("ul");
  const toggle = html("button", { class: "path-toggle", "aria-label": `Paths after ${path.path}` });
  const show = () => {
    toggle.setAttribute("aria-expanded", String(opened.has(key)));
    children.hidden = !opened.has(key);
    if (opened.has(key) && !children.firstChild) {
      children.append(pendingBatch({ ...branch, key, filter: { parent: path.id } }, null));
    }
  };
  toggle.addEventListener("click", () => {
    if (!opened.delete(key)) opened.add(key);
    show();
  });
  show();
  const row = html("div", { class: "path-row" }, toggle, pathRow(path, "q" in branch.filter));
  return html("li", {}, row, children);
}

/**
 * @param {Branch} branch
 * @param {Batch} batch
 * @returns {HTMLElement[]}
 */
function batchItems(branch, { paths, next }) {
  const items = paths.map((path) => pathItem(branch, path));
  return next ? [...items, moreItem(branch, next)] : items;
}

/**
 * @param {{name: string, title: string, filter: Query, empty: string}} options
 * @param {Range} range
 */
export function treePanel({ name, title, filter, empty }, range) {
  const root = { filter, range, opened: new Set(), key: "" };
  return panel({
    name,
    title,
    url: apiUrl("paths", filter),
    note:
      range.from || range.to
        ? "On the chosen days; the busiest of the whole window come first"
        : "Busiest first, each with its share of the sessions by day",
    load: () => loadBatch(root, null),
    render: (batch) =>
      batch.paths.length === 0
        ? emptyState(empty)
        : [
            html(
              "div",
              { class: "path-row path-titles muted" },
              html("span", {}, "Path"),
              html("span", {}, "Trend"),
              html("span", { class: "number" }, "Sessions"),
            ),
            html("ul", { class: "path-tree" }, batchItems(root, batch)),
          ],
  });
}
