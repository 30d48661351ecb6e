// Panels that show a long list a page at a time.
import { html } from "./dom.js";
import { count } from "./format.js";
import { currentPlace, linkHere } from "./place.js";

/**
 * @typedef {object} Page
 * @property {number} start The index of its first row.
 * @property {number} end The index after its last.
 * @property {(total: number) => HTMLElement | null} controls
 */

/**
 * Turning the page changes the URL and this panel, and leaves the rest of the view as it is.
 * @param {string} parameter Holds the page's number in the URL.
 * @param {number} size
 * @param {(page: Page) => HTMLElement} build
 * @returns {HTMLElement}
 */
export function paged(parameter, size, build) {
  const number = Math.max(1, parseInt(currentPlace().query.get(parameter) ?? "", 10) || 1);
  const start = (number - 1) * size,
    end = start + size;

  /** @param {number} chosen */
  function turn(chosen) {
    history.replaceState(null, "", linkHere({ [parameter]: chosen > 1 ? chosen : null }));
    const next = paged(parameter, size, build);
    section.replaceWith(next);
    next.tabIndex = -1;
    next.focus();
  }

  /** @param {number} total */
  function controls(total) {
    if (number === 1 && total <= size) return null;
    const previous = Math.min(number - 1, Math.ceil(total / size));
    const shown = start < total ? `${count(start + 1)}–${count(Math.min(end, total))}` : "None";
    return html(
      "div",
      { class: "page-turner" },
      html("span", { class: "muted" }, `${shown} of ${count(total)}`),
      html("button", { disabled: number === 1, onclick: () => turn(previous) }, "Previous"),
      html("button", { disabled: end >= total, onclick: () => turn(number + 1) }, "Next"),
    );
  }

  const section = build({ start, end, controls });
  return section;
}
