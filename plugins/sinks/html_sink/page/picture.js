// Saves a section as a PNG, by painting its boxes, words and canvases where the browser put them.

import { button } from "./dom.js";

const pictureScale = 2;

/** @param {CanvasRenderingContext2D} context @param {Text} node @param {Element} parent */
function paintWords(context, node, parent) {
  const { color, fontWeight, fontSize, fontFamily } = getComputedStyle(parent);
  context.fillStyle = color;
  context.font = `${fontWeight} ${fontSize} ${fontFamily}`;
  context.textBaseline = "middle";
  const range = document.createRange();
  // One character at a time, since a long name may break anywhere.
  for (const { 0: character, index } of node.data.matchAll(/\S/gu)) {
    range.setStart(node, index);
    range.setEnd(node, index + character.length);
    const { left, top, height } = range.getBoundingClientRect();
    context.fillText(character, left, top + height / 2);
  }
}

/** @param {CanvasRenderingContext2D} context @param {Element} node */
function paintBox(context, node) {
  const { left, top, width, height } = node.getBoundingClientRect();
  if (width === 0 || node.matches(".control, .more")) return;
  const { backgroundColor, borderTopColor, borderTopWidth } = getComputedStyle(node);
  context.fillStyle = backgroundColor;
  context.fillRect(left, top, width, height);
  context.fillStyle = borderTopColor;
  context.fillRect(left, top, width, parseFloat(borderTopWidth));
  if (node instanceof HTMLCanvasElement) context.drawImage(node, left, top, width, height);
  const isFolded = node instanceof HTMLDetailsElement && !node.open;
  for (const child of isFolded ? [node.firstChild] : node.childNodes) {
    if (child instanceof Text) paintWords(context, child, node);
    if (child instanceof Element) paintBox(context, child);
  }
}

/** @param {HTMLElement} section @param {string} name */
function savePicture(section, name) {
  const { left, top, width, height } = section.getBoundingClientRect();
  const canvas = document.createElement("canvas");
  canvas.width = pictureScale * width;
  canvas.height = pictureScale * height;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(pictureScale, pictureScale);
  context.translate(-left, -top);
  paintBox(context, section);
  const link = document.createElement("a");
  link.download = `${name.toLowerCase().replace(/\W+/g, "-")}.png`;
  link.href = canvas.toDataURL("image/png");
  link.click();
}

/** @param {HTMLElement} section @param {string} name */
export function pictureButton(section, name) {
  const node = button("control link picture", () => savePicture(section, name), "Save picture");
  node.ariaLabel = `Save a picture of ${name}`;
  return node;
}
