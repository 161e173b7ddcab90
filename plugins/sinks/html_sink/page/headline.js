// The answer that a report opens with: the time of a step, and what it is made of.

import { element, legend, remark, swatch } from "./dom.js";
import { counted, duration, percentage } from "./format.js";
import { messageList } from "./overview.js";
import { sumOf } from "./report.js";
import { byProcess, stackedBar, stepParts } from "./steps.js";

/**
 * @import { Page, Row, View } from "./report.js"
 * @typedef {{ms: number, colour: string, name: string}} Part
 * @typedef {{title: string, ms: number, parts: Part[], basis: string, causes?: string[]}} Answer
 */

/** The mean of a column over the steps past the warm-up. @param {Page} page @param {string} column */
export function meanOfSteps(page, column) {
  const steady = page.view("steps")?.rows.filter((row) => row.phase !== "warmup") ?? [];
  return sumOf(steady, (row) => row[column]) / steady.length;
}

/** @param {Row[]} rows @param {Page} page @returns {Answer} */
function answerOfSteps(rows, page) {
  const ranks = byProcess(rows);
  const steady = ranks[0].filter((row) => row.phase !== "warmup");
  const whose =
    ranks.length > 1
      ? ` of each of ${counted(ranks.length, rows[0].rank === null ? "log" : "rank")}`
      : "";
  const after = steady.length < ranks[0].length ? ", after one of warm-up" : "";
  const isOne = steady.length === 1 && !whose;
  return {
    title: rows[0].step === null ? "The recorded work spans" : "A step takes",
    ms: meanOfSteps(page, "step_ms"),
    parts: stepParts.map((part) => ({ ...part, ms: meanOfSteps(page, part.column) })),
    basis: isOne
      ? "Times on this page are of this one step."
      : `Times on this page are means of ${counted(steady.length, "step")}${whose}${after}.`,
    // The first paragraph is what the bar shows, and only idle time has a cause that it does not.
    causes: String(rows[0].answer ?? "")
      .split("\n")
      .slice(1)
      .filter((text) => /idle|no logged call/.test(text)),
  };
}

/** Without steps there are the calls, and perhaps the time between them. @param {View} view @param {Page} page @returns {Answer} */
function answerOfCalls({ rows, all }, page) {
  const logged = page.each(all.weight);
  const operations = page.view("bars")?.rows ?? [];
  const parts = page.opsOf(operations).map(({ name, colour }) => {
    const own = operations.filter((row) => page.colourOf(row.op) === colour);
    return { name, colour, ms: page.each(sumOf(own, (row) => row.total_ms ?? 0)) };
  });
  const wall = rows.length === 1 && page.iterations ? (rows[0].wall_ms ?? 0) : 0;
  if (wall > logged) parts.push({ name: "not in the log", colour: "--idle", ms: wall - logged });
  const ofIteration = wall > logged ? "An iteration takes" : "The calls of an iteration take";
  return {
    title: page.iterations ? ofIteration : "The logged calls take",
    ms: Math.max(wall, logged),
    parts,
    basis: page.iterations
      ? `Times on this page are means of ${counted(page.iterations, "iteration")}, without any warm-up.`
      : "The log shows no iterations, so times on this page are of all of it.",
  };
}

/** @param {View} view @param {Page} page */
export function drawHeadline(view, page) {
  const steps = page.view("steps")?.rows ?? [];
  if (steps.length === 0 && !view.all.weight) {
    const calls = counted(
      sumOf(view.rows, (row) => row.calls ?? 0),
      "call",
    );
    return [element("h2", "answer", `The log has ${calls}, and no times`), messageList(page)];
  }
  const {
    title,
    ms,
    parts,
    basis,
    causes = [],
  } = steps.length > 0 ? answerOfSteps(steps, page) : answerOfCalls(view, page);
  const shown = parts.filter((part) => part.ms > 0);
  const entries = shown.map((part) => [
    swatch(`var(${part.colour})`),
    `${part.name} `,
    element("b", "", duration(part.ms)),
    element("span", "detail", ` ${percentage((100 * part.ms) / ms)}`),
  ]);
  return [
    element("h2", "answer", `${title} `, element("span", "figure", duration(ms))),
    stackedBar(shown, ms),
    legend(entries),
    ...causes.map((text) => element("p", "cause", text)),
    element("div", "foot", remark(basis), messageList(page)),
  ];
}
