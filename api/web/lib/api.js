// The public API, with a token when it wants one.
import { byId } from "./dom.js";

/** @typedef {Record<string, any>} Row */
/** @typedef {Record<string, string | number | string[] | null | undefined>} Query */

const TOKEN_KEY = "cleopatra-token";

/**
 * @param {Query} query A list repeats its parameter; null and undefined leave it out.
 * @returns {string} Empty, or starting with "?".
 */
export function queryText(query) {
  const parameters = new URLSearchParams();
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values].flat()) {
      if (value !== null && value !== undefined) parameters.append(name, String(value));
    }
  }
  return parameters.toString() && `?${parameters}`;
}

/**
 * The URL is relative, so the dashboard works under any prefix.
 * @param {string} route Such as "days".
 * @param {Query} [query]
 */
export function apiUrl(route, query = {}) {
  return `v1/${route}${queryText(query)}`;
}

/** @type {Promise<void> | null} */
let asking = null;

/**
 * All requests that are refused at once share one dialog.
 * @param {boolean} wasWrong
 */
function askForToken(wasWrong) {
  asking ??= new Promise((resolve) => {
    const dialog = /** @type {HTMLDialogElement} */ (byId("token"));
    const input = /** @type {HTMLInputElement} */ (byId("token-value"));
    if (wasWrong) byId("token-note").textContent = "That token was refused. Try another.";
    dialog.addEventListener("cancel", (event) => event.preventDefault());
    dialog.onsubmit = (event) => {
      event.preventDefault();
      sessionStorage.setItem(TOKEN_KEY, input.value.replace(/[^ -~]/g, "").trim());
      input.value = "";
      dialog.close();
      asking = null;
      resolve();
    };
    dialog.showModal();
  });
  return asking;
}

/**
 * @param {string} url
 * @returns {Promise<Response>} Rejects with the API's own sentence.
 */
async function request(url) {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const response = await fetch(url, {
    headers: token ? { Authorization: `Bearer ${token}` } : {},
  }).catch(() => Promise.reject(new Error("The daemon does not answer.")));
  if (response.status === 401) {
    if (token === sessionStorage.getItem(TOKEN_KEY)) await askForToken(Boolean(token));
    return request(url);
  }
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.detail || `The answer was ${response.status}.`);
}

/**
 * @param {string} url
 * @returns {Promise<Row>}
 */
export async function getObject(url) {
  return (await request(url)).json();
}

/**
 * @param {string} url
 * @returns {Promise<Row[]>}
 */
export async function getRows(url) {
  return (await getObject(url)).items;
}

/**
 * The whole list, and not only the rows on screen.
 * @param {string} url
 * @returns {Promise<Blob>}
 */
export async function getCsv(url) {
  const whole = new URL(url, document.baseURI);
  whole.searchParams.set("format", "csv");
  whole.searchParams.set("limit", "100000");
  return (await request(whole.href)).blob();
}

/** @param {string} url */
export function curlCommand(url) {
  const header = sessionStorage.getItem(TOKEN_KEY)
    ? '-H "Authorization: Bearer $CLEOPATRA_TOKEN" '
    : "";
  return `curl ${header}'${new URL(url, document.baseURI).href.replaceAll("'", "%27")}'`;
}
