// The first screen: how much traffic, what changed and why, what is broken.
import { apiUrl, getObject, getRows } from "../lib/api.js";
import { dayChart } from "../lib/charts.js";
import { html } from "../lib/dom.js";
import {
  addDays,
  count,
  counted,
  daysBetween,
  moment,
  percent,
  shortDay,
  signed,
} from "../lib/format.js";
import { emptyState, panel } from "../lib/panel.js";
import { linkTo } from "../lib/place.js";
import { badge, eventList, heading, pageLink, table, tile } from "../lib/widgets.js";

/** @typedef {import("../lib/api.js").Row} Row */
/** @typedef {import("../lib/place.js").Place["range"]} Range */

const WEEK = 7;
const SHOWN = 6;
const EVENTS_SHOWN = 3;

/** A cause is named when it makes up this much of the change. */
const LEADING_SHARE = 0.4;

/** @type {Record<string, string>} */
const CAUSE_WORDS = { referrer: "from", assets: "with assets", agent: "with" };

const MEASURES = [
  { label: "Sessions a day", column: "sessions" },
  { label: "Page views a day", column: "page_views" },
  { label: "Robot sessions a day", column: "bot_sessions" },
  { label: "4xx answers a day", column: "errors_4xx" },
  { label: "5xx answers a day", column: "errors_5xx" },
];

/**
 * @param {Row[]} days
 * @param {string} column
 */
function dailyMean(days, column) {
  return days.reduce((sum, day) => sum + day[column], 0) / days.length;
}

/**
 * @param {number} before NaN when there are no such days; the same for `now`.
 * @param {number} now
 */
function changeInWords(before, now) {
  if (Number.isNaN(before + now)) return "";
  if (before === 0) return now === 0 ? "as before" : "none before";
  return `${signed(Math.round(100 * (now / before - 1)))}% from ${count(before)}`;
}

/**
 * The chosen days, by default the last finished week, and as many days before them.
 * @param {Row[]} days
 * @param {Range} range
 */
function twoPeriods(days, range) {
  const finished = days.filter((day) => day.finished);
  const usable = finished.length ? finished : days.slice(0, 1);
  const last = range.to || usable[usable.length - 1].day;
  const first = range.from || addDays(last, 1 - WEEK);
  const start = addDays(first, -daysBetween(first, last) - 1);
  return {
    first,
    last,
    now: usable.filter(({ day }) => day >= first && day <= last),
    before: usable.filter(({ day }) => day >= start && day < first),
  };
}

/**
 * @param {Row[]} days All of them.
 * @param {Range} range
 */
function renderTraffic(days, range) {
  const charted = days.filter(
    ({ day }) => (!range.from || day >= range.from) && (!range.to || day <= range.to),
  );
  if (!charted.length) return emptyState("There are no hits on these days.");
  const { first, last, now, before } = twoPeriods(days, range);
  const tiles = MEASURES.map(({ label, column }) => {
    const mean = dailyMean(now, column),
      earlier = dailyMean(before, column);
    return tile(label, now.length ? count(mean) : "–", changeInWords(earlier, mean));
  });
  // Today would look like a fall, unless it is all there is.
  const whole = charted.filter((day) => day.finished);
  const rows = whole.length ? whole : charted;
  const today = days.find((day) => !day.finished);
  return [
    html(
      "p",
      { class: "lead" },
      html(
        "strong",
        {},
        `${shortDay(first)} to ${shortDay(last)}, ${last.slice(0, "YYYY".length)}`,
      ),
      today &&
        html("span", { class: "muted" }, ` · ${counted(today.sessions, "session")} so far today`),
    ),
    html("div", { class: "tiles" }, tiles),
    dayChart("Sessions by day", [
      { label: "People", rows, column: "sessions" },
      { label: "Robots", rows, column: "bot_sessions" },
    ]),
  ];
}

/**
 * @param {Row} mover
 * @param {Range} range
 * @returns {Promise<Row>} With a `cause`, which may be empty.
 */
async function withCause(mover, range) {
  const parts = await getRows(apiUrl("explain", { ...range, page: mover.pages })).catch(() => []);
  const cause = Object.keys(CAUSE_WORDS)
    .map((dimension) => parts.find((part) => part.dimension === dimension))
    .find((part) => part && part.change / (mover.after - mover.before) >= LEADING_SHARE);
  return {
    ...mover,
    cause: cause
      ? `${signed(cause.change)} a day ${CAUSE_WORDS[cause.dimension]} ${cause.value}`
      : "",
  };
}

/** @param {Range} range */
function moversPanel(range) {
  const url = apiUrl("movers", range);
  return panel({
    name: "movers",
    title: "What moved",
    note: "Sessions a day, against the days before",
    url,
    load: async () =>
      Promise.all(
        (await getRows(url))
          .filter((mover) => !mover.repeats)
          .slice(0, SHOWN)
          .map((mover) => withCause(mover, range)),
      ),
    empty: "Nothing moved by more than its usual noise.",
    render: (movers) =>
      table(
        [
          {
            title: "Pages",
            cell: (row) => [
              row.pages.length === 1 ? pageLink(row.pages[0]) : row.path,
              html("p", { class: "muted" }, row.cause),
            ],
          },
          { title: "Before", number: true, cell: (row) => count(row.before) },
          { title: "Now", number: true, cell: (row) => count(row.after) },
          {
            title: "Change",
            number: true,
            cell: (row) =>
              badge(
                row.before ? `${signed(100 * (row.after / row.before - 1))}%` : "new",
                row.share_after > row.share_before ? "good" : "bad",
              ),
          },
        ],
        movers,
      ),
  });
}

/** @param {Range} range */
function driftPanel(range) {
  return panel({
    name: "drift",
    title: "Latest drift",
    note: "Groups of paths that began or ceased to move together",
    url: apiUrl("drift", { ...range, sort: "-time", limit: EVENTS_SHOWN }),
    empty: "No cluster has changed. Clusters need a few finished days.",
    render: (events) => [
      eventList(events),
      html("a", { href: linkTo("drift") }, "The whole timeline"),
    ],
  });
}

function alertsPanel() {
  const url = apiUrl("alerts", { sort: "-open", limit: SHOWN });
  return panel({
    name: "alerts",
    title: "Open alerts",
    url,
    wide: true,
    load: async () => (await getRows(url)).filter((alert) => alert.open),
    empty: "None.",
    render: eventList,
  });
}

/** @param {Range} range */
function errorsPanel(range) {
  const url = apiUrl("errors", { ...range, limit: SHOWN });
  return panel({
    name: "errors",
    title: "Errors to fix",
    note: "By the people who met them",
    url,
    load: async () => (await getRows(url)).filter((error) => error.sessions > 0),
    empty: "No visitor met an error.",
    render: (errors) =>
      table(
        [
          {
            title: "Address",
            cell: (row) => [
              row.page || "(no page)",
              row.top_referrer &&
                html(
                  "p",
                  { class: "muted" },
                  `${row.internal ? "linked from this site:" : "linked from"} ${row.top_referrer}`,
                ),
            ],
          },
          {
            title: "Status",
            number: true,
            cell: (row) => badge(String(row.status), row.status >= 500 ? "bad" : "warn"),
          },
          { title: "Sessions", number: true, cell: (row) => count(row.sessions) },
        ],
        errors,
      ),
  });
}

/** @param {Range} range */
function referrersPanel(range) {
  return panel({
    name: "referrers",
    title: "Where people come from",
    url: apiUrl("referrers", { ...range, limit: SHOWN }),
    empty: "No sessions yet.",
    render: (referrers) =>
      table(
        [
          { title: "Site", cell: (row) => row.referrer },
          { title: "Sessions", number: true, cell: (row) => count(row.sessions) },
          { title: "Share", number: true, cell: (row) => percent(row.share) },
        ],
        referrers,
      ),
  });
}

/** @param {Row} status */
function renderIngest({ caught_up: caughtUp, lines, hits, warnings, sources }) {
  const health = warnings.length ? "Needs a look" : caughtUp ? "Healthy" : "Catching up";
  return [
    warnings.map((/** @type {string} */ warning) =>
      html("p", { class: "warning warn name" }, warning),
    ),
    html(
      "div",
      { class: "tiles" },
      tile("State", health),
      tile("Hits", count(hits)),
      tile("Rejected lines", count(lines.rejected)),
    ),
    sources.length === 0
      ? emptyState("No log has been read yet.")
      : table(
          [
            {
              title: "Source",
              cell: (row) => [row.name, row.problem && html("p", { class: "bad" }, row.problem)],
            },
            { title: "Format", number: true, cell: (row) => row.format },
            {
              title: "Newest hit",
              number: true,
              cell: (row) => (row.newest_hit ? moment(row.newest_hit) : "–"),
            },
          ],
          sources.slice(0, SHOWN),
        ),
  ];
}

/** @param {import("../lib/place.js").Place} place */
export function overview({ range }) {
  return [
    heading("Overview"),
    alertsPanel(),
    panel({
      name: "traffic",
      title: "Traffic",
      url: apiUrl("days", range),
      wide: true,
      load: () => getRows(apiUrl("days")),
      empty: "No hits yet. They show here a few seconds after they reach the log.",
      render: (days) => renderTraffic(days, range),
    }),
    moversPanel(range),
    driftPanel(range),
    errorsPanel(range),
    referrersPanel(range),
    panel({
      name: "ingest",
      title: "Reading the logs",
      url: apiUrl("status"),
      wide: true,
      noCsv: true,
      load: () => getObject(apiUrl("status")),
      render: renderIngest,
    }),
  ];
}
