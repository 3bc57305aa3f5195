// A saved profile: its page, and the way from it through the workbench back into the build.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { LOOPWRIGHT, suite } from "./harness.js";

const test = await suite();

const SCALE = `#include <stdio.h>
void scale(int n, double a[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i][j] = a[i][j] / 3 + STEP;
}
void report(int n, double *a) {
  for (int t = 0; t < 20; t++)
    for (int i = 0; i < n * n; i++) {
      a[i] /= 1.5;
      if (a[i] < 0)
        puts("<b>negative</b>");
    }
}
`;
const MAIN = `#include <stdio.h>
#include <stdlib.h>
void scale(int n, double a[n][n]), report(int n, double *a);
int main(int argc, char **argv) {
  int n = atoi(argv[1]);
  double (*a)[n] = calloc(n, sizeof *a);
  for (int t = 0; t < 100; t++)
    scale(n, a);
  report(n, a[0]);
  printf("%a\\n", a[1][1]);
}
`;

function loopwright(bench, ...words) {
  const env = { ...process.env, LOOPWRIGHT_CACHE_MB: "0" };
  const done = spawnSync(LOOPWRIGHT, words, { cwd: bench.folder, env, encoding: "utf8" });
  assert.equal(done.status, 0, done.stderr);
  return done.stderr;
}

const compile = (bench, ...options) =>
  loopwright(bench, "cc", ...options, "gcc", "-O2", "-DSTEP=1", "-c", "my loops.c");

function profiled(bench) {
  bench.write("my loops.c", SCALE);
  bench.write("main.c", MAIN);
  compile(bench);
  loopwright(bench, "cc", "gcc", "main.c", "my loops.o", "-o", "prog");
  loopwright(bench, "profile", "--compare", "--runs=2", "-o", "run.json", "./prog", "1000");
  return [join(bench.folder, "run.json")];
}

test("a profile leads to a script for the build", profiled, async (bench) => {
  const { page } = bench;
  assert.match(await bench.text("#status"), /^\.\/prog 1000 took .*✓ results identical/);
  await bench.click(bench.mark("ranking", "my loops.c:8").locator(".place"));
  assert.match(await bench.text("#ranking .details"), /it calls puts/);
  assert.match(await bench.text("#ranking .edit"), /-\s+if \(.*\n-\s+puts\("<b>negative<\/b>"\)/);

  await bench.click(bench.mark("roofline", "my loops.c:3").locator(".after"));
  assert.match(await bench.text("#ranking .details"), /Trips1000 \(j\) x 1000 \(i\).*Speed-up/);
  assert.equal(await page.locator("#roofline .point .before").count(), 1);
  assert.match(await bench.text("#roofline .roof:not(.alone)"), /memory: [\d.]+ GB\/s/);
  assert.match(await bench.text("#timed-source .time-margin"), /\d%.*\d%/);
  await bench.look("project");
  await page.setViewportSize({ width: 1024, height: 640 });
  await bench.settle();
  await bench.look("project-small");

  await page.getByRole("button", { name: "Open my loops.c:3" }).click();
  await bench.node("@3").waitFor();
  await bench.settle();
  await bench.type("Step", "reverse @3");
  await bench.finish("Run");
  assert.match(await bench.text("#run"), /✓ Results identical/);
  await bench.look("project-loop");
  bench.write("steered.lws", await bench.download(() => bench.press("Export script")));
  assert.match(
    compile(bench, "-v", "--script", "steered.lws"),
    /my loops\.c:3:3: loops rewritten$/m,
  );

  await page.getByRole("button", { name: "Profile", exact: true }).click();
  await page.locator("#ranking .selected").waitFor();
  assert.deepEqual(await bench.labels("#ranking .selected"), ["my loops.c:3"]);
  await bench.settle();
});
