// The one message box: refusals, errors, and notes from the server.
import { button, el, fill, prose } from "./dom";
import type { Refusal } from "./types";

const box = el("div", { id: "notice", role: "alert", hidden: true });
document.body.append(box);

export function showNotice(message: string, details = "", action?: HTMLElement): void {
  const close = button("Close", () => {
    box.hidden = true;
  });
  fill(
    box,
    el("p", {}, ...prose(message)),
    details && el("pre", {}, details),
    el("div", { className: "row" }, action, close),
  );
  box.hidden = false;
}

/** With no refusal, takes down the last message. */
export function showRefusal(refusal?: Refusal, repair?: (remedy: string) => unknown): void {
  box.hidden = true;
  if (!refusal) return;
  const { message, notes, remedy } = refusal;
  const action = remedy && repair ? button(`Do ${remedy} first`, () => repair(remedy)) : undefined;
  showNotice(message, notes.replace(/^.*:(\d+):\d+: note:/gm, "line $1:"), action);
}
