// The usual changes, by what each would take off a step.

import { element, remark, someOf } from "./dom.js";
import { counted, duration, percentage } from "./format.js";
import { byProcess, processOf, stackedBar } from "./steps.js";

/** @import { Page, Row, View } from "./report.js" */

/** @param {Row} row */
function scenarioBar(row) {
  const gain = Math.max(0, row.step_ms - row.predicted_ms);
  const parts = [
    { name: "the step after the change", colour: "--idle", ms: row.predicted_ms },
    { name: "gained", colour: "--green", ms: gain },
  ];
  return element(
    "div",
    "bar",
    element("span", "label", row.scenario),
    stackedBar(parts, row.step_ms),
    element("span", "number", duration(row.predicted_ms)),
    element("span", "number detail", row.gain_pct > 0 ? `−${percentage(row.gain_pct)}` : "no gain"),
  );
}

/** @param {View} view @param {Page} page */
export function drawWhatIf({ rows }, page) {
  if (rows.length === 0) return [remark("The log cannot be replayed.")];
  const own = rows.filter((row) => row.source === rows[0].source && row.scenario !== "unchanged");
  if (own.length === 0) return [remark("None of the usual changes applies.")];
  const ranks = byProcess(page.view("steps")?.rows ?? rows);
  return [
    remark(
      `Each change is replayed by itself on a step of ${duration(own[0].step_ms)}${ranks.length > 1 ? `, that of ${processOf(own[0])}` : ""}.`,
      own[0].steps * ranks.length < page.iterations &&
        `That is the mean of its first ${counted(own[0].steps, "steady step")}.`,
      "Gains do not add up, and a profiler makes the host look slower than it is.",
    ),
    element("div", "part wide-labels", ...someOf(own, 6, scenarioBar)),
  ];
}
