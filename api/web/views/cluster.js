// One cluster: its curve, its members, why it changed and what happened to it.
import { apiUrl, getObject, getRows } from "../lib/api.js";
import { dayChart, sparkline } from "../lib/charts.js";
import { html } from "../lib/dom.js";
import { addDays, count, percent, shortDay, signed } from "../lib/format.js";
import { emptyState, panel } from "../lib/panel.js";
import { linkTo } from "../lib/place.js";
import { badge, heading, table, tile } from "../lib/widgets.js";
import { subtreesPanel } from "./cluster_subtrees.js";
import { findCluster, withCurves } from "./clusters_data.js";
import { paged } from "../lib/paging.js";
import { eventsPanel } from "./drift_events.js";

/** @typedef {import("../lib/api.js").Row} Row */
/** @typedef {import("../lib/place.js").Place} Place */

/**
 * @typedef {object} Subject
 * @property {Row} cluster
 * @property {Row} seenBy The run that `cluster` comes from.
 * @property {boolean} ended The run that was asked for does not have it.
 * @property {string | null} run For the API; null follows the latest.
 * @property {Place["range"]} range
 */

const WEEK = 7;
const MEMBERS_SHOWN = 10;
const CAUSES_PER_DIMENSION = 2;
const EVENTS_SHOWN = 10;

/** @type {Record<string, string>} */
const DIMENSIONS = {
  referrer: "Referrer",
  entry: "First page",
  agent: "Browser",
  assets: "Assets",
  status: "Status",
};

/** @param {Subject} subject */
function title({ cluster, seenBy, ended, run }) {
  return heading(cluster.label, [
    html("a", { href: linkTo("clusters", { run: ended ? null : run }) }, "All clusters"),
    cluster.shape && ` · ${cluster.shape}`,
    " · ",
    html("time", { class: "number" }, `as of ${seenBy.day}`),
    " ",
    ended && badge("its last run", "warn"),
  ]);
}

/** @param {Subject} subject */
function curvePanel({ cluster: { id }, run, range }) {
  const url = apiUrl(`clusters/${id}/history`, { ...range, run });
  const load = () => Promise.all([getObject(apiUrl(`clusters/${id}`, { run })), getRows(url)]);
  return panel({
    name: "curve",
    title: "Curve",
    note: "Its share of each day's sessions",
    url,
    wide: true,
    load,
    render: ([cluster, rows]) => [
      html(
        "div",
        { class: "tiles" },
        tile("Paths", count(cluster.size)),
        tile("Sessions", count(cluster.sessions)),
        tile("Look automated", percent(cluster.bot_share)),
        tile("First seen", shortDay(cluster.first_seen)),
      ),
      rows.length
        ? dayChart("Support by day", [{ label: "Support", rows, column: "support" }], percent)
        : emptyState("The run has none of these days."),
    ],
  });
}

/** @type {import("../lib/widgets.js").Column[]} */
const MEMBER_COLUMNS = [
  { title: "Path", cell: ({ id, path }) => html("a", { href: linkTo(`paths/${id}`) }, path) },
  {
    title: "Curve",
    cell: ({ curve }) =>
      curve.length ? sparkline(curve.map((/** @type {Row} */ point) => point.support)) : "–",
  },
  { title: "Sessions", number: true, cell: ({ sessions }) => count(sessions) },
];

/** @param {Subject} subject */
function membersPanel({ cluster, seenBy, run, range }) {
  const route = `clusters/${cluster.id}/members`;
  const to = range.to || (range.from && range.from > seenBy.day ? null : seenBy.day);
  const from = range.from || (to && to < seenBy.first_day ? null : seenBy.first_day);
  return paged("members", MEMBERS_SHOWN, ({ start, controls }) =>
    panel({
      name: "members",
      title: "Members",
      note: "Busiest first, each curve on its own scale",
      url: apiUrl(route, { run }),
      async load() {
        const query = { run, limit: MEMBERS_SHOWN, cursor: start || null };
        const members = await getRows(apiUrl(route, query));
        const curves = apiUrl("history", {
          of: "paths",
          path: members.map(({ id }) => id),
          from,
          to,
        });
        return withCurves(members.length ? await getRows(curves) : [], members);
      },
      render: (members) => [table(MEMBER_COLUMNS, members), controls(cluster.size)],
    }),
  );
}

/**
 * The largest of each dimension: one with many values would crowd out the others.
 * @param {Row[]} factors Largest first.
 */
function leadingCauses(factors) {
  return Object.keys(DIMENSIONS).flatMap((name) =>
    factors
      .filter(({ dimension, change }) => dimension === name && change !== 0)
      .slice(0, CAUSES_PER_DIMENSION),
  );
}

/** @type {import("../lib/widgets.js").Column[]} */
const CAUSE_COLUMNS = [
  {
    title: "Sessions with",
    cell: ({ dimension, value }) => [
      html("span", { class: "dimension muted" }, DIMENSIONS[dimension]),
      " ",
      value,
    ],
  },
  { title: "Before", number: true, cell: ({ before }) => count(before) },
  { title: "After", number: true, cell: ({ after }) => count(after) },
  {
    title: "Change",
    number: true,
    cell: ({ change }) => badge(signed(change), change > 0 ? "good" : "bad"),
  },
];

/** @param {Subject} subject */
function causesPanel({ cluster, seenBy, run, range }) {
  const to = range.to || (range.from && range.from > seenBy.day ? range.from : seenBy.day);
  const from = range.from || addDays(to, 1 - WEEK);
  const url = apiUrl("explain", { cluster: cluster.id, run, from, to });
  return panel({
    name: "causes",
    title: "Causes",
    url,
    note: `Sessions a day, ${shortDay(from)} to ${shortDay(to)}, against as many days before`,
    load: async () => leadingCauses(await getRows(url)),
    empty: "There is no change to explain on these days.",
    render: (causes) => table(CAUSE_COLUMNS, causes),
  });
}

/**
 * @param {Place} place
 * @returns {Promise<Subject | null>}
 */
async function loadSubject({ id, query, range }) {
  const found = await findCluster(id, query.get("run"));
  if (!found) return null;
  const seenBy = await getObject(apiUrl(`runs/${found.cluster.run}`));
  return { ...found, seenBy, range, run: found.ended ? seenBy.id : query.get("run") };
}

/**
 * The panels depend on which run has the cluster, so one stands in until that is known.
 * @param {Place} place
 */
export function clusterPage(place) {
  const interimTitle = heading("Cluster", html("a", { href: linkTo("clusters") }, "All clusters"));
  const standIn = panel({
    name: "cluster",
    title: "Curve",
    url: apiUrl(`clusters/${place.id}`),
    wide: true,
    noCsv: true,
    load: () => loadSubject(place),
    render(subject) {
      if (!subject) return emptyState("There is no such cluster.");
      const { cluster, run, range } = subject;
      interimTitle.replaceWith(title(subject));
      standIn.replaceWith(
        curvePanel(subject),
        membersPanel(subject),
        causesPanel(subject),
        eventsPanel({ ...range, cluster: cluster.id }, EVENTS_SHOWN),
        subtreesPanel(cluster, run),
      );
      return null;
    },
  });
  return [interimTitle, standIn];
}
