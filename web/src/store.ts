// What all views show, and the actions that change it.
import { busy, call, coalesced, connection } from "./api";
import { counted } from "./dom";
import { announce } from "./events";
import { reportNews, savedText } from "./news";
import { dismissNotice, showNotice, showRefusal } from "./notice";
import { isInLine, isStatement, type Part, partsOf } from "./parts";
import type { Moment, Session, Sizes, State, Station, TreeNode, Verdict } from "./types";
import { longCall } from "./work";

/** With more, the default line waits to be asked for, since it keeps a core busy for long. */
const FEW_STATEMENTS = 20;

export interface Step {
  command: string;
  /** It takes the place of the current station. */
  amends?: boolean;
}

interface Place {
  station: number;
  /** -1 leaves it to the server. */
  region: number;
  /** If it is known already. */
  state?: State;
}

class Store {
  readonly example = new URLSearchParams(location.search).get("example") ?? undefined;
  session!: Session;
  state!: State;
  parts: Part[] = [];
  /** At first, the server chooses. */
  region = -1;
  /** The sizes that the user has set for estimates. */
  sizes: Sizes = {};
  moment: Moment | undefined;
  /** The statements of the dependence that refused the last step. */
  culprits: string[] = [];
  /** Just after an undo: what it took back, and the loops as they were. */
  undone: { command: string; outlines: TreeNode[][] } | undefined;
  /** Just after a deletion: what undo brings back. */
  justDeleted: number | undefined;
  /** The station whose state is on its way. */
  heading: number | undefined;
  /** Whether waiting stations are being applied. */
  isSettling = false;
  #wanted: Partial<Place> = {};
  #wantsDefault: boolean | undefined;
  /** After the user has cancelled a replay, stations are applied only when they are visited. */
  #skipsReplay = false;
  #verdicts: Promise<Verdict[]> | undefined;
  #selected: string | undefined;
  #filter: string | undefined;
  /** For each station, the one that redo goes to. */
  #redo = new Map<number, number>();
  #lastAction: Promise<unknown> = Promise.resolve();

  constructor() {
    connection.place = () => ({
      example: this.example,
      revision: this.state?.revision,
      station: this.state?.history.current,
    });
    connection.onStale = this.refresh;
    connection.lastWords = () => (this.state ? savedText(this.state.save_problem) : "");
  }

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

  stationAt(id: number | undefined): Station | undefined {
    return this.state.history.stations.find((station) => station.id === id);
  }

  get station(): Station {
    return this.stationAt(this.state.history.current) as Station;
  }

  get redoTarget(): number | undefined {
    const next = this.state.history.stations.filter((s) => s.parent === this.station.id);
    const remembered = next.find((station) => station.id === this.#redo.get(this.station.id));
    return (remembered ?? next.findLast((station) => !station.is_default))?.id;
  }

  refresh = coalesced(async () => {
    const { state: known, ...wanted } = this.#wanted;
    const request = { region: this.region, sizes: this.sizes, ...wanted };
    this.#wanted = {};
    if (request.region !== this.region) request.sizes = {};
    const asked = known ?? longCall("state", request, { verb: "Replaying", yields: false });
    this.heading = request.station;
    if (request.station !== undefined && this.stationAt(request.station)?.state !== "waiting")
      announce("heading");
    let state = await asked;
    if (!state) {
      await this.#stopReplay();
      state = await call("state", { station: 0 });
    }
    if (state.revision !== this.session.revision) {
      this.session = await call("session");
      this.#verdicts = this.#selected = this.#filter = this.undone = undefined;
      this.#skipsReplay = false;
    }
    const before: State | undefined = this.state;
    if (state.region !== this.region) this.sizes = {};
    this.state = state;
    this.region = state.region;
    this.parts = partsOf(state.scene?.tree ?? []);
    for (let at = this.stationAt(state.history.current); at; at = this.stationAt(at.parent))
      this.#redo.set(at.parent, at.id);
    const isMoving = (request.station ?? this.#wanted.station) !== undefined;
    reportNews(before, state, !isMoving && !this.#skipsReplay);
    this.#settle();
    announce("state");
  });

  async #stopReplay(): Promise<void> {
    this.#wantsDefault = false;
    this.#skipsReplay = true;
    await call("withdraw");
  }

  async #settle(): Promise<void> {
    const { stations, has_default_line } = this.state.history;
    const isSmall = () =>
      partsOf(this.state.outlines.flat()).filter(isStatement).length <= FEW_STATEMENTS;
    const with_default = !has_default_line && (this.#wantsDefault ?? isSmall());
    const isDue = !this.#skipsReplay && stations.some(({ state }) => state === "waiting");
    if (this.isSettling || !(with_default || isDue)) return;
    this.isSettling = true;
    const verb = isDue ? "Replaying" : "Finding the default:";
    const isDone = await longCall("settle", { with_default }, { verb }).finally(() => {
      this.isSettling = false;
    });
    if (!isDone) await this.#stopReplay();
    await this.refresh();
  }

  /** Asked for only when a view needs them, since a large file takes seconds. */
  verdicts(): Promise<Verdict[]> {
    this.#verdicts ??= call("verdicts").then(
      ({ loops }) => loops,
      (error) => {
        this.#verdicts = undefined;
        throw error;
      },
    );
    return this.#verdicts;
  }

  addDefaultLine(): void {
    this.#wantsDefault = true;
    this.#settle();
    announce("state");
  }

  select(key: string | undefined): void {
    this.#selected = key;
    announce("selection");
  }

  showMoment(moment: Moment | undefined): void {
    this.moment = moment;
    announce("moment");
  }

  /** Actions run in turn, each on what the one before has left, so that none is lost. */
  inTurn<T>(action: () => Promise<T>): Promise<T> {
    const before = this.#lastAction;
    const result = busy(() => before.then(action));
    this.#lastAction = result.catch(() => {});
    return result;
  }

  focus(region: number, filter?: string): Promise<void> {
    return this.inTurn(async () => {
      this.#filter = filter;
      if (region === this.region) return announce("state");
      this.#wanted = { region };
      await this.refresh();
    });
  }

  dismissRefusal(): void {
    dismissNotice("step");
    if (this.culprits.splice(0).length) announce("selection");
  }

  #arrive(place: Place, undone?: Store["undone"]): Promise<void> {
    this.dismissRefusal();
    this.undone = undone;
    this.justDeleted = undefined;
    this.#wanted = place;
    return this.refresh();
  }

  /** Takes a step, or says why it is refused. A slow one lets later actions pass it. */
  async step(wanted: string | (() => Step)): Promise<boolean> {
    let taken = Promise.resolve(false);
    await this.inTurn(
      () =>
        new Promise<void>((release) => {
          taken = this.#take(typeof wanted === "string" ? { command: wanted } : wanted(), release);
          taken.then(() => release(), release);
        }),
    );
    return taken;
  }

  async #take(step: Step, release: () => void): Promise<boolean> {
    const { region, sizes } = this;
    const from = this.station.id;
    let isSlow = false;
    const onSlow = () => {
      isSlow = true;
      release();
    };
    const answer = await longCall("step", { region, state_at: sizes, ...step }, { onSlow });
    if (!answer) {
      await call("withdraw", step);
    } else if ("refusal" in answer) {
      const repair = (remedy: string) =>
        this.step(() => ({ ...step, command: `${remedy}; ${step.command}` }));
      showRefusal(answer.refusal, repair, () => this.dismissRefusal());
      this.culprits = answer.refusal.statements ?? [];
      announce("selection");
    } else {
      const arrive = async () => {
        const isFresh = !isSlow && answer.region === region;
        if (this.station.id === from)
          return this.#arrive(isFresh ? answer : { ...answer, state: undefined });
        showNotice(`\`${step.command}\` is done, on the branch that you left.`, [], {
          topic: "step",
        });
        await call("go");
        await this.refresh();
      };
      await (isSlow ? this.inTurn(arrive) : arrive());
    }
    return Boolean(answer && "station" in answer);
  }

  /** `shown` is the station whose change should come into view. */
  async #go(id: number | undefined, shown = this.stationAt(id), undone?: Store["undone"]) {
    if (id === undefined || !this.stationAt(id)) return;
    const { regions = [] } = shown ?? {};
    await call("go", { station: id });
    const region = regions.includes(this.region) ? this.region : (regions[0] ?? this.region);
    await this.#arrive({ station: id, region }, undone);
  }

  go(station: number): Promise<void> {
    return this.inTurn(() => this.#go(station));
  }

  undo(): Promise<void> {
    return this.inTurn(() => {
      if (this.justDeleted !== undefined) return this.#restore(this.justDeleted);
      const { parent, command } = this.station;
      return this.#go(parent, this.station, { command, outlines: this.state.outlines });
    });
  }

  redo(): Promise<void> {
    return this.inTurn(() => this.#go(this.redoTarget));
  }

  delete(): Promise<void> {
    return this.inTurn(async () => {
      const { id, parent, command, is_default } = this.station;
      if (parent < 0 || is_default) return;
      await call("delete");
      await this.#arrive({ station: parent, region: this.region });
      this.justDeleted = id;
      const count = this.state.history.deleted.find((each) => each.id === id)?.count ?? 1;
      const others = count > 1 ? ` and ${counted(count - 1, "station")} after it` : "";
      showNotice(`Deleted \`${command}\`${others}. Undo or Restore brings that back.`, [], {
        topic: "step",
      });
      announce("state");
    });
  }

  async #restore(station: number): Promise<void> {
    await call("restore", { station });
    await this.#arrive({ station, region: -1 });
  }

  restore(station: number): Promise<void> {
    return this.inTurn(() => this.#restore(station));
  }
}

export const store = new Store();
