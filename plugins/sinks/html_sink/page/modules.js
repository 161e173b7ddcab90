// Time by module, as a tree in which the modules of one class and parent are one row.

import { breakable, element, remark } from "./dom.js";
import { count, duration, percentage } from "./format.js";
import { coverage } from "./report.js";
import { stackedBar } from "./steps.js";

/**
 * @import { Page, View } from "./report.js"
 * @typedef {{ms: number, ownMs: number, paths: Set<string>, children: Map<string, Module>}} Module
 */

/** @returns {Module} */
function emptyModule() {
  return { ms: 0, ownMs: 0, paths: new Set(), children: new Map() };
}

/** @param {View} view @param {Page} page */
function moduleTree({ rows }, page) {
  const root = emptyModule();
  for (const row of rows) {
    const ms = page.each(row.total_ms ?? 0);
    const names = row.module_path?.split("/") ?? ["outside any module"];
    let node = root;
    root.ms += ms;
    for (const [depth, name] of names.entries()) {
      const type = name.replace(/_\d+$/, "");
      const child = node.children.get(type) ?? emptyModule();
      node.children.set(type, child);
      node = child;
      node.ms += ms;
      node.paths.add(names.slice(0, depth + 1).join("/"));
    }
    node.ownMs += ms;
  }
  return root;
}

/** @param {Module} parent @param {number} whole @param {number} depth @returns {HTMLElement[]} */
function moduleRows(parent, whole, depth) {
  const children = [...parent.children];
  if (depth > 0 && parent.ownMs > 0)
    children.push(["its own operators", { ...emptyModule(), ms: parent.ownMs }]);
  return children
    .sort((a, b) => b[1].ms - a[1].ms)
    .map(([name, node]) => {
      const label = element(
        "span",
        "label",
        breakable(name),
        node.paths.size > 1 && element("span", "detail", ` ×${count(node.paths.size)}`),
      );
      label.style.setProperty("--depth", String(depth));
      const cells = [
        label,
        stackedBar([{ name, colour: "--compute", ms: node.ms }], whole),
        element("span", "number", duration(node.ms)),
        element("span", "number detail", percentage((100 * node.ms) / whole)),
      ];
      if (node.children.size === 0) return element("div", "bar", ...cells);
      const branch = element(
        "details",
        "",
        element("summary", "bar", ...cells),
        ...moduleRows(node, whole, depth + 1),
      );
      branch.open = node.ms > whole / 4;
      return branch;
    });
}

/** @param {View} view @param {Page} page */
export function drawModules(view, page) {
  if (!view.rows.some((row) => row.module_path && row.total_ms)) {
    return view.isOptional ? [] : [remark("The log names no module.")];
  }
  const root = moduleTree(view, page);
  return [
    remark(
      `In ${page.basis}, with all that each module calls: ${duration(root.ms)} together.`,
      coverage(view),
    ),
    element("div", "part tree wide-labels", ...moduleRows(root, root.ms, 0)),
  ];
}
