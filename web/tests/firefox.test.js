// What browsers do differently: dragging, the menu, and downloads.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";
import { LOOPWRIGHT, launchFirefox, ROOT, suite } from "./harness.js";

const PRODUCTS = "examples/two_products.c";
const downloads = mkdtempSync(join(tmpdir(), "downloads-"));
const test = await suite(launchFirefox(downloads));
after(() => rmSync(downloads, { recursive: true }));

async function downloaded(name) {
  const path = join(downloads, name);
  const isPartial = () => readdirSync(downloads).some((file) => file.endsWith(".part"));
  while (!existsSync(path) || isPartial() || !readFileSync(path).length) await setTimeout(20);
  return readFileSync(path);
}

test("drag, use the menu and download", [PRODUCTS], async (bench) => {
  await bench.dragNode("@10", "@12");
  await bench.menuOf("@12");
  await bench.pickFromMenu("Fuse with");
  await bench.click(bench.node("@14"));
  await bench.menuOf("@11");
  await bench.look("firefox");
  await bench.pickFromMenu("Tile 2 loops");
  assert.equal(await bench.order(), "@12 @11.tile @10.tile @11 @10 S13 @15 @16 S17");

  await bench.press("Export script");
  const script = bench.write("steps.lws", await downloaded("two_products.lws"));
  await bench.press("Export C");
  const code = execFileSync(LOOPWRIGHT, ["opt", PRODUCTS, "--script", script], {
    cwd: ROOT,
    stdio: "pipe",
  });
  assert.deepEqual(await downloaded("two_products.fast.c"), code);

  for (const type of ["PNG", "SVG"]) {
    await bench.press("Save this view as a picture", "#tree-panel");
    await bench.pickFromMenu(`As ${type}`);
  }
  const svg = await downloaded("tree.svg");
  assert.match(String(svg), /@11\.tile.*sequential/s);
  for (const png of [await downloaded("tree.png"), execFileSync("rsvg-convert", { input: svg })])
    assert.ok(String(png.subarray(1, 4)) === "PNG" && png.length > 5000);
});
