// Achieved rate against arithmetic intensity, under one ceiling for each data type.

import { element, hideTooltip, legend, remark, showTooltip, swatch, themeValue } from "./dom.js";
import { counted, duration, flopRate, percentage, significant } from "./format.js";
import { coverage, nameOf, sameKernels, sumOf, timeOf, traitsOf } from "./report.js";

/**
 * @import { Page, Row, View } from "./report.js"
 * @import { ChartDataset, ChartOptions, Plugin, PointStyle } from "chart.js"
 * @typedef {{dtypes: Set<string>, gflops: number, gbps: number | null, mark: number}} Ceiling
 * @typedef {{min: number, max: number}} Range
 */

/** @type {{style: PointStyle, glyph: string, dash: number[], line: string}[]} */
const marks = [
  { style: "circle", glyph: "●", dash: [], line: "solid" },
  { style: "rectRot", glyph: "◆", dash: [7, 4], line: "dashed" },
  { style: "triangle", glyph: "▲", dash: [2, 3], line: "dotted" },
  { style: "rect", glyph: "■", dash: [14, 3], line: "double" },
];

/** @param {Row} row @returns {string} */
function dtypeOf(row) {
  return row.dtype ?? "unknown type";
}

/**
 * Types with the same peak share a ceiling, since their lines would hide each other.
 * @param {Row[]} rows
 */
function ceilingsOf(rows) {
  /** @type {Map<string, Ceiling>} */
  const ceilings = new Map();
  for (const row of rows.filter(({ peak_gflops: peak }) => peak > 0)) {
    const { peak_gflops: gflops, peak_gbps: gbps } = row;
    const key = `${gflops} ${gbps}`;
    const mark = ceilings.size % marks.length;
    const ceiling = ceilings.get(key) ?? { dtypes: new Set(), gflops, gbps, mark };
    ceiling.dtypes.add(dtypeOf(row));
    ceilings.set(key, ceiling);
  }
  return [...ceilings.values()].sort((a, b) => b.gflops - a.gflops);
}

/** With room for the largest marker. @param {number[]} values @returns {Range} */
function rangeAround(values) {
  const min = values.reduce((a, b) => Math.min(a, b));
  const max = values.reduce((a, b) => Math.max(a, b));
  const margin = Math.max(1.5, (max / min) ** 0.1);
  return { min: min / margin, max: max * margin };
}

/** Powers of ten, with twos and fives where those are few. @param {Range} range */
function ticksWithin({ min, max }) {
  const steps = max / min > 500 ? [1] : [1, 2, 5];
  const values = [];
  for (let power = Math.floor(Math.log10(min)); power <= Math.log10(max); power += 1) {
    values.push(...steps.map((step) => Number(`${step}e${power}`)));
  }
  return values.filter((value) => value >= min && value <= max).map((value) => ({ value }));
}

/** @param {string} text @param {Range} range */
function logAxis(text, range) {
  const color = themeValue("--muted");
  const callback = (/** @type {number | string} */ value) =>
    Number(value) >= 1000 ? `${Number(value) / 1000}k` : String(value);
  return {
    type: /** @type {const} */ ("logarithmic"),
    ...range,
    title: { display: true, text, color },
    grid: { color: themeValue("--line"), borderColor: themeValue("--line") },
    ticks: { color, callback, maxRotation: 0 },
    afterBuildTicks: (/** @type {{ticks: {value: number}[]}} */ axis) => {
      axis.ticks = ticksWithin(range);
    },
  };
}

/** @param {Ceiling} ceiling @param {Range} x @returns {ChartDataset<"scatter">} */
function ceilingLine({ gflops, gbps, mark }, x) {
  const corners = gbps ? [x.min, gflops / gbps, x.max] : [x.min, x.max];
  return {
    data: corners.map((at) => ({ x: at, y: gbps ? Math.min(gflops, at * gbps) : gflops })),
    showLine: true,
    borderColor: themeValue("--text"),
    borderWidth: mark === 3 ? 3 : 1.5,
    borderDash: marks[mark].dash,
    pointRadius: 0,
    pointHoverRadius: 0,
    pointHitRadius: 0,
  };
}

/**
 * Names the heaviest points, each at the nearest free place.
 * @param {Row[]} rows @param {number[]} radii @returns {Plugin<"scatter">}
 */
function pointLabels(rows, radii) {
  return {
    id: "labels",
    afterDatasetsDraw(chart) {
      const { ctx: context, chartArea: area } = chart;
      const isNarrow = area.width < 500;
      /** @type {{left: number, top: number, width: number}[]} */
      const taken = [];
      const texts = new Set();
      context.save();
      context.font = `12px ${getComputedStyle(chart.canvas).fontFamily}`;
      context.textBaseline = "top";
      const points = chart.getDatasetMeta(0).data;
      for (const [i, { x, y }] of points.slice(0, isNarrow ? 3 : 5).entries()) {
        const plain = pointLabel(rows[i], isNarrow ? 24 : 48);
        const text = texts.has(plain) ? `${plain}, ${duration(rows[i].time_ms)} a call` : plain;
        texts.add(plain);
        const { width } = context.measureText(text);
        const left = Math.max(area.left, Math.min(x - width / 2, area.right - width));
        const tops = [1, 2, 3, 4, 5, 6, 7, 8, 9]
          .flatMap((n) => [n, -n])
          .map((n) => y - 7 + Math.sign(n) * radii[i] + 17 * n);
        const isFree = (/** @type {number} */ top) =>
          top > area.top &&
          top + 14 < area.bottom &&
          taken.every(
            (box) =>
              Math.abs(box.top - top) > 15 ||
              box.left > left + width + 6 ||
              left > box.left + box.width + 6,
          );
        const hidesPoint = (/** @type {number} */ top) =>
          points.some(
            (point, j) =>
              Math.abs(point.y - top - 7) < radii[j] + 7 &&
              Math.abs(point.x - left - width / 2) < radii[j] + width / 2,
          );
        const free = tops.filter(isFree);
        const top = free.find((each) => !hidesPoint(each)) ?? free.at(0);
        if (top === undefined) continue;
        taken.push({ left, top, width });
        context.fillStyle = themeValue("--muted");
        context.fillRect(x, Math.min(y, top + 14), 1, Math.abs((top > y ? top : top + 14) - y));
        context.strokeStyle = themeValue("--card");
        context.lineWidth = 3;
        context.strokeText(text, left, top);
        context.fillStyle = themeValue("--text");
        context.fillText(text, left, top);
      }
      context.restore();
    },
  };
}

/** @param {Row} row @param {number} length of the name, at most */
function pointLabel(row, length) {
  const name = nameOf({ ...row, shape: row.short_shape ?? row.shape }).replace(
    "convolution",
    "conv",
  );
  return `${name.length > length ? `${name.slice(0, length - 1)}…` : name} ${traitsOf(row)}`.trim();
}

/** @param {Row} row @param {Page} page */
function describePoint(row, page) {
  const efficiency = row.efficiency_pct ? `, ${percentage(row.efficiency_pct)} of its ceiling` : "";
  return [
    nameOf(row),
    [row.direction, row.dtype, row.impl].filter(Boolean).join(", "),
    `${flopRate(row.gflops)} at ${significant(row.intensity)} flops a byte${efficiency}`,
    `${duration(page.each(timeOf(row)))} in ${page.basis}`,
  ];
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Row[]} rows heaviest first, so that small points lie on top
 * @param {string[]} dtypes @param {Ceiling[]} ceilings @param {Page} page
 */
function plot(canvas, rows, dtypes, ceilings, page) {
  const ridges = ceilings.flatMap(({ gflops, gbps }) => (gbps ? [gflops / gbps] : []));
  const x = rangeAround([
    ...rows.map((row) => row.intensity),
    ...ridges.flatMap((r) => [r / 3, r]),
  ]);
  const slopes = ceilings.map(({ gflops, gbps }) => Math.min(gflops, x.min * 2 * (gbps ?? gflops)));
  const y = rangeAround([
    ...rows.map((row) => row.gflops),
    ...ceilings.map((c) => c.gflops),
    ...slopes,
  ]);
  const largest = Math.min(16, 6 + innerWidth / 100);
  const radii = rows.map((row) =>
    Math.max(4, largest * Math.sqrt(timeOf(row) / timeOf(rows[0]) || 0)),
  );
  const palette = new Map(page.opsOf(rows).map(({ colour }) => [colour, themeValue(colour)]));
  const fills = rows.map((row) => palette.get(page.colourOf(row.op)));

  /** @type {ChartDataset<"scatter">} */
  const points = {
    data: rows.map((row) => ({ x: row.intensity, y: row.gflops })),
    pointRadius: radii,
    pointHoverRadius: radii.map((radius) => radius + 2),
    pointHitRadius: 3,
    pointStyle: rows.map((row) => marks[dtypes.indexOf(dtypeOf(row)) % marks.length].style),
    backgroundColor: fills.map((fill) => `${fill}bb`),
    borderColor: themeValue("--card"),
  };
  /** @type {ChartOptions<"scatter">} */
  const options = {
    animation: false,
    maintainAspectRatio: false,
    interaction: { mode: "nearest", intersect: true },
    plugins: { legend: { display: false }, tooltip: { enabled: false } },
    scales: { x: logAxis("flops per byte", x), y: logAxis("GFLOP/s", y) },
  };
  const datasets = [points, ...ceilings.map((ceiling) => ceilingLine(ceiling, x))];
  const chart = new Chart(canvas, {
    type: "scatter",
    data: { datasets },
    options,
    plugins: [pointLabels(rows, radii)],
  });
  page.lifetime.signal.addEventListener("abort", () => chart.destroy());

  const rowAt = (/** @type {MouseEvent} */ event) => {
    const hits = chart.getElementsAtEventForMode(event, "nearest", { intersect: true }, false);
    return rows[hits.find((hit) => hit.datasetIndex === 0)?.index ?? -1];
  };
  canvas.addEventListener("mousemove", (event) => {
    const row = rowAt(event);
    canvas.style.cursor = row ? "pointer" : "";
    showTooltip(row ? describePoint(row, page) : [], event);
  });
  canvas.addEventListener("mouseleave", hideTooltip);
  canvas.addEventListener("click", (event) => {
    const row = rowAt(event);
    page.select(row ? sameKernels(nameOf(row), row) : null);
  });
  page.listeners.push((selection) => {
    const isLit = (/** @type {Row} */ row) => !selection || selection.holds(row);
    points.backgroundColor = rows.map((row, i) => `${fills[i]}${isLit(row) ? "bb" : "22"}`);
    chart.update();
  });
}

/** @param {Ceiling} ceiling */
function ceilingEntry({ dtypes, gflops, gbps, mark }) {
  const line = element("span", "stroke");
  line.style.borderTopStyle = marks[mark].line;
  const bandwidth = gbps ? `, ${significant(gbps)}\u00a0GB/s` : "";
  return [line, `${[...dtypes].join(", ")} ceiling: ${flopRate(gflops)}${bandwidth}`];
}

/** What keeps all of `rows` off the chart. @param {Row[]} rows */
function lackOf(rows) {
  if (!rows.some(timeOf)) return "times";
  if (rows.some((row) => row.gflops > 0)) return "data types from which to count bytes";
  return "shapes from which to count flops";
}

/** @param {View} view @param {Page} page */
export function drawRoofline(view, page) {
  const rows = view.rows
    .filter((row) => row.intensity > 0 && row.gflops > 0)
    .sort((a, b) => timeOf(b) - timeOf(a));
  if (rows.length === 0) {
    return [remark(`There is no roofline, because the log has no ${lackOf(view.rows)}.`)];
  }
  const dtypes = [...new Set(rows.map(dtypeOf))];
  const ceilings = ceilingsOf(rows);
  const canvas = element("canvas", "");
  canvas.role = "img";
  canvas.ariaLabel = `A roofline of ${counted(rows.length, "kernel")}; the heaviest is ${pointLabel(rows[0], 80)}`;
  // Chart.js measures the canvas, which by then is in the document.
  queueMicrotask(() => plot(canvas, rows, dtypes, ceilings, page));

  const share = (100 * sumOf(rows, timeOf)) / (view.all.weight || sumOf(view.rows, timeOf));
  const types = dtypes.map((dtype, i) => [`${marks[i % marks.length].glyph} ${dtype}`]);
  return [
    remark(
      `${counted(rows.length, "kernel")} with ${percentage(share)} of the time.`,
      "Larger points take longer.",
      rows.length < view.rows.length && "The others have no count of flops.",
      ceilings.length === 0 && "No peak is known for this device; name it with --device.",
      coverage(view),
    ),
    legend([
      ...page.opsOf(rows).map(({ name, colour }) => [swatch(`var(${colour})`), name]),
      ...(dtypes.length > 1 || ceilings.length === 0 ? types : []),
      ...ceilings.map(ceilingEntry),
    ]),
    element("div", "chart", canvas),
  ];
}
