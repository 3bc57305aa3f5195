// What all views show, the actions that change it, and the events that tell them so.
import { dispatch } from "d3";
import { busy, call, coalesced } from "./api";
import { showNotice, showRefusal } from "./notice";
import { isInLine, isStatement, type Part, partsOf } from "./parts";
import type { Moment, Session, Sizes, State, Station, TaskStatus, Verdict } from "./types";

type Topic = "state" | "selection" | "moment" | "task";
const POLL_MILLISECONDS = 150;
/** With more, the default line waits to be asked for: the server answers nothing meanwhile. */
const FEW_STATEMENTS = 20;
const events = dispatch("state", "selection", "moment", "task");
let listeners = 0;

export function on(topic: Topic, listener: () => void): void {
  events.on(`${topic}.${listeners++}`, listener);
}

export const isDefault = (station: Station): boolean => station.region < 0 && station.parent >= 0;

class Store {
  session!: Session;
  state!: State;
  parts: Part[] = [];
  /** At first, the server chooses. */
  region = -1;
  /** The sizes that the user has set for estimates. */
  sizes: Sizes = {};
  moment: Moment | undefined;
  task: TaskStatus = { running: false };
  /** The statements of the dependence that refused the last step. */
  culprits: string[] = [];
  #verdicts: Promise<Verdict[]> | undefined;
  #selected: string | undefined;
  #filter: string | undefined;
  /** For each station, the one that redo goes to. */
  #redo = new Map<number, number>();

  get selected(): Part | undefined {
    return this.parts.find((part) => part.key === this.#selected);
  }

  get filter(): Part | undefined {
    return this.parts.find((part) => part.key === this.#filter);
  }

  /** The parts that pass the overview's filter. */
  get shown(): Part[] {
    const filter = this.filter;
    return this.parts.filter((part) => !filter || isInLine(part, filter));
  }

  get station(): Station {
    const { stations, current } = this.state.history;
    return stations.find((station) => station.id === current) as Station;
  }

  get redoTarget(): number | undefined {
    const next = this.state.history.stations.filter((s) => s.parent === this.station.id);
    const remembered = next.find((station) => station.id === this.#redo.get(this.station.id));
    return (remembered ?? next.findLast((station) => station.region >= 0))?.id;
  }

  refresh = coalesced(async () => {
    const state = await call("state", { region: this.region, sizes: this.sizes });
    if (state.revision !== this.session.revision) {
      this.session = await call("session");
      this.#verdicts = undefined;
    }
    this.state = state;
    this.region = state.region;
    this.parts = partsOf(state.scene?.tree ?? []);
    this.#redo.set(this.station.parent, this.station.id);
    if (state.notes.length) showNotice(state.notes[0] ?? "", state.notes.slice(1));
    events.call("state");
    const statements = partsOf(state.outlines.flat()).filter(isStatement);
    if (!state.has_default_line && statements.length <= FEW_STATEMENTS) this.addDefaultLine();
  });

  /** Asked for only when a view needs them, since a large file takes seconds. */
  verdicts(): Promise<Verdict[]> {
    this.#verdicts ??= call("verdicts").then(({ loops }) => loops);
    return this.#verdicts;
  }

  async addDefaultLine(): Promise<void> {
    await call("default");
    await this.refresh();
  }

  select(key: string | undefined): void {
    this.#selected = key;
    events.call("selection");
  }

  showMoment(moment: Moment | undefined): void {
    this.moment = moment;
    events.call("moment");
  }

  async focus(region: number, filter?: string): Promise<void> {
    this.#filter = filter;
    if (region === this.region) return events.call("state");
    this.region = region;
    this.sizes = {};
    await this.refresh();
  }

  /** Takes a step from the current station, or from `station`. Says why if it is refused. */
  step(command: string, from: { station?: number; amends?: boolean } = {}): Promise<boolean> {
    return busy(async () => {
      const { refusal } = await call("step", { region: this.region, command, ...from });
      this.culprits = refusal?.statements ?? [];
      showRefusal(refusal, (remedy) => this.step(`${remedy}; ${command}`, from));
      if (refusal) events.call("selection");
      else await this.refresh();
      return !refusal;
    });
  }

  async go(station: number | undefined): Promise<void> {
    const target = this.state.history.stations.find(({ id }) => id === station);
    if (!target) return;
    this.culprits = [];
    showRefusal(undefined);
    if (target.region >= 0) this.region = target.region;
    await call("go", { station });
    await this.refresh();
  }

  async prune(station: number): Promise<void> {
    await call("prune", { station });
    await this.refresh();
  }

  /** Resolves when the task that is running, if any, has ended. */
  async followTask(): Promise<TaskStatus> {
    for (let found = ""; ; ) {
      this.task = await call("task");
      events.call("task");
      const result = this.task.kind === "run" ? JSON.stringify(this.task.result) : "";
      if (result !== found && this.task.result?.current) await this.refresh();
      found = result;
      if (!this.task.running) return this.task;
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    }
  }

  async startTask(name: "run" | "trace", request = {}): Promise<TaskStatus> {
    await call(name, request);
    return this.followTask();
  }
}

export const store = new Store();
