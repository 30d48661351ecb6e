// Draws the lanes. Across, everything is placed in percent, so the drawing fits any width.
import { html, svg } from "../lib/dom.js";
import { addDays, shortDay } from "../lib/format.js";
import { linkTo } from "../lib/place.js";
import { markedOn } from "./drift_lanes.js";

/** @typedef {import("../lib/api.js").Row} Row */
/** @typedef {import("./drift_lanes.js").Lane} Lane */
/** @typedef {{first: string, last: string, days: number, x: (day: string) => string}} Axis */

/** In pixels, as in drift.css. The dates take the first row. */
const ROW_HEIGHT = 32;
const MARKER_RADIUS = 9;
const MOST_TICKS = 8;

/** @type {Record<string, {tone: string, glyph: string}>} */
const MARKS = {
  born: { tone: "good", glyph: "M-4 0H4M0-4V4" },
  split: { tone: "warn", glyph: "M-5 0H-1L4-4M-1 0L4 4" },
  merged: { tone: "warn", glyph: "M5 0H1L-4-4M1 0L-4 4" },
  died: { tone: "bad", glyph: "M-3-3L3 3M3-3L-3 3" },
  grew: { tone: "good minor", glyph: "M-3 1.5L0-2L3 1.5" },
  shrank: { tone: "warn minor", glyph: "M-3-1.5L0 2L3-1.5" },
  surged: { tone: "good", glyph: "M0 4V-4M-3-1L0-4L3-1" },
  dropped: { tone: "bad", glyph: "M0-4V4M-3 1L0 4L3 1" },
};

/**
 * @param {string} first
 * @param {string} day
 */
function daysBetween(first, day) {
  const oneDay = Date.parse(addDays(first, 1)) - Date.parse(first);
  return (Date.parse(day) - Date.parse(first)) / oneDay;
}

/**
 * @param {string} first
 * @param {string} last
 * @returns {Axis}
 */
function makeAxis(first, last) {
  const days = daysBetween(first, last);
  return {
    first,
    last,
    days,
    x: (day) => `${days ? (100 * daysBetween(first, day)) / days : 50}%`,
  };
}

/** @param {number} lane Its index. */
function middleOf(lane) {
  return (lane + 1.5) * ROW_HEIGHT;
}

/** @param {Axis} axis */
function drawTicks({ first, days, x }) {
  const step = Math.ceil((days + 1) / MOST_TICKS);
  const ticks = Array.from({ length: Math.floor(days / step) + 1 }, (_, index) =>
    addDays(first, index * step),
  );
  return svg(
    "g",
    { class: "ticks" },
    ticks.map((day) =>
      svg(
        "g",
        {},
        svg("line", { x1: x(day), x2: x(day), y1: ROW_HEIGHT, y2: "100%" }),
        svg("text", { x: x(day), y: 0.6 * ROW_HEIGHT }, shortDay(day)),
      ),
    ),
  );
}

/** @param {string} kind */
function drawMark(kind) {
  const { tone, glyph } = MARKS[kind];
  return svg(
    "g",
    { class: `mark ${tone}` },
    svg("circle", { r: MARKER_RADIUS }),
    svg("path", { d: glyph }),
  );
}

/**
 * @param {Lane} lane
 * @param {number} index
 * @param {Axis} axis
 */
function drawLives({ lives }, index, { x, last }) {
  const y = middleOf(index);
  return lives.map(({ from, to }) =>
    svg("line", {
      class: to ? "life ended" : "life",
      x1: x(from),
      x2: x(to ?? last),
      y1: y,
      y2: y,
    }),
  );
}

/**
 * From the marker of a split or merge to the other cluster, if that is on this page.
 * @param {Row} event
 * @param {Lane[]} lanes
 * @param {Axis} axis
 */
function drawConnector(event, lanes, { x }) {
  const own = lanes.findIndex(({ id }) => id === markedOn(event));
  const other = lanes.findIndex(
    ({ id }, index) => index !== own && [event.cluster, event.related].includes(id),
  );
  return (
    other >= 0 &&
    svg(
      "svg",
      { class: "connector warn", x: x(event.day) },
      svg("line", { y1: middleOf(own), y2: middleOf(other) }),
      svg("circle", { cy: middleOf(other), r: MARKER_RADIUS / 2 }),
    )
  );
}

/**
 * @param {Lane} lane
 * @param {number} index
 * @param {Axis} axis
 * @param {HTMLElement} caption Tells of the marker under the pointer or the focus.
 */
function drawMarkers({ events }, index, { x }, caption) {
  return events.map((event, position) => {
    const earlierThatDay = position - events.findIndex(({ day }) => day === event.day);
    const tell = () => caption.replaceChildren(event.text);
    const link = {
      class: "marker",
      "data-kind": event.kind,
      "aria-label": `${event.day}: ${event.title}`,
      href: linkTo(`clusters/${event.cluster}`),
      onfocus: tell,
      onpointerenter: tell,
    };
    return svg(
      "svg",
      { x: x(event.day), y: middleOf(index) + earlierThatDay * MARKER_RADIUS },
      svg("a", link, svg("title", {}, event.title), drawMark(event.kind)),
    );
  });
}

function drawLegend() {
  const box = [-1, -1, 2, 2].map((side) => side * (MARKER_RADIUS + 1)).join(" ");
  return html(
    "ul",
    { class: "legend muted" },
    Object.keys(MARKS).map((kind) =>
      html("li", {}, svg("svg", { viewBox: box, "aria-hidden": "true" }, drawMark(kind)), kind),
    ),
  );
}

/**
 * A slider along the axis, and the line that it moves over the lanes.
 * @param {Row[]} runs Newest first.
 * @param {Axis} axis
 * @param {Row} initial
 * @param {(run: string | null) => void} choose Gets null for the last day, which follows new runs.
 */
function dayChooser(runs, { first, days, x }, initial, choose) {
  const line = svg("line", { class: "chosen-day", y1: ROW_HEIGHT, y2: "100%" });
  const shown = html("strong");
  const slider = html("input", {
    type: "range",
    id: "chosen-day",
    max: days,
    value: daysBetween(first, initial.day),
    oninput: () => point(runUnderThumb()),
    onchange: () => choose(runUnderThumb() === runs[0] ? null : runUnderThumb().id),
  });

  function runUnderThumb() {
    const day = addDays(first, slider.valueAsNumber);
    return runs.find((run) => run.day <= day) ?? initial;
  }

  /** @param {Row} run */
  function point({ day }) {
    line.setAttribute("x1", x(day));
    line.setAttribute("x2", x(day));
    slider.setAttribute("aria-valuetext", day);
    shown.textContent = day;
  }

  point(initial);
  return { line, controls: [html("label", { for: slider.id }, "As of ", shown), slider] };
}

/**
 * @param {Lane[]} lanes
 * @param {Row[]} runs Newest first; at least one.
 * @param {string | null} chosen A run's id.
 * @param {(run: string | null) => void} choose Gets null for the last day, which follows new runs.
 */
export function drawTimeline(lanes, runs, chosen, choose) {
  const axis = makeAxis(runs[runs.length - 1].day, runs[0].day);
  const chooser = dayChooser(runs, axis, runs.find(({ id }) => id === chosen) ?? runs[0], choose);
  const caption = html(
    "p",
    { class: "caption muted" },
    "Choose a marker to open its cluster, or move the slider to see an earlier day.",
  );
  const names = html(
    "ul",
    { class: "lane-names" },
    lanes.map(({ id, label }) =>
      html("li", {}, html("a", { href: linkTo(`clusters/${id}`), title: label }, label)),
    ),
  );
  const height = (lanes.length + 1) * ROW_HEIGHT;
  const drawing = svg(
    "svg",
    { class: "lanes", height, role: "group", "aria-label": "Lanes" },
    drawTicks(axis),
    lanes.map((lane, index) => drawLives(lane, index, axis)),
    chooser.line,
    lanes.flatMap(({ events }) => events).map((event) => drawConnector(event, lanes, axis)),
    lanes.map((lane, index) => drawMarkers(lane, index, axis, caption)),
  );
  return html(
    "div",
    {},
    drawLegend(),
    html("div", { class: "timeline" }, names, drawing, chooser.controls),
    caption,
  );
}
