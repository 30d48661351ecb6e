// What the views of clusters need to know about runs.
import { apiUrl, getRows } from "../lib/api.js";

/** @typedef {import("../lib/api.js").Row} Row */

/** A cluster is declared dead after at most 18 runs without it. */
const RUNS_SEARCHED = 20;
const MOST_ROWS = 100000;

/**
 * The newest run of each day, newest first.
 * @param {import("../lib/api.js").Query} query
 */
export async function dailyRuns(query) {
  const runs = await getRows(apiUrl("runs", query));
  return runs.filter((run, index, all) => index === 0 || run.day !== all[index - 1].day);
}

/** @param {string | null} run Null for the latest. */
export function clustersOf(run) {
  return getRows(apiUrl("clusters", { run, limit: MOST_ROWS }));
}

/**
 * The cluster that an event puts an end to, if any.
 * @param {Row} event
 * @returns {string | null}
 */
export function endedBy({ kind, cluster, related }) {
  if (kind === "merged") return related;
  return kind === "died" ? cluster : null;
}

/**
 * A cluster as the last run that had it saw it.
 * @param {string} id
 * @param {Row[]} runs Newest first.
 * @param {typeof clustersOf} [load]
 * @returns {Promise<Row | null>}
 */
export async function lastSeen(id, runs, load = clustersOf) {
  for (const run of runs.slice(0, RUNS_SEARCHED)) {
    const cluster = (await load(run.id)).find((each) => each.id === id);
    if (cluster) return cluster;
  }
  return null;
}

/**
 * Looks in the chosen run, and failing that in those before the cluster's end.
 * @param {string} id
 * @param {string | null} run
 * @returns {Promise<{cluster: Row, ended: boolean} | null>}
 */
export async function findCluster(id, run) {
  const present = (await clustersOf(run)).find((each) => each.id === id);
  if (present) return { cluster: present, ended: false };
  if (!/^[0-9a-f]{16}$/.test(id)) return null;
  const [last] = await getRows(apiUrl("drift", { cluster: id, sort: "-time", limit: 1 }));
  const to = last && endedBy(last) === id ? last.day : null;
  const cluster = await lastSeen(id, await dailyRuns({ to }));
  return cluster && { cluster, ended: true };
}

/**
 * @param {Row[]} points Rows of /v1/history.
 * @param {Row[]} owners Clusters or paths.
 * @returns {Row[]} The owners, each with its `curve`.
 */
export function withCurves(points, owners) {
  const curves = Map.groupBy(points, ({ id }) => id);
  return owners.map((owner) => ({ ...owner, curve: curves.get(owner.id) ?? [] }));
}
