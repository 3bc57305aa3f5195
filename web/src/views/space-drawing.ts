// Draws iterations and their edges. Marks that look alike share a path, so thousands stay quick.
import { extent, greatest, polygonHull, rollup } from "d3";
import { type Picture, shorten } from "../dom";
import { DEPENDENCES } from "../palette";
import type { Space } from "../types";
import { type Camera, dot, type Triple } from "./camera";

export const MOST_EDGES = 3000;
const [MOST_ARROWHEADS, MARKS_PER_PATH, MARGIN, DEPTH_LAYERS] = [900, 400, 42, 4];

export type Tense = "past" | "present" | "future" | "timeless";

export interface Frame {
  positions: Triple[];
  names: string[];
  edges: Space["graph"]["edges"];
  colours: string[];
  tenses: Tense[];
  /** In the three axes that are shown. */
  plane: { normal: Triple; offset: number } | undefined;
}

const pair = ([x, y]: Triple) => `${x.toFixed(1)} ${y.toFixed(1)}`;

function boxOf(positions: Triple[]): [Triple, Triple] {
  const ranges = [0, 1, 2].map((axis) => extent(positions, (position) => position[axis]));
  return [ranges.map(([low = 0]) => low) as Triple, ranges.map(([, high = 0]) => high) as Triple];
}

/** The twelve edges of a box, each from its lower end. */
function boxEdges(low: Triple, high: Triple): [Triple, Triple][] {
  const corner = (bits: number) =>
    low.map((value, axis) => ((bits >> axis) & 1 ? high[axis] : value)) as Triple;
  return [0, 1, 2, 3, 4, 5, 6].flatMap((bits) =>
    [1, 2, 4]
      .filter((bit) => !(bits & bit))
      .map((bit): [Triple, Triple] => [corner(bits), corner(bits | bit)]),
  );
}

function planeCorners(
  edges: [Triple, Triple][],
  { normal, offset }: NonNullable<Frame["plane"]>,
): Triple[] {
  return edges.flatMap(([from, to]) => {
    const share = (offset - dot(normal, from)) / (dot(normal, to) - dot(normal, from));
    return share >= 0 && share <= 1
      ? [from.map((value, axis) => value + share * ((to[axis] ?? 0) - value)) as Triple]
      : [];
  });
}

function* chunks(marks: string[]): Generator<string> {
  for (let first = 0; first < marks.length; first += MARKS_PER_PATH)
    yield marks.slice(first, first + MARKS_PER_PATH).join("");
}

function edgeMark(
  from: Triple,
  to: Triple,
  gap: number,
  hasHead: boolean,
): [line: string, head: string] {
  const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
  if (!hasHead || length < 2 * gap + 8) return [`M${pair(from)}L${pair(to)}`, ""];
  const [x, y] = [(from[0] - to[0]) / length, (from[1] - to[1]) / length];
  const at = (along: number, across = 0) =>
    pair([to[0] + along * x - across * y, to[1] + along * y + across * x, 0]);
  return [`M${pair(from)}L${at(gap + 5)}`, `M${at(gap)}L${at(gap + 7, 2.8)}L${at(gap + 7, -2.8)}Z`];
}

function drawEdges(svg: Picture, { edges, tenses }: Frame, screen: Triple[], size: number): void {
  const isFaint = (sink: number) => tenses[sink] === "past" || tenses[sink] === "future";
  const marks = rollup(
    edges,
    (alike) =>
      alike.map(([from, to]) =>
        edgeMark(
          screen[from] as Triple,
          screen[to] as Triple,
          size / 2 + 2,
          edges.length <= MOST_ARROWHEADS,
        ),
      ),
    ([, sink]) => isFaint(sink),
    ([, , kind]) => kind,
  );
  for (const [faint, byKind] of marks)
    for (const [kind, shapes] of byKind) {
      const { colour, dashes } = DEPENDENCES[kind];
      const opacity = faint ? 0.16 : edges.length > MOST_ARROWHEADS ? 0.45 : 0.85;
      const group = svg
        .append("g")
        .attr("class", `edges ${kind}`)
        .attr("data-count", shapes.length)
        .attr("opacity", opacity);
      for (const path of chunks(shapes.map(([line]) => line)))
        group
          .append("path")
          .attr("d", path)
          .attr("fill", "none")
          .attr("stroke", colour)
          .attr("stroke-dasharray", dashes);
      group
        .append("path")
        .attr("d", shapes.map(([, head]) => head).join(""))
        .attr("fill", colour);
    }
}

/** Far to near, and the present last. A dot is a stroke of no length with a cap. */
function drawPoints(
  svg: Picture,
  { colours, tenses }: Frame,
  screen: Triple[],
  size: number,
): void {
  const layerOf = (index: number) =>
    tenses[index] === "present"
      ? DEPTH_LAYERS
      : Math.max(
          0,
          Math.min(
            DEPTH_LAYERS - 1,
            Math.floor(((1 - (screen[index]?.[2] ?? 0)) / 2) * DEPTH_LAYERS),
          ),
        );
  const layers = rollup(
    screen.keys(),
    (alike) => alike.map((index) => `M${pair(screen[index] as Triple)}h0`),
    layerOf,
    (index) => tenses[index] as Tense,
    (index) => colours[index] as string,
  );
  for (const [layer, byTense] of [...layers].sort(([a], [b]) => a - b))
    for (const [tense, byColour] of byTense)
      for (const [colour, marks] of byColour) {
        const width =
          tense === "present"
            ? Math.max(size * 1.25, 5)
            : size * (0.7 + 0.1 * layer) * (tense === "past" ? 0.75 : 1);
        const group = svg
          .append("g")
          .attr("class", `points ${tense}`)
          .attr("data-count", marks.length);
        const stroke = (path: string, paint: string, thickness: number) =>
          group
            .append("path")
            .attr("d", path)
            .style("stroke", paint)
            .attr("stroke-width", thickness);
        for (const path of chunks(marks)) {
          if (tense === "present") stroke(path, "var(--ink)", width + 3);
          stroke(path, tense === "present" ? "var(--highlight)" : colour, width);
          if (tense === "future" && width > 4) stroke(path, "var(--paper)", width - 2.5);
        }
      }
}

/** An axis is drawn on the box's outline: an upright one on the left, any other below. */
function outwardness([[x, y], [endX, endY]]: [Triple, Triple]): number {
  const [across, down] = [endX - x, endY - y];
  return Math.abs(across) < 1 ? -x : y - (x * down) / across;
}

/** Returns where each point is on the screen. */
export function drawSpace(
  svg: Picture,
  frame: Frame,
  camera: Camera,
  width: number,
  height: number,
): Triple[] {
  const [low, high] = boxOf(frame.positions);
  const { project, spacing } = camera.projector(
    low,
    high,
    width,
    height,
    Math.min(MARGIN, height / 7),
  );
  const size = Math.max(2, Math.min(11, spacing / 5));
  const screen = frame.positions.map(project);
  const box = boxEdges(low, high);
  svg.attr("width", width).attr("height", height).text("");
  svg
    .append("path")
    .attr("class", "box")
    .attr("d", box.map(([from, to]) => `M${pair(project(from))}L${pair(project(to))}`).join(""));
  const outline =
    frame.plane &&
    polygonHull(
      planeCorners(box, frame.plane)
        .map(project)
        .map(([x, y]) => [x, y]),
    );
  if (outline)
    svg
      .append("path")
      .attr("class", "plane")
      .attr("d", `M${outline.join("L")}Z`);
  drawEdges(svg, frame, screen, size);
  drawPoints(svg, frame, screen, size);
  for (const [axis, name] of frame.names.entries()) {
    const parallel = box.filter(([start, end]) => start[axis] !== end[axis]);
    const outermost = greatest(
      parallel.map((edge) => edge.map(project) as [Triple, Triple]),
      outwardness,
    );
    if (!outermost) continue;
    const [from, to] = outermost;
    const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
    if (length < 1) continue;
    const beyond = (distance: number) =>
      to.map((value, i) => value + ((value - (from[i] ?? 0)) * distance) / length) as Triple;
    const [line, head] = edgeMark(from, beyond(20), 0, true);
    const [x, y] = beyond(30);
    const text = shorten(name, 16);
    const group = svg.append("g").attr("class", "axis");
    group.append("path").attr("d", line + head);
    group
      .append("text")
      .attr("class", "title")
      .attr("x", Math.max(4 * text.length, Math.min(x, width - 4 * text.length)))
      .attr("y", Math.max(8, Math.min(y, height - 8)))
      .text(text);
  }
  return screen;
}
