// Statements and their dependences, one loop level at a time.
import {
  extent,
  forceCollide,
  forceLink,
  forceManyBody,
  forceSimulation,
  forceX,
  forceY,
  groups,
  pointRadial,
  select,
  zoom,
} from "d3";
import { button, counted, el, fill, nodeOf, picture, pressable } from "../dom";
import { on } from "../events";
import { DEPENDENCES, dependenceKeys, key, lookKeys, STRIDES } from "../palette";
import { NO_REGION, View } from "../panel";
import { holds, isStatement, type Part } from "../parts";
import { store } from "../store";
import type { DependenceKind, Edge, Statement } from "../types";
import { dotText, Inspector, linkText } from "./graph-inspector";

const [MARGIN, TICKS, MOST_LABELLED_LINKS] = [72, 120, 14];
const [FEW_DOTS, GRID] = [24, 165];

export interface Dot {
  part: Part<Statement>;
  /** Instances between two uses of one cell by this statement; 0 if it has none. */
  reuse: number;
  isCarried: boolean;
  radius: number;
  x: number;
  y: number;
}

/** All the dependences from one statement to another. */
export interface Link {
  source: Dot;
  target: Dot;
  edges: Edge[];
  kind: DependenceKind;
  distance: number;
  bytes: number;
  isCarried: boolean;
}

/** A few dots start on a circle. Many wind through rows in the order of the text, or they tangle. */
function startingPlace(index: number, count: number): [number, number] {
  if (count <= FEW_DOTS) return pointRadial(2 * Math.PI * (index / count - 0.25), 20 * count);
  const columns = Math.ceil(Math.sqrt(count * 1.2));
  const [row, column] = [Math.floor(index / columns), index % columns];
  return [GRID * (row % 2 ? columns - 1 - column : column), GRID * row * 0.8];
}

function buildGraph(level: number): { dots: Dot[]; links: Link[] } {
  const edges = store.state.scene?.edges.filter((edge) => edge.depth >= level) ?? [];
  const dots = store.shown.filter(isStatement).map((part, index, all): Dot => {
    const own = edges.filter((edge) => edge.from === part.first && edge.to === part.first);
    const reuse = own.length ? Math.min(...own.map((edge) => edge.distance)) : 0;
    const [x, y] = startingPlace(index, all.length);
    const isCarried = own.some((edge) => (edge.carriers >> level) & 1);
    return { part, reuse, isCarried, radius: 20 + 3.5 * Math.log10(Math.max(reuse, 1)), x, y };
  });
  const byPiece = new Map(dots.map((dot) => [dot.part.first, dot]));
  const links = groups(edges, ({ from, to }) => `${from} ${to}`).flatMap(([, all]): Link[] => {
    const main = all.find((edge) => edge.kind === "flow") ?? (all[0] as Edge);
    const [source, target] = [byPiece.get(main.from), byPiece.get(main.to)];
    if (!source || !target || source === target) return [];
    const alike = all.filter((edge) => edge.kind === main.kind);
    const distance = Math.min(...alike.map((edge) => edge.distance));
    const bytes = alike.reduce((sum, edge) => sum + edge.bytes, 0);
    const isCarried = all.some((edge) => (edge.carriers >> level) & 1);
    return [{ source, target, edges: all, kind: main.kind, distance, bytes, isCarried }];
  });
  return { dots, links };
}

/** Lengths keep one scale from step to step, unless the graph has to shrink to fit. */
function layOut(dots: Dot[], links: Link[], width: number, height: number): number {
  const length = (link: Link) =>
    link.source.radius + link.target.radius + 56 + 26 * Math.log10(link.distance);
  const [pull, home] = dots.length > FEW_DOTS ? [0.9, 1] : [0.02, 0];
  forceSimulation(dots)
    .force("link", forceLink<Dot, Link>(links).distance(length))
    .force("apart", forceManyBody().strength(-60))
    .force(
      "solid",
      forceCollide<Dot>((dot) => dot.radius + 18),
    )
    .force("x", forceX<Dot>((dot) => dot.x * home).strength(pull))
    .force("y", forceY<Dot>((dot) => dot.y * home).strength(pull))
    .alphaDecay(1 - 0.001 ** (1 / TICKS))
    .stop()
    .tick(TICKS);
  const [left = 0, right = 0] = extent(dots, (dot) => dot.x);
  const [top = 0, bottom = 0] = extent(dots, (dot) => dot.y);
  for (const dot of dots)
    Object.assign(dot, { x: dot.x - (left + right) / 2, y: dot.y - (top + bottom) / 2 });
  return Math.min(1, width / (right - left + 2 * MARGIN), height / (bottom - top + 2 * MARGIN));
}

/** A slight bend parts the two directions. */
function linkShape(link: Link) {
  const { source, target } = link;
  const [dx, dy] = [target.x - source.x, target.y - source.y];
  const span = Math.hypot(dx, dy) || 1;
  const bend = {
    x: (source.x + target.x) / 2 + (dy / span) * 26,
    y: (source.y + target.y) / 2 - (dx / span) * 26,
  };
  const width = 1 + Math.log10(link.bytes);
  const angle = Math.atan2(bend.y - target.y, bend.x - target.x);
  const at = (along: number, across = 0) =>
    `${target.x + along * Math.cos(angle) - across * Math.sin(angle)} ${target.y + along * Math.sin(angle) + across * Math.cos(angle)}`;
  const base = target.radius + 9 + width;
  return {
    width,
    bend,
    line: `M${source.x} ${source.y}Q${bend.x} ${bend.y} ${at(base - 1)}`,
    head: `M${at(target.radius + 1)}L${at(base, 3 + width)}L${at(base, -3 - width)}Z`,
  };
}

export function graphView(): View {
  const view = new View("graph", "Dependences");
  const svg = picture("The dependence graph");
  const zoomed = svg.append("g");
  const fitted = zoomed.append("g");
  const [linkLayer, dotLayer] = [fitted.append("g"), fitted.append("g")];
  let level = 0;
  let chosenLink = "";
  const moveLevel = (change: number) => () => {
    level += change;
    view.redraw();
  };
  const [outer, inner] = [button("◀ Outer", moveLevel(-1)), button("Inner ▶", moveLevel(1))];
  const caption = el("span", { className: "caption" });
  const inspector = new Inspector(view.below);
  const nameOf = (link: Link) => `${link.source.part.key} ${link.target.part.key}`;
  const allDots = () => dotLayer.selectAll<SVGGElement, Dot>("g");
  const allLinks = () => linkLayer.selectAll<SVGGElement, Link>("g");
  const mark = () => {
    const { selected } = store;
    if (selected) chosenLink = "";
    allDots().classed("selected", ({ part }) => Boolean(selected && holds(selected, part)));
    allLinks().classed("selected", (link) => nameOf(link) === chosenLink);
    const link = allLinks()
      .data()
      .find((each) => nameOf(each) === chosenLink);
    inspector.show(
      link,
      allDots()
        .data()
        .find((dot) => dot.part === selected),
    );
  };
  svg.call(
    zoom<SVGSVGElement, unknown>()
      .scaleExtent([0.5, 8])
      .on("zoom", ({ transform }) => zoomed.attr("transform", transform)),
  );
  fill(view.tools, outer, inner, caption);
  fill(
    view.legend,
    el(
      "div",
      { className: "row" },
      el("b", {}, "Node"),
      ...lookKeys(Object.values(STRIDES)),
      key("size: its reuse distance"),
    ),
    el(
      "div",
      { className: "row" },
      el("b", {}, "Edge"),
      ...dependenceKeys(),
      key("length: distance"),
      key("width: data"),
      key("↻ carried here"),
    ),
  );
  view.drawWith(() => {
    view.tools.hidden = !store.parts.length;
    if (!store.parts.length) return view.say(NO_REGION);
    const deepest = Math.max(...store.shown.map((part) => part.level));
    level = Math.min(level, deepest);
    outer.disabled = level === 0;
    inner.disabled = level === deepest;
    caption.textContent = `Level ${level}: ${level ? `within one iteration of ${counted(level, "loop")}` : "the whole region"}`;
    const { clientWidth: width, clientHeight: height } = view.body;
    const { dots, links } = buildGraph(level);
    const scale = layOut(dots, links, width, height);
    view.show(nodeOf(svg.attr("width", width).attr("height", height)));
    fitted.attr("transform", `translate(${width / 2},${height / 2})scale(${scale})`);
    allLinks()
      .data(links, nameOf)
      .join("g")
      .attr("class", "link")
      .attr("data-label", nameOf)
      .call(pressable, (link: Link) => {
        chosenLink = nameOf(link);
        store.select(undefined);
      })
      .each(function (link) {
        const { line, head, width, bend } = linkShape(link);
        const { colour, dashes } = DEPENDENCES[link.kind];
        const group = select(this).text("");
        group.append("path").attr("class", "grip").attr("d", line);
        group
          .append("path")
          .attr("class", "shaft")
          .attr("d", line)
          .attr("stroke", colour)
          .attr("stroke-width", width)
          .attr("stroke-dasharray", dashes);
        group.append("path").attr("d", head).attr("fill", colour);
        group.append("title").text(linkText(link).replaceAll("`", ""));
        const arrays = [...new Set(link.edges.map((edge) => edge.array))].join(", ");
        const text = `${links.length > MOST_LABELLED_LINKS ? "" : arrays}${link.isCarried ? " ↻" : ""}`;
        group.append("text").attr("x", bend.x).attr("y", bend.y).text(text);
      });
    allDots()
      .data(dots, (dot) => dot.part.key)
      .join("g")
      .attr("class", "dot")
      .attr("data-label", (dot) => dot.part.key)
      .attr("transform", ({ x, y }) => `translate(${x},${y})`)
      .call(pressable, (dot: Dot) => store.select(dot.part.key))
      .each(function (dot) {
        const { colour, ink, sign } = STRIDES[dot.part.node.stride ?? 0];
        const group = select(this).text("");
        group
          .append("circle")
          .attr("class", "halo")
          .attr("r", dot.radius + 5);
        group.append("circle").attr("class", "disc").attr("r", dot.radius).attr("fill", colour);
        // In a shrunken graph the label grows to fill its node.
        const size = Math.min(
          12 / scale,
          (2.6 * dot.radius) / Math.max(dot.part.node.label.length, 3),
        );
        const text = (y: number, scaled: number) =>
          group
            .append("text")
            .attr("y", y * size)
            .style("font-size", `${scaled * size}px`);
        text(-0.3, 1).style("fill", ink).text(dot.part.node.label);
        text(0.75, 0.8)
          .attr("class", "small")
          .style("fill", ink)
          .text(dot.isCarried ? `${sign} ↻` : sign);
        group.append("title").text(dotText(dot));
      });
    mark();
  });
  on("selection", mark);
  return view;
}
