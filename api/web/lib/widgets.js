// The pieces that several views are made of.
import { html } from "./dom.js";
import { moment } from "./format.js";
import { linkTo } from "./place.js";

/** @typedef {import("./api.js").Row} Row */
/** @typedef {import("./dom.js").Child} Child */
/** @typedef {{title: string, cell: (row: Row) => Child, number?: boolean}} Column */

/** @type {Record<string, string>} */
const TONES = {
  born: "good",
  grew: "good",
  surged: "good",
  recovered: "good",
  split: "warn",
  merged: "warn",
  shrank: "warn",
  source_silent: "warn",
  died: "bad",
  dropped: "bad",
  errors: "bad",
};

/**
 * Sets the tab's title too.
 * @param {string} title
 * @param {Child} [subtitle]
 */
export function heading(title, subtitle) {
  document.title = `${title} · cleopatra`;
  return html(
    "div",
    {},
    html("h1", {}, title),
    subtitle && html("p", { class: "muted" }, subtitle),
  );
}

/**
 * @param {Column[]} columns
 * @param {Row[]} rows
 */
export function table(columns, rows) {
  return html(
    "div",
    { class: "scroll" },
    html(
      "table",
      {},
      html(
        "thead",
        {},
        html(
          "tr",
          {},
          columns.map(({ title, number }) =>
            html("th", { scope: "col", class: number && "number" }, title),
          ),
        ),
      ),
      html(
        "tbody",
        {},
        rows.map((row) =>
          html(
            "tr",
            {},
            columns.map(({ cell, number }) => html("td", { class: number && "number" }, cell(row))),
          ),
        ),
      ),
    ),
  );
}

/**
 * @param {string} text
 * @param {string} [tone] "good", "warn", "bad" or "muted".
 */
export function badge(text, tone = "muted") {
  return html("span", { class: `badge ${tone}` }, text);
}

/**
 * Goes in an element of class "tiles".
 * @param {string} label
 * @param {string} figure
 * @param {Child} [remark]
 */
export function tile(label, figure, remark) {
  return html(
    "div",
    { class: "tile" },
    html("span", { class: "muted" }, label),
    html("strong", {}, figure),
    remark,
  );
}

/** @param {string} page A page or a glob. */
export function pageLink(page) {
  return html("a", { class: "name", href: linkTo("paths", { page }) }, page);
}

/** @param {Row[]} events Rows of /v1/drift or /v1/alerts. */
export function eventList(events) {
  return html(
    "ul",
    { class: "events" },
    events.map((event) =>
      html(
        "li",
        {},
        html(
          "div",
          {},
          badge(event.kind.replace("_", " "), TONES[event.kind]),
          event.cluster
            ? html("a", { href: linkTo(`clusters/${event.cluster}`) }, event.title)
            : html("span", {}, event.title),
          html("time", { datetime: event.time }, event.cluster ? event.day : moment(event.time)),
        ),
        html("p", { class: "muted" }, event.text),
      ),
    ),
  );
}
