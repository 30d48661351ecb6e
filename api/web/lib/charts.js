// Curves: by Chart.js where they have axes, and as plain SVG where there are many.
import { html, svg } from "./dom.js";
import { addDays, count, shortDay } from "./format.js";

const SERIES_COLORS = 8;
const FEW_POINTS = 15;

/** @type {Set<{canvas: HTMLCanvasElement, destroy: () => void}>} */
const charts = new Set();

/** @param {string} name Of a variable in style.css, without its dashes. */
export function color(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** @param {number} index */
export function seriesColor(index) {
  return color(`series-${index % SERIES_COLORS}`);
}

/**
 * @param {string} description For those who cannot see it.
 * @param {object} config For Chart.js.
 */
export function chart(description, config) {
  const canvas = html("canvas", { role: "img", "aria-label": description });
  // It measures its box, so it waits until that is on the page.
  queueMicrotask(() => {
    for (const old of charts) {
      if (!old.canvas.isConnected && charts.delete(old)) old.destroy();
    }
    Object.assign(Chart.defaults, {
      color: color("muted"),
      borderColor: color("line"),
      animation: false,
      maintainAspectRatio: false,
    });
    Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
    Object.assign(Chart.defaults.plugins.legend.labels, { boxWidth: 10, boxHeight: 10 });
    charts.add(new Chart(canvas, config));
  });
  return html("div", { class: "chart" }, canvas);
}

/**
 * Days that no series has are drawn as gaps.
 * @param {string} description
 * @param {{label: string, rows: import("./api.js").Row[], column: string}[]} series By `day`.
 * @param {(value: number) => string} [format]
 */
export function dayChart(description, series, format = count) {
  const known = series.flatMap(({ rows }) => rows.map((row) => row.day)).sort();
  /** @type {string[]} */
  const days = [];
  for (const day of new Set(known)) {
    if (addDays(day, -1) > (days.at(-1) ?? day)) days.push(addDays(day, -1));
    days.push(day);
  }
  const datasets = series.map(({ label, rows, column }, index) => {
    const values = new Map(rows.map((row) => [row.day, row[column]]));
    return {
      label,
      data: days.map((day) => values.get(day) ?? null),
      borderColor: seriesColor(index),
      backgroundColor: seriesColor(index),
      fill: index === 0 &&
        series.length <= 2 && { target: "origin", above: `${seriesColor(index)}1f` },
      borderWidth: 2,
      pointRadius: days.length < FEW_POINTS ? 3 : 0,
    };
  });
  return chart(description, {
    type: "line",
    data: { labels: days, datasets },
    options: {
      interaction: { mode: "index", intersect: false },
      plugins: {
        legend: { display: series.length > 1, position: "bottom" },
        tooltip: {
          callbacks: {
            label: (/** @type {any} */ item) => `${item.dataset.label}: ${format(item.raw)}`,
          },
        },
      },
      scales: {
        x: {
          grid: { display: false },
          ticks: {
            maxRotation: 0,
            autoSkipPadding: 28,
            callback: (/** @type {number} */ index) => shortDay(days[index]),
          },
        },
        y: {
          beginAtZero: true,
          grid: { drawBorder: false },
          ticks: { maxTicksLimit: 6, callback: format },
        },
      },
    },
  });
}

/**
 * It fills the width that it is given; set its height in CSS.
 * @param {number[]} values
 */
export function sparkline(values) {
  const shown = values.length === 1 ? [values[0], values[0]] : values;
  const highest = Math.max(...shown) || 1;
  const step = 100 / (shown.length - 1);
  const points = shown
    .map((value, index) =>
      [step * index, 100 - (100 * value) / highest].map((number) => number.toFixed(1)),
    )
    .join(" ");
  return svg(
    "svg",
    {
      class: "sparkline",
      viewBox: "0 0 100 100",
      preserveAspectRatio: "none",
      "aria-hidden": "true",
    },
    svg("polygon", { points: `0,100 ${points} 100,100` }),
    svg("polyline", { points }),
  );
}
