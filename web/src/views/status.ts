// The selection in plain words.
import { codeText, isLoop, type Part } from "../parts";
import { store } from "../store";
import type { LoopKind, Stride } from "../types";
import { sharedTexts } from "./sharing";

const KIND_SENTENCES: Record<LoopKind, string> = {
  parallel: "Its iterations are independent, so threads or vectors can share them.",
  reduction: "Its iterations only add to the same total.",
  sequential: "An iteration needs what an earlier one did.",
  unknown: "",
};

const STRIDE_SENTENCES: Record<Stride, string> = {
  0: "stays on the same cells, which is best for an innermost loop.",
  1: "moves to the next cell, which suits the cache.",
  2: "skips a few cells.",
  3: "jumps far in memory, which is slow in an innermost loop.",
};

export function describe(part: Part): string {
  const stride = STRIDE_SENTENCES[part.node.stride ?? 0];
  if (isLoop(part)) {
    const { label, formula, kind = "unknown" } = part.node;
    return `\`${label} for ${formula}\` is ${kind}. ${KIND_SENTENCES[kind]} Each iteration ${stride}`;
  }
  const code = part.node.type === "statement" ? codeText(part.node) : "";
  return `\`${part.node.label} ${code}\`${part.parent ? `: each run of it ${stride}` : ""}`;
}

function defaultHint(): string {
  if (!store.state.history.has_default_line) return "";
  return store.state.history.stations.some((station) => station.is_default)
    ? "The station `default` shows what `opt` does."
    : "By default, `opt` changes nothing here.";
}

export function describeSelection(): string {
  const { state, command, reason } = store.station;
  if (store.undone && !store.selected) return `Undid \`${store.undone.command}\`.`;
  if (state === "asleep" && !store.selected) return `\`${command}\` is asleep: ${reason}.`;
  if (store.state.shared.length && !store.selected) return sharedTexts().join(" ");
  if (!store.state.scene) return `Click a ? in the overview to share its loop. ${defaultHint()}`;
  if (!store.state.scene.is_complete)
    return "This region is too complex to analyse in full: some loops are called sequential that may not be.";
  return store.selected
    ? (store.undone ? `Undid \`${store.undone.command}\`. ` : "") + describe(store.selected)
    : `Drag a loop onto another to swap them, or right-click it for more steps; one that would change the results is refused. ${defaultHint()}`;
}
