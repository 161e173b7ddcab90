// Uses the report of a GPU job as a reader would.

import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { column, perfhost, showAllRows, textOf, withPage, write } from "./support.js";

const h200 = "pipelines/samples/pytorch_training_h200.json.gz";
const mi300 = "../shared/data/public/pytorch/mi300_resnet_train.json.gz";

/** The first time that follows `lead`, in ms. @param {string} text @param {string} lead */
function timeAfter(text, lead) {
  const [, figure, unit] = new RegExp(`${lead}[^]*?([\\d.]+)\\s(ms|µs)`).exec(text) ?? [];
  assert.ok(figure, `no time after "${lead}" in: ${text}`);
  return Number(figure) / (unit === "ms" ? 1 : 1000);
}

/** To the three digits that are shown. @param {number} shown @param {number} exact */
function assertShows(shown, exact) {
  assert.ok(Math.abs(shown - exact) <= 0.005 * exact, `${shown} for ${exact}`);
}

/** @param {number[]} values */
function sum(values) {
  return values.reduce((a, b) => a + b, 0);
}

/** The device's rows. @param {...string} words @returns {Record<string, any>[]} */
function rowsOf(...words) {
  const lines = perfhost(...words, "--format", "json")
    .toString()
    .trim()
    .split("\n");
  return lines.map((line) => JSON.parse(line)).filter((row) => row.scope === "device");
}

/** @param {string} trace of three steps */
async function checkAgreement(trace) {
  const steady = rowsOf("steps", trace).slice(1);
  const mean = (/** @type {string} */ name) => sum(steady.map((row) => row[name])) / 2;
  await withPage(["report", trace], async (page) => {
    const headline = await textOf(page, "headline");
    assert.match(headline, /means of 2 steps, after one of warm-up/);
    assertShows(timeAfter(headline, "A step takes"), mean("step_ms"));
    assertShows(timeAfter(headline, "compute"), mean("compute_ms"));
    assertShows(timeAfter(headline, "idle"), mean("idle_ms"));
    assertShows(timeAfter(await textOf(page, "findings"), "of a step of"), mean("step_ms"));
    assertShows(timeAfter(await textOf(page, "whatif"), "on a step of"), mean("step_ms"));
    const [steps, spans] = [await textOf(page, "steps"), await textOf(page, "spans")];
    for (const row of steady) assertShows(timeAfter(steps, `step ${row.step}`), row.step_ms);
    const drawn = steady.find((row) => spans.includes(`Step ${row.step},`));
    assertShows(timeAfter(spans, "which takes"), drawn?.step_ms);

    await showAllRows(page);
    const kernels = sum((await column(page, "per_step_ms")).map(Number));
    assert.ok(kernels >= 0.999 * (mean("step_ms") - mean("idle_ms")));
    assertShows(timeAfter(await textOf(page, "bars"), "they take"), kernels);
    assertShows(timeAfter(await textOf(page, "kernels"), "rows,"), kernels);
    if (trace === mi300) assertShows(timeAfter(await textOf(page, "modules"), "calls:"), kernels);
  });
}

test("the sections agree with each other and with `steps`", () => checkAgreement(h200));
test("so they do where streams overlap", { skip: !existsSync(mi300) }, () => checkAgreement(mi300));

test("it opens on the device, and a phone shows the first finding", async () => {
  await withPage(["report", h200], async (page) => {
    assert.equal(await page.inputValue("header select"), "device");
    assert.match(await textOf(page, "overview"), /NVIDIA H200/);
    assert.equal(await page.locator(".messages").isVisible(), false);
    await page.setViewportSize({ width: 360, height: 640 });
    const first = page.locator(".finding h3").first();
    assert.equal(await first.innerText(), "Host bound");
    assert.ok(((await first.boundingBox())?.y ?? Infinity) < 500);
  });
});

test("the keyboard, Back and a reload keep the reader's place", async () => {
  await withPage(["report", h200], async (page) => {
    const rows = async () => (await column(page, "op")).length;
    const focused = () => page.evaluate(() => document.activeElement?.textContent ?? "");
    const all = await rows();
    await page.locator(".finding p").first().selectText();
    await page.getByText("Show its kernels").press("Enter");
    const some = await rows();
    assert.ok(some < all);
    assert.match(await focused(), /^Far from roof/);
    await page.keyboard.press("Escape");
    assert.equal(await rows(), all);
    assert.equal(await focused(), "Show its kernels");
    await page.goBack();
    assert.equal(await rows(), some);
    await page.fill("input[type=search]", "sdpa");
    await page.reload();
    assert.deepEqual(await column(page, "op"), ["sdpa", "sdpa"]);
  });
});

test("a long name takes two lines until it is pressed", async () => {
  await withPage(["report", h200], async (page) => {
    const name = page.locator('td[data-column="impl"] .folded').first();
    const height = async () => (await name.boundingBox())?.height ?? NaN;
    assert.ok((await height()) < 45);
    await name.press("Enter");
    assert.ok((await height()) > 45);
  });
});

test("the timeline zooms, and a chart is saved as a picture", async () => {
  await withPage(["report", h200], async (page) => {
    const chart = page.locator("canvas.spans");
    assert.match(
      (await chart.getAttribute("aria-label")) ?? "",
      /critical path.*stream.*idle.*host/,
    );
    const shown = async () => timeAfter(await page.innerText(".kind-spans .status"), "");
    const whole = await shown();
    await chart.press("+");
    assertShows(await shown(), whole / 2);
    const saving = page.waitForEvent("download");
    await page.getByLabel("Save a picture of Steps").click();
    const picture = readFileSync(await (await saving).path());
    assert.equal(picture.subarray(1, 4).toString(), "PNG");
  });
});

/** Eight steps of a product and an all-reduce; rank 700's product is slow. @param {number} rank */
function traceOf(rank) {
  const busy = rank === 700 ? 800 : 300;
  const events = Array.from({ length: 8 }, (_, step) => {
    const span = (
      /** @type {string} */ cat,
      /** @type {string} */ name,
      from = 0,
      dur = 1,
      args = {},
    ) => ({
      ph: "X",
      cat,
      name,
      pid: 1,
      tid: cat === "kernel" ? 7 : 1,
      ts: 1000 * step + from,
      dur,
      args,
    });
    const [product, reduce] = [1, 2].map((n) => ({
      correlation: 2 * step + n,
      device: 0,
      stream: 7,
    }));
    const size = { "Collective name": "allreduce", "In msg nelems": 1024, dtype: "Float" };
    const group = { "Group size": 1024, "Process Group Name": "0" };
    return [
      span("user_annotation", `ProfilerStep#${step}`, 0, 1000),
      span("cuda_runtime", "cudaLaunchKernel", 1, 1, product),
      span("cuda_runtime", "cudaLaunchKernel", 3, 1, reduce),
      span("kernel", "gemm", 10, busy + (rank % 7), product),
      span("kernel", "ncclDevKernel", 20 + busy, 970 - busy, { ...reduce, ...size, ...group }),
    ];
  });
  const job = { rank, world_size: 1024 };
  return JSON.stringify({ schemaVersion: 1, distributedInfo: job, traceEvents: events.flat() });
}

test("of 1,024 ranks it is small, and names the straggler", async () => {
  const files = Array.from({ length: 1024 }, (_, rank) =>
    write(`job/${rank}.json`, [traceOf(rank)]),
  );
  await withPage(["report", dirname(files[0])], async (page) => {
    assert.ok(statSync(fileURLToPath(page.url())).size < 3e6);
    assert.match(await textOf(page, "steps"), /Rank 700 is the straggler/);
    assert.ok(await page.getByLabel("A heat map of 1,024 ranks").isVisible());
    assert.match(
      await page.locator("section", { hasText: "on the bus" }).innerText(),
      /all_reduce/,
    );
  });
});
