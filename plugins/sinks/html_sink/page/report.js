// The data that html_sink writes into the page, and what all sections share.

import { count, counted, percentage } from "./format.js";

/**
 * @typedef {Record<string, any>} Row a record's cells by column; null or absent where unknown
 * @typedef {{name: string, help: string, isNumber: boolean, isNamed: boolean}} Column
 * @typedef {{name: string, records: number, weight: number}} Scope all records, kept or not
 *
 * @typedef {object} Section
 * @property {string} heading
 * @property {string} kind
 * @property {string} weight the column by which rows were kept; empty if the first were
 * @property {Column[]} columns
 * @property {Scope[]} scopes
 * @property {unknown[][]} cells
 *
 * @typedef {{text: string, isWarning: boolean}} Message
 * @typedef {{title: string, messages: Message[], sections: Section[]}} Report
 *
 * @typedef {Section & {rows: Row[], all: Scope}} View a section within the scope that is shown
 * @typedef {{label: string, holds: (row: Row) => boolean}} Selection
 */

// Five of Okabe and Ito's colours, and one of Tol's, which colour-blind readers can tell apart.
const colours = ["--blue", "--orange", "--green", "--pink", "--sky", "--wine"];
const identity = ["op", "name", "shape", "impl", "direction", "dtype"];

/** One scope of a report, as it is drawn. */
export class Page {
  /** @param {Report} report @param {string} scope */
  constructor(report, scope) {
    this.messages = report.messages;
    this.views = report.sections.map((section) => viewOf(section, scope));
    /** @type {((selection: Selection | null) => void)[]} */
    this.listeners = [];
    /** Aborted when the page is replaced. */
    this.lifetime = new AbortController();
    this.colouredOps = heaviestOps(this.views).slice(0, colours.length);
  }

  /** The name of a property of page.css. @param {unknown} op */
  colourOf(op) {
    return colours[this.colouredOps.indexOf(String(op))] ?? "--grey";
  }

  /** A name and a colour for each colour that `rows` use. @param {Row[]} rows */
  opsOf(rows) {
    const used = new Set(rows.map((row) => this.colourOf(row.op)));
    const named = this.colouredOps.map((name) => ({ name, colour: this.colourOf(name) }));
    return [...named, { name: "other", colour: "--grey" }].filter(({ colour }) => used.has(colour));
  }

  /** @param {Selection | null} selection */
  select(selection) {
    for (const listener of this.listeners) listener(selection);
  }
}

/** @param {Section} section @param {string} scope @returns {View} */
function viewOf(section, scope) {
  const shown = section.columns.some(({ name }) => name === "scope") ? scope : "";
  const rows = section.cells
    .map((cells) => Object.fromEntries(section.columns.map(({ name }, i) => [name, cells[i]])))
    .filter((row) => (typeof row.scope === "string" ? row.scope : "") === shown);
  const none = { name: shown, records: 0, weight: 0 };
  return { ...section, rows, all: section.scopes.find(({ name }) => name === shown) ?? none };
}

/** @param {View[]} views */
function heaviestOps(views) {
  /** @type {Map<string, number>} */
  const times = new Map();
  for (const row of views.flatMap((view) => view.rows)) {
    if (row.op && timeOf(row) > 0) times.set(row.op, (times.get(row.op) ?? 0) + timeOf(row));
  }
  return [...times].sort((a, b) => b[1] - a[1]).map(([op]) => op);
}

/** Of all the calls that a row stands for. @param {Row} row @returns {number} */
export function timeOf(row) {
  return row.total_ms ?? (row.time_ms ?? 0) * (row.calls ?? 1);
}

/** @param {Row[]} rows @param {(row: Row) => number} valueOf */
export function sumOf(rows, valueOf) {
  return rows.reduce((sum, row) => sum + valueOf(row), 0);
}

/** @param {Row} row */
export function nameOf(row) {
  return [row.op, row.name ?? row.shape].filter(Boolean).join(" ") || "unnamed";
}

/**
 * Selects the rows of any section that agree with one of `rows` wherever both have a column.
 * @param {string} label @param {Row[]} rows @param {string[]} names @returns {Selection}
 */
export function sameKernels(label, rows, names = identity) {
  const agree = (/** @type {Row} */ a, /** @type {Row} */ b) =>
    names.every((name) => !(name in a && name in b) || a[name] === b[name]);
  return { label, holds: (row) => rows.some((other) => agree(row, other)) };
}

/** A sentence if not all records were kept. @param {View} view */
export function coverage({ rows, all, weight }) {
  if (rows.length === all.records) return false;
  const among = `of ${counted(all.records, "row")}`;
  if (!all.weight) return `These are the first ${count(rows.length)} ${among}.`;
  const share = (100 * sumOf(rows, (row) => Math.abs(row[weight] ?? 0))) / all.weight;
  const whole = weight === "total_ms" ? "the time" : weight;
  const covered = `they cover ${percentage(share)} of ${whole}`;
  return `These are the heaviest ${count(rows.length)} ${among}; ${covered}.`;
}
