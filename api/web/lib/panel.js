// A titled box that loads its own data, and has a state for loading, for nothing and for an error.
import { curlCommand, getCsv, getRows } from "./api.js";
import { html, nodes } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * @template T
 * @typedef {object} PanelOptions
 * @property {string} name Also names its CSV file.
 * @property {string} title
 * @property {string} [note]
 * @property {string} url What it shows, for CSV and curl.
 * @property {() => Promise<T>} [load] By default the rows of `url`.
 * @property {(data: T) => Child} render Called again only when the data has changed.
 * @property {string} [empty] Shown in place of an empty list.
 * @property {boolean} [wide]
 * @property {boolean} [noCsv] For a route that gives no list.
 */

/** @type {WeakMap<Element, () => Promise<void>>} */
const reloaders = new WeakMap();

/** @param {Child} content */
export function emptyState(content) {
  return html("p", { class: "state" }, content);
}

/**
 * @param {string} url
 * @param {string} name
 */
async function download(url, name) {
  const link = html("a", { href: URL.createObjectURL(await getCsv(url)), download: `${name}.csv` });
  link.click();
  URL.revokeObjectURL(link.href);
}

/**
 * The command is shown too, since a page without HTTPS may have no clipboard.
 * @param {string} url
 * @param {HTMLElement} shown
 */
function copyAsCurl(url, shown) {
  shown.textContent = curlCommand(url);
  shown.hidden = !shown.hidden;
  navigator.clipboard?.writeText(shown.textContent).catch(() => {});
}

/**
 * @template [T=import("./api.js").Row[]]
 * @param {PanelOptions<T>} options
 */
export function panel({ name, title, note, url, load, render, empty, wide, noCsv }) {
  const body = html("div", { class: "body" }, emptyState("Loading…"));
  const curl = html("code", { class: "curl", hidden: true });
  const section = html(
    "section",
    {
      class: wide ? "panel wide" : "panel",
      "data-name": name,
      "aria-label": title,
      "aria-busy": "true",
    },
    html(
      "header",
      {},
      html("div", {}, html("h2", {}, title), note && html("p", { class: "muted" }, note)),
      !noCsv &&
        html(
          "button",
          {
            class: "quiet",
            "aria-label": `Download ${title} as CSV`,
            onclick: () => download(url, name).catch(fail),
          },
          "CSV",
        ),
      html(
        "button",
        {
          class: "quiet",
          "aria-label": `Copy ${title} as curl`,
          onclick: () => copyAsCurl(url, curl),
        },
        "Copy as curl",
      ),
    ),
    curl,
    body,
  );
  let shown = "";

  /** @param {Error} error */
  function fail(error) {
    shown = "";
    body.replaceChildren(
      html(
        "p",
        { class: "state bad", role: "alert" },
        error.message,
        html("button", { onclick: reload }, "Try again"),
      ),
    );
  }

  async function reload() {
    try {
      const data = /** @type {T} */ (await (load?.() ?? getRows(url)));
      const text = JSON.stringify(data);
      if (text !== shown && section.isConnected) {
        body.replaceChildren(...nodes([empty && text === "[]" ? emptyState(empty) : render(data)]));
        shown = text;
      }
    } catch (error) {
      fail(/** @type {Error} */ (error));
    }
    section.removeAttribute("aria-busy");
  }

  reloaders.set(section, reload);
  reload();
  return section;
}

/** Leaves alone a panel in which the user has the focus. */
export function refreshPanels() {
  for (const section of document.querySelectorAll(".panel:not([aria-busy])")) {
    const reload = reloaders.get(section);
    if (reload && !section.querySelector(".body :focus-visible")) reload();
  }
}
