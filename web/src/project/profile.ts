// A saved profile, as docs/profile.md describes it, and which of its loops is chosen.
import { format } from "d3";

export interface SpeedUp {
  seconds_before: number;
  seconds_after: number;
  speed_up: number;
  is_noise: boolean;
  text: string;
}

export interface HotLoop {
  file: string;
  line: number;
  end_line: number;
  function: string;
  share: number;
  own_share: number;
  seconds: number;
  changed: boolean;
  outcome: string;
  advice: string;
  edit?: string | null;
  trips_text?: string | null;
  ran?: string | null;
  unit: number | null;
  work?: { operations: number; bytes: number } | null;
  comparison?: SpeedUp | null;
}

export interface Profile {
  command: string[];
  directory: string;
  seconds: number;
  threads: number;
  samples: number;
  notes: string[];
  loops: HotLoop[];
  units: { source: string }[];
  lines: Record<string, Record<string, number>>;
  comparison?: SpeedUp & { same: boolean; results: string };
}

/** What the machine does in a second: operations, and bytes from each level. */
export interface Ceiling {
  threads: number;
  operations: number;
  cache: number;
  memory: number;
}

export const percent = format(".1%");

export const lastName = (path: string): string => path.split("/").at(-1) ?? "";

export const placeOf = ({ file, line }: HotLoop): string => `${lastName(file)}:${line}`;

export class Choice {
  index: number;
  readonly #listeners: (() => unknown)[] = [];

  /** At first it is the loop in the address, or else the one that does the most work itself. */
  constructor(readonly profile: Profile) {
    const own = profile.loops.map((loop) => loop.own_share);
    const named = Number(new URLSearchParams(location.search).get("loop") ?? -1);
    this.index = profile.loops[named] ? named : own.indexOf(Math.max(...own));
  }

  get loop(): HotLoop | undefined {
    return this.profile.loops[this.index];
  }

  choose(index: number): void {
    this.index = index;
    for (const listener of this.#listeners) listener();
  }

  /** Calls `listener` now, and after each choice. */
  follow(listener: () => unknown): void {
    this.#listeners.push(listener);
    listener();
  }
}
