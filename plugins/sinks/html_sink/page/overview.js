// The two kinds of section that open a page: what was read, and the verdict of a comparison.

import { breakable, element, remark, tile } from "./dom.js";
import { count, counted, duration, percentage, readable } from "./format.js";
import { sumOf } from "./report.js";

/**
 * @import { Child } from "./dom.js"
 * @import { Page, Row, View } from "./report.js"
 */

const libraries = "oneDNN rocBLAS hipBLASLt Tensile MIOpen TFLite PyTorch OpenVINO".split(" ");

/** As its makers spell it. @param {string} name */
function spelled(name) {
  return libraries.find((library) => library.toLowerCase() === name) ?? name;
}

/** The first few values of a column. @param {Row[]} rows @param {string} name */
function distinct(rows, name) {
  const values = [...new Set(rows.map((row) => row[name] ?? null))].filter((v) => v !== null);
  return values.slice(0, 3).join(", ") + (values.length > 3 ? ", …" : "");
}

/** @param {Row[]} rows */
function machineTile(rows) {
  const threads = distinct(rows, "threads");
  const [first = "unknown", ...others] = [
    distinct(rows, "device_name"),
    distinct(rows, "isa"),
    distinct(rows, "engine"),
  ].filter(Boolean);
  if (threads) others.push(`${threads} thread${threads === "1" ? "" : "s"}`);
  return tile("Machine", first, others.join(", ") || "the log says no more");
}

/** @param {View} view @param {Page} page */
function timeTiles({ rows, all }, page) {
  const total = all.weight;
  const calls = sumOf(rows, (row) => row.calls ?? 0);
  if (page.view("headline")) {
    const each = Math.round(page.each(calls));
    return [tile("Calls", count(each), `in ${page.basis}`)];
  }
  const whole = tile(
    "Logged time",
    total ? duration(total) : "unknown",
    `in ${counted(calls, "call")}`,
  );
  if (rows.length !== 1) return [whole];
  const { iterations, coverage_pct: covered, wall_ms: wall } = rows[0];
  const each = total && iterations ? duration(total / iterations) : "unknown";
  const over = iterations ? `mean of ${counted(iterations, "iteration")}` : "none was found";
  const share = covered && wall ? percentage(covered) : "unknown";
  const of = covered && wall ? `of ${duration(wall)} of wall time` : "needs timed iterations";
  return [whole, tile("One iteration", each, over), tile("Coverage", share, of)];
}

/** All that the run told its user, folded away. @param {Pick<Page, "messages">} page @returns {Child} */
export function messageList({ messages }) {
  if (messages.length === 0) return false;
  const warnings = messages.filter(({ isWarning }) => isWarning);
  const notes = messages.filter(({ isWarning }) => !isWarning);
  const items = [...warnings, ...notes].map(({ text, isWarning }) =>
    element("li", isWarning ? "warning" : "", isWarning && element("b", "", "Warning: "), text),
  );
  const summary = element(
    "summary",
    warnings.length > 0 ? "warning" : "",
    warnings.length > 0 && element("b", "", counted(warnings.length, "warning")),
    warnings.length > 0 && notes.length > 0 && " and ",
    notes.length > 0 && counted(notes.length, "note"),
  );
  return element("details", "notes", summary, element("ul", "messages", ...items));
}

/** @param {View} view @param {Page} page */
export function drawOverview(view, page) {
  const { rows, all } = view;
  if (rows.length === 0) return [remark("No execution was read."), messageList(page)];
  const version = distinct(rows, "library_version");
  const library = distinct(rows, "library").split(", ").map(spelled).join(", ") || "unknown";
  const files = all.records > 1 ? `${counted(all.records, "input")}: ` : "";
  const tiles = [
    tile("Library", library, version ? `version ${version}` : "version not in the log"),
    machineTile(rows),
    ...timeTiles(view, page),
  ];
  return [
    element("p", "source", files, breakable(distinct(rows, "source"))),
    element("dl", "tiles", ...tiles),
    !page.view("headline") && messageList(page),
  ];
}

/** @param {string} label @param {Row} row @param {string} prefix of its columns */
function changeTile(label, row, prefix) {
  const [before, after] = [row[`before_${prefix}ms`], row[`after_${prefix}ms`]];
  const time = (/** @type {number | null} */ ms) => readable("time_ms", ms) || "unknown";
  const percent = prefix ? row.step_change_pct : row.ratio && (row.ratio - 1) * 100;
  const moved = prefix && row.moved ? `; ${row.moved} moved most` : "";
  const change = readable("change_pct", percent) || "unknown";
  return tile(label, change, `${time(before)} → ${time(after)}${moved}`);
}

/** @param {View} view @param {Page} page */
export function drawVerdict({ rows }, page) {
  const verdicts = rows.flatMap((row) => {
    const tiles = [
      tile("Verdict", row.verdict ?? "unknown", row.remark ?? ""),
      typeof row.after_step_ms === "number" && changeTile("Best step", row, "step_"),
      changeTile("Kernels of an iteration, by minima", row, ""),
    ];
    const files = [row.before_source, row.after_source].map((name) => name ?? "nothing");
    const hasFiles = Boolean(row.before_source ?? row.after_source);
    return [
      hasFiles && element("p", "source", breakable(files.join(" → "))),
      element("dl", "tiles", ...tiles),
    ];
  });
  const shown = rows.length > 0 ? verdicts : [remark("The runs have no total to compare.")];
  return [
    ...shown,
    remark("Times are those of one iteration, with each layer at its fastest call."),
    messageList(page),
  ];
}
