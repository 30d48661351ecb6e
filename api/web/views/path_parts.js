// What the tree, the funnel and the view of one path share.
import { apiUrl, getObject } from "../lib/api.js";
import { html, svg } from "../lib/dom.js";
import { currentPlace, linkHere } from "../lib/place.js";

/** @typedef {import("../lib/place.js").Place} Place */
/** @typedef {(changes: import("../lib/api.js").Query) => void} Steer */
/** @typedef {{section: Element, input: HTMLElement, label: string, submit: () => void}} Steered */

/**
 * The chosen days, or else the window, which is what the totals of paths cover.
 * @param {Place["range"]} range
 * @returns {Promise<Place["range"]>}
 */
export async function shownDays(range) {
  if (range.from || range.to) return range;
  const { window: days } = await getObject(apiUrl("status"));
  return days ? { from: days.first_day, to: days.last_day } : range;
}

/** @param {import("../lib/api.js").Row[]} curve */
export function totalSessions(curve) {
  return curve.reduce((sum, day) => sum + day.sessions, 0);
}

/** @param {number} share From 0 to 1. */
export function shareBar(share) {
  return svg(
    "svg",
    { class: "share-bar", "aria-hidden": "true" },
    svg("rect", { width: `${100 * share}%`, height: "100%" }),
  );
}

/**
 * A panel with a form that changes the URL. Only this panel is built anew, and its field keeps the
 * focus. The form is outside the panel's body, where a refresh would wipe what is being typed.
 * @param {(place: Place, steer: Steer) => Steered} build
 * @returns {Element}
 */
export function steeredPanel(build) {
  const { section, input, label, submit } = build(currentPlace(), (changes) => {
    history.pushState(null, "", linkHere(changes));
    const next = steeredPanel(build);
    section.replaceWith(next);
    const field = /** @type {HTMLInputElement} */ (next.querySelector("form input"));
    field.focus({ preventScroll: true });
    field.setSelectionRange(field.value.length, field.value.length);
  });
  const form = html("form", { class: "path-form" }, input, html("button", {}, label));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  section.insertBefore(form, section.querySelector(".body"));
  return section;
}
