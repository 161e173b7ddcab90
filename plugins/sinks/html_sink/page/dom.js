// Builds elements. Strings only ever become text nodes, so nothing from a log is read as markup.

/** @typedef {Node | string | null | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...Child} children
 */
export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter((child) => child !== null && child !== false));
  return node;
}

/**
 * @param {string} className
 * @param {() => void} act
 * @param {...Child} children
 */
export function button(className, act, ...children) {
  const node = element("button", className, ...children);
  node.type = "button";
  node.addEventListener("click", act);
  return node;
}

/**
 * The first few items, and a button for the others.
 * @template Item
 * @param {Item[]} items @param {number} first @param {(item: Item) => HTMLElement} draw
 * @returns {Child[]}
 */
export function someOf(items, first, draw) {
  const more = button(
    "more",
    () => more.replaceWith(...items.slice(first).map(draw)),
    `Show all ${items.length.toLocaleString("en")}`,
  );
  return [...items.slice(0, first).map(draw), items.length > first && more];
}

/** Long text takes two lines until it is pressed. @param {string} text */
export function foldable(text) {
  if (text.length <= 70) return breakable(text);
  const node = button(
    "folded",
    () => (node.ariaExpanded = String(node.ariaExpanded === "false")),
    breakable(text),
  );
  node.ariaExpanded = "false";
  return node;
}

/** A sentence under a heading or a chart. @param {...(string | false)} sentences */
export function remark(...sentences) {
  return element("p", "remark", sentences.filter(Boolean).join(" "));
}

/** @param {string} colour */
export function swatch(colour) {
  const node = element("span", "swatch");
  node.style.background = colour;
  return node;
}

/** @param {Child[][]} entries a mark and its meaning, for each */
export function legend(entries) {
  return element("ul", "legend", ...entries.map((entry) => element("li", "", ...entry)));
}

/** A figure in large type. @param {string} label @param {string} value @param {string} detail */
export function tile(label, value, detail) {
  const parts = [element("dt", "", label), element("dd", "figure", value)];
  return element("div", "tile", ...parts, element("dd", "detail", detail));
}

/** Text that may break between the parts of a shape or a path. @param {string} text */
export function breakable(text) {
  const parts = text.split(/(?<=[_:/])(?![_:/])/);
  return element("span", "breakable", ...parts.flatMap((part) => [part, element("wbr", "")]));
}

const tooltip = /** @type {HTMLElement} */ (document.getElementById("tooltip"));

/** @param {string[]} lines none hides it @param {{clientX: number, clientY: number}} pointer */
export function showTooltip(lines, pointer) {
  tooltip.replaceChildren(...lines.map((line) => element("div", "", line)));
  tooltip.hidden = lines.length === 0;
  const { clientWidth, clientHeight } = document.documentElement;
  const left = Math.min(pointer.clientX + 12, clientWidth - tooltip.offsetWidth - 8);
  const fitsBelow = pointer.clientY + 24 + tooltip.offsetHeight < clientHeight;
  tooltip.style.left = `${Math.max(8, left)}px`;
  tooltip.style.top = `${pointer.clientY + (fitsBelow ? 16 : -tooltip.offsetHeight - 8)}px`;
}

export function hideTooltip() {
  tooltip.hidden = true;
}

/** A property of page.css, for a canvas. @param {string} name */
export function themeValue(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(name).trim();
}
