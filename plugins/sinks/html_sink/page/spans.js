// One step to zoom into: its critical path, the device's streams and idle gaps, and the host's threads.

import {
  button,
  element,
  hideTooltip,
  legend,
  remark,
  showTooltip,
  swatch,
  themeValue,
} from "./dom.js";
import { counted, duration } from "./format.js";
import { nameOf, sameKernels } from "./report.js";
import { byProcess, clearedContext, processOf } from "./steps.js";
import { roundTimes } from "./timeline.js";

/**
 * @import { Page, Row, Selection, View } from "./report.js"
 * @typedef {{title: string, rows: Row[], top: number, height: number}} Lane
 */

const levelHeight = 15;
const titleHeight = 19;
const maxLevels = 14;
const maxLanes = 12;
const spanNames = ["op", "name", "shape"];

/** Of each part, the busiest lanes. @param {Row[]} rows @returns {Lane[]} */
function lanesOf(rows) {
  const titles = { path: "critical path", device: "", idle: "device idle", host: "host" };
  let top = titleHeight;
  return Object.entries(titles).flatMap(([part, title]) => {
    /** @type {Map<string, Row[]>} */
    const lanes = new Map();
    for (const row of rows.filter((each) => each.part === part)) {
      const name = [title, row.lane].filter(Boolean).join(": ");
      if (!lanes.has(name)) lanes.set(name, []);
      lanes.get(name)?.push(row);
    }
    const busiest = [...lanes].sort((a, b) => b[1].length - a[1].length).slice(0, maxLanes);
    return busiest.map(([name, own]) => {
      const levels = own.reduce((most, row) => Math.max(most, row.depth + 1), 1);
      const lane = {
        title: name,
        rows: own,
        top: top + titleHeight,
        height: Math.min(levels, maxLevels) * levelHeight,
      };
      top = lane.top + lane.height + 2;
      return lane;
    });
  });
}

class SpanChart {
  /** @param {Row} step @param {Row[]} rows @param {Page} page */
  constructor(step, rows, page) {
    this.page = page;
    this.lanes = lanesOf(rows);
    this.whole = {
      from: rows.reduce((first, row) => Math.min(first, row.start_ms), 0),
      to: step.time_ms,
    };
    this.shown = this.whole;
    /** @type {Selection | null} */
    this.selection = null;
    this.range = element("span", "status");
    this.range.role = "status";
    this.canvas = element("canvas", "spans");
    this.canvas.style.height = `${this.lanes.reduce((_, lane) => lane.top + lane.height + 2, 0)}px`;
    this.canvas.tabIndex = 0;
    this.canvas.role = "img";
    this.canvas.ariaLabel = `A timeline of ${this.lanes.map((lane) => lane.title).join(", ")}. Plus and minus zoom, and the arrows move.`;
    this.listen();
    new ResizeObserver(() => this.paint()).observe(this.canvas);
  }

  get length() {
    return this.shown.to - this.shown.from;
  }

  /** @param {number} from @param {number} length */
  show(from, length) {
    const { whole } = this;
    const size = Math.min(Math.max(length, 0.005), whole.to - whole.from);
    const start = Math.min(Math.max(from, whole.from), whole.to - size);
    this.shown = { from: start, to: start + size };
    this.paint();
  }

  /** @param {number} factor @param {number} around a share of the width */
  zoom(factor, around = 0.5) {
    this.show(this.shown.from + around * this.length * (1 - 1 / factor), this.length / factor);
  }

  /** @param {number} share of the width */
  pan(share) {
    this.show(this.shown.from + share * this.length, this.length);
  }

  /** @param {MouseEvent} event */
  rowAt({ offsetX, offsetY }) {
    const lane = this.lanes.find(({ top, height }) => offsetY >= top && offsetY < top + height);
    const pixel = this.length / this.canvas.clientWidth;
    const time = this.shown.from + offsetX * pixel;
    const depth = Math.floor((offsetY - (lane?.top ?? 0)) / levelHeight);
    const holds = (/** @type {Row} */ row, /** @type {number} */ slack) =>
      row.depth === depth &&
      time >= row.start_ms - slack &&
      time <= row.start_ms + row.time_ms + slack;
    return (
      lane?.rows.find((row) => holds(row, 0)) ?? lane?.rows.find((row) => holds(row, 2 * pixel))
    );
  }

  /** @param {MouseEvent} event */
  describe(event) {
    const row = this.rowAt(event);
    const kernel = row?.impl === row?.name ? "" : (row?.impl ?? "");
    showTooltip(
      row ? [nameOf(row), kernel, `${duration(row.time_ms)}, from ${duration(row.start_ms)}`] : [],
      event,
    );
  }

  listen() {
    const { canvas } = this;
    canvas.addEventListener("pointermove", (event) => {
      if (event.buttons === 1) this.pan(-event.movementX / canvas.clientWidth);
      else this.describe(event);
    });
    canvas.addEventListener("click", (event) => this.describe(event));
    canvas.addEventListener("mouseleave", hideTooltip);
    canvas.addEventListener("dblclick", (event) => {
      const row = this.rowAt(event);
      if (row?.part === "device") this.page.select(sameKernels(nameOf(row), row, spanNames));
      else if (row) this.show(row.start_ms - row.time_ms / 10, row.time_ms * 1.2);
    });
    canvas.addEventListener("wheel", (event) => {
      // A plain wheel scrolls the page, until the chart has been clicked.
      if (!event.ctrlKey && document.activeElement !== canvas) return;
      event.preventDefault();
      this.zoom(event.deltaY < 0 ? 1.3 : 1 / 1.3, event.offsetX / canvas.clientWidth);
    });
    canvas.addEventListener("keydown", (event) => {
      if (event.key === "+" || event.key === "=") this.zoom(2);
      if (event.key === "-") this.zoom(1 / 2);
      if (event.key === "ArrowLeft" || event.key === "ArrowRight")
        this.pan(event.key === "ArrowLeft" ? -0.2 : 0.2);
    });
  }

  /** @param {Row} row */
  colourOf(row) {
    if (row.part === "idle" || (row.part === "path" && row.name === "waiting")) return "--idle";
    if (row.part === "path") return row.op ? this.page.colourOf(row.op) : "--host";
    const isColoured =
      row.part === "device" || !this.lanes.some((lane) => lane.rows[0].part === "device");
    return isColoured && (row.part === "device" || this.page.colouredOps.includes(row.op))
      ? this.page.colourOf(row.op)
      : "--host";
  }

  paint() {
    const width = this.canvas.clientWidth;
    const context = clearedContext(this.canvas);
    /** @type {Record<string, string>} */
    const palette = {};
    const use = (/** @type {string} */ name) =>
      (context.fillStyle = palette[name] ??= themeValue(name));
    const xOf = (/** @type {number} */ time) => ((time - this.shown.from) / this.length) * width;
    for (const { time, text } of roundTimes(this.shown.from, this.shown.to)) {
      use("--line");
      context.fillRect(xOf(time), 0, 1, this.canvas.clientHeight);
      use("--muted");
      context.fillText(text, xOf(time) + 4, 8);
    }
    for (const lane of this.lanes) {
      use("--text");
      context.fillText(lane.title, 0, lane.top - 8);
      for (const row of lane.rows) {
        const [left, right] = [
          Math.max(xOf(row.start_ms), 0),
          Math.min(xOf(row.start_ms + row.time_ms), width),
        ];
        if (right < left || row.depth >= maxLevels) continue;
        const top = lane.top + row.depth * levelHeight;
        const colour = this.colourOf(row);
        const isAside = row.start_ms + row.time_ms <= 0 || this.selection?.holds(row) === false;
        context.globalAlpha = row.part === "device" && isAside ? 0.2 : 1;
        use(colour);
        context.fillRect(
          left,
          top,
          right - left > 3 ? right - left - 1 : Math.max(right - left, 0.4),
          levelHeight - 1,
        );
        if (right - left < 40) continue;
        use(
          ["--host", "--idle"].includes(colour)
            ? "--text"
            : ["--blue", "--wine", "--green"].includes(colour)
              ? "--on-dark"
              : "--on-light",
        );
        const name = [row.part !== "host" && row.op, row.name].filter(Boolean).join(" ");
        const room = Math.floor((right - left - 6) / 6.8);
        context.fillText(
          name.length > room ? `${name.slice(0, room - 1)}…` : name,
          left + 3,
          top + levelHeight / 2,
          right - left - 6,
        );
      }
      context.globalAlpha = 1;
    }
    this.range.textContent = `${duration(this.length)} shown`;
  }
}

/** @param {View} view @param {Page} page */
export function drawSpans(view, page) {
  const [step, ...rows] = view.rows;
  if (!(step?.time_ms > 0)) return view.isOptional ? [] : [remark("The log has no timestamps.")];
  const chart = new SpanChart(step, rows, page);
  page.listeners.push((selection) => {
    const kernels = page.view("kernels")?.rows.filter((row) => selection?.holds(row)) ?? [];
    const keyOf = (/** @type {Row} */ row) => JSON.stringify(spanNames.map((name) => row[name]));
    const keys = new Set(kernels.map(keyOf));
    chart.selection = selection && { ...selection, holds: (row) => keys.has(keyOf(row)) };
    chart.paint();
  });
  const whose =
    byProcess(page.view("steps")?.rows ?? []).length > 1 ? ` of ${processOf(step)}` : "";
  const leftOut = step.left_out + view.all.records - view.rows.length;
  const work = rows.filter((row) => row.part === "device" || (row.part === "path" && row.op));
  return [
    remark(
      `Step ${step.step}${whose}, which takes ${duration(step.time_ms)}.`,
      chart.whole.from < -step.time_ms / 100 &&
        "The host begins it before 0, while the device ends earlier work.",
      !rows.some((row) => row.part === "path") &&
        "It cannot be replayed, so there is no critical path.",
      leftOut > 0 && `${counted(leftOut, "short span")} are left out.`,
    ),
    element(
      "div",
      "tools control",
      button("more", () => chart.zoom(2), "Zoom in"),
      button("more", () => chart.zoom(1 / 2), "Zoom out"),
      button("more", () => chart.zoom(1e-12), "Whole step"),
      chart.range,
      element("span", "detail", "Drag to move. Ctrl and the wheel zoom."),
    ),
    chart.canvas,
    legend(
      [
        ...page.opsOf(work),
        { name: "host", colour: "--host" },
        { name: "idle or waiting", colour: "--idle" },
      ].map(({ name, colour }) => [swatch(`var(${colour})`), name]),
    ),
  ];
}
