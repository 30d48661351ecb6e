// Numbers and dates for reading.

const DAY_MILLISECONDS = 86400000;

/**
 * With one decimal while it is small.
 * @param {number | null} value
 */
export function count(value) {
  return value === null
    ? "–"
    : value.toLocaleString("en", { maximumFractionDigits: Math.abs(value) < 10 ? 1 : 0 });
}

/** @param {number} value */
export function signed(value) {
  return `${value < 0 ? "−" : "+"}${count(Math.abs(value))}`;
}

/** @param {number | null} share From 0 to 1. */
export function percent(share) {
  return share === null ? "–" : `${count(100 * share)}%`;
}

/**
 * @param {number} amount
 * @param {string} noun Takes an "s" in the plural.
 */
export function counted(amount, noun) {
  return `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

/** @param {string} day YYYY-MM-DD */
export function shortDay(day) {
  return new Date(day).toLocaleDateString("en", {
    month: "short",
    day: "numeric",
    timeZone: "UTC",
  });
}

/**
 * @param {string} day YYYY-MM-DD
 * @param {number} days
 */
export function addDays(day, days) {
  return new Date(Date.parse(day) + days * DAY_MILLISECONDS)
    .toISOString()
    .slice(0, "YYYY-MM-DD".length);
}

/**
 * @param {string} first YYYY-MM-DD
 * @param {string} last
 */
export function daysBetween(first, last) {
  return (Date.parse(last) - Date.parse(first)) / DAY_MILLISECONDS;
}

/** @param {string} time RFC 3339; shown in the browser's zone. */
export function moment(time) {
  return new Date(time).toLocaleString("en", {
    dateStyle: "medium",
    timeStyle: "short",
    hourCycle: "h23",
  });
}
