// A node or an edge of the dependence graph in words, and its weights.
import { bytesText, el, fill, prose, roughly } from "../dom";
import { type NumberSetting, showNumbers } from "../fields";
import { store } from "../store";
import type { Dot, Link } from "./graph";

const LARGEST_WEIGHT = 1000;
const HINT =
  "Aim for small blue nodes, and for thick edges that are short. Click a node or an edge to set its weights, which schedules the region anew.";

const instances = (count: number) =>
  count > 1 ? `about ${roughly(count)} instances` : "one instance";

export function linkText({ source, target, edges }: Link): string {
  const each = edges.map(
    (edge) =>
      `${edge.kind} on \`${edge.array}\`, ${bytesText(edge.bytes)}, ${instances(edge.distance)} apart`,
  );
  return `${source.part.key} → ${target.part.key}: ${each.join("; ")}.`;
}

export function dotText({ part, reuse }: Dot): string {
  return reuse
    ? `${part.key} comes back to a cell that it writes after ${instances(reuse)}.`
    : `${part.key} does not depend on itself at this level.`;
}

/** Weights steer the tactics, so the region is scheduled again from the loops as written. */
function reschedule(subject: string, value: number): void {
  store.step(() => {
    const steps = store.state.scene?.weight_steps ?? [];
    const kept = steps.filter((step) => !step.startsWith(`${subject} `));
    return { command: ["anew", ...kept, `${subject} ${value}`, "auto"].join("; ") };
  });
}

function weight(name: string, subject: string, value = 0, least = 0): NumberSetting {
  const set = (chosen: number) => reschedule(subject, chosen);
  return { key: subject, name, value, range: [least, LARGEST_WEIGHT], set };
}

function weightsOf(link: Link | undefined, dot: Dot | undefined): NumberSetting[] {
  if (link) {
    const pair = `fusion-score ${link.source.part.node.label} ${link.target.part.node.label}`;
    return [weight("Fusion score", pair, link.edges[0]?.fusion_score, -LARGEST_WEIGHT)];
  }
  if (!dot) return [];
  const { label, execution_cost, simd_weight } = dot.part.node;
  return [
    weight("Execution cost", `execution-cost ${label}`, execution_cost),
    weight("SIMD weight", `simd-weight ${label}`, simd_weight),
  ];
}

export class Inspector {
  readonly #words = el("p");
  readonly #weights = el("div", { className: "row" });
  readonly #notes = el("p", { className: "problem" });

  constructor(parent: HTMLElement) {
    fill(parent, this.#weights, this.#notes, this.#words);
  }

  show(link: Link | undefined, dot: Dot | undefined): void {
    this.#words.className = link || dot ? "" : "remark hint";
    fill(this.#words, ...prose(link ? linkText(link) : dot ? dotText(dot) : HINT));
    showNumbers(this.#weights, weightsOf(link, dot));
    const notes = store.state.scene?.weight_notes.map(
      ({ statements, text }) => `The score of ${statements.join(" and ")} has no effect: ${text}.`,
    );
    fill(this.#notes, ...prose(notes?.join(" ") ?? ""));
  }
}
