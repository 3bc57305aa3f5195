// The shapes of the loop tree.
import { format } from "d3";
import { type Group, shorten } from "../dom";
import { heat, KINDS, type Look, STRIDES } from "../palette";
import { isLoop, loopTitle, type Part } from "../parts";
import type { Cost, Loop } from "../types";

export const RADIUS = 17;
export const WORST = { misses: 0.5, cycles: 2 };

export type Halves = "both" | "kind" | "stride";
export type Metric = keyof typeof WORST;

/** The lines of text beside a loop's node. */
export const captionsOf = (loop: Loop): string[] => [
  shorten(loopTitle(loop), 18),
  shorten(loop.label, 18),
  shorten(loop.marks.join(", "), 18),
];

function drawDisc(group: Group, look: Look, side: -1 | 0 | 1): void {
  const arc = (sweep: number, end: number) => `A${RADIUS} ${RADIUS} 0 0 ${sweep} 0 ${end}`;
  const outline = side ? `${arc(side > 0 ? 1 : 0, RADIUS)}Z` : arc(0, RADIUS) + arc(0, -RADIUS);
  group
    .append("path")
    .attr("class", "half")
    .attr("d", `M0 ${-RADIUS}${outline}`)
    .attr("fill", look.colour);
  group
    .append("text")
    .attr("class", "sign")
    .attr("x", side * 8)
    .style("fill", look.ink)
    .text(look.sign);
}

export function drawNode(group: Group, part: Part, halves: Halves): void {
  const stride = STRIDES[part.node.stride ?? 0];
  group.selectChildren().remove();
  const box = (className: string, across: number, down: number, corner: number) =>
    group
      .append("rect")
      .attr("class", className)
      .attr("x", -across)
      .attr("y", -down)
      .attr("width", 2 * across)
      .attr("height", 2 * down)
      .attr("rx", corner);
  if (isLoop(part)) {
    const { kind = "unknown", marks } = part.node;
    box("focus-ring", RADIUS + 9, RADIUS + 9, RADIUS + 9);
    box("halo", RADIUS + 5, RADIUS + 5, RADIUS + 5);
    if (halves !== "stride") drawDisc(group, KINDS[kind], halves === "both" ? -1 : 0);
    if (halves !== "kind") drawDisc(group, stride, halves === "both" ? 1 : 0);
    for (const [index, text] of captionsOf(part.node).entries())
      group
        .append("text")
        .attr("class", ["title", "remark", "marks"][index] ?? "")
        .attr("x", RADIUS + 9)
        .attr("y", index * 13 - (marks.length ? 13 : 6))
        .text(text);
  } else {
    box("focus-ring", 29, 19, 10);
    box("halo", 25, 15, 7);
    box("leaf", 22, 12, 4);
    group.append("text").attr("class", "leaf-label").text(part.node.label);
  }
  group
    .append("text")
    .attr("class", "counter")
    .attr("x", -RADIUS - 8);
}

/** A statement's edge stands for what its loop costs apart from the loops inside. */
function costOf(part: Part): Cost {
  return (isLoop(part) ? part.node.cost : part.parent?.node.own_cost) ?? {};
}

export function edgeLook(part: Part, metric: Metric) {
  const { time, misses, accesses, cycles, instructions } = costOf(part);
  const [count, per] = metric === "misses" ? [misses, accesses] : [cycles, instructions];
  const rate = per ? (count ?? 0) / per : undefined;
  const rateText =
    metric === "misses" ? `${format(".2~p")(rate ?? 0)} misses` : `${format(".2f")(rate ?? 0)} CPI`;
  const texts = [time ? `${format(".0%")(time)} of time` : "", rate === undefined ? "" : rateText];
  return {
    width: 2 + 14 * (time ?? 0),
    colour: rate === undefined ? "var(--rule-strong)" : heat(Math.min(rate / WORST[metric], 1)),
    texts: texts.filter(Boolean),
  };
}
