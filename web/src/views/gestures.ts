// The step that each gesture on the tree stands for. Whether it is legal is always the core's answer.
import { glance, whenIdle } from "../api";
import { isInLine, isLoop, loopsRound, type Part } from "../parts";
import { store } from "../store";

const [TILE, COPIES] = [32, 4];

export interface Offer {
  text: string;
  command: string;
}

export function dropCommand(dragged: Part, target: Part): string | undefined {
  const [from, to] = [dragged.node.label, target.node.label];
  if (dragged.key === target.key) return undefined;
  if (!isInLine(dragged, target))
    return `move ${from} ${target.first < dragged.first ? "before" : "after"} ${to}`;
  return isLoop(dragged) && isLoop(target) ? `interchange ${from} ${to}` : undefined;
}

export const fuseCommand = (a: Part, b: Part): string =>
  a.first < b.first
    ? `fuse ${a.node.label} ${b.node.label}`
    : `fuse ${b.node.label} ${a.node.label}`;

/** The nearest first. */
export function siblingsOf(part: Part): Part[] {
  return store.shown
    .filter((other) => other !== part && other.parent === part.parent)
    .sort((a, b) => Math.abs(a.first - part.first) - Math.abs(b.first - part.first));
}

export function nestedLoops(part: Part): Part[] {
  if (!isLoop(part)) return [];
  return store.shown.filter(
    (other) =>
      other !== part && isLoop(other) && other.first === part.first && other.end === part.end,
  );
}

/** Tells `answer` about each command in turn, for as long as the answers are wanted. */
export async function askLegality(
  commands: string[],
  isWanted: () => boolean,
  answer: (index: number, isLegal: boolean) => void,
): Promise<void> {
  const { station, region } = store;
  const goesOn = () => isWanted() && store.station.id === station.id;
  // One at a time, so that the next gesture has little to wait for.
  for (const [index, command] of commands.entries()) {
    await whenIdle();
    if (!goesOn()) return;
    const found = await glance("legal", { region, commands: [command] });
    if (found && goesOn()) answer(index, found.legal[0] === true);
  }
}

export function offersFor(part: Part): Offer[] {
  const { label } = part.node;
  const neighbours = siblingsOf(part).filter((s) => s.end === part.first || s.first === part.end);
  const offers = [...nestedLoops(part), ...neighbours].map((other) => ({
    text: isInLine(part, other)
      ? `Swap with ${other.node.label}`
      : `Move ${other.first < part.first ? "before" : "after"} ${other.node.label}`,
    command: dropCommand(part, other) ?? "",
  }));
  const offer = (text: string, command: string) => offers.push({ text, command });
  if (!isLoop(part)) {
    if (part.parent && part.first > part.parent.first)
      offer("Cut the loop before it", `fission ${part.parent.node.label} before ${label}`);
    if (part.parent) offer("Delay by one iteration", `shift ${label} 1`);
    return offers;
  }
  const inner = nestedLoops(part).filter((other) => other.level > part.level);
  const outer = loopsRound(part).at(-1);
  if (part.end - part.first > 1) offer("Fission", `fission ${label}`);
  for (let count = Math.min(inner.length + 1, 3); count > 1; count--)
    offer(`Tile ${count} loops`, `tile ${label}${` ${TILE}`.repeat(count)}`);
  offer("Cut into strips", `strip-mine ${label} ${TILE}`);
  if (part.node.marks.length) offer("Make plain again", `serial ${label}`);
  if (!part.node.marks.includes("threads")) offer("Run on threads", `parallel ${label}`);
  if (label === `@${part.node.line}`) offer("Share among threads", `share ${label}`);
  if (part.children.some(isLoop)) {
    offer("Unroll and jam", `unroll-and-jam ${label} ${COPIES}`);
  } else {
    if (!part.node.marks.includes("vector")) offer("Vectorize", `vectorize ${label}`);
    offer("Unroll", `unroll ${label} ${COPIES}`);
  }
  if (inner.length > 1) offer("Make a register kernel", `pack ${label}`);
  if (inner.length) offer("Run as a wavefront", `wavefront ${label}`);
  if (outer) offer("Skew", `skew ${label} ${outer.node.label}`);
  offer("Reverse", `reverse ${label}`);
  offer("Shift by one", `shift ${label} 1`);
  offer("Peel the first iteration", `peel ${label} first`);
  return offers;
}
