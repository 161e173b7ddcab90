// Makes reports, and opens them in headless Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import { Page } from "playwright-core" */

export const resnet = "pipelines/samples/onednn_resnet18.log";
export const machine = ["--isa", "avx2", "--cores", "2", "--frequency", "3", "--bandwidth", "25"];
const folder = mkdtempSync(join(tmpdir(), "perfhost-browser-"));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** @param {...string} words */
export function perfhost(...words) {
  return execFileSync(process.env.PERFHOST ?? "perfhost", ["run", ...words], {
    stdio: "pipe",
    maxBuffer: 1e8,
  });
}

/** @param {string} name @param {string[]} lines */
export function write(name, lines) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), `${lines.join("\n")}\n`);
  return join(folder, name);
}

/**
 * Runs a pipeline and opens its page. Fails if the page logs an error or makes a request.
 * @param {string[]} words @param {(page: Page) => Promise<void>} use
 */
export async function withPage(words, use) {
  const file = join(folder, "report.html");
  perfhost(...words, "-o", file);
  const url = pathToFileURL(file).href;
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  /** @type {string[]} */
  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url() === url || faults.push(request.url()));
  await page.goto(url);
  assert.deepEqual(faults, []);
  await use(page);
  assert.deepEqual(faults, []);
  await page.close();
}

/** The exact values of a column of the table. @param {Page} page @param {string} name */
export function column(page, name) {
  const cells = page.locator(
    `:is(.kind-kernels, main:not(:has(.kind-kernels))) td[data-column="${name}"]`,
  );
  return cells.evaluateAll((all) => all.map((cell) => cell.getAttribute("title") ?? ""));
}

/** @param {Page} page @param {string} kind */
export function textOf(page, kind) {
  return page.locator(`.kind-${kind}`).innerText();
}

/** @param {Page} page */
export async function showAllRows(page) {
  const more = page.locator(".kind-table:has(input) > .more");
  while (await more.isVisible()) await more.click();
}
