// Draws the report that is embedded in the page, one scope at a time.

import { drawBars } from "./bars.js";
import { element, hideTooltip } from "./dom.js";
import { drawFindings } from "./findings.js";
import { duration } from "./format.js";
import { drawOverview, drawVerdict } from "./overview.js";
import { Page } from "./report.js";
import { drawRoofline } from "./roofline.js";
import { drawTable } from "./table.js";
import { drawTimeline } from "./timeline.js";
import { drawTrend } from "./trend.js";

/**
 * @import { Child } from "./dom.js"
 * @import { Report, View } from "./report.js"
 */

/** @type {Record<string, (view: View, page: Page) => Child[]>} */
const painters = {
  bars: drawBars,
  findings: drawFindings,
  overview: drawOverview,
  roofline: drawRoofline,
  table: drawTable,
  timeline: drawTimeline,
  trend: drawTrend,
  verdict: drawVerdict,
};

/** Each scope with its time, heaviest first. @param {Report} report */
function scopesOf({ sections }) {
  /** @type {Map<string, number>} */
  const times = new Map();
  for (const { columns, scopes, weight } of sections) {
    if (!columns.some(({ name }) => name === "scope")) continue;
    for (const scope of scopes) {
      const time = weight === "total_ms" ? scope.weight : 0;
      times.set(scope.name, Math.max(times.get(scope.name) ?? 0, time));
    }
  }
  return [...times].sort((a, b) => b[1] - a[1]);
}

/** @param {Report} report */
function showReport(report) {
  const scopes = scopesOf(report);
  const chooser = element("select", "");
  for (const [name, time] of scopes) {
    chooser.add(new Option((name || "no scope") + (time ? ` (${duration(time)})` : ""), name));
  }
  /** @type {Page | undefined} */
  let shown;
  const draw = () => {
    shown?.lifetime.abort();
    const page = (shown = new Page(report, chooser.value));
    const sections = page.views.map((view) => {
      const content = painters[view.kind](view, page);
      return element("section", `kind-${view.kind}`, element("h2", "", view.heading), ...content);
    });
    document.querySelector("main")?.replaceChildren(...sections);
  };
  chooser.addEventListener("change", draw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
  addEventListener("scroll", hideTooltip);

  document.title = report.title;
  const header = document.querySelector("header");
  header?.append(element("h1", "", report.title));
  if (scopes.some(([name]) => name)) {
    const label =
      scopes.length > 1 ? `One of ${scopes.length} scopes, which do not add up` : "Scope";
    header?.append(element("label", "", label, chooser));
  }
  draw();
}

showReport(JSON.parse(document.getElementById("report")?.textContent ?? ""));
