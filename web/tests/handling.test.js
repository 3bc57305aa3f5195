// The keyboard, the fields, small windows, saved pictures, and work that takes long.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { suite } from "./harness.js";

const test = await suite();
const PRODUCTS = ["examples/two_products.c"];
const focused = (bench) =>
  bench.page.evaluate(
    () => document.activeElement.dataset.label ?? document.activeElement.ariaLabel,
  );

/** Presses keys before the server can answer the first. */
async function hurry(bench, ...keys) {
  bench.server.kill("SIGSTOP");
  try {
    for (const key of keys) await bench.page.keyboard.press(key);
  } finally {
    bench.server.kill("SIGCONT");
  }
  await bench.settle();
}

test("the keyboard", PRODUCTS, async (bench) => {
  const { page } = bench;
  let tabs = 0;
  for (; (await focused(bench)) !== "@10"; tabs++) await page.keyboard.press("Tab");
  assert.ok(tabs <= 10, `${tabs} tabs`);
  await bench.keys("ArrowDown", "ArrowDown", "Enter");
  await bench.keys("ArrowDown", "Enter");
  assert.equal(await bench.here(), "interchange @12 @11");
  assert.equal(await focused(bench), "@12");
  await bench.keys("Control+z");
  await bench.keys("Home", "Enter");
  await bench.pickFromMenu("Move after");
  assert.match(await bench.notice(), /is illegal/);
  await bench.keys("Escape");
  assert.equal(await bench.notice(), "");
  assert.deepEqual(await bench.labels("#tree .culprit"), []);

  await page.mouse.move(...(await bench.middleOf(bench.node("@15"))));
  await page.mouse.down();
  await page.mouse.move(...(await bench.middleOf(bench.node("@16"))), { steps: 3 });
  await bench.keys("Escape");
  await page.mouse.up();
  await bench.settle();
  assert.equal(await bench.here(), "as written");

  await bench.type("Step", "interchange @10 @12");
  await bench.menuOf("@12");
  await bench.pickFromMenu("Fuse with");
  await bench.keys("Home", ...Array(4).fill("ArrowDown"));
  const ring = page.locator("#tree .legal:focus .focus-ring");
  assert.notEqual(await ring.evaluate((mark) => getComputedStyle(mark).stroke), "none");
  await bench.look("ring");
  await bench.keys("Enter");
  await bench.type("Step", "reverse @15");
  await bench.goTo("fuse");
  await bench.type("Step", "reverse @10");
  await bench.goTo("reverse @15");
  await bench.goTo("as written");
  await hurry(bench, "Control+y", "Control+y", "Control+y");
  assert.equal(await bench.here(), "reverse @15");
  await hurry(bench, "Control+z", "Control+z");
  assert.equal(await bench.here(), "interchange @10 @12");
});

test("sliders and number fields", PRODUCTS, async (bench) => {
  await bench.type("Step", "tile @14 32 32");
  await bench.type("Step", "reverse @10");
  await bench.tab("Tiles");
  await bench.field("Slider of @14.tile").focus();
  await hurry(bench, "ArrowRight", "ArrowRight");
  assert.equal(await bench.here(), "tile-size @14.tile 64");
  await hurry(bench, "ArrowLeft", "ArrowLeft");
  assert.deepEqual(await bench.steps(), ["tile @14 32 32", "reverse @10"]);
  assert.equal(await bench.notice(), "");

  const size = bench.field("Size of @15.tile");
  await size.focus();
  await hurry(bench, "ArrowUp", "ArrowUp", "ArrowUp");
  assert.equal(await bench.here(), "tile-size @15.tile 35");
  await bench.keys("Control+z");
  assert.deepEqual([await focused(bench), await size.inputValue()], ["Size of @15.tile", "32"]);

  await bench.type("N", "1500");
  assert.equal(await focused(bench), "N");
  assert.ok(await bench.field("N").evaluate((field) => field.scrollWidth <= field.clientWidth));
  await bench.tab("Iterations");
  await bench.field("N").focus();
  await hurry(bench, "ArrowUp", "ArrowUp");
  assert.equal(await focused(bench), "N");
  assert.match(await bench.text("#space .summary"), /^343 iterations/);
});

test("every view fits a small window, and is saved as it is shown", PRODUCTS, async (bench) => {
  const { page } = bench;
  await page.setViewportSize({ width: 1024, height: 640 });
  const saved = async (panel, ...wanted) => {
    const svg = String(await bench.savePicture(panel, "SVG"));
    const png = execFileSync("rsvg-convert", { input: svg });
    assert.ok(png.readUInt32BE(16) >= 400 && png.length > 3000, panel); // wide, and not blank
    assert.doesNotMatch(svg, /var\(|light-dark|dominant-baseline/);
    for (const pattern of wanted)
      assert.match(svg.replace(/<title.*?<\/title>|<.*?>/g, ""), pattern);
    return svg;
  };
  const fits = async (view) => {
    await bench.look(`small-${view}`);
    const { width, height } = await page.locator(`#${view} .body`).boundingBox();
    assert.ok(width >= 400 && height >= 200, `${view}: ${width} x ${height}`);
  };
  await bench.type("Step", "tile @14 24 48");
  await fits("graph");
  await bench.tab("Source");
  await saved("code", /reduction: the iterations share nothing.*?R11 +for \(int k/);
  await bench.tab("Accesses");
  await fits("chords");
  await saved("detail", /1\/128 S13: t\[0\]\[0\] ←/);
  await bench.tab("Tiles");
  await fits("tiles");
  await saved("detail", /@14.tile of 24.*@15.tile of 48.*N = 500/);
  await bench.tab("Iterations");
  await bench.type("Normal", "0, 1, 0");
  await fits("space");
  assert.match(
    await saved("detail", /125 iterations in 5 steps.*k = 2\. A wavefront/),
    /class="plane"/,
  );
  await bench.press("Growth");
  await fits("space");
  const heights = await page
    .locator(".plot.steps circle")
    .evaluateAll((all) => all.map((dot) => dot.cy.baseVal.value));
  assert.ok(heights[0] > heights.at(-1));
  assert.doesNotMatch(await saved("detail", /steps in data-flow order/), /future/);

  await bench.press("Theme");
  const other = await bench.another(["examples/heat.c"]);
  assert.equal(await other.page.locator("html").getAttribute("data-theme"), "dark");
});

test("a long tactic leaves the page at work, and can be cancelled", PRODUCTS, async (bench) => {
  const { page } = bench;
  // However quick the machine, a tactic is pending for as long as the test likes.
  let isHeld = true;
  await page.route("**/api/step", (route) => {
    const { command } = route.request().postDataJSON();
    return isHeld && !command.includes("@")
      ? route.fulfill({ json: { pending: command } })
      : route.continue();
  });
  const enter = async (command) => {
    await bench.field("Step").fill(command);
    await page.keyboard.press("Enter");
  };
  await enter("pluto");
  await page.locator("#work", { hasText: "Working on pluto" }).waitFor();
  await bench.look("working");
  const withdrawal = page.waitForRequest("**/api/withdraw");
  await bench.press("Cancel", "#work");
  assert.equal((await withdrawal).postDataJSON().command, "pluto");
  assert.deepEqual([await bench.steps(), await bench.text("#work")], [[], ""]);

  await enter("stride-order");
  await enter("interchange @15 @16");
  await page.locator("#listing .changed").first().waitFor();
  isHeld = false;
  await bench.settle();
  assert.deepEqual(await bench.steps(), ["interchange @15 @16", "stride-order"]);
  assert.equal(await bench.here(), "interchange @15 @16");
});
