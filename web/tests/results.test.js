// What the page says of runs, traces and sizes is so.
import assert from "node:assert/strict";
import { suite } from "./harness.js";

const test = await suite();
const program = (text) => (bench) => [bench.write("a.c", text)];

/** Waits for the times, and spares the profile. */
async function time(bench) {
  await bench.press("Run");
  await bench.page
    .locator("#run .legend:has-text('Profiling'), #run-panel .primary:enabled")
    .first()
    .waitFor();
  await bench.page.evaluate(() => fetch("api/cancel", { method: "POST", body: "{}" }));
  await bench.page.locator("#run-panel .primary:enabled").waitFor();
  await bench.settle();
}

/** What it does is in the file `mode`, which the workbench knows nothing of. */
const MOODY = `#include <stdio.h>
#include <unistd.h>
#include "a.h"
int main(void) {
  int mode = getc(fopen(MODE, "r"));
  while (mode == 'w')
    usleep(10000), mode = getc(fopen(MODE, "r"));
  if (mode == 'c')
    __builtin_trap();
  if (mode == 'u')
    return fputs("usage: a SIZE\\n", stderr), 1;
  printf("%d\\n", mode == 't' ? getpid() : ANSWER);
}
`;

test(
  "a run's verdict holds only while it is true",
  (bench) => {
    bench.write("a.h", `#define ANSWER 1\n#define MODE "${bench.write("mode", "w")}"\n`);
    return program(MOODY)(bench);
  },
  async (bench) => {
    const { page } = bench;
    const said = () => bench.text("#run");
    const timeAs = (mode) => bench.write("mode", mode) && time(bench);
    await bench.press("Run");
    await bench.finish("Cancel");
    assert.match(await said(), /Cancelled/);
    await timeAs("g");
    assert.match(await said(), /^(?!.*Cancelled).*✓ Results identical/);
    await bench.edit("a.h", (text) => text.replace("1", "2"));
    assert.doesNotMatch(await said(), /identical|\d [mµ]?s/);
    assert.equal(await bench.text(".station .time"), "");
    await bench.edit("a.h", (text) => text.replace("2", "1"));
    assert.match(await said(), /✓ Results identical/);

    bench.write("mode", "w");
    await bench.press("Run");
    await page.goto("about:blank");
    bench.write("mode", "c");
    await page.goto(bench.url);
    await page.locator("#notice").waitFor();
    assert.match(await bench.notice(), /The run failed.*killed by signal/);
    assert.match(await said(), /^(?!.*identical).*✗ The run failed/);
    await bench.look("failed");

    await timeAs("u");
    assert.equal(await bench.notice(), "");
    assert.match(await said(), /^(?!.*(identical|failed)).*exit with status 1: “usage: a SIZE”/);
    await timeAs("t");
    assert.match(await said(), /Two runs of the original differ too\. --ignore/);
    assert.doesNotMatch(await bench.text("#tactics"), /results differ/);

    bench.write("mode", "w");
    await bench.press("Run");
    await bench.edit("a.c", (text) => `${text}int broken(\n`);
    await page.locator("#run-panel .primary:enabled").waitFor();
    await bench.settle();
    assert.match(await bench.notice(), /The run failed.The source has changed since it began/);
    await bench.press("Run");
    assert.match(await bench.notice(), /The source cannot be read.*a\.c:14:\d+: .*expected/s);
    await bench.press("Source has errors");
    await bench.edit("a.c", () => MOODY);
    assert.equal((await bench.notice()) + (await bench.text(".warnings")), "");
  },
);

const KERNELS = `int unused(int *p) { return *p; }
void clip(int n, double *y, const double *x) {
  for (int i = 0; i < n; i++)
    if (x[i] > 0) // the usual case
      y[i] = x[i];
    else
      y[i] = 0;
}
void show(int n) {
  for (int i = 0; i < n; i++)
    __builtin_printf("%d", i);
}
`;

const GATHER = `
void gather(int n, double *to, const double *from, const int *at) {
  for (int i = 0; i < n; i++)
    to[i] = from[at[i]] / 3 + from[i] / 7;
}
`;

test("a loop with no model is shared", program(GATHER), async (bench) => {
  const cell = bench.mark("overview", "gather:3");
  await bench.click(cell);
  await bench.look("share-offer");
  await bench.press("Share among threads");
  assert.deepEqual(await bench.steps(), ["share @3"]);
  assert.match(await bench.text("#listing"), /@3 is shared among threads/);
  assert.match(await cell.textContent(), /^∥/);
  await bench.finish("Run");
  assert.match(await bench.text("#run"), /✓ Results identical.*Of gather\(n=100\)/);
  await bench.look("share");
  assert.match(String(await bench.download(() => bench.press("Export script"))), /^share @3$/m);
  await bench.keys("Control+z");
  assert.match(await cell.textContent(), /^\?/);
});

test("a file of functions on pointers", program(KERNELS), async (bench) => {
  assert.match(
    await bench.mark("listing", "S4").textContent(),
    /if \(x\[i\] > 0\) y\[i\] = x\[i\]; else y\[i\] = 0/,
  );
  await bench.tab("Accesses");
  assert.deepEqual(await bench.page.locator("#chords .title title").allTextContents(), ["x", "y"]);
  await bench.type("Step", "reverse @10");
  assert.match(await bench.notice(), /line 10 is not modelled: .*printf/);
  await bench.field("Values of the parameters").fill("n = 5000");
  await bench.finish("Run");
  assert.match(await bench.text("#run"), /✓ Results identical.*Of clip\(n=5000\).*Miss rates/);
  await bench.look("function");
  await bench.tab("Iterations");
  await bench.choose("Origin", "From a trace");
  await bench.finish("Trace");
  assert.match(await bench.notice(), /needs a main/);
});

test("a trace is never cut without a word", ["examples/heat.c", "--", "-DN=200"], async (bench) => {
  await bench.tab("Iterations");
  await bench.choose("Origin", "From a trace");
  await bench.field("Window").fill("all");
  await bench.finish("Trace");
  assert.match(await bench.text("#space .body"), /more than 20000 iterations/);
  await bench.look("too-many");
  await bench.finish("Trace t=0..9,i=1..10,j=1..10");
  await bench.press("Find");
  assert.match(await bench.text("#space .summary"), /^1,000 iterations.*Only the window t=0..9/);
  assert.match(await bench.text("#space .verdict"), /^2t \+ i \+ j.*the whole nest may differ/);
});

const SLOW = `#include <unistd.h>
#ifndef M
#define M 110
#endif
double a[M][2 * M], b[M][M];
int main(void) {
  pause();
  for (int t = 0; t < 8; t++) {
    for (int i = 10; i < 2 * M - 9; i++)
      a[t][i - 10] = 1;
    for (int j = 0; j < M; j++)
      b[t][j] = a[t][j];
  }
}
`;

test("the model's sizes, a matrix over parts, and a slow trace", program(SLOW), async (bench) => {
  const { page } = bench;
  await bench.tab("Iterations");
  const shown = async () => {
    const value = async (name) => Number(await bench.field(name).inputValue());
    const [size, fixed] = [await value("M"), await value("at most")];
    const summary = await bench.text("#space .summary");
    assert.equal(Number.parseInt(summary, 10), fixed * (3 * size - 19), summary);
    return summary;
  };
  assert.match(await shown(), /cut to their first 5/);
  await bench.type("at most", "50");
  assert.doesNotMatch(await shown(), /cut to/);

  await bench.type("Matrix", "1 0 0; 0 1 0; 0 0 1");
  await bench.field("Matrix").fill("1 0 1; 0 1 0; 0 0 1"); // not yet drawn
  await bench.press("Take as a step");
  assert.match(await bench.mark("listing", "@11").textContent(), /t \+ j$/);

  await bench.choose("Origin", "From a trace");
  await bench.press("Trace");
  await page.locator("#space .progress", { hasText: /… \d+ s/ }).waitFor();
  await bench.look("tracing");
  await bench.press("Cancel", "#space");
  await page.getByText("The trace was cancelled.").waitFor();
  assert.doesNotMatch(await bench.text("#run"), /Cancelled/);
});
