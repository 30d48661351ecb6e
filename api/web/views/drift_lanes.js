// Works out from the events when each cluster was alive.
import { endedBy } from "./clusters_data.js";

/** @typedef {import("../lib/api.js").Row} Row */

/**
 * @typedef {object} Lane
 * @property {string} id
 * @property {string} label Empty for a cluster that the last run does not have.
 * @property {{from: string, to: string | null}[]} lives The last has no `to` if it goes on.
 * @property {Row[]} events Those that are marked on this lane, oldest first.
 */

/**
 * A merge is marked on the lane that it ends.
 * @param {Row} event
 * @returns {string}
 */
export function markedOn(event) {
  return endedBy(event) ?? event.cluster;
}

/**
 * @param {Lane} lane
 * @param {Row} event One that names it.
 * @param {string} firstDay
 */
function follow({ id, lives }, event, firstDay) {
  const begins = event.cluster === id && ["born", "split"].includes(event.kind);
  const last = lives.at(-1);
  if (!last) lives.push({ from: begins ? event.day : firstDay, to: null });
  else if (last.to && begins) lives.push({ from: event.day, to: null });
  if (endedBy(event) === id) lives[lives.length - 1].to = event.day;
}

/**
 * A cluster of the first run, or one too small to be announced, has no birth to start from.
 * @param {Lane} lane
 * @param {Row | null | undefined} cluster Its row, if that is known.
 * @param {string} firstDay
 * @returns {Lane}
 */
export function described(lane, cluster, firstDay) {
  if (!cluster) return lane;
  const [first = { from: firstDay, to: null }, ...later] = lane.lives;
  const from = cluster.first_seen > first.from ? cluster.first_seen : first.from;
  return { ...lane, label: cluster.label, lives: [{ ...first, from }, ...later] };
}

/**
 * Those with the latest events come first, so the first page has the news.
 * @param {Row[]} events Newest first.
 * @param {Row[]} clusters Of the last run.
 * @param {string} firstDay Where the timeline starts.
 * @returns {Lane[]}
 */
export function toLanes(events, clusters, firstDay) {
  const present = new Map(clusters.map((cluster) => [cluster.id, cluster]));
  /** @param {Row} event */
  const named = (event) => [event.cluster, event.related].filter(Boolean);
  const ids = new Set([...events.flatMap(named), ...present.keys()]);
  /** @type {Record<string, Lane>} */
  const lanes = {};
  for (const id of ids) lanes[id] = { id, label: "", lives: [], events: [] };
  for (const event of events.toReversed()) {
    for (const id of named(event)) follow(lanes[id], event, firstDay);
    lanes[markedOn(event)].events.push(event);
  }
  return [...ids].map((id) => described(lanes[id], present.get(id), firstDay));
}
