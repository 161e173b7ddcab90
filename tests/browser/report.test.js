// Uses the report of a log as a reader would. ./run starts this.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  column,
  machine,
  perfhost,
  resnet,
  showAllRows,
  textOf,
  withPage,
  write,
} from "./support.js";

test("the table has the numbers that the CSV has", async () => {
  const csv = perfhost("records", resnet, "--columns", "shape,time_ms").toString();
  /** @type {Map<string, number>} */
  const expected = new Map();
  const kept = csv
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => line.split(","));
  for (const [shape, ms] of kept) expected.set(shape, (expected.get(shape) ?? 0) + Number(ms));

  await withPage(["report", resnet, "--iterations", "1", ...machine], async (page) => {
    await showAllRows(page);
    const [shapes, totals] = [await column(page, "shape"), await column(page, "total_ms")];
    assert.deepEqual(new Set(shapes), new Set(expected.keys()));
    for (const [shape, ms] of expected) {
      const shown = totals.reduce((sum, cell, i) => sum + (shapes[i] === shape ? +cell : 0), 0);
      assert.ok(Math.abs(shown - ms) < 1e-9, `${shape}: ${shown} for ${ms}`);
    }
  });
});

test("the table sorts, filters and gives benchdnn lines", async () => {
  await withPage(["report", resnet, ...machine], async (page) => {
    await showAllRows(page);
    const rising = (await column(page, "time_ms")).map(Number).sort((a, b) => a - b);
    await page.click('th[data-column="time_ms"] button');
    assert.deepEqual((await column(page, "time_ms")).map(Number), rising.toReversed());
    await page.click('th[data-column="time_ms"] button');
    assert.deepEqual((await column(page, "time_ms")).map(Number), rising);

    await page.fill("input[type=search]", "Convolution kh7");
    const [shape, ...others] = await column(page, "shape");
    assert.match(shape, /ic3oc64.*kh7/);
    assert.deepEqual(others, []);
    await page.click(".copy");
    assert.match(await page.innerText(".command"), new RegExp(`^benchdnn --conv .* ${shape}`));
  });
});

test("the axes reach every point, and a point names and selects its row", async () => {
  const table = write("points.csv", [
    "op,name,engine,dtype,shape,time_ms",
    "matmul,square,cpu,f32,1024x1024:1024x1024,20",
    "matmul,sliver,cpu,f32,1x4:4x1,5",
    "matmul,bytes,cpu,int8,512x512:512x512,0.0001",
  ]);
  await withPage(["report", table, ...machine], async (page) => {
    assert.match(await textOf(page, "roofline"), /int8 ceiling[^]*f32 ceiling: 192\sGFLOP\/s/);
    await page.locator("canvas").scrollIntoViewIfNeeded();
    const points = await page.locator("canvas").evaluate((canvas) => {
      const chart = Chart.getChart(/** @type {HTMLCanvasElement} */ (canvas));
      const { left = 0, right = 0, top = 0, bottom = 0 } = chart?.chartArea ?? {};
      const all = chart?.getDatasetMeta(0).data.map(({ x, y }) => ({ x, y })) ?? [];
      return all.filter(({ x, y }) => x > left && x < right && y > top && y < bottom);
    });
    assert.equal(points.length, 3);
    await page.hover("canvas", { position: points[1] });
    assert.match(await page.innerText("#tooltip"), /sliver/);
    await page.click("canvas", { position: points[1] });
    assert.deepEqual(await column(page, "name"), ["sliver"]);
    await page.click(".chip");
    assert.equal((await column(page, "name")).length, 3);
  });
});

test("a finding selects its rows", async () => {
  const call = (/** @type {string} */ impl, /** @type {string} */ shape) =>
    `onednn_verbose,primitive,exec,cpu,matmul,${impl},undef,src_f32::blocked:ab::f0 ` +
    `wei_f32::blocked:ab::f0 dst_f32::blocked:ab::f0,,,${shape},${impl === "ref:any" ? 90 : 1}`;
  const iteration = [call("ref:any", "256x256:256x256"), call("brg:avx2", "384x384:384x384")];
  const log = write("slow.log", Array(5).fill(iteration).flat());
  await withPage(["report", log, ...machine], async (page) => {
    await page.locator(".finding.selects").first().click();
    assert.deepEqual(await column(page, "impl"), ["ref:any"]);
  });
});

test("a finding selects neither more nor fewer kernels than its own", async () => {
  await withPage(["report", "tests/recordings/conv1d_dynamic_v2.log.zst"], async (page) => {
    // One layer falls back, and has another width in each of the 31 steady iterations.
    await page
      .locator(".finding", { hasText: "Slow fallback" })
      .getByText("Show its kernels")
      .click();
    await showAllRows(page);
    assert.deepEqual(await column(page, "impl"), Array(31).fill("x64:gemm:jit"));
  });
  const table = write("types.csv", [
    "op,engine,dtype,shape,time_ms",
    "matmul,cpu,f32,512x512:512x512,50",
    "matmul,cpu,int8,512x512:512x512,0.69",
  ]);
  await withPage(["report", table, "--iterations", "1", ...machine], async (page) => {
    await page.getByText("Show its kernels").click();
    assert.deepEqual(await column(page, "dtype"), ["f32"]);
  });
});

test("markup in names shows as text", async () => {
  const name = "</script><img src=x onerror=console.log(1)><!--<script>";
  const table = write("<b>.csv", ["op,name,scope,time_ms", `${name},${name},${name},1`]);
  await withPage(["report", table, "--title", name], async (page) => {
    assert.equal(await page.innerText('td[data-column="name"]'), name);
    assert.equal(await page.innerText("h1"), name);
    assert.equal(await page.locator("img").count(), 0);
  });
});

test("a section without data says why", async () => {
  await withPage(["report", write("calls.csv", ["op,calls", "matmul,3"])], async (page) => {
    assert.match(await textOf(page, "findings"), /because the log has no times/);
    assert.match(await textOf(page, "bars"), /because no record has a time/);
    assert.match(await textOf(page, "roofline"), /because the log has no times/);
    assert.match(await textOf(page, "timeline"), /because the log has no times/);
  });
});

test("scopes are shown one at a time", async () => {
  const table = write("scopes.csv", ["scope,op,name,time_ms", "host,add,a,1", "device,add,b,2"]);
  await withPage(["report", table], async (page) => {
    assert.deepEqual(await column(page, "name"), ["b"]);
    await page.selectOption("select", "host");
    assert.deepEqual(await column(page, "name"), ["a"]);
  });
});

test("of very many kernels it shows the heaviest, and their share", async () => {
  // 2,000 take 49 ms and 98,000 take 1 ms, so the heaviest have exactly half of the time.
  const rows = Array.from({ length: 100000 }, (_, i) => `op${i % 7},k${i},${i % 50 ? 1 : 49}`);
  const table = write("many.csv", ["op,name,time_ms", ...rows]);
  await withPage(["report", table, "--iterations", "1"], async (page) => {
    assert.match(
      await textOf(page, "kernels"),
      /heaviest 2,000 of 100,000 rows; they cover 50\.0%/,
    );
  });
});

test("a comparison opens with its verdict", async () => {
  await withPage(["compare", resnet, resnet, "--format", "html"], async (page) => {
    assert.match(
      await page.locator("section").first().innerText(),
      /Verdict\s+(same|inconclusive)/,
    );
    assert.ok(!(await column(page, "op")).includes("total"));
    assert.match(await textOf(page, "verdict"), /resnet18.log → .*resnet18.log[^]*fastest call/);
    assert.match(await textOf(page, "bars"), /#\d+ /);
  });
});

test("a history draws its runs and names each change point", async () => {
  const runs = [1, 1, 1, 2, 2, 2].map((ms, run) =>
    write(`run${run}.csv`, ["name,time_ms", `fc,${ms}`]),
  );
  await withPage(["trend", ...runs, "--format", "html"], async (page) => {
    assert.equal(await page.locator("canvas").getAttribute("aria-label"), "The times of 6 runs");
    assert.match(await page.locator(".changes").innerText(), /^Run 4, \+100\.0%.*fc is slower/s);
    assert.equal((await column(page, "source")).length, 6);
  });
});

test("nothing is wider than the screen", async () => {
  for (const log of [resnet, "pipelines/samples/pytorch_training_h200.json.gz"]) {
    await withPage(["report", log, ...machine], async (page) => {
      for (const width of [1280, 1024, 400]) {
        await page.setViewportSize({ width, height: 900 });
        await page.waitForFunction(() =>
          [...document.querySelectorAll("html, section, .grid")].every(
            (box) => box.scrollWidth <= box.clientWidth,
          ),
        );
      }
    });
  }
});
