// Rows to sort and filter. A selection made in another section narrows them.

import { readAddress, writeAddress } from "./address.js";
import { button, element, foldable, remark, swatch } from "./dom.js";
import { count, counted, duration, headingOf, readable } from "./format.js";
import { coverage, sumOf } from "./report.js";

/** @import { Column, Page, Row, Selection, View } from "./report.js" */

const firstRows = 25;
const shortText = 14;

/** Nulls come last in both directions. @param {any} a @param {any} b @param {number} sign */
function compareCells(a, b, sign) {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  return sign * (Number(a > b) - Number(a < b));
}

/** @param {string} text */
function cellText(text) {
  return text.length <= shortText ? element("span", "unbroken", text) : foldable(text);
}

/** Copies the command, and shows it for where there is no clipboard. @param {string} text */
function copyButton(text) {
  const command = `benchdnn ${text}`;
  const copy = () => {
    const row = /** @type {HTMLTableRowElement} */ (node.closest("tr"));
    if (!row.nextElementSibling?.matches(".command")) {
      const cell = element("td", "", element("code", "", command));
      cell.colSpan = row.cells.length;
      row.after(element("tr", "command", cell));
    }
    navigator.clipboard?.writeText(command).then(
      () => (node.textContent = "Copied"),
      () => (node.textContent = "Below"),
    );
  };
  const node = button("copy", copy, "Copy");
  node.title = command;
  return node;
}

class SortedTable {
  /** @param {View} view @param {Page} page @param {boolean} isMain the address keeps its state */
  constructor(view, page, isMain) {
    this.view = view;
    this.isMain = isMain;
    this.page = page;
    this.columns = view.columns.filter(
      ({ name, isNamed }) => isNamed && view.rows.some((row) => row[name] !== null),
    );
    this.sort = { name: "", sign: 1 };
    /** @type {Selection | null} */
    this.selection = null;
    this.shown = firstRows;

    this.search = element("input", "");
    this.search.type = "search";
    this.search.placeholder = this.search.ariaLabel = "Filter by words";
    this.search.addEventListener("input", () => this.change());
    this.chip = button("chip", () => page.select(null));
    this.status = element("span", "status");
    this.status.role = "status";
    this.headers = this.columns.map((column) => this.header(column));
    this.body = element("tbody", "");
    this.more = button("more", () => {
      this.shown *= 10;
      this.update();
    });
    this.tools = element("div", "tools", this.search, this.chip, this.status);
  }

  /** @param {Column} column */
  header({ name, help, isNumber }) {
    const sortBy = () => {
      const first = isNumber ? -1 : 1;
      this.sort = { name, sign: this.sort.name === name ? -this.sort.sign : first };
      this.change();
    };
    const cell = element("th", isNumber ? "number" : "", button("", sortBy, headingOf(name)));
    cell.title = help ? `${name}: ${help}` : name;
    cell.dataset.column = name;
    return cell;
  }

  /** @param {Row} row @param {Column} column */
  cell(row, { name, isNumber }) {
    const node = element("td", isNumber ? "number" : "");
    node.dataset.column = name;
    node.dataset.heading = headingOf(name);
    if (row[name] === null) return node;
    const text = readable(name, row[name]);
    node.title = String(row[name]);
    if (name === "benchdnn_command") {
      node.append(copyButton(text));
    } else if (name === "op" && this.page.colouredOps.length > 0) {
      node.append(swatch(`var(${this.page.colourOf(row.op)})`), cellText(text));
    } else {
      node.append(cellText(text));
    }
    if (name.endsWith("_pct") && !name.includes("change"))
      node.style.setProperty("--share", `${Math.min(row[name], 100)}%`);
    return node;
  }

  change() {
    const sort = this.sort.name && (this.sort.sign < 0 ? "-" : "") + this.sort.name;
    if (this.isMain) writeAddress({ words: this.search.value, sort }, "replaceState");
    this.update();
  }

  /** @param {Selection | null} selection */
  follow(selection) {
    const address = readAddress();
    const sort = address.get("sort") ?? "";
    this.selection = selection;
    this.search.value = this.isMain ? (address.get("words") ?? "") : "";
    if (this.isMain)
      this.sort = { name: sort.replace(/^-/, ""), sign: sort.startsWith("-") ? -1 : 1 };
    this.update();
  }

  matchingRows() {
    const words = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const texts = this.columns.filter((c) => !c.isNumber && c.name !== "benchdnn_command");
    const rows = this.view.rows.filter((row) => {
      if (this.selection?.holds(row) === false) return false;
      const text = texts
        .map(({ name }) => row[name] ?? "")
        .join("\n")
        .toLowerCase();
      return words.every((word) => text.includes(word));
    });
    const { name, sign } = this.sort;
    return name ? rows.sort((a, b) => compareCells(a[name], b[name], sign)) : rows;
  }

  update() {
    const rows = this.matchingRows();
    const rowElement = (/** @type {Row} */ row) =>
      element(
        "tr",
        this.selection ? "selected" : "",
        ...this.columns.map((c) => this.cell(row, c)),
      );
    this.body.replaceChildren(...rows.slice(0, this.shown).map(rowElement));
    for (const header of this.headers) {
      const direction = this.sort.sign > 0 ? "ascending" : "descending";
      header.ariaSort = header.dataset.column === this.sort.name ? direction : null;
    }
    const all = this.view.rows.length;
    const time = sumOf(rows, (row) => row.total_ms ?? 0);
    const part = rows.length < all ? `${count(rows.length)} of ` : "";
    const sum =
      this.view.kind === "kernels"
        ? `${duration(this.page.each(time))} in ${this.page.basis}`
        : duration(time);
    this.status.textContent = part + counted(all, "row") + (time ? `, ${sum}` : "");
    this.chip.hidden = !this.selection;
    this.chip.textContent = `${this.selection?.label.slice(0, 80)} ✕`;
    this.more.hidden = rows.length <= this.shown;
    const next = this.shown * 10;
    this.more.textContent =
      rows.length > next ? `Show ${count(next)}` : `Show all ${count(rows.length)}`;
  }
}

/** Heaviest first, with a column for the page's basis. @param {View} view @param {Page} page @returns {View} */
function asKernels(view, page) {
  const name = `per_${page.unit}_ms`;
  const rows = view.rows.toSorted((a, b) => b.total_ms - a.total_ms || b.calls - a.calls);
  if (page.iterations <= 1) return { ...view, rows };
  const added = { name, help: `time in ${page.basis}`, isNumber: true, isNamed: true };
  return {
    ...view,
    rows: rows.map((row) => ({
      ...row,
      [name]: row.total_ms === null ? null : page.each(row.total_ms),
    })),
    columns: view.columns.flatMap((column) =>
      column.name === "total_ms" ? [column, added] : column,
    ),
  };
}

/** @param {View} view @param {Page} page */
export function drawTable(view, page) {
  if (view.rows.length === 0) return [remark(coverage(view) || "No record reached this table.")];
  const isOfKernels = view.kind === "kernels";
  const isMain = view === page.views.findLast(({ kind }) => kind === "table" || kind === "kernels");
  const table = new SortedTable(isOfKernels ? asKernels(view, page) : view, page, isMain);
  table.update();
  // Other tables beside the kernels are not of kernels.
  if (isMain || !page.view("kernels")) page.listeners.push((selection) => table.follow(selection));
  if (isMain) page.destination = table.chip;
  const head = element("thead", "", element("tr", "", ...table.headers));
  const grid = element("div", "grid", element("table", "", head, table.body));
  const basis =
    isOfKernels &&
    page.iterations > 1 &&
    `Calls and totals are of ${counted(page.iterations, page.unit)} together.`;
  const hasTools = isMain || view.rows.length > firstRows;
  return [remark(basis, coverage(view)), hasTools && table.tools, grid, table.more];
}
