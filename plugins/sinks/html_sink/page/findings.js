// The advisor's findings, each of which can select the kernels that it is about.

import { button, element, remark } from "./dom.js";
import { duration, percentage } from "./format.js";
import { coverage, sameKernels } from "./report.js";

/** @import { Page, Row, Selection, View } from "./report.js" */

/**
 * Positions are exact, but only a timeline can turn them into kernels; shapes stand in without one.
 * @param {Row} finding @param {string} label @param {Page} page @returns {Selection | null}
 */
function selectionFor(finding, label, page) {
  const positions = new Set((finding.positions ?? "").split(" ").filter(Boolean));
  const layers = page.views
    .flatMap((view) => (view.kind === "timeline" ? view.rows : []))
    .filter((row) => row.source === finding.source && positions.has(String(row.position)));
  if (layers.length > 0 && layers.length >= positions.size) return sameKernels(label, layers);
  const shapes = new Set(finding.shapes?.split(" "));
  if (shapes.size > 0) return { label, holds: (row) => shapes.has(row.shape) };
  return layers.length > 0 ? sameKernels(label, layers) : null;
}

/**
 * Examples that follow a colon, with semicolons between them, become a list.
 * @param {string} text
 */
function evidenceOf(text) {
  const [, lead, examples] = /^(.*?:) ([^;]*;.*?)\.?$/.exec(text) ?? [];
  if (!examples) return [element("p", "", text)];
  const items = examples.split("; ").map((example) => element("li", "", example));
  return [element("p", "", lead), element("ul", "", ...items)];
}

/** @param {Row} finding @param {boolean} namesSource @param {Page} page */
function findingCard(finding, namesSource, page) {
  const rule = String(finding.rule).replaceAll("_", " ");
  const title = rule.charAt(0).toUpperCase() + rule.slice(1);
  const { ms_at_stake: ms, share_pct: share, step_gain_ms: gain } = finding;
  const stake = element(
    "div",
    "stake",
    element("span", "figure", typeof ms === "number" ? duration(ms) : "Note"),
    element(
      "span",
      "detail",
      typeof share === "number" ? `${percentage(share)} of an iteration` : "",
    ),
    typeof gain === "number" && element("span", "detail", `a step gains ${duration(gain)}`),
  );
  const text = element(
    "div",
    "",
    element("h3", "", title, namesSource && element("span", "detail", ` in ${finding.source}`)),
    ...evidenceOf(String(finding.evidence ?? "")),
    element("p", "advice", finding.advice),
  );
  const card = element("li", "finding", stake, text);
  const selection = selectionFor(finding, title, page);
  if (selection) {
    // The button serves the keyboard; its click reaches the card.
    text.append(button("link", () => {}, "Show its kernels"));
    card.classList.add("selects");
    card.addEventListener("click", () => {
      if (!getSelection()?.toString()) page.select(selection);
    });
    page.listeners.push((chosen) => card.classList.toggle("selected", chosen === selection));
  }
  return card;
}

/** @param {View} view @param {Page} page */
export function drawFindings(view, page) {
  if (view.rows.length === 0) {
    const isUntimed = page.views.some(({ weight, all }) => weight === "total_ms" && !all.weight);
    const reason = isUntimed ? "the log has no times" : "no rule applies to this log";
    return [remark(`There are no findings, because ${reason}.`)];
  }
  const namesSource = new Set(view.rows.map((row) => row.source)).size > 1;
  return [
    remark("Times are for one iteration; a layer's is its fastest call.", coverage(view)),
    element("ol", "findings", ...view.rows.map((row) => findingCard(row, namesSource, page))),
  ];
}
