// Loops that are shared among threads. They need no model, so they may be in no region.
import { button } from "../dom";
import { showNotice } from "../notice";
import { store } from "../store";

export const sharedAt = (line: number) => store.state.shared.find((loop) => loop.line === line);

/** A sentence for each loop that is shared at this station. */
export const sharedTexts = (): string[] =>
  store.state.shared.map(({ line, outcome }) => `\`@${line}\` is ${outcome}.`);

/** Tells of a nest that is not modelled, and offers the one step that it can take. */
export function offerSharing(line: number, message: string, details: string[] = []): void {
  const shared = sharedAt(line);
  const action = button("Share among threads", () => store.step(`share @${line}`));
  if (shared) showNotice(`The loop at line ${line} is ${shared.outcome}.`, [], { topic: "step" });
  else showNotice(message, details, { topic: "step", action });
}
