// Each counted loop's speed against its operations per byte, under this machine's ceilings.
import { axisBottom, axisLeft, format, type ScaleLogarithmic, scaleLog } from "d3";
import { busy, call } from "../api";
import { el, fill, type Group, nodeOf, type Picture, picture, pressable } from "../dom";
import { key, lineKey, seriesColour } from "../palette";
import { View } from "../panel";
import { type Ceiling, type Choice, type HotLoop, placeOf } from "./profile";

const [LEFT, RIGHT, TOP, BOTTOM, RADIUS, GIGA, LEAST_SHARE] = [52, 16, 14, 38, 9, 1e9, 0.01];
const short = format(".3~r");
type Scale = ScaleLogarithmic<number, number>;
type Ceilings = { one: Ceiling; all: Ceiling };

interface Point {
  index: number;
  loop: HotLoop;
  intensity: number;
  after: number;
  before?: number;
}

function pointsOf(loops: HotLoop[]): Point[] {
  return loops.flatMap((loop, index) => {
    const { work, comparison, seconds, share } = loop;
    if (!work?.operations || !work.bytes || !seconds || (share < LEAST_SHARE && !comparison))
      return [];
    const rate = (time: number) => work.operations / time / GIGA;
    const before = comparison ? rate(comparison.seconds_before) : undefined;
    return [{ index, loop, intensity: work.operations / work.bytes, after: rate(seconds), before }];
  });
}

function drawAxes(svg: Picture, x: Scale, y: Scale): void {
  const [[left = 0, right = 0], [bottom = 0, top = 0]] = [x.range(), y.range()];
  const decades = (scale: Scale) =>
    scale.ticks().filter((tick) => Number.isInteger(Number(Math.log10(tick).toFixed(6))));
  svg
    .append("g")
    .attr("class", "scale")
    .attr("transform", `translate(0,${bottom})`)
    .call(
      axisBottom(x)
        .tickValues(decades(x))
        .tickFormat(short)
        .tickSize(top - bottom)
        .tickPadding(9),
    );
  svg
    .append("g")
    .attr("class", "scale")
    .attr("transform", `translate(${left},0)`)
    .call(
      axisLeft(y)
        .tickValues(decades(y))
        .tickFormat(short)
        .tickSize(left - right),
    );
  const title = (text: string, transform: string) =>
    svg
      .append("text")
      .attr("class", "remark")
      .attr("text-anchor", "middle")
      .attr("transform", transform)
      .text(text);
  title("operations per byte touched", `translate(${(left + right) / 2},${bottom + 28})`);
  title("billion operations/s", `translate(12,${(top + bottom) / 2}) rotate(-90)`);
}

function drawRoof(
  group: Group,
  x: Scale,
  y: Scale,
  ceiling: Ceiling,
  level: "cache" | "memory",
  isNamed: boolean,
) {
  const [[least = 0, most = 0], [floor = 0]] = [x.domain(), y.domain()];
  const [peak, bandwidth] = [ceiling.operations / GIGA, ceiling[level] / GIGA];
  const [start, ridge] = [Math.max(least, floor / bandwidth), peak / bandwidth];
  const [x0, y0, x1, y1] = [x(start), y(start * bandwidth), x(ridge), y(peak)];
  group.append("path").attr("d", `M${x0},${y0}L${x1},${y1}H${x(most)}`);
  if (!isNamed) return;
  const angle = (Math.atan2(y1 - y0, x1 - x0) * 180) / Math.PI;
  group
    .append("text")
    .attr("class", "remark")
    .attr("transform", `translate(${x0},${y0}) rotate(${angle}) translate(16,-9)`)
    .text(`${level}: ${short(bandwidth)} GB/s`);
}

function drawCeilings(svg: Picture, x: Scale, y: Scale, { one, all }: Ceilings): void {
  const roofs = svg.append("g").attr("class", "roof");
  drawRoof(roofs, x, y, all, "cache", true);
  drawRoof(roofs, x, y, all, "memory", true);
  drawRoof(svg.append("g").attr("class", "roof alone"), x, y, one, "memory", false);
  roofs
    .append("text")
    .attr("class", "remark")
    .attr("text-anchor", "end")
    .attr("x", (x.range()[1] ?? 0) - 4)
    .attr("y", y(all.operations / GIGA) - 9)
    .text(`peak for doubles: ${short(all.operations / GIGA)}`);
}

function drawPoints(svg: Picture, x: Scale, y: Scale, points: Point[], choice: Choice): void {
  const marks = svg
    .append("g")
    .selectAll<SVGGElement, Point>("g")
    .data(
      points.toSorted(
        (a, b) => Number(a.index === choice.index) - Number(b.index === choice.index),
      ),
    )
    .join("g")
    .attr("class", ({ index }) => `point ${index === choice.index ? "selected" : ""}`)
    .attr("data-label", ({ loop }) => placeOf(loop))
    .attr("transform", ({ intensity, after }) => `translate(${x(intensity)},${y(after)})`)
    .call(pressable, ({ index }: Point) => choice.choose(index));
  const moved = marks.filter(({ before }) => before !== undefined);
  const drop = ({ before, after }: Point) => y(before ?? after) - y(after);
  moved.append("line").attr("y2", drop);
  moved
    .append("circle")
    .attr("class", "before")
    .attr("cy", drop)
    .attr("r", RADIUS / 2);
  marks
    .append("circle")
    .attr("class", "halo")
    .attr("r", RADIUS + 2);
  marks.append("circle").attr("class", "after").attr("r", RADIUS);
  marks.append("text").text(({ index }) => index + 1);
  marks.append("title").text(({ loop, intensity, before, after }) => {
    const rates = before === undefined ? short(after) : `${short(before)} → ${short(after)}`;
    return `${placeOf(loop)}: ${rates} billion a second, ${short(intensity)} per byte`;
  });
}

function draw(
  svg: Picture,
  { clientWidth, clientHeight }: HTMLElement,
  ceilings: Ceilings,
  choice: Choice,
) {
  const points = pointsOf(choice.profile.loops);
  const { all } = ceilings;
  const across = [all.operations / all.cache / 8, (8 * all.operations) / all.memory];
  across.push(...points.flatMap(({ intensity }) => [intensity / 2, intensity * 2]));
  const up = [all.operations / GIGA / 100, (2 * all.operations) / GIGA];
  up.push(...points.flatMap(({ before, after }) => [(before ?? after) / 2, after / 2, after * 2]));
  const x = scaleLog([Math.min(...across), Math.max(...across)], [LEFT, clientWidth - RIGHT]);
  const y = scaleLog([Math.min(...up), Math.max(...up)], [clientHeight - BOTTOM, TOP]);
  svg.attr("width", clientWidth).attr("height", clientHeight).text("");
  drawAxes(svg, x, y);
  drawCeilings(svg, x, y, ceilings);
  drawPoints(svg, x, y, points, choice);
}

function legendFor({ loops, comparison }: Choice["profile"], threads: number): HTMLElement[] {
  const placed = pointsOf(loops).map(({ index }) => index);
  const missing = loops.flatMap(({ own_share }, index) =>
    own_share >= 5 * LEAST_SHARE && !placed.includes(index) ? [index + 1] : [],
  );
  const dot = (className: string) => el("i", { className: `dot ${className}` });
  return [
    key(dot("after"), "now"),
    key(dot("before"), comparison ? "as written" : "as written: needs profile --compare"),
    lineKey(seriesColour(1), `${threads} threads`),
    lineKey("var(--rule-strong)", "1 thread", "dashed"),
    key(missing.length > 0 && `No count of floating-point work for loop ${missing.join(", ")}.`),
  ];
}

export function rooflineView(choice: Choice): View {
  const view = new View("roofline", "Roofline");
  const svg = picture("The speed of each loop, under the ceilings of this machine");
  view.say("Measuring this machine…");
  busy(async () => {
    const ceilings = await call("ceilings").catch(({ message }) => view.say(message));
    if (!ceilings) return;
    fill(view.legend, ...legendFor(choice.profile, ceilings.all.threads));
    view.show(nodeOf(svg));
    const redraw = () => view.isShown && draw(svg, view.body, ceilings, choice);
    choice.follow(redraw);
    new ResizeObserver(redraw).observe(view.body);
  });
  return view;
}
