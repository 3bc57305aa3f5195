// From an iteration graph and the user's choices to what is drawn.
import { seriesColour } from "../palette";
import type { Space } from "../types";
import { dot, type Triple } from "./camera";
import { type Frame, MOST_EDGES, type Tense } from "./space-drawing";

export type Order = "flow" | "loop" | "plane";

export interface Choices {
  axes: number[];
  colouring: string;
  tile: number;
  kind: string;
  array: string;
  crossing: string;
  order: Order;
  /** 0 before the first step. */
  time: number;
  /** The plane's d. */
  offset: number;
}

/** The deepest three loops, passing over tiles, diagonals and parts while there are others. */
export function usualAxes({ axes, roles, matrix }: Space): number[] {
  const all = [...axes.keys()];
  const plain = all.filter(
    (axis) => matrix || (roles ? roles[axis] === "loop" : axes[axis] !== "part"),
  );
  return (all.length <= 3 ? all : plain).slice(-3);
}

/** The value of d for each plane that holds an iteration, in the order in which they can run. */
export function planeOffsets({ graph, plane }: Space): number[] {
  if (!plane) return [];
  const direction = plane.backward && !plane.forward ? -1 : 1;
  return [...new Set(graph.points.map((point) => dot(plane.normal, point)))].sort(
    (a, b) => direction * (a - b),
  );
}

/** For each iteration, the step at which it runs, from 1. */
export function stepsIn(space: Space, order: Order): number[] {
  const { graph, plane } = space;
  if (order === "loop") return graph.points.map((_, index) => index + 1);
  if (order === "flow" || !plane) return graph.steps;
  const ranks = new Map(planeOffsets(space).map((offset, index) => [offset, index + 1]));
  return graph.points.map((point) => ranks.get(dot(plane.normal, point)) ?? 0);
}

/** An axis that is not shown nudges its points aslant, so that they do not hide each other. */
export function positionsOf({ graph, axes, roles, matrix }: Space, shown: number[]): Triple[] {
  const nudges = axes.map((_, axis) => {
    if (shown.includes(axis) || (!matrix && ["tile", "wave"].includes(roles?.[axis] ?? "")))
      return 0;
    return (
      0.45 / graph.points.reduce((most, point) => Math.max(most, Math.abs(point[axis] ?? 0)), 1)
    );
  });
  return graph.points.map((point) => {
    const nudge = dot(nudges, point);
    return [0, 1, 2].map((slot) =>
      slot < shown.length ? (point[shown[slot] ?? 0] ?? 0) + nudge : 0,
    ) as Triple;
  });
}

export const tileAxes = ({ axes, roles, matrix }: Space): number[] =>
  [...axes.keys()].filter((axis) => !matrix && roles?.[axis] === "tile");

function coloursOf(space: Space, { colouring, tile, axes }: Choices): string[] {
  const tiled = tileAxes(space);
  return space.graph.points.map((point, index) => {
    if (colouring === "slice") return seriesColour(space.graph.slices[index] ?? 0);
    if (colouring !== "tile") return "var(--ink-soft)";
    const place = tiled.length
      ? tiled.map((axis) => point[axis] ?? 0)
      : axes.map((axis) => Math.floor((point[axis] ?? 0) / tile));
    // With these weights, tiles that touch never share one of the seven colours.
    return seriesColour(((dot(place, [1, 2, 3, 1, 2, 3]) % 7) + 7) % 7);
  });
}

/** `passing` counts the edges that pass the filters, of which there may be too many to draw. */
export function frameOf(
  space: Space,
  choices: Choices,
  positions: Triple[],
  steps: number[],
): Frame & { passing: number } {
  const { graph, plane } = space;
  const { axes, time, kind, array, crossing, offset } = choices;
  const heights = plane ? graph.points.map((point) => dot(plane.normal, point)) : [];
  const tenses = steps.map((step, index): Tense => {
    if (!time) return heights[index] === offset ? "present" : "timeless";
    return step < time ? "past" : step > time ? "future" : "present";
  });
  const passing = graph.edges.filter(
    ([from, to, ownKind, ownArray]) =>
      (!kind || kind === ownKind) &&
      (!array || array === ownArray) &&
      (!plane || !crossing || (crossing === "within") === (heights[from] === heights[to])),
  );
  const atPresent =
    passing.length > MOST_EDGES ? passing.filter(([, to]) => tenses[to] === "present") : [];
  const candidates = atPresent.length ? atPresent : passing;
  const every = Math.ceil(candidates.length / MOST_EDGES);
  const isShown = plane?.normal.every((factor, axis) => !factor || axes.includes(axis));
  const normal = [0, 1, 2].map((slot) => plane?.normal[axes[slot] ?? -1] ?? 0) as Triple;
  return {
    positions,
    tenses,
    names: axes.map((axis) => space.axes[axis] ?? ""),
    colours: coloursOf(space, choices),
    edges: candidates.filter((_, index) => index % every === 0),
    plane: isShown ? { normal, offset } : undefined,
    passing: passing.length,
  };
}

/** Where each point of a reshaped space was before the matrix, or the other way round. */
export function correspondence(from: Space, to: Space): (number | undefined)[] {
  const images = (space: Space, matrix: number[][] | null) =>
    space.graph.points.map((point) =>
      String(
        matrix
          ? matrix.map((_, column) =>
              dot(
                point,
                matrix.map((row) => row[column] ?? 0),
              ),
            )
          : point,
      ),
    );
  const indexOf = new Map(images(from, to.matrix).map((image, index) => [image, index]));
  return images(to, from.matrix).map((image) => indexOf.get(image));
}
