// Where the nodes of the loop tree stand: spread out if that fits, or else indented like code.
import { hierarchy, max, tree } from "d3";
import { isLoop, type Part } from "../parts";
import { captionsOf, edgeLook, RADIUS } from "./tree-drawing";

const [MARGIN, LEAF_REACH, LETTER, FIGURE_ROOM, BEND] = [20, 27, 7.3, 74, 40];
const [SHORTEST_ROW, TALLEST_ROW] = [50, 100];
const [LOOP_ROW, STATEMENT_ROW, NARROWEST_INDENT, WIDEST_INDENT] = [48, 32, 23, 46];

interface Size {
  width: number;
  height: number;
}

interface Point {
  x: number;
  y: number;
}

export interface Place extends Point {
  part: Part;
  /** The path from its parent. */
  edge: string;
  /** Where its measured figures end. */
  figuresX: number;
}

type Layout = Size & { places: Place[] };

function rightReach(part: Part): number {
  if (!isLoop(part)) return LEAF_REACH;
  return RADIUS + 24 + LETTER * Math.max(...captionsOf(part.node).map((text) => text.length));
}

function leftReach(part: Part): number {
  const hasFigures = isLoop(part) && edgeLook(part, "misses").texts.length > 0;
  return LEAF_REACH + (hasFigures ? FIGURE_ROOM : isLoop(part) ? MARGIN : 0);
}

/** A long edge runs level between the rows, clear of the captions. */
function fork(from: Point, { x, y }: Point): string {
  const middle = (from.y + y) / 2;
  const bend = Math.sign(x - from.x) * Math.min(Math.abs(x - from.x) / 2, BEND);
  const leave = `Q${from.x} ${middle} ${from.x + bend} ${middle}`;
  return `M${from.x} ${from.y}${leave}H${x - bend}Q${x} ${middle} ${x} ${y}`;
}

function spread(parts: Part[], room: Size): Layout {
  const root = hierarchy<Part | undefined>(undefined, (parent) =>
    parts.filter((part) => part.parent === parent),
  );
  const fitting = (room.height - 3.5 * MARGIN) / root.height;
  const row = Math.max(SHORTEST_ROW, Math.min(TALLEST_ROW, fitting));
  const gap = (a: Part, b: Part) =>
    a.first < b.first ? rightReach(a) + leftReach(b) : rightReach(b) + leftReach(a);
  const nodes = tree<Part | undefined>()
    .nodeSize([1, row])
    .separation((a, b) => gap(a.data as Part, b.data as Part))(root)
    .descendants()
    .slice(1);
  const left = Math.min(...nodes.map(({ x, data }) => x - leftReach(data as Part)));
  const right = Math.max(...nodes.map(({ x, data }) => x + rightReach(data as Part)));
  const shift = (room.width - right - left) / 2;
  const point = ({ x, y }: Point) => ({ x: x + shift, y: y + MARGIN });
  const places = nodes.map((node) => ({
    part: node.data as Part,
    ...point(node),
    edge: fork(point(node.parent as Point), point(node)),
    figuresX: point(node).x - RADIUS - 9,
  }));
  places.sort((a, b) => a.part.first - b.part.first || a.part.level - b.part.level);
  return { places, width: right - left, height: root.height * row + 3 * MARGIN };
}

function indented(parts: Part[], room: Size): Layout {
  const depth = max(parts, (part) => part.level + 1) ?? 1;
  const indent = Math.max(
    NARROWEST_INDENT,
    Math.min(WIDEST_INDENT, (room.width - 3 * FIGURE_ROOM) / depth),
  );
  const xOf = (level: number) => MARGIN + (level + 1) * indent;
  const right = (max(parts, (part) => xOf(part.level) + rightReach(part)) ?? 0) + FIGURE_ROOM;
  const rows = new Map<Part | undefined, number>();
  let bottom = MARGIN / 2;
  const places = parts.map((part) => {
    const row = isLoop(part) ? LOOP_ROW : STATEMENT_ROW;
    const [x, y] = [xOf(part.level), bottom + row / 2];
    bottom += row;
    rows.set(part, y);
    const edge = `M${x - indent} ${rows.get(part.parent) ?? MARGIN / 2}V${y - 10}q0 10 10 10H${x}`;
    return { part, x, y, edge, figuresX: right };
  });
  return { places, width: right + MARGIN / 2, height: bottom + MARGIN / 2 };
}

export function layOut(parts: Part[], room: Size): Layout {
  const wide = spread(parts, room);
  const { places, width, height } = wide.width <= room.width ? wide : indented(parts, room);
  return { places, width: Math.max(width, room.width), height: Math.max(height, room.height) };
}
