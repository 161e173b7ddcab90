// Values as people like to read them, in units that follow from a column's name.

/** @param {number} value */
export function significant(value) {
  const size = Math.abs(value);
  if (size === 0) return "0";
  if (size < 1e-3) return value.toExponential(2);
  return size >= 99.95 ? count(Math.round(value)) : value.toPrecision(3);
}

/** @param {number} value */
export function count(value) {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** @param {number} amount @param {string} noun */
export function counted(amount, noun) {
  return `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

/** @param {number} value @param {string[]} units each a thousand times the one before */
export function scaled(value, units) {
  let step = 0;
  while (Math.abs(value) / 1000 ** step >= 999.5 && step + 1 < units.length) step += 1;
  return `${significant(value / 1000 ** step)}\u00a0${units[step]}`.trim();
}

/** @param {number} ms */
export function duration(ms) {
  return ms === 0 ? "0\u00a0ms" : scaled(ms * 1e6, ["ns", "µs", "ms", "s"]);
}

/** @param {number} value */
export function percentage(value) {
  if (value > 0 && value < 0.05) return "<0.1%";
  return value < 100 && value >= 99.95 ? ">99.9%" : `${value.toFixed(1)}%`;
}

/** @param {number} gflops */
export function flopRate(gflops) {
  return scaled(gflops, ["GFLOP/s", "TFLOP/s", "PFLOP/s"]);
}

/** @param {string} name of the column @param {unknown} value */
export function readable(name, value) {
  if (typeof value !== "number") return String(value ?? "");
  const sign = value > 0 && /^(delta|change)_/.test(name) ? "+" : "";
  if (name === "start_ms") return value.toFixed(3);
  if (name.endsWith("_ms") || name.startsWith("ms_")) return sign + duration(value);
  if (name.endsWith("_pct")) return sign + percentage(value);
  if (/(^|_)bytes$/.test(name)) return scaled(value, ["B", "kB", "MB", "GB", "TB"]);
  if (/(^|_)(flops|macs)$/.test(name)) return scaled(value, ["", "k", "M", "G", "T", "P"]);
  return Number.isInteger(value) ? count(value) : significant(value);
}

const headings = new Map([
  ["time_ms", "mean"],
  ["gflops", "GFLOP/s"],
  ["gbps", "GB/s"],
  ["algbw_gbps", "GB/s"],
  ["busbw_gbps", "GB/s on the bus"],
  ["benchdnn_command", "benchdnn"],
]);

/** The name of a column, less a unit that its cells show. @param {string} name */
export function headingOf(name) {
  return headings.get(name) ?? name.replace(/_(ms|pct)$/, "").replaceAll("_", " ");
}
