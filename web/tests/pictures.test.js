// The views that explain: dependences, accesses, tiles, the overview and the iteration space.
import assert from "node:assert/strict";
import { suite } from "./harness.js";
import { stencils } from "./regions.js";

const test = await suite();

async function count(bench, selector) {
  const counts = await bench.page
    .locator(`#space ${selector}`)
    .evaluateAll((all) => all.map((each) => Number(each.dataset.count)));
  return counts.reduce((sum, each) => sum + each, 0);
}

test(
  "dependences, accesses, tiles and the overview",
  ["examples/two_products.c"],
  async (bench) => {
    const { page } = bench;
    const colour = () => bench.mark("graph", "S17").locator(".disc").getAttribute("fill");
    const far = await colour();
    await bench.dragNode("@15", "@16");
    assert.notEqual(await colour(), far);
    await bench.click(bench.mark("graph", "S17").locator(".disc"), { position: { x: 5, y: 20 } });
    assert.deepEqual(await bench.labels("#tree .selected, #listing .selected"), ["S17", "S17"]);
    await bench.look("dependences");
    await bench.press("Inner ▶");
    assert.deepEqual(await bench.labels("#graph .link"), []);
    await bench.press("◀ Outer");

    await bench.tab("Accesses");
    assert.equal(
      await bench.text("#chords .mono"),
      "1/128 S13: t[0][0] ← a[0][0], b[0][0], t[0][0]",
    );
    await bench.slide("Time", 1);
    await bench.press("Back");
    assert.equal(
      await bench.text("#chords .mono"),
      "127/128 S17: d[3][2] ← t[3][3], c[3][2], d[3][2]",
    );
    const counters = await page.locator("#tree .loop:not(.idle) .counter").allTextContents();
    assert.deepEqual(counters.sort(), ["2", "3", "3"]);
    assert.equal(await page.locator(".chord:not(.shadow)").count(), 3);
    assert.equal(await page.locator(".chord.shadow").count(), 9);
    await bench.look("accesses");
    await bench.type("Iterations of each loop", "2");
    await bench.type("after the first", "10");
    await bench.slide("Time", 0);
    assert.match(await bench.text("#chords .mono"), /^1\/16 S13: t\[10\]\[10\]/);

    await bench.type("Step", "tile @14 32 32 32");
    await bench.tab("Tiles");
    const footprint = () => bench.mark("tiles", "@15.tile").locator(".bytes").textContent();
    assert.equal(await footprint(), "24 KiB in a tile"); // three blocks of 32 x 32 doubles
    await bench.slide("Slider of @15.tile", 0);
    assert.equal(await footprint(), "9 KiB in a tile"); // one of them, and two of 32 x 2
    await bench.type("Size of @15.tile", "64");
    assert.equal(await bench.text(".station[aria-current=true] title"), "tile @14 32 32 64");
    await bench.look("tiles");

    await bench.click(bench.mark("overview", "@11"));
    assert.equal(await bench.order(), "@10 @11 @12 S13");
    assert.equal(await page.locator("#tree .node").count(), 4);
    await bench.click(bench.mark("overview", "main:22"));
    assert.equal(await bench.order(), "@22 S23");

    await bench.tab("Dependences");
    for (const panel of ["overview", "tactics", "code", "tree", "detail"])
      assert.match(
        String(await bench.savePicture(panel, "SVG")),
        /^<svg.*(S23|as written).*<\/svg>$/s,
      );
    const png = await bench.savePicture("tree", "PNG");
    assert.equal(String(png.subarray(1, 4)), "PNG");
  },
);

const PAIR = `double x[9999], y[9999], z[9999];
void f(int n) {
  for (int i = 0; i < n; i++)
    x[i] = y[i] * 2;
  for (int k = 0; k < n; k++)
    z[k] = x[k] + y[k];
}
`;

test(
  "weights reschedule",
  (bench) => [bench.write("pair.c", PAIR)],
  async (bench) => {
    await bench.click(bench.mark("graph", "S4 S6").locator("text"));
    await bench.type("Fusion score", "100");
    assert.match(await bench.order(), /S4 S6/);
    await bench.look("weights");
    await bench.type("Fusion score", "-100");
    assert.match(await bench.order(), /S4 @5.* S6/);
    await bench.click(bench.node("S4"));
    await bench.type("SIMD weight", "0");
    await bench.type("Execution cost", "7");
    const command = await bench.text(".station[aria-current=true] title");
    assert.deepEqual(command.split("; ").sort(), [
      "anew",
      "auto",
      "execution-cost S4 7",
      "fusion-score S4 S6 -100",
      "simd-weight S4 0",
    ]);
  },
);

test("trace, find the planes, and play", ["tests/cases/hidden_wavefront.c"], async (bench) => {
  const { page } = bench;
  await bench.tab("Iterations");
  await bench.choose("Origin", "From a trace");
  await bench.finish("Trace");
  assert.match(await bench.text("#space .summary"), /^64 iterations in 19 steps/);
  await bench.press("Find");
  assert.equal(await page.getByLabel("Normal").inputValue(), "3, 2, 1");
  assert.match(
    await bench.text("#space .verdict"),
    /^3i \+ 2j \+ k = 15\. A wavefront of 19 planes/,
  );
  await bench.look("planes");
  assert.equal(await count(bench, ".edges"), 120);
  await bench.choose("Edges and planes", "Hide between");
  assert.equal(await count(bench, ".edges"), 0);
  await bench.choose("Edges and planes", "All edges");

  await bench.choose("Order", "Plane order");
  let run = 0;
  for (let step = 1; step <= 10; step++) {
    await bench.press("Step", "#space");
    assert.equal(await count(bench, ".past"), run);
    run += await count(bench, ".present");
    assert.equal(await count(bench, ".future"), 64 - run);
  }
  await bench.look("playing");
  await bench.press("Play", "#space");
  await page.getByText("Step 19 of 19: 1 iteration").waitFor();
  assert.equal(await count(bench, ".past"), 63);

  await bench.type("Normal", "1, 0, 0");
  assert.match(await bench.text("#space .verdict"), /Neither a wavefront nor a partition/);
  await bench.type("Matrix", "0 1 0; 1 0 0; 0 0 1");
  assert.match(
    await bench.text("#space .problem"),
    /illegal: it reverses the flow dependence on u/,
  );
  await bench.look("bad-matrix");
  await bench.type("Matrix", "3 0 1; 2 1 0; 1 0 0");
  assert.match(await bench.text("#space .verdict"), /A wavefront of 19 planes/);
  await bench.look("matrix");

  await bench.type("Sizes to trace", "N=4..6");
  await bench.finish("Growth");
  const steps = await page.locator("#space .plot.steps circle").allTextContents();
  assert.deepEqual(steps, ["N = 4: 19", "N = 5: 25", "N = 6: 31"]);
  await bench.look("growth");
});

test("the model's space, up to 10,000 iterations", ["examples/heat.c"], async (bench) => {
  const { page } = bench;
  const box = () => page.locator("#space .box").getAttribute("d");
  await bench.tab("Iterations");
  assert.match(await bench.text("#space .summary"), /^45 iterations/);
  await bench.choose("Kind of edge", "output");
  assert.equal(await count(bench, ".edges"), 36); // 9 cells, each written again 4 times
  await bench.choose("Kind of edge", "All kinds");
  await bench.choose("Colour", "By tile");
  await bench.look("model");
  const [x, y] = await bench.middleOf(page.locator("#space .picture"));
  const pictures = [await box()];
  await bench.drag([x, y], [x + 60, y + 20]);
  pictures.push(await box());
  await page.mouse.wheel(0, -200);
  await bench.settle();
  pictures.push(await box());
  await page.locator("#space .picture").press("ArrowLeft");
  await bench.settle();
  assert.equal(new Set([...pictures, await box()]).size, 4);
  await bench.choose("Projection", "Along t");
  assert.deepEqual(await page.locator("#space .axis text").allTextContents(), ["i", "j"]);
  await bench.choose("Projection", "Free view");

  await bench.type("Matrix", "1 1 0; 0 1 0; 0 0 1");
  await bench.press("Take as a step");
  assert.match(await bench.mark("listing", "@14").textContent(), /for t \+ i$/);
  await bench.press("Undo");
  await bench.type("sweeps", "22");
  await bench.type("n", "24");
  await bench.press("Find");
  assert.match(await bench.text("#space .summary"), /^10,648 iterations in 85 steps/);
  assert.equal(await count(bench, ".points"), 10648);
  await bench.look("ten-thousand");
});

test(
  "a region of 100 statements",
  (bench) => [bench.write("a.c", stencils(20, 5))],
  async (bench) => {
    assert.equal(await bench.page.locator("#graph .dot").count(), 100);
    await bench.dragNode("@4", "@5");
    assert.match(await bench.order(), /^@3 @5 @4 S6/);
    await bench.look("hundred");
    await bench.click(bench.mark("overview", "@156"));
    assert.deepEqual(await bench.labels("#graph .dot"), ["S158", "S159", "S160", "S161", "S162"]);
    await bench.look("filtered");
    await bench.press("Show all");
    await bench.tab("Accesses");
    assert.match(await bench.text("#chords .mono"), /^1\/800 S6: g1\[1\]\[1\]/);
  },
);
