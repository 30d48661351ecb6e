// The list of drift events.
import { apiUrl, getRows } from "../lib/api.js";
import { panel } from "../lib/panel.js";
import { eventList } from "../lib/widgets.js";
import { paged } from "../lib/paging.js";

const MOST_EVENTS = 2000;

/**
 * The newest events that fit the query, newest first.
 * @param {import("../lib/api.js").Query} query
 */
export function eventsUrl(query) {
  return apiUrl("drift", { ...query, sort: "-time", limit: MOST_EVENTS });
}

/**
 * The same events, less a day that the limit may have cut short.
 * @param {import("../lib/api.js").Query} query
 * @returns {Promise<{events: import("../lib/api.js").Row[], knownAfter: string}>}
 */
export async function wholeDaysOfEvents(query) {
  const events = await getRows(eventsUrl(query));
  const knownAfter = events.length < MOST_EVENTS ? "" : events[events.length - 1].day;
  return { events: events.filter(({ day }) => day > knownAfter), knownAfter };
}

/**
 * @param {import("../lib/api.js").Query} query
 * @param {number} shown On each page.
 */
export function eventsPanel(query, shown) {
  return paged("events", shown, ({ start, end, controls }) =>
    panel({
      name: "events",
      title: "Events",
      note: "Newest first",
      url: eventsUrl(query),
      wide: true,
      empty: "Nothing has happened on these days.",
      render: (events) => [eventList(events.slice(start, end)), controls(events.length)],
    }),
  );
}
