// What each step is made of; and for a job, which rank the others wait for.

import {
  element,
  hideTooltip,
  legend,
  remark,
  showTooltip,
  someOf,
  swatch,
  themeValue,
} from "./dom.js";
import { counted, duration } from "./format.js";

/** @import { Page, Row, View } from "./report.js" */

/** They add up to the step. */
export const stepParts = [
  { column: "compute_ms", name: "compute", colour: "--compute" },
  { column: "exposed_comm_ms", name: "exposed communication", colour: "--communication" },
  { column: "exposed_copy_ms", name: "exposed copies", colour: "--copy" },
  { column: "idle_ms", name: "idle", colour: "--idle" },
];

/** @param {{ms: number, colour: string, name: string}[]} parts @param {number} full the time of the whole width */
export function stackedBar(parts, full) {
  const pieces = parts.map(({ ms, colour, name }) => {
    const piece = element("span", "piece");
    piece.style.width = `${(100 * ms) / full}%`;
    piece.style.background = `var(${colour})`;
    piece.title = `${name}: ${duration(ms)}`;
    return piece;
  });
  const bar = element("span", "track stack", ...pieces);
  bar.role = "img";
  bar.ariaLabel = pieces.map((piece) => piece.title).join(", ");
  return bar;
}

/** @param {Row[]} steps of one rank */
function stepBars(steps) {
  const longest = steps.reduce((most, row) => Math.max(most, row.step_ms), 0);
  const barOf = (/** @type {Row} */ row) => {
    const parts = stepParts.map((part) => ({ ...part, ms: row[part.column] }));
    return element(
      "div",
      "bar",
      element("span", "label", row.step === null ? "all of it" : `step ${row.step}`),
      stackedBar(parts, longest),
      element("span", "number", duration(row.step_ms)),
      element("span", "number detail", row.phase === "warmup" ? "warm-up" : ""),
    );
  };
  return element("div", "part", ...someOf(steps, 10, barOf));
}

/** @param {Row} row */
export function processOf(row) {
  return row.rank === null ? String(row.source) : `rank ${row.rank}`;
}

/** Each rank's steps, in order. @param {Row[]} rows */
export function byProcess(rows) {
  /** @type {Map<string, Row[]>} */
  const processes = new Map();
  for (const row of rows) {
    const key = `${row.rank} ${row.source}`;
    if (!processes.has(key)) processes.set(key, []);
    processes.get(key)?.push(row);
  }
  return [...processes.values()];
}

/** Ranks from left to right, and steps from the top. */
class HeatMap {
  static margin = { left: 64, top: 20, bottom: 20 };

  /** @param {Row[][]} ranks @param {(rank: number) => void} choose */
  constructor(ranks, choose) {
    this.ranks = ranks;
    this.longest = ranks.reduce((most, steps) => (steps.length > most.length ? steps : most));
    this.cellHeight = Math.min(26, 320 / this.longest.length);
    this.part = stepParts[1];
    this.chosen = 0;
    this.scale = element("span", "detail");
    this.canvas = element("canvas", "heat");
    const { top, bottom } = HeatMap.margin;
    this.canvas.style.height = `${top + this.cellHeight * this.longest.length + bottom}px`;
    this.canvas.role = "img";
    this.canvas.ariaLabel = `A heat map of ${counted(ranks.length, "rank")}`;
    this.canvas.addEventListener("pointermove", (event) => {
      const row =
        this.ranks[this.rankAt(event)]?.[Math.floor((event.offsetY - top) / this.cellHeight)];
      const lines = stepParts.map(({ name, column }) => `${name}: ${duration(row?.[column] ?? 0)}`);
      showTooltip(row ? [`${processOf(row)}, step ${row.step ?? 1}`, ...lines] : [], event);
    });
    this.canvas.addEventListener("pointerleave", hideTooltip);
    this.canvas.addEventListener(
      "click",
      (event) => this.ranks[this.rankAt(event)] && choose(this.rankAt(event)),
    );
    new ResizeObserver(() => this.paint()).observe(this.canvas);
  }

  get cellWidth() {
    return (this.canvas.clientWidth - HeatMap.margin.left) / this.ranks.length;
  }

  /** @param {MouseEvent} event */
  rankAt(event) {
    return Math.floor((event.offsetX - HeatMap.margin.left) / this.cellWidth);
  }

  paint() {
    const { left, top } = HeatMap.margin;
    const { cellWidth, cellHeight, ranks } = this;
    const context = clearedContext(this.canvas);
    const times = ranks
      .flat()
      .map((row) => row[this.part.column])
      .sort((a, b) => a - b);
    const [least, most] = [times[0], times[times.length - 1]];
    this.scale.textContent = `Faint is ${duration(least)}, and full is ${duration(most)}.`;
    const gap = Math.min(cellWidth, cellHeight) > 8 ? 1 : 0;
    context.fillStyle = themeValue(this.part.colour);
    ranks.forEach((steps, x) => {
      steps.forEach((row, y) => {
        context.globalAlpha = 0.1 + (0.9 * (row[this.part.column] - least)) / (most - least || 1);
        const [from, to] = [x, x + 1].map((edge) => Math.round(left + edge * cellWidth));
        context.fillRect(from, top + y * cellHeight, to - from - gap, cellHeight - gap);
      });
    });
    context.globalAlpha = 1;
    context.fillStyle = themeValue("--muted");
    this.longest.forEach((row, y) => {
      if (y % Math.ceil(16 / cellHeight) === 0)
        context.fillText(`step ${row.step ?? 1}`, 0, top + (y + 0.5) * cellHeight, left - 6);
    });
    const bottom = top + cellHeight * this.longest.length;
    const every = 2 ** Math.ceil(Math.log2(Math.max(1, 40 / cellWidth)));
    context.textAlign = "center";
    for (let x = 0; x < ranks.length; x += every) {
      context.fillText(
        String(ranks[x][0].rank ?? x + 1),
        left + (x + 0.5) * cellWidth,
        bottom + 11,
      );
    }
    context.fillStyle = themeValue("--text");
    context.fillText("▼", left + (this.chosen + 0.5) * cellWidth, top / 2);
  }
}

/** Sized to the screen's pixels, and empty. @param {HTMLCanvasElement} canvas */
export function clearedContext(canvas) {
  const scale = Math.max(2, devicePixelRatio);
  canvas.width = canvas.clientWidth * scale;
  canvas.height = canvas.clientHeight * scale;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(scale, scale);
  context.font = `12px ${getComputedStyle(canvas).fontFamily}`;
  context.textBaseline = "middle";
  return context;
}

/** @param {string} label @param {string[]} names @param {(index: number) => void} choose */
function chooserOf(label, names, choose) {
  const select = element("select", "", ...names.map((name) => new Option(name)));
  select.addEventListener("change", () => choose(select.selectedIndex));
  return { select, node: element("label", "control", label, select) };
}

/** @param {Row[][]} ranks @param {Page} page */
function drawJob(ranks, page) {
  const straggler = page.view("findings")?.rows.find((row) => row.rule === "straggler");
  const bars = element("div", "part");
  const show = (/** @type {number} */ rank) => {
    map.chosen = rankChooser.select.selectedIndex = rank;
    bars.replaceChildren(element("h3", "", processOf(ranks[rank][0])), stepBars(ranks[rank]));
    map.paint();
  };
  const map = new HeatMap(ranks, show);
  const caption = element("h3", "");
  const colourBy = (/** @type {number} */ part) => {
    map.part = stepParts[(partChooser.select.selectedIndex = part)];
    caption.textContent = `Each rank's ${map.part.name}`;
    map.paint();
  };
  const rankChooser = chooserOf(
    "Steps of",
    ranks.map(([first]) => processOf(first)),
    show,
  );
  const partChooser = chooserOf(
    "Colour by",
    stepParts.map(({ name }) => name),
    colourBy,
  );
  colourBy(ranks.some((steps) => steps.some((row) => row.exposed_comm_ms > 0)) ? 1 : 0);
  show(
    Math.max(
      0,
      ranks.findIndex(([first]) => first.source === straggler?.source),
    ),
  );
  return [
    straggler
      ? element(
          "p",
          "",
          element("b", "", `Rank ${straggler.rank} is the straggler. `),
          "The others wait for it within their collectives.",
        )
      : remark("No finding names a straggler."),
    element("div", "tools", partChooser.node, rankChooser.node),
    element("div", "heading", caption, map.scale),
    map.canvas,
    bars,
  ];
}

/** @param {View} view @param {Page} page */
export function drawSteps({ rows, all }, page) {
  if (rows.length === 0) return [remark("There are no steps, because the log has no timestamps.")];
  const ranks = byProcess(rows);
  if (rows.length === 1 && page.view("headline")) return [];
  const used = stepParts.filter(({ column }) => rows.some((row) => row[column] > 0));
  return [
    ...(ranks.length > 1 ? drawJob(ranks, page) : [stepBars(rows)]),
    legend(used.map(({ name, colour }) => [swatch(`var(${colour})`), name])),
    remark(rows.length < all.records && "These are only the first steps of each."),
  ];
}
