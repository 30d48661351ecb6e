// The date range in the masthead.
import { apiUrl, getObject } from "./api.js";
import { byId, html } from "./dom.js";
import { addDays } from "./format.js";
import { currentPlace, linkHere } from "./place.js";

const PRESET_DAYS = [7, 30, 90];

/**
 * A preset ends with the newest finished day, so it works on an old log too.
 * @param {number} days
 */
async function choosePreset(days) {
  const { window: dates } = await getObject(apiUrl("status")).catch(() => ({ window: null }));
  if (dates)
    location.hash = linkHere({ from: addDays(dates.last_day, 1 - days), to: dates.last_day });
}

/** @param {"from" | "to"} end */
function dateInput(end) {
  const input = html("input", {
    type: "date",
    name: end,
    min: "1970-01-01",
    max: "9999-12-31",
    "aria-label": end === "from" ? "First day" : "Last day",
  });
  // Each digit makes a date of its own, so a typed one waits for Enter or for the focus to leave.
  let typing = false;

  function apply() {
    typing = false;
    if (input.validity.valid) location.hash = linkHere({ [end]: input.value || null });
  }

  input.addEventListener("keydown", ({ key }) => {
    if (key === "Enter") apply();
    else typing ||= /^(\d|Backspace|Delete)$/.test(key);
  });
  input.addEventListener("change", () => typing || apply());
  input.addEventListener("blur", () => typing && apply());
  return input;
}

const inputs = { from: dateInput("from"), to: dateInput("to") };
const presets = PRESET_DAYS.map((days) =>
  html("button", { onclick: () => choosePreset(days) }, `${days} days`),
);
const reset = html(
  "button",
  { onclick: () => location.assign(linkHere({ from: null, to: null })) },
  "Latest",
);
byId("range").append(reset, ...presets, inputs.from, inputs.to);

export function showRange() {
  const { from, to } = currentPlace().range;
  for (const [input, day] of /** @type {const} */ ([
    [inputs.from, from],
    [inputs.to, to],
  ])) {
    if (input.value !== (day ?? "")) input.value = day ?? "";
  }
  reset.setAttribute("aria-pressed", String(!from && !to));
  PRESET_DAYS.forEach((days, index) => {
    const chosen = Boolean(inputs.to.value) && from === addDays(inputs.to.value, 1 - days);
    presets[index].setAttribute("aria-pressed", String(chosen));
  });
}
