// The advisor's findings, each of which can select the kernels that it is about.

import { button, element, remark } from "./dom.js";
import { duration } from "./format.js";
import { coverage } from "./report.js";

/** @import { Page, Row, Selection, View } from "./report.js" */

/**
 * By the kernels' ids; in a pipeline without `kernel_id`, by their shapes.
 * @param {Row} finding @param {string} key @param {string} label @returns {Selection | null}
 */
function selectionFor(finding, key, label) {
  const column = finding.kernel_ids ? "kernel_id" : "shape";
  const wanted = new Set((finding.kernel_ids ?? finding.shapes)?.split(" "));
  return wanted.size > 0 ? { key, label, holds: (row) => wanted.has(String(row[column])) } : null;
}

/** @param {Row} finding @param {Page} page */
function stakeOf({ ms_at_stake: ms, step_gain_ms: gain }, page) {
  const figure = (/** @type {string} */ text, /** @type {string} */ detail) => [
    element("span", "figure", text),
    element("span", "detail", detail),
  ];
  if (typeof ms !== "number") return element("div", "stake", ...figure("Note", ""));
  if (typeof gain !== "number")
    return element("div", "stake", ...figure(duration(ms), `at stake in ${page.basis}`));
  const stake = duration(ms) === duration(gain) ? "" : `; ${duration(ms)} at stake`;
  return element("div", "stake", ...figure(duration(gain), `off a step, at most${stake}`));
}

/**
 * Examples that follow a colon, with semicolons between them and no sentence after, become a list.
 * @param {string} text
 */
function evidenceOf(text) {
  const [, lead, examples] = /^(.*?:) ([^;]*;.*?)\.?$/.exec(text) ?? [];
  if (!examples || /\. [A-Z]/.test(examples)) return [element("p", "", text)];
  const items = examples.split("; ").map((example) => element("li", "", example));
  return [element("p", "", lead), element("ul", "", ...items)];
}

/** @param {Row} finding @param {View} view @param {Page} page */
function findingCard(finding, view, page) {
  const rule = String(finding.rule).replaceAll("_", " ");
  const title = rule.charAt(0).toUpperCase() + rule.slice(1);
  const isOfHost = (finding.scope ?? "") !== view.all.name;
  const namesSource =
    finding.rank === null && view.rows.some((row) => row.source !== finding.source);
  const text = element(
    "div",
    "",
    element(
      "h3",
      "",
      title,
      element("span", "detail", isOfHost && " on the host", namesSource && ` in ${finding.source}`),
    ),
    ...evidenceOf(String(finding.evidence ?? "")),
    element("p", "advice", finding.advice),
  );
  const card = element("li", "finding", stakeOf(finding, page), text);
  const selection =
    !isOfHost && selectionFor(finding, `finding-${view.rows.indexOf(finding) + 1}`, title);
  if (selection) {
    page.selections.set(selection.key, selection);
    text.append(button("link", () => page.select(selection), "Show its kernels"));
    card.classList.add("selects");
    card.addEventListener("click", ({ target }) => {
      const isOnButton = target instanceof Element && target.closest("button");
      if (!isOnButton && !getSelection()?.toString()) page.select(selection);
    });
    page.listeners.push((chosen) => card.classList.toggle("selected", chosen === selection));
  }
  return card;
}

/** @param {View} view @param {Page} page */
export function drawFindings(view, page) {
  if (view.rows.length === 0) {
    const isUntimed = page.views.some(({ weight, all }) => weight === "total_ms" && !all.weight);
    const reason = isUntimed ? "the log has no times" : "no rule names a fix for this log";
    return [remark(`There are no findings, because ${reason}.`)];
  }
  return [
    element("ol", "findings", ...view.rows.map((row) => findingCard(row, view, page))),
    remark(
      "A finding about layers takes each at its fastest call. Gains do not add up.",
      coverage(view),
    ),
  ];
}
