// No step is lost: not to an edit, a deletion, a weight or another workbench.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ROOT, suite } from "./harness.js";

const test = await suite();
const FILE = "two_products.c";
const products = (bench) => [bench.copyExample(FILE)];
const TOUR = ["interchange @10 @12", "interchange @15 @16", "fuse @12 @14", "tile @11 32 32"];
const TOURED = "@12 @11.tile @10.tile @11 @10 S13 @16 @15 S17";

async function take(bench, commands) {
  for (const command of commands) await bench.type("Step", command);
}

test("steps follow their loops, sleep, and wake", products, async (bench) => {
  await take(bench, TOUR);
  const original = readFileSync(join(bench.folder, FILE), "utf8");
  const edit = (change) => bench.edit(FILE, () => change(original));
  const asleep = (...which) =>
    TOUR.map((step, at) => step + (which.includes(at) ? " (asleep)" : ""));
  const moved = (lineNow) => TOUR.map((step) => step.replace(/(?<=@)\d+/g, (n) => lineNow(+n)));

  await edit((text) => text.replace(/t\[i\]\[j\] \+= .*/, '{ $& printf("."); }'));
  assert.deepEqual(await bench.steps(), asleep(0, 2, 3));
  assert.match(await bench.notice(), /3 steps asleep.*line 10 is not modelled: .*printf/);
  await bench.look("asleep");
  await edit((text) => text.replace(/ {2}for \(int j.*?c\[k\]\[j\];\n/s, "#if 0\n$&#endif\n"));
  assert.deepEqual(await bench.steps(), asleep(0, 1, 2, 3));
  await edit((text) => text);
  assert.deepEqual(await bench.steps(), TOUR);
  assert.equal(await bench.order(), TOURED);
  assert.equal(await bench.notice(), "");

  await edit((text) =>
    `#include <math.h>\n${text}`
      .replace("k < N; k++)", "$& { // the sum")
      .replace("b[k][j];", "$& }")
      .replace("  products();", "  for (int i = 0; i < N; i++)\n    t[i][i] = 1;\n$&"),
  );
  assert.deepEqual(
    await bench.steps(),
    moved((line) => line + 1),
  );
  const zeroing =
    "  for (int i = 0; i < N; i++)\n    for (int j = 0; j < N; j++)\n      d[i][j] = 0;\n";
  await edit((text) => text.replace("b[k][j];\n", `$&${zeroing}`));
  assert.deepEqual(
    await bench.steps(),
    moved((line) => (line < 14 ? line : line + 3)),
  );
  await edit((text) =>
    text.replace(/(static void products.*?\n\n)(.*)/s, "static void products(void);\n$2$1"),
  );
  assert.deepEqual(
    await bench.steps(),
    moved((line) => line + 9),
  );
});

test("a deletion can be undone, and holds in another workbench", products, async (bench) => {
  await take(bench, TOUR.slice(0, 3));
  const other = await bench.another([join(bench.folder, FILE)]);
  await bench.goTo(TOUR[1]);
  await bench.press("Delete");
  assert.deepEqual(await bench.steps(), [TOUR[0]]);
  await bench.keys("Control+z");
  assert.deepEqual(await bench.steps(), TOUR.slice(0, 3));
  await bench.press("Delete");

  await other.type("Step", "reverse @10");
  assert.deepEqual(await other.steps(), [TOUR[0]]);
  assert.match(await other.notice(), /deleted|just changed/);
  await other.type("Step", "reverse @10");
  await bench.page.reload();
  await bench.settle();
  assert.deepEqual(await bench.steps(), [TOUR[0], "reverse @10"]);
  await bench.press("Restore");
  await bench.pickFromMenu(TOUR[1]);
  await other.comeBack();
  assert.deepEqual(await other.steps(), [...TOUR.slice(0, 3), "reverse @10"]);

  await bench.goTo("default");
  assert.ok(await bench.page.getByRole("button", { name: "Delete" }).isDisabled());
  assert.doesNotMatch(await bench.text("#status"), /changes nothing/);
});

test("a weight keeps the steps of other regions", products, async (bench) => {
  const script = async () => String(await bench.download(() => bench.press("Export script")));
  const score = async (value) => {
    await bench.click(bench.mark("graph", "S13 S17").locator("text"));
    await bench.type("Fusion score", value);
  };
  await score("5");
  assert.match(await bench.text("#graph .problem"), /has no effect: .*register kernel/);
  await bench.type("Step", "unroll @22 2");
  assert.equal(await bench.order(), "@22 S23"); // a typed step goes to the region of its loop
  await bench.click(bench.mark("overview", "products:10"));
  assert.equal(await bench.page.locator("#listing p").count(), 1);
  await score("0");
  assert.match(await script(), /^(?!.*S17 5).*fusion-score S13 S17 0.*unroll @22 2/s);
  assert.equal(await bench.text("#graph .problem"), "");

  await bench.keys("Control+z", "Control+z");
  assert.equal(await bench.order(), "@22 S23");
  assert.equal(await bench.text("#status"), "Undid unroll @22 2.");
  assert.deepEqual(await bench.labels("#listing .changed"), ["@22"]);
  assert.equal(await bench.page.locator("#listing p").count(), 0); // nothing is "rewritten" here
});

test(
  "a history of version 1 opens, and one that is not saved says so",
  (bench) => {
    const fixture = (name) => readFileSync(join(ROOT, "tests/histories", name));
    bench.copyExample(FILE);
    mkdirSync(join(bench.folder, "kept"));
    const history = bench.write("kept/h.json", fixture("version-1.json"));
    return [
      bench.write(FILE, fixture("version-1-source.txt")),
      "--history",
      history,
      "--",
      "-DN=60",
    ];
  },
  async (bench) => {
    assert.equal(await bench.order(), TOURED);
    assert.equal((await bench.steps()).length, 10);
    assert.match(await bench.text(".station[aria-current=true] .time"), /^5.45 ms$/);
    const history = join(bench.folder, "kept/h.json");
    const before = readFileSync(history);
    await assert.rejects(
      bench.another(["examples/heat.c", "--history", history]),
      /is the history of/,
    );
    assert.deepEqual(readFileSync(history), before);

    rmSync(join(bench.folder, "kept"), { recursive: true });
    await bench.type("Step", "reverse @15");
    assert.match(await bench.notice(), /The history is not saved/);
    await bench.press("Quit");
    await bench.press("Quit anyway");
    assert.match(await bench.text("body"), /has ended\. The history is not saved: cannot write/);
  },
);

test("each tab has its own example, station and trace", [], async (bench) => {
  const open = async (tab, name) => {
    await tab.page.getByRole("button", { name }).first().click();
    await tab.page.locator("#tree .node").first().waitFor();
    await tab.settle();
  };
  const trace = async (tab, window) => {
    await tab.tab("Iterations");
    await tab.choose("Origin", "From a trace");
    await tab.field("Window").fill(window);
    await tab.finish("Trace");
  };
  await open(bench, FILE);
  await bench.type("Step", TOUR[0]);
  await trace(bench, "1..8");
  const other = await bench.another();
  await open(other, "hidden_planes.c");
  await trace(other, "1..27");
  await bench.comeBack();
  assert.match(await bench.text("#space .summary"), /^8 iterations/);
  assert.match(String(await bench.download(() => bench.press("Export C"))), /^\/\* Two matrix/);

  await other.page.getByRole("button", { name: "Examples" }).click();
  await open(other, "Back to hidden_planes.c");
  await other.page.getByRole("button", { name: "Examples" }).click();
  await open(other, FILE);
  await other.press("Undo");
  assert.match(String(await bench.download(() => bench.press("Export script"))), /interchange/);
});
