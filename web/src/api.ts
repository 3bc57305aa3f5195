// Calls on the server. The page's own address holds the token.
import type { Calls } from "./types";

let pending = 0;
const waiting: (() => void)[] = [];

function count(change: number): void {
  pending += change;
  document.body.setAttribute("aria-busy", String(pending > 0));
  if (!pending) for (const resume of waiting.splice(0)) resume();
}

/** The server answers in turn, so a question that can wait should let the views go first. */
export async function whenIdle(): Promise<void> {
  if (pending) await new Promise<void>((resume) => waiting.push(resume));
}

/** Marks the page as busy until the work, and the drawing that follows it, are done. */
export async function busy<T>(work: () => Promise<T>): Promise<T> {
  count(1);
  try {
    return await work();
  } finally {
    setTimeout(() => count(-1));
  }
}

export function call<Name extends keyof Calls>(name: Name, request = {}): Promise<Calls[Name]> {
  return busy(async () => {
    const response = await fetch(`api/${name}`, {
      method: "POST",
      body: JSON.stringify(request),
    }).catch(() => {
      throw new Error("The server has ended. Run `loopwright view` again: the history is saved.");
    });
    const answer = await response.json();
    if (!response.ok) throw new Error(plain(answer.error));
    return answer;
  });
}

/** A message of the core, without the prefix that a terminal needs. */
export const plain = (message: string): string => message.replace(/^loopwright: /, "");

export async function fetchFile(name: "code" | "script"): Promise<Uint8Array<ArrayBuffer>> {
  return Uint8Array.from(atob((await call(name)).base64), (byte) => byte.charCodeAt(0));
}

/** Runs one at a time. Calls that come meanwhile become one more run, so a slider cannot flood. */
export function coalesced(work: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | undefined;
  let isStale = false;
  return () => {
    isStale = true;
    running ??= busy(async () => {
      try {
        while (isStale) {
          isStale = false;
          await work();
        }
      } finally {
        running = undefined;
      }
    });
    return running;
  };
}
