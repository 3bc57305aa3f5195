// Calls on the server. The page's own address holds the token.
import type { Calls } from "./types";

let [urgent, patient] = [0, 0];
const waiting: (() => void)[] = [];

function count(urgentChange: number, patientChange: number): void {
  urgent += urgentChange;
  patient += patientChange;
  document.body.setAttribute("aria-busy", String(urgent + patient > 0));
  if (!urgent) for (const resume of waiting.splice(0)) resume();
}

/** The server answers in turn, so a question that can wait should let the views go first. */
export async function whenIdle(): Promise<void> {
  if (urgent) await new Promise<void>((resume) => waiting.push(resume));
}

/** Marks the page as busy until the work, and the drawing that follows it, are done. */
export async function busy<T>(work: () => Promise<T>, isUrgent = true): Promise<T> {
  count(Number(isUrgent), Number(!isUrgent));
  try {
    return await work();
  } finally {
    setTimeout(() => count(-Number(isUrgent), -Number(!isUrgent)));
  }
}

/** The store fills this in. */
export const connection = {
  /** What the page shows, which goes with each request. */
  place: (): object => ({}),
  /** Called when the server finds that it is out of date. */
  onStale: (): unknown => undefined,
  /** For when the server has gone. */
  lastWords: (): string => "",
};

export interface Patience {
  /** Called each time that the server needs longer. False gives up. */
  goesOn?: (command: string) => boolean | Promise<boolean>;
  isUrgent?: boolean;
}

/** What the user is told, as opposed to a fault in the page. */
export class ServerError extends Error {}

async function exchange(name: string, body: string) {
  const response = await fetch(`api/${name}`, { method: "POST", body }).catch(() => {
    throw new ServerError(
      `The server has ended; run \`loopwright view\` again. ${connection.lastWords()}`,
    );
  });
  const answer = await response.json();
  if (!response.ok) throw new ServerError(plain(answer.error));
  if (!answer.is_stale) return answer;
  connection.onStale();
  throw new ServerError("The source or its history has just changed. Look again, and repeat that.");
}

/** Repeats the request until the server is done with it, or `goesOn` gives up. */
export function patientCall<Name extends keyof Calls>(
  name: Name,
  request: object,
  { goesOn = () => true, isUrgent = true }: Patience,
): Promise<Calls[Name] | undefined> {
  const body = JSON.stringify({ ...connection.place(), ...request });
  return busy(async () => {
    for (;;) {
      const answer = await exchange(name, body);
      if (answer.pending === undefined) return answer;
      if (!(await goesOn(answer.pending))) return undefined;
    }
  }, isUrgent);
}

export const call = <Name extends keyof Calls>(name: Name, request = {}) =>
  patientCall(name, request, {}) as Promise<Calls[Name]>;

/** For a question that the user has not asked: no answer is no error. */
export const glance = <Name extends keyof Calls>(name: Name, request: object) =>
  call(name, request).catch((error) => {
    if (!(error instanceof ServerError)) throw error;
  });

/** A message of the core, without the prefix that a terminal needs. */
export const plain = (message: string): string => message.replace(/^loopwright: /, "");

export function bytesOf(file: { base64: string }): Uint8Array<ArrayBuffer> {
  const bytes = atob(file.base64);
  return new Uint8Array(bytes.length).map((_, index) => bytes.charCodeAt(index));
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
