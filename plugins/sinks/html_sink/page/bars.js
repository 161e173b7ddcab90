// A bar for each row, longest first. Where some are negative, they go left from a shared zero.

import { breakable, button, element, legend, remark, someOf, swatch } from "./dom.js";
import { duration, headingOf, percentage, readable } from "./format.js";
import { meanOfSteps } from "./headline.js";
import { coverage, sameKernels } from "./report.js";

/** @import { Page, Row, View } from "./report.js" */

const firstBars = 12;

/** A comparison's verdict, if it has one, decides whether a change counts. */
const signs = [
  { colour: "--orange", meaning: "more", verdicts: /^(slower|added|new)/ },
  { colour: "--blue", meaning: "less", verdicts: /^(faster|removed|gone)/ },
];

/** @param {Row} row @param {number} value */
function colourBySign(row, value) {
  const counts = !row.verdict || signs.some(({ verdicts }) => verdicts.test(row.verdict));
  return counts ? signs[value < 0 ? 1 : 0].colour : "--grey";
}

/** @param {string} name of the values @param {boolean} hasVerdicts */
function signLegend(name, hasVerdicts) {
  const noun = name.endsWith("_ms") ? "time" : headingOf(name);
  const entries = signs.map(({ colour, meaning }) => [
    swatch(`var(${colour})`),
    `${meaning} ${noun}`,
  ]);
  if (hasVerdicts) entries.push([swatch("var(--grey)"), "no clear change"]);
  return legend(entries);
}

/** How the bars' sum relates to the step. @param {View} view @param {Page} page */
function basisOf({ all }, page) {
  const sum = page.each(all.weight);
  const busy = page.iterations ? meanOfSteps(page, "step_ms") - meanOfSteps(page, "idle_ms") : NaN;
  return remark(
    `In ${page.basis} they take ${duration(sum)} together.`,
    sum > 1.01 * busy && `Some run side by side, so they fill ${duration(busy)} of it.`,
  );
}

/** @param {View} view @param {Page} page */
export function drawBars(view, page) {
  const [value, ...labels] = view.columns.filter((c) => c.isNamed).map((c) => c.name);
  const rows = view.rows
    .filter((row) => row[value] !== null)
    .sort((a, b) => Math.abs(b[value]) - Math.abs(a[value]));
  if (rows.length === 0) {
    const lacking = value.endsWith("_ms") ? "a time" : `a value for ${value}`;
    return [remark(`There is nothing to draw, because no record has ${lacking}.`)];
  }
  const least = rows.reduce((low, row) => Math.min(low, row[value]), 0);
  const span = rows.reduce((high, row) => Math.max(high, row[value]), 0) - least || 1;
  const isSigned = least < 0 || value === "delta_ms";
  const isTotal = value === "total_ms";

  const barOf = (/** @type {Row} */ row) => {
    const fill = element("span", "fill");
    fill.style.left = `${(100 * (Math.min(row[value], 0) - least)) / span}%`;
    fill.style.width = `${(100 * Math.abs(row[value])) / span}%`;
    const byOp = labels.includes("op") ? page.colourOf(row.op) : "--blue";
    fill.style.background = `var(${isSigned ? colourBySign(row, row[value]) : byOp})`;
    const label = labels
      .map((name) =>
        name === "position" && row[name] ? `#${row[name]}` : readable(name, row[name]),
      )
      .filter(Boolean)
      .join(" ");
    const share = isTotal && row.share_pct !== undefined && row.share_pct !== null;
    return button(
      "bar",
      () => page.select(sameKernels(label, row, labels)),
      element("span", "label", breakable(label || "unnamed")),
      element("span", "track", fill),
      element("span", "number", readable(value, isTotal ? page.each(row[value]) : row[value])),
      element("span", "number detail", share ? percentage(row.share_pct) : (row.verdict ?? "")),
    );
  };

  const list = element("div", "part bars", ...someOf(rows, firstBars, barOf));
  if (labels.length > 1) list.classList.add("long-labels");
  return [
    isTotal && page.view("headline") !== undefined && basisOf(view, page),
    isSigned &&
      signLegend(
        value,
        rows.some((row) => row.verdict),
      ),
    list,
    remark(coverage(view)),
  ];
}
