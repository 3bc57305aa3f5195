// The one message box: refusals, errors, and notes from the server.
import { button, el, fill, prose } from "./dom";
import type { Refusal } from "./types";

const box = el("div", { id: "notice", role: "alert", hidden: true });
document.body.append(box);

/** `details` are a compiler's or a program's lines, or else sentences. */
export function showNotice(
  message: string,
  details: string | string[] = [],
  action?: HTMLElement,
): void {
  const close = button("Close", () => {
    box.hidden = true;
  });
  fill(
    box,
    el("p", {}, ...prose(message)),
    ...(Array.isArray(details)
      ? details.map((text) => el("p", { className: "detail" }, ...prose(text)))
      : [details && el("pre", {}, details)]),
    el("div", { className: "row" }, action, close),
  );
  box.hidden = false;
}

/** With no refusal, takes down the last message. */
export function showRefusal(refusal?: Refusal, repair?: (remedy: string) => unknown): void {
  box.hidden = true;
  if (!refusal) return;
  const { message, notes, remedy } = refusal;
  const action = remedy && repair ? button("Do that first", () => repair(remedy)) : undefined;
  // The excerpts and carets between the notes are for a terminal.
  const sentences = [...notes.matchAll(/^(?:\S.*:(\d+):\d+: )?note: (.*)$/gm)].map(
    ([, line, text]) => (line ? `Line ${line}: ${text}.` : `${text?.replace(/^i/, "I")}.`),
  );
  showNotice(message, sentences, action);
}
