// The shapes of the loop tree.
import { format, hierarchy, tree } from "d3";
import { type Group, shorten } from "../dom";
import { heat, KINDS, type Look, STRIDES } from "../palette";
import { isLoop, loopTitle, type Part } from "../parts";
import type { Cost } from "../types";

export const RADIUS = 17;
const [UNIT, LABEL_ROOM, FIGURE_ROOM, MARGIN] = [50, 128, 62, 30];
const [SHORTEST_ROW, TALLEST_ROW, LONGEST_BEND] = [50, 100, 40];
export const WORST = { misses: 0.5, cycles: 2 };

export type Halves = "both" | "kind" | "stride";
export type Metric = keyof typeof WORST;

export interface Place {
  part: Part;
  x: number;
  y: number;
  above: { x: number; y: number };
}

/** Places the parts in a picture at least as large as the room. */
export function layOut(parts: Part[], room: { width: number; height: number }) {
  const shown = new Set(parts);
  const root = hierarchy<Part | undefined>(undefined, (part) =>
    part ? part.children.filter((child) => shown.has(child)) : parts.filter((p) => !p.parent),
  );
  const row = Math.max(
    SHORTEST_ROW,
    Math.min(TALLEST_ROW, (room.height - 2 * MARGIN - 10) / root.height),
  );
  const figures = parts.some((part) => edgeLook(part, "misses").texts.length) ? FIGURE_ROOM : 0;
  const placed = tree<Part | undefined>()
    .nodeSize([UNIT, row])
    .separation((a, b) => (a.children || b.children ? (LABEL_ROOM + RADIUS + figures) / UNIT : 1))(
      root,
    )
    .descendants();
  // A loop whose body is wider than the room stands over its start, where it can be seen.
  for (const node of placed.toReversed()) {
    const [first, last] = [node.children?.at(0), node.children?.at(-1)];
    if (first && last && last.x - first.x > room.width) node.x = first.x;
    else if (first === last && first) node.x = first.x;
  }
  const left = Math.min(...placed.map((node) => node.x)) - MARGIN - Math.max(figures + 6, 14);
  const right = Math.max(...placed.map((node) => node.x + (node.children ? LABEL_ROOM : MARGIN)));
  const shift = Math.max(0, (room.width - right + left) / 2) - left;
  const point = (node: { x: number; y: number }) => ({ x: node.x + shift, y: node.y + MARGIN / 2 });
  const places = placed.flatMap((node): Place[] =>
    node.data && node.parent
      ? [{ part: node.data, ...point(node), above: point(node.parent) }]
      : [],
  );
  places.sort((a, b) => a.part.first - b.part.first || a.part.level - b.part.level);
  return {
    places,
    width: Math.max(room.width, right - left),
    height: Math.max(room.height, root.height * row + 2 * MARGIN),
  };
}

/** A long edge runs level between the rows, clear of the labels. */
export function edgePath({ x, y, above }: Place): string {
  const middle = (above.y + y) / 2;
  const bend = Math.sign(x - above.x) * Math.min(Math.abs(x - above.x) / 2, LONGEST_BEND);
  const leave = `Q${above.x} ${middle} ${above.x + bend} ${middle}`;
  return `M${above.x} ${above.y}${leave}H${x - bend}Q${x} ${middle} ${x} ${y}`;
}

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
    const { kind = "unknown", label, marks } = part.node;
    box("halo", RADIUS + 5, RADIUS + 5, RADIUS + 5);
    if (halves !== "stride") drawDisc(group, KINDS[kind], halves === "both" ? -1 : 0);
    if (halves !== "kind") drawDisc(group, stride, halves === "both" ? 1 : 0);
    const lines = [
      shorten(loopTitle(part.node), 14),
      shorten(label, 16),
      shorten(marks.join(", "), 16),
    ];
    for (const [index, text] of lines.entries())
      group
        .append("text")
        .attr("class", ["title", "remark", "marks"][index] ?? "")
        .attr("x", RADIUS + 9)
        .attr("y", index * 13 - (marks.length ? 13 : 6))
        .text(text);
  } else {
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
