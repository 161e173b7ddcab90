// The data that html_sink writes into the page, and what all sections share.

import { readAddress, writeAddress } from "./address.js";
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
 * @property {boolean} isOptional
 * @property {string[]} [texts] if it has these, its cells hold their numbers in place of text
 * @property {Column[]} columns
 * @property {Scope[]} scopes
 * @property {unknown[][]} cells
 *
 * @typedef {{text: string, isWarning: boolean}} Message
 * @typedef {{title: string, messages: Message[], sections: Section[]}} Report
 *
 * @typedef {Section & {rows: Row[], all: Scope}} View a section within the scope that is shown
 * @typedef {{key: string, label: string, holds: (row: Row) => boolean}} Selection
 *   `key` stands for it in the address
 */

// Five of Okabe and Ito's colours, and one of Tol's, which colour-blind readers can tell apart.
const colours = ["--blue", "--orange", "--green", "--pink", "--sky", "--wine"];
const identity = ["kernel_id", "op", "name", "shape", "impl", "direction", "dtype"];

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
    /** @type {Map<string, Selection>} those that sections offer, by key */
    this.selections = new Map();
    /** @type {HTMLElement | null} where the focus goes when a selection appears */
    this.destination = null;
    /** @type {Element | null} where it returns to */
    this.origin = null;
    /** Of all inputs together; 0 unless each has some. Times are shown for one of them. */
    this.iterations = iterationsOf(this.view("headline"));
    this.unit = this.view("steps")?.rows.length ? "step" : "iteration";
  }

  /** The first of its kind. @param {string} kind */
  view(kind) {
    return this.views.find((view) => view.kind === kind);
  }

  /** On the page's basis. @param {number} total of all steady iterations */
  each(total) {
    return total / (this.iterations || 1);
  }

  /** "a step" */
  get basis() {
    if (!this.iterations) return "the whole log";
    return this.unit === "step" ? "a step" : "an iteration";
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

  /** By the reader's act. @param {Selection | null} selection */
  select(selection) {
    writeAddress({ show: selection?.key ?? "", words: "" }, "pushState");
    for (const listener of this.listeners) listener(selection);
    if (selection) {
      this.origin = document.activeElement;
      this.destination?.closest("section")?.scrollIntoView({ block: "nearest" });
      this.destination?.focus();
    } else if (this.origin instanceof HTMLElement) {
      this.origin.focus();
      this.origin = null;
    }
  }

  /** Shows what the address says. */
  restore() {
    const key = readAddress().get("show") ?? "";
    const selection = this.selections.get(key) ?? selectionWithKey(key);
    for (const listener of this.listeners) listener(selection);
  }
}

/** @param {View | undefined} inputs */
function iterationsOf(inputs) {
  const isKnown =
    inputs?.rows.length === inputs?.all.records && inputs?.rows.every((row) => row.iterations > 0);
  return inputs && isKnown ? sumOf(inputs.rows, (row) => row.iterations) : 0;
}

/** The host that feeds a device. @param {string} scope */
function hostOf(scope) {
  return scope.replace(/(^|\/)device( [^/]*)?$/, "$1host");
}

/** @param {Section} section @param {string} scope @returns {View} */
function viewOf(section, scope) {
  const shown = section.columns.some(({ name }) => name === "scope") ? scope : "";
  const { columns, texts, kind } = section;
  const rowOf = (/** @type {any[]} */ cells) =>
    Object.fromEntries(
      columns.map(({ name, isNumber }, i) => [
        name,
        texts && !isNumber ? (texts[cells[i]] ?? null) : cells[i],
      ]),
    );
  // What a host does wrong costs its device's step.
  const scopes = kind === "findings" ? [shown, hostOf(shown)] : [shown];
  const rows = section.cells
    .map(rowOf)
    .filter((row) => scopes.includes(typeof row.scope === "string" ? row.scope : ""));
  const none = { name: shown, records: 0, weight: 0 };
  return { ...section, rows, all: section.scopes.find(({ name }) => name === shown) ?? none };
}

/** @param {View[]} views */
function heaviestOps(views) {
  /** @type {Map<string, number>} */
  const times = new Map();
  for (const row of views.flatMap((view) => (view.kind === "spans" ? [] : view.rows))) {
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

/** The log's word for a kernel, or else ours. @param {Row} row */
export function nameOf(row) {
  return [row.name ?? row.op, row.shape].filter(Boolean).join(" ") || "unnamed";
}

/** What tells it from the kernels that have the same name. @param {Row} row */
export function traitsOf(row) {
  return [row.direction?.startsWith("backward") && row.direction, row.dtype]
    .filter(Boolean)
    .join(" ");
}

/**
 * Selects the rows of any section that agree with `row` wherever both have a column.
 * @param {string} label @param {Row} row @param {string[]} names @returns {Selection}
 */
export function sameKernels(label, row, names = identity) {
  const cells = Object.entries(row).filter(([name]) => names.includes(name));
  return {
    key: JSON.stringify([label, Object.fromEntries(cells)]),
    label,
    holds: (other) => cells.every(([name, value]) => !(name in other) || other[name] === value),
  };
}

/** Null if the key is none that sameKernels() gives. @param {string} key */
function selectionWithKey(key) {
  try {
    const [label, row] = JSON.parse(key);
    return sameKernels(String(label), row, Object.keys(row));
  } catch {
    return null;
  }
}

/** A sentence if not all records were kept. @param {View} view */
export function coverage({ rows, all, weight }) {
  if (rows.length >= all.records) return false;
  const among = `of ${counted(all.records, "row")}`;
  if (!all.weight) return `These are the first ${count(rows.length)} ${among}.`;
  const share = (100 * sumOf(rows, (row) => Math.abs(row[weight] ?? 0))) / all.weight;
  const whole = { total_ms: "the time", delta_ms: "the change" }[weight] ?? weight;
  const covered = `they cover ${percentage(share)} of ${whole}`;
  return `These are the heaviest ${count(rows.length)} ${among}; ${covered}.`;
}
