// Prints the figures of docs/workbench.md. Usage: node web/tests/measure.js [small|large|space]
import { median } from "d3";
import { Bench, launch } from "./harness.js";
import { stencils } from "./regions.js";

const browser = await launch();

function report(name, times) {
  const [middle, worst] = [median(times), Math.max(...times)].map(Math.round);
  console.log(`${name}: median ${middle} ms, worst ${worst} ms of ${times.length}`);
}

/** From the event until the end of the last frame in which a view was redrawn. */
async function timed(bench, event, act) {
  await bench.page.evaluate((name) => {
    let start;
    addEventListener(
      name,
      ({ timeStamp }) => {
        start = timeStamp;
      },
      { once: true, capture: true },
    );
    const note = () => {
      window.elapsed = performance.now() - start;
    };
    window.watcher = new MutationObserver(() => requestAnimationFrame(() => setTimeout(note)));
    window.watcher.observe(document.body, { childList: true, subtree: true });
  }, event);
  await act();
  await bench.settle();
  return bench.page.evaluate(() => {
    window.watcher.disconnect();
    return window.elapsed;
  });
}

/** From the command's start, in a browser that is running. */
async function firstPicture(words) {
  const bench = new Bench();
  bench.page = await browser.newPage();
  const start = performance.now();
  await bench.serve(words(bench));
  await bench.page.goto(bench.url);
  await bench.page.waitForFunction(() => document.querySelector("#tree .node"));
  const time = performance.now() - start;
  await bench.settle();
  await bench.close();
  return time;
}

async function repeat(count, measure) {
  const times = [];
  for (let round = 0; round < count; round++) times.push(await measure(round));
  return times;
}

async function measureRegion(nests, each) {
  const name = `${nests * each} statements`;
  const words = (bench) => [bench.write("a.c", stencils(nests, each))];
  report(`${name}, first picture`, await repeat(3, () => firstPicture(words)));
  const bench = new Bench();
  await bench.open(browser, words(bench));
  await bench.type("Step", "strip-mine @3 4");
  await bench.tab("Generated C");
  for (const view of ["Dependences", "Accesses", "Tiles", "Iterations"]) {
    await bench.tab(view);
    const drop = () => timed(bench, "mouseup", () => bench.dragNode("@4", "@5"));
    report(`${name}, a drop with ${view} open`, await repeat(9, drop));
  }
  await bench.tab("Dependences");
  const type = async () => {
    await bench.field("Step").fill("interchange @4 @5");
    return timed(bench, "keydown", () => bench.keys("Enter"));
  };
  report(`${name}, a typed step`, await repeat(9, type));
  await bench.close();
}

async function measureSpace() {
  const bench = new Bench();
  await bench.open(browser, ["examples/heat.c"]);
  await bench.tab("Iterations");
  await bench.type("sweeps", "22");
  const grow = (round) => timed(bench, "change", () => bench.type("n", String(24 + (round % 2))));
  report("10,000 iterations, loading", await repeat(3, grow));
  const turn = () =>
    timed(bench, "keydown", () => bench.page.press("#space .picture", "ArrowLeft"));
  report("10,000 iterations, a turn", await repeat(5, turn));
  await bench.close();
}

const parts = {
  small: () => measureRegion(5, 2),
  large: () => measureRegion(20, 5),
  space: measureSpace,
};
for (const name of process.argv[2] ? [process.argv[2]] : Object.keys(parts)) await parts[name]();
await browser.close();
