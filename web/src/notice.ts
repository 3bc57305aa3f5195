// The one message box: refusals, errors, and news of the source.
import { button, el, fill, prose } from "./dom";
import type { Refusal } from "./types";

interface Options {
  /** What it is about, so that it can be taken down when it is no longer so. */
  topic?: string;
  action?: HTMLElement;
  onClose?: () => void;
}

const box = el("div", { id: "notice", role: "alert", hidden: true });
document.body.append(box);
let shown: Options = {};

function close(): void {
  const { onClose } = shown;
  shown = {};
  box.hidden = true;
  onClose?.();
}

/** A message with no topic is of a passing kind, and goes with any other. */
export function dismissNotice(topic: string): void {
  if ((shown.topic ?? topic) === topic) close();
}

addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && !document.querySelector("#menu:popover-open")) close();
});

/** `details` are a compiler's or a program's lines, or else sentences. */
export function showNotice(
  message: string,
  details: string | string[] = [],
  options: Options = {},
): void {
  close();
  shown = options;
  fill(
    box,
    el("p", {}, ...prose(message)),
    ...(Array.isArray(details)
      ? details.map((text) => el("p", { className: "detail" }, ...prose(text)))
      : [details && el("pre", {}, details)]),
    el("div", { className: "row" }, options.action, button("Close", close, "Esc")),
  );
  box.hidden = false;
}

export function showRefusal(
  { message, notes, remedy }: Refusal,
  repair: (remedy: string) => unknown,
  onClose: () => void,
): void {
  const action = remedy ? button("Do that first", () => repair(remedy)) : undefined;
  // The excerpts and carets between the notes are for a terminal.
  const sentences = [...notes.matchAll(/^(?:\S.*:(\d+):\d+: )?note: (.*)$/gm)].map(
    ([, line, text]) => (line ? `Line ${line}: ${text}.` : `${text?.replace(/^i/, "I")}.`),
  );
  showNotice(message, sentences, { topic: "step", action, onClose });
}
