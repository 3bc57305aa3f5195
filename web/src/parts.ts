// A region's tree, with what the views need to know of each node's place in it.
import type { Loop, Statement, TreeNode } from "./types";

export interface Part<Node extends TreeNode = TreeNode> {
  node: Node;
  /** The label, made unique where a statement is in several pieces. */
  key: string;
  parent: Part<Loop> | undefined;
  children: Part[];
  level: number;
  /** The pieces under it are those from `first` up to `end`. */
  first: number;
  end: number;
}

/** Every part, in the order of the text. */
export function partsOf(tree: TreeNode[]): Part[] {
  const all: Part[] = [];
  const seen = new Map<string, number>();
  let pieces = 0;
  const visit = (node: TreeNode, parent: Part<Loop> | undefined, level: number): Part => {
    const repeats = seen.get(node.label) ?? 0;
    seen.set(node.label, repeats + 1);
    const key = repeats ? `${node.label} (${repeats + 1})` : node.label;
    const part: Part = { node, key, parent, children: [], level, first: pieces, end: 0 };
    all.push(part);
    if (isLoop(part)) part.children = part.node.children.map((c) => visit(c, part, level + 1));
    else pieces++;
    part.end = pieces;
    return part;
  };
  for (const node of tree) visit(node, undefined, 0);
  return all;
}

export const isLoop = (part: Part): part is Part<Loop> => part.node.type === "loop";
export const isStatement = (part: Part): part is Part<Statement> => !isLoop(part);

export const holds = (outer: Part, inner: Part): boolean =>
  outer.level <= inner.level && outer.first <= inner.first && inner.end <= outer.end;

export const isInLine = (a: Part, b: Part): boolean => holds(a, b) || holds(b, a);

/** The loops round a part, outermost first. */
export const loopsRound = (part: Part): Part<Loop>[] =>
  part.parent ? [...loopsRound(part.parent), part.parent] : [];

export const codeText = (statement: Statement): string =>
  statement.code.map(([, text]) => text).join("");

/** A few words for a loop's node. */
export function loopTitle(loop: Loop): string {
  if (loop.label.includes(".wave")) return "diagonals";
  return loop.formula.replace(/^floord\((.*), (\d+)\)$/, (_, counter: string, size: string) =>
    counter.includes(" ") ? `(${counter}) / ${size}` : `${counter} / ${size}`,
  );
}
