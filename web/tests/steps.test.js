// Taking steps: the tree, the subway map, the code, and what comes of a run.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { LOOPWRIGHT, ROOT, suite } from "./harness.js";

const test = await suite();
const PRODUCTS = "examples/two_products.c";
const AS_WRITTEN = "@10 @11 @12 S13 @14 @15 @16 S17";
// A picture for the docs is of the example as it is.
const SIZE = process.env.SCREENSHOTS ? "-DN=500" : "-DN=200";

test("drag, fuse, tile, run and export", [PRODUCTS, "--", SIZE], async (bench) => {
  const { page } = bench;
  await bench.look("start");
  await bench.dragNode("@10", "@12");
  assert.deepEqual(await bench.labels("#listing .changed"), ["@12", "@11", "@10", "S13"]);
  await bench.dragNode("@15", "@16");
  await bench.menuOf("@12");
  await bench.look("menu");
  await bench.pickFromMenu("Fuse with");
  assert.deepEqual(await bench.labels("#tree .legal"), ["@14"]);
  await bench.look("fusing");
  await bench.click(bench.node("@14"));
  assert.equal(await bench.order(), "@12 @11 @10 S13 @16 @15 S17");
  await bench.menuOf("@11");
  await bench.pickFromMenu("Tile 2 loops");
  await bench.menuOf("@12");
  await bench.pickFromMenu("Run on threads");
  assert.equal(await bench.order(), "@12 @11.tile @10.tile @11 @10 S13 @16 @15 S17");

  await bench.finish("Run");
  assert.equal(await bench.text("#run .check"), "✓ Results identical");
  for (const version of ["original", "default", "current"])
    assert.match(await bench.mark("run", version).textContent(), /\d [mµ]?s$/);
  assert.match(await bench.text(".station[aria-current=true] .time"), /\d [mµ]?s$/);
  assert.match(await bench.text("#run .legend"), /^Miss rates .*(simulated|hardware counters)/);
  assert.match(await bench.text("#tree .branch[data-label='@12']"), /% misses/);
  await bench.look("run");

  const code = await bench.download(() => bench.press("Export C"));
  const script = bench.write("steps.lws", await bench.download(() => bench.press("Export script")));
  const words = ["opt", PRODUCTS, "--script", script, "--", SIZE];
  assert.deepEqual(code, execFileSync(LOOPWRIGHT, words, { cwd: ROOT, stdio: "pipe" }));
  assert.match(String(code), /omp parallel/);
  await bench.tab("Generated C");
  assert.match(await page.locator("#generated .cm-content").textContent(), /k_tile_/);
  await bench.look("generated");
  await bench.tab("Source");
  await bench.tab("Accesses");
  await bench.slide("Time", 0.3);
  await bench.page.mouse.move(0, 0);
  await bench.look("workbench"); // docs/workbench.png
});

test("branches, undo, the keyboard and a reload", [PRODUCTS], async (bench) => {
  const { page } = bench;
  await bench.node("@14").hover();
  await bench.settle();
  assert.deepEqual(await bench.labels("#tree .legal"), ["@15", "@16"]);
  await bench.mark("tree", "@15").press("Enter");
  await bench.settle();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await bench.settle();
  const swapped = "@10 @11 @12 S13 @14 @16 @15 S17";
  assert.equal(await bench.order(), swapped);
  await bench.type("Step", "reverse @14");
  await bench.goTo("interchange @15 @16");
  await bench.press("Add tactic");
  await bench.look("tactics");
  await bench.pickFromMenu(/^stride-order/);
  const colourOf = (name) =>
    page.locator(".station", { hasText: name }).locator("circle").getAttribute("style");
  assert.equal(await colourOf("reverse"), await colourOf("interchange"));
  assert.notEqual(await colourOf("stride-order"), await colourOf("interchange"));
  const ordered = await bench.order();
  assert.match(ordered, /@10 S13/);
  await bench.look("branches");

  await bench.press("Undo");
  assert.equal(await bench.order(), swapped);
  await page.keyboard.press("Control+z");
  await bench.settle();
  assert.equal(await bench.order(), AS_WRITTEN);
  await bench.press("Redo");
  await bench.press("Redo");
  await page.reload();
  await bench.settle();
  assert.equal(await bench.order(), ordered);
  await bench.press("Delete");
  const commands = await bench.stations();
  assert.ok(commands.includes("reverse @14") && !commands.includes("stride-order"));

  await bench.goTo("default");
  const byDefault = execFileSync(LOOPWRIGHT, ["opt", PRODUCTS], { cwd: ROOT, stdio: "pipe" });
  assert.deepEqual(await bench.download(() => bench.press("Export C")), byDefault);
  await bench.look("default");
});

test("a refused drop names the dependence", ["examples/heat.c"], async (bench) => {
  await bench.dragNode("@13", "@15");
  const notice = await bench.text("#notice");
  assert.match(notice, /is illegal: the flow dependence on plate from line 16 to line 16/);
  assert.match(notice, /Line 16: plate\[i\]\[j\] is written at t = 0/);
  assert.equal(await bench.order(), "@13 @14 @15 S16");
  assert.deepEqual(await bench.labels("#tree .culprit"), ["S16"]);
  await bench.look("refusal");
  await bench.press("Do that first");
  assert.equal(await bench.order(), "@15 @14 @13 S16");
});

const MARKUP = `\uFEFF/* <img src=x> é */\r
double x[999], y[999], z[999];\r
void f(int n) {\r
  for (int i = 0; i < n; i++)\r
    x[i] = y[i] + sizeof "<b>bold</b>";\r
  for (int k = 1; k < n; k++)\r
    z[k] = z[k - 1] * 2;\r
}\r
`;

test(
  "the source, as people save it and edit it",
  (bench) => [bench.write("<i> é.c", MARKUP)],
  async (bench) => {
    const { page } = bench;
    await bench.dragNode("@6", "@4");
    assert.equal(await bench.order(), "@6 S7 @4 S5");
    assert.equal(await bench.text("#tree [data-label='@6'] .sign >> nth=0"), "S");
    await bench.choose("What a node shows", "Stride");
    assert.equal(await bench.text("#tree [data-label='@6'] .sign"), "1");
    await bench.tab("Source");
    const verdicts = await page.locator("#source .verdict span > b").allTextContents();
    assert.deepEqual(verdicts, ["parallel: ", "sequential: "]);
    await bench.click(page.locator("#source .cm-line", { hasText: "int k" }));
    assert.deepEqual(await bench.labels("#tree .selected"), ["@6"]);
    assert.match(await bench.text("#source .cm-content"), /<img src=x> é.*<b>bold<\/b>/s);
    assert.equal(await page.locator("img[src=x], b:text-is('bold'), #bar i").count(), 0);
    await bench.look("source");

    await bench.type("Step", "reverse @4");
    const path = bench.write(
      "<i> é.c",
      MARKUP.replace("void", "\r\nvoid").replace("y[i] +", "x[i + 1] +"),
    );
    await page.evaluate(() => dispatchEvent(new Event("focus")));
    await bench.settle();
    assert.match(
      await bench.text("#notice"),
      /source has changed. 1 step asleep.*reverse @5 is illegal/,
    );
    await bench.tab("Loops");
    assert.equal(await bench.order(), "@7 S8 @5 S6");
    await bench.goTo("as written");
    assert.deepEqual(await bench.download(() => bench.press("Export C")), readFileSync(path));
  },
);

const ENDLESS = "int main(void) { for (volatile int i = 1; i;) {} }\n";

test(
  "a run can be cancelled, or crash",
  (bench) => [bench.write("a.c", ENDLESS)],
  async (bench) => {
    await bench.press("Run");
    await bench.page.getByText("running the original program").waitFor();
    await bench.look("running");
    await bench.finish("Cancel");
    assert.equal(await bench.text("#run .legend"), "Cancelled.");
    bench.write("a.c", "int main(void) { __builtin_trap(); }\n");
    await bench.page.reload();
    await bench.settle();
    await bench.finish("Run");
    assert.match(await bench.text("#notice"), /the original program was killed by signal/);
  },
);

test("with no file, the examples are offered", [], async (bench) => {
  await bench.look("examples");
  await bench.page.getByRole("button", { name: "two_products.c" }).click();
  await bench.node("@10").waitFor();
  await bench.settle();
  assert.equal(await bench.order(), AS_WRITTEN);
  const paper = () => bench.page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await paper();
  await bench.press("Theme");
  assert.notEqual(await paper(), light);
});
