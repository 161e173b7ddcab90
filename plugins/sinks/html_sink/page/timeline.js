// One iteration from left to right, with a lane for each kind of operation.

import { element, hideTooltip, remark, showTooltip } from "./dom.js";
import { count, counted, duration } from "./format.js";
import { nameOf, sameKernels } from "./report.js";

/**
 * @import { Page, Row, View } from "./report.js"
 * @typedef {{row: Row, start: number, length: number}} Slice
 */

/** A row of a profile takes as long as its calls do in one iteration. @param {Row} row */
function lengthOf(row) {
  return row.time_ms * Math.max(1, (row.calls ?? 1) / (row.iterations || 1));
}

/** @param {Row[]} rows @param {boolean} hasClock @returns {Slice[]} */
function slicesOf(rows, hasClock) {
  const origin = rows.reduce((first, row) => Math.min(first, row.start_ms), Infinity);
  let end = 0;
  return rows.map((row) => {
    const slice = { row, start: hasClock ? row.start_ms - origin : end, length: lengthOf(row) };
    end += slice.length;
    return slice;
  });
}

/** Four or five round times, with room for their text. @param {number} from @param {number} to */
export function roundTimes(from, to) {
  const span = to - from;
  const power = 10 ** Math.floor(Math.log10(span / 4));
  const step = power * ([1, 2, 5].find((factor) => span / (power * factor) <= 5) ?? 10);
  const [scale, unit] = to >= 10_000 ? [1e-3, "s"] : to < 1 ? [1e3, "µs"] : [1, "ms"];
  const ticks = [];
  for (let i = Math.ceil(from / step); i * step < to - span * 0.12; i += 1) {
    const number = Number((i * step * scale).toPrecision(10));
    ticks.push({ time: i * step, text: i === 0 ? "0" : `${number}\u00a0${unit}` });
  }
  return ticks;
}

/** @param {number} span */
function timeAxis(span) {
  const ticks = roundTimes(0, span).map(({ time, text }) => {
    const tick = element("span", "", text);
    tick.style.left = `${(100 * time) / span}%`;
    return tick;
  });
  return element("div", "axis", ...ticks);
}

/** @param {Slice} slice @param {number} span @param {Page} page */
function sliceElement({ row, start, length }, span, page) {
  const node = element("span", "slice");
  node.style.left = `${(100 * start) / span}%`;
  node.style.width = `${(100 * length) / span}%`;
  node.style.background = `var(${page.colourOf(row.op)})`;
  const lines = () => [nameOf(row), row.impl ?? "", `${duration(length)}, from ${duration(start)}`];
  node.addEventListener("mousemove", (event) => showTooltip(lines(), event));
  node.addEventListener("mouseleave", hideTooltip);
  node.addEventListener("click", () => page.select(sameKernels(nameOf(row), row)));
  page.listeners.push((chosen) => node.classList.toggle("faded", chosen?.holds(row) === false));
  return node;
}

/** @param {View} view @param {Row} first its first row */
function extentOf({ rows, all }, first) {
  const isProfile = rows.some((row) => row.calls > 1);
  const part = rows.length < all.records ? `first ${count(rows.length)} of ` : "";
  const what = part + counted(all.records, isProfile ? "row" : "call");
  if (first.iteration) return `Iteration ${first.iteration}: ${what}`;
  return first.iterations
    ? `A mean iteration: ${what}`
    : `No iteration was found, so this is the log: ${what}`;
}

/** @param {View} view @param {Page} page */
export function drawTimeline(view, page) {
  if (page.view("spans")?.rows.length) return [];
  const rows = view.rows.filter((row) => row.time_ms !== null);
  const hasClock = rows.every((row) => typeof row.start_ms === "number");
  const slices = slicesOf(rows, hasClock);
  const span = slices.reduce((end, { start, length }) => Math.max(end, start + length), 0);
  if (!(span > 0 && span < Infinity)) {
    return [remark("There is no timeline, because the log has no times.")];
  }
  const lanes = page.opsOf(rows).flatMap(({ name, colour }) => {
    const own = slices.filter(({ row }) => page.colourOf(row.op) === colour);
    const lane = element("div", "lane", ...own.map((slice) => sliceElement(slice, span, page)));
    return [element("span", "label", name), lane];
  });
  return [
    remark(
      `${extentOf(view, rows[0])} in ${duration(span)}.`,
      hasClock
        ? "Where every lane is empty, the time went to something that the log does not show."
        : "The log has no timestamps, so calls are laid end to end.",
    ),
    element("div", "timeline", ...lanes, element("span", ""), timeAxis(span)),
  ];
}
