// How the clusters came and went, and what they were on any earlier day.
import { emptyState, panel } from "../lib/panel.js";
import { currentPlace, linkHere } from "../lib/place.js";
import { heading } from "../lib/widgets.js";
import { cardsPanel } from "./clusters.js";
import { clustersOf, dailyRuns, lastSeen } from "./clusters_data.js";
import { paged } from "../lib/paging.js";
import { eventsPanel, eventsUrl, wholeDaysOfEvents } from "./drift_events.js";
import { described, toLanes } from "./drift_lanes.js";
import { drawTimeline } from "./drift_timeline.js";

/** @typedef {import("../lib/api.js").Row} Row */
/** @typedef {import("../lib/place.js").Place} Place */
/** @typedef {import("./drift_lanes.js").Lane} Lane */

const LANES_SHOWN = 20;
const EVENTS_SHOWN = 8;
const MOST_RUNS = 400;

/**
 * Clusters that have ended take their labels from the last run that had them.
 * @param {Lane[]} lanes
 * @param {Row[]} runs Newest first.
 */
function labelled(lanes, runs) {
  /** @type {Record<string, Promise<Row[]>>} */
  const fetched = {};
  /** @type {typeof clustersOf} */
  const once = (run) => (fetched[String(run)] ??= clustersOf(run));
  return Promise.all(
    lanes.map(async (lane) => {
      if (lane.label) return lane;
      const end = lane.lives[lane.lives.length - 1].to;
      const cluster = await lastSeen(
        lane.id,
        runs.filter(({ day }) => !end || day < end),
        once,
      );
      return described({ ...lane, label: lane.id }, cluster, lane.lives[0].from);
    }),
  );
}

/**
 * @param {Place["range"]} range
 * @param {import("../lib/paging.js").Page} page
 */
async function loadTimeline(range, { start, end }) {
  const [history, { events, knownAfter }] = await Promise.all([
    dailyRuns({ to: range.to, limit: MOST_RUNS }),
    wholeDaysOfEvents(range),
  ]);
  const runs = history.filter(({ day }) => day > knownAfter && day >= (range.from ?? ""));
  if (!runs.length) return null;
  const firstDay = runs[runs.length - 1].day;
  const shown = events.filter(({ day }) => day >= firstDay && day <= runs[0].day);
  const lanes = toLanes(shown, await clustersOf(runs[0].id), firstDay);
  return { runs, total: lanes.length, lanes: await labelled(lanes.slice(start, end), history) };
}

/**
 * @param {Place["range"]} range
 * @param {(run: string | null) => void} choose
 */
function timelinePanel(range, choose) {
  return paged("lanes", LANES_SHOWN, (page) =>
    panel({
      name: "timeline",
      title: "Timeline",
      url: eventsUrl(range),
      wide: true,
      note: "A lane for each cluster, the most recently changed first",
      load: () => loadTimeline(range, page),
      render(found) {
        if (!found) return emptyState("These days have no run. It takes a few finished days.");
        if (!found.total) return emptyState("No run on these days found a cluster.");
        const chosen = currentPlace().query.get("run");
        return [drawTimeline(found.lanes, found.runs, chosen, choose), page.controls(found.total)];
      },
    }),
  );
}

/**
 * Only the cards change, so the slider keeps the focus.
 * @param {string | null} run
 */
function showDay(run) {
  history.replaceState(null, "", linkHere({ run, cards: null }));
  const cards = document.querySelector('[data-name="clusters"]');
  if (cards) cards.replaceWith(statePanel(currentPlace()));
}

/** @param {Place} place */
function statePanel({ query, range }) {
  return cardsPanel("Clusters on that day", query.get("run"), range);
}

/** @param {Place} place */
export function driftView(place) {
  return [
    heading("Drift", "How the clusters came and went"),
    timelinePanel(place.range, showDay),
    statePanel(place),
    eventsPanel(place.range, EVENTS_SHOWN),
  ];
}
