// A history of runs: a point for each, a line for each level, and the change points in words.

import {
  breakable,
  element,
  hideTooltip,
  legend,
  remark,
  showTooltip,
  swatch,
  themeValue,
} from "./dom.js";
import { counted, duration, readable } from "./format.js";
import { messageList } from "./overview.js";

/**
 * @import { ChartDataset, ChartOptions } from "chart.js"
 * @import { Page, Row, View } from "./report.js"
 */

/** @param {Row[]} runs @param {string} name @param {string} colour @returns {ChartDataset<"scatter">} */
function runPoints(runs, name, colour) {
  return {
    data: runs.map((row) => ({ x: row.run, y: row[name] })),
    backgroundColor: runs.map((row) => themeValue(row.is_change_point ? "--orange" : colour)),
    pointStyle: runs.map((row) => (row.is_change_point ? "triangle" : "circle")),
    pointRadius: runs.map((row) => (row.is_change_point ? 8 : 4)),
    pointHoverRadius: 8,
    borderWidth: 0,
  };
}

/** @param {Row[]} runs @returns {ChartDataset<"scatter">} */
function levelLine(runs) {
  const corners = runs.flatMap((row) =>
    [-0.5, 0.5].map((dx) => ({ x: row.run + dx, y: row.level_ms })),
  );
  const borderColor = themeValue("--text");
  return { data: corners, showLine: true, borderColor, borderWidth: 1.5, pointRadius: 0 };
}

/** @param {HTMLCanvasElement} canvas @param {Row[]} runs @param {ChartDataset<"scatter">[]} datasets @param {Page} page */
function plotRuns(canvas, runs, datasets, page) {
  const color = themeValue("--muted");
  const grid = { color: themeValue("--line"), borderColor: themeValue("--line") };
  const time = (/** @type {number | string} */ ms) => duration(Number(ms));
  const whole = (/** @type {number | string} */ run) => (Number.isInteger(run) ? run : null);
  /** @type {ChartOptions<"scatter">} */
  const options = {
    animation: false,
    maintainAspectRatio: false,
    plugins: { legend: { display: false }, tooltip: { enabled: false } },
    scales: {
      x: {
        min: runs[0].run - 0.5,
        max: runs[runs.length - 1].run + 0.5,
        title: { display: true, text: "run", color },
        grid,
        ticks: { color, precision: 0, callback: whole },
      },
      y: { beginAtZero: true, grace: "5%", grid, ticks: { color, callback: time } },
    },
  };
  const chart = new Chart(canvas, { type: "scatter", data: { datasets }, options });
  page.lifetime.signal.addEventListener("abort", () => chart.destroy());
  canvas.addEventListener("mousemove", (event) => {
    const run = Math.round(chart.scales.x.getValueForPixel(event.offsetX) ?? 0);
    const row = runs.find((each) => each.run === run);
    const step = row?.step_ms ? `, step ${duration(row.step_ms)}` : "";
    showTooltip(row ? [row.source, `kernels ${duration(row.total_ms)}${step}`] : [], event);
  });
  canvas.addEventListener("mouseleave", hideTooltip);
}

/** @param {Row} row */
function changeItem(row) {
  const heading = element("b", "", `Run ${row.run}, ${readable("change_pct", row.change_pct)}: `);
  return element("li", "", heading, breakable(`${row.source}. Cause: ${row.cause}.`));
}

/** @param {View} view @param {Page} page */
export function drawTrend({ rows }, page) {
  const runs = rows.filter((row) => row.total_ms !== null);
  if (runs.length === 0) return [remark("No run has a time."), messageList(page)];
  const hasSteps = runs.every((row) => row.step_ms !== null);
  const canvas = element("canvas", "");
  canvas.role = "img";
  canvas.ariaLabel = `The times of ${counted(runs.length, "run")}`;
  // Chart.js measures the canvas, which by then is in the document.
  queueMicrotask(() => {
    const steps = hasSteps ? [runPoints(runs, "step_ms", "--blue")] : [];
    plotRuns(
      canvas,
      runs,
      [...steps, runPoints(runs, "total_ms", "--green"), levelLine(runs)],
      page,
    );
  });
  const changes = runs.filter((row) => row.is_change_point).map(changeItem);
  return [
    element("p", "", breakable(rows[0].answer ?? "")),
    legend([
      ...(hasSteps ? [[swatch("var(--blue)"), "best step"]] : []),
      [swatch("var(--green)"), "kernels, by minima"],
      [element("span", "stroke"), "median of the level"],
      [swatch("var(--orange)"), "change point"],
    ]),
    element("div", "chart", canvas),
    changes.length > 0 && element("ul", "changes", ...changes),
    messageList({ messages: page.messages.filter((message) => message.isWarning) }),
  ];
}
