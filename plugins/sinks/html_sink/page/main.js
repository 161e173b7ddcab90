// Draws the report that is embedded in the page, one scope at a time.

import { readAddress, writeAddress } from "./address.js";
import { drawBars } from "./bars.js";
import { element, hideTooltip } from "./dom.js";
import { drawFindings } from "./findings.js";
import { drawHeadline } from "./headline.js";
import { drawModules } from "./modules.js";
import { drawOverview, drawVerdict } from "./overview.js";
import { pictureButton } from "./picture.js";
import { Page } from "./report.js";
import { drawRoofline } from "./roofline.js";
import { drawSpans } from "./spans.js";
import { drawSteps } from "./steps.js";
import { drawTable } from "./table.js";
import { drawTimeline } from "./timeline.js";
import { drawTrend } from "./trend.js";
import { drawWhatIf } from "./whatif.js";

/**
 * @import { Child } from "./dom.js"
 * @import { Report, View } from "./report.js"
 */

/** One that gives nothing leaves its section out. @type {Record<string, (view: View, page: Page) => Child[]>} */
const painters = {
  bars: drawBars,
  findings: drawFindings,
  headline: drawHeadline,
  kernels: drawTable,
  modules: drawModules,
  overview: drawOverview,
  roofline: drawRoofline,
  spans: drawSpans,
  steps: drawSteps,
  table: drawTable,
  timeline: drawTimeline,
  trend: drawTrend,
  verdict: drawVerdict,
  whatif: drawWhatIf,
};

/** Heaviest first, but a host after the devices that it feeds. @param {Report} report */
function scopesOf({ sections }) {
  /** @type {Map<string, number>} */
  const times = new Map();
  for (const { columns, scopes, weight, isOptional } of sections) {
    if (isOptional || !columns.some(({ name }) => name === "scope")) continue;
    for (const scope of scopes) {
      const time = weight === "total_ms" ? scope.weight : 0;
      times.set(scope.name, Math.max(times.get(scope.name) ?? 0, time));
    }
  }
  const isHost = (/** @type {string} */ name) => Number(/(^|\/)host$/.test(name));
  return [...times]
    .sort((a, b) => isHost(a[0]) - isHost(b[0]) || b[1] - a[1])
    .map(([name]) => name);
}

/** @param {View} view @param {Page} page */
function sectionOf(view, page) {
  const content = view.isOptional && view.rows.length === 0 ? [] : painters[view.kind](view, page);
  if (content.length === 0) return [];
  const section = element("section", `kind-${view.kind}`, ...content);
  if (view.kind === "kernels") section.classList.add("kind-table");
  if (!view.heading) return [section];
  const hasChart = section.querySelector("canvas, .track, .lane") !== null;
  section.prepend(
    element(
      "div",
      "heading",
      element("h2", "", view.heading),
      hasChart && pictureButton(section, view.heading),
    ),
  );
  return [section];
}

/** @param {Report} report */
function showReport(report) {
  const scopes = scopesOf(report);
  const chooser = element("select", "");
  for (const name of scopes) chooser.add(new Option(name || "no scope", name));
  /** @type {Page | undefined} */
  let shown;
  const draw = () => {
    shown?.lifetime.abort();
    const page = (shown = new Page(report, chooser.value));
    document
      .querySelector("main")
      ?.replaceChildren(...page.views.flatMap((view) => sectionOf(view, page)));
    // Charts are made once they are in the document, and must hear of the selection too.
    queueMicrotask(() => page.restore());
  };
  const followAddress = () => {
    const scope = scopes[Number(readAddress().get("scope"))] ?? scopes[0] ?? "";
    if (shown && scope === chooser.value) return shown.restore();
    chooser.value = scope;
    draw();
  };
  chooser.addEventListener("change", () => {
    writeAddress({ scope: String(chooser.selectedIndex || ""), show: "" }, "pushState");
    draw();
  });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
  addEventListener("popstate", followAddress);
  addEventListener("scroll", hideTooltip);
  addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    hideTooltip();
    shown?.select(null);
  });

  document.title = report.title;
  const header = document.querySelector("header");
  header?.append(element("h1", "", report.title));
  if (scopes.some(Boolean)) {
    chooser.title = "One scope is shown at a time, since their times do not add up.";
    header?.append(element("label", "", "Scope", chooser));
  }
  followAddress();
}

showReport(JSON.parse(document.getElementById("report")?.textContent ?? ""));
