// The iteration space in three dimensions, from the model or from a trace.
import { type D3DragEvent, drag, easeCubicInOut, least, pointer, timer } from "d3";
import { call, plain } from "../api";
import {
  button,
  type Child,
  choice,
  counted,
  el,
  fill,
  labelled,
  nodeOf,
  numberField,
  picture,
  prose,
  setOptions,
} from "../dom";
import { showNotice } from "../notice";
import { dependenceKeys, key } from "../palette";
import { View } from "../panel";
import { holds, isLoop, type Part } from "../parts";
import { on, store } from "../store";
import type { Sizes, Space, Sweep } from "../types";
import { Camera, PROJECTIONS, type Triple } from "./camera";
import { drawGrowth } from "./growth";
import { Player } from "./player";
import { drawSpace } from "./space-drawing";
import {
  type Choices,
  correspondence,
  frameOf,
  type Order,
  planeOffsets,
  positionsOf,
  stepsIn,
  tileAxes,
  usualAxes,
} from "./space-frame";
import { equation, planeVerdict, summary } from "./space-words";

const [MOST_ITERATIONS, MOST_ANIMATED, MORPH_MILLISECONDS] = [20000, 3000, 700];
const [RADIANS_PER_PIXEL, RADIANS_PER_KEY, ZOOM_PER_KEY] = [0.008, 0.1, 1.2];

const row = (...children: Child[]) => el("div", { className: "row" }, ...children);

function textField(ariaLabel: string, placeholder: string, onchange: () => unknown) {
  return el("input", { ariaLabel, title: ariaLabel, placeholder, onchange, spellcheck: false });
}

class SpaceView {
  readonly view = new View("space", "Iterations");
  readonly svg = picture("The iterations and their dependences. Arrow keys turn it; + and - zoom.");
  readonly plot = picture("Steps and parallelism against size");
  readonly camera = new Camera();
  readonly reload = () => this.view.redraw();
  readonly repaint = () => this.paint();

  readonly origin = choice("Origin", { model: "From the model", trace: "From a trace" }, () =>
    this.start(),
  );
  readonly nest = choice("Nest", {}, () => this.start());
  readonly sizeFields = el("span", { className: "row" });
  readonly window = textField("Window", "all, or i=1..4", () => {});
  readonly tracer = button("Trace", () => this.trace(), "Run the program and record this nest");
  readonly sweepSizes = textField("Sizes to trace", "N=4..8", () => {});
  readonly growth = button(
    "Growth",
    () => this.toggleGrowth(),
    "Plot steps and parallelism against size",
  );
  readonly axes = ["Right", "Up", "Back"].map((name) =>
    choice(`${name} axis`, {}, () => this.place()),
  );
  readonly projection = choice("Projection", {}, () => this.project());
  readonly colouring = choice(
    "Colour",
    { none: "No colours", slice: "By slice", tile: "By tile" },
    this.repaint,
  );
  readonly tile = numberField("Tile size", 2, [1, 1000], this.repaint);
  readonly kind = choice(
    "Kind of edge",
    { "": "All kinds", flow: "flow", anti: "anti", output: "output" },
    this.repaint,
  );
  readonly array = choice("Array", {}, this.repaint);
  readonly normal = textField("Normal", "a, b, c", this.reload);
  readonly offset = el("input", {
    type: "range",
    ariaLabel: "Plane",
    className: "grow",
    oninput: () => this.movePlane(),
  });
  readonly crossing = choice(
    "Edges and planes",
    { "": "All edges", within: "Hide between", between: "Hide within" },
    this.repaint,
  );
  readonly matrix = textField("Matrix", "rows, as in 0 1; 1 0", this.reload);
  readonly adopt = button(
    "Take as a step",
    () => this.takeMatrix(),
    "Apply this matrix to the loops",
  );
  readonly order = choice(
    "Order",
    { flow: "Data-flow order", loop: "Loop order", plane: "Plane order" },
    () => this.schedule(),
  );
  readonly player = new Player(this.repaint);
  readonly words = el("div", { className: "words" });
  readonly tip = el("span", { className: "key tip" });

  space: Space | undefined;
  sweep: Sweep | undefined;
  sizes: Sizes = {};
  span = 5;
  /** The source revision and the nest that the server holds a trace of. */
  traced = "";
  positions: Triple[] = [];
  screen: Triple[] = [];
  steps: number[] = [];
  offsets: number[] = [];

  constructor() {
    const find = button("Find", () => this.findPlanes(), "Find planes that give parallelism");
    this.matrix.className = "grow";
    this.player.element.prepend(this.order);
    fill(
      this.view.tools,
      row(
        this.origin,
        this.nest,
        this.sizeFields,
        this.window,
        this.tracer,
        this.sweepSizes,
        this.growth,
      ),
      row(...this.axes, this.projection, this.colouring, this.tile, this.kind, this.array),
      row(labelled("Planes", this.normal), find, this.offset, this.crossing),
      row(el("span", {}, "Matrix"), this.matrix, this.adopt),
    );
    fill(this.view.below, this.words, this.player.element);
    fill(
      this.view.legend,
      ...dependenceKeys(),
      key("■ past"),
      key("◉ present, or on the plane"),
      key("○ future"),
      this.tip,
    );
    this.view.drawWith(
      () => this.load(),
      async () => this.paint(),
    );
    on("selection", () => this.followSelection());
    this.listen();
  }

  get isTraced(): boolean {
    return this.origin.value === "trace";
  }

  get part(): Part | undefined {
    return store.parts.find((part) => part.key === this.nest.value);
  }

  get pieces() {
    const { filter } = store;
    const part = filter && this.part && holds(this.part, filter) ? filter : this.part;
    return { region: store.region, first: part?.first, end: part?.end };
  }

  followSelection(): void {
    const { selected } = store;
    const top = selected && store.shown.find((part) => isLoop(part) && holds(part, selected));
    if (!top || this.isTraced || top.key === this.nest.value || !this.view.isShown) return;
    this.nest.value = top.key;
    this.start();
  }

  /** For another nest, the plane and the matrix mean nothing. */
  start(): void {
    this.normal.value = this.matrix.value = "";
    this.sweep = this.space = undefined;
    this.reload();
  }

  async offerNests(): Promise<void> {
    const modelled = store.shown.filter((part) => isLoop(part) && !part.parent);
    if (!modelled.length) this.origin.value = "trace";
    const verdicts = this.isTraced ? await store.verdicts() : [];
    const loops = verdicts.map(({ line, depth, function: name }): [string, string] => [
      String(line),
      `${"· ".repeat(depth)}${name}:${line}`,
    ]);
    const before = this.nest.value;
    const wanted = store.selected && modelled.find((part) => holds(part, store.selected as Part));
    setOptions(this.nest, this.isTraced ? loops : modelled.map(({ key }) => [key, key]));
    if (this.nest.value !== before && (this.isTraced || wanted)) {
      const line = (wanted ?? modelled[0])?.node.line;
      this.nest.value = !this.isTraced
        ? (wanted?.key ?? "")
        : String(line || (loops[0]?.[0] ?? ""));
    }
    this.sizeFields.hidden = this.isTraced;
    this.window.hidden = this.tracer.hidden = this.sweepSizes.hidden = !this.isTraced;
  }

  async load(): Promise<void> {
    const before = this.space;
    const earlier = this.positions;
    await this.offerNests();
    this.space = undefined;
    fill(this.words);
    if (this.isTraced && this.traced !== `${store.state.revision} ${this.nest.value}`)
      return this.view.say(
        "Trace runs the program, and records which iterations of this nest really depend on which.",
      );
    const space = await call("space", {
      ...this.pieces,
      recorded: this.isTraced,
      sizes: this.sizes,
      span: this.span,
      plane: this.normal.value,
      matrix: this.matrix.value,
    });
    if (this.sweep && !this.isTraced) this.sweep = await call("sweep", this.pieces);
    this.space = space;
    this.offerChoices(space, before);
    this.schedule();
    this.place();
    if (
      before &&
      String(before.matrix) !== String(space.matrix) &&
      space.iterations <= MOST_ANIMATED
    )
      this.morph(correspondence(before, space).map((index) => earlier[index ?? -1]));
  }

  offerChoices(space: Space, before: Space | undefined): void {
    const size = (name: string, value: number, set: (size: number) => void) =>
      labelled(
        name,
        numberField(
          name,
          value,
          [name in (space.sizes ?? {}) ? -MOST_ITERATIONS : 1, MOST_ITERATIONS],
          (size) => {
            set(size);
            this.reload();
          },
        ),
      );
    const named = Object.entries(space.sizes ?? {}).map(([name, value]) =>
      size(name, value, (size) => Object.assign(this.sizes, { [name]: size })),
    );
    fill(
      this.sizeFields,
      ...named,
      size(named.length ? "other sizes" : "size", this.span, (span) =>
        Object.assign(this, { span }),
      ),
    );
    const names = space.axes.map((name, axis): [string, string] => [String(axis), name]);
    const usual = usualAxes(space);
    if (String(before?.axes) !== String(space.axes)) {
      for (const [slot, list] of this.axes.entries()) {
        setOptions(list, slot ? [...names, ["", "–"]] : names);
        list.value = String(usual[slot] ?? "");
      }
      this.camera.reset(usual.length < 3);
    }
    const arrays = [...new Set(space.graph.edges.map(([, , , array]) => array))];
    setOptions(this.array, [
      ["", "All arrays"],
      ...arrays.map((name): [string, string] => [name, name]),
    ]);
    this.offsets = planeOffsets(space);
    this.offset.max = String(Math.max(this.offsets.length - 1, 0));
    if (String(before?.plane?.normal) !== String(space.plane?.normal))
      this.offset.value = String(this.offsets.length >> 1);
    this.offset.disabled = this.crossing.disabled = !space.plane;
    (this.order.options[2] as HTMLOptionElement).disabled = !space.plane;
    if (!space.plane && this.order.value === "plane") this.order.value = "flow";
    this.adopt.hidden = this.isTraced || !space.matrix;
  }

  get choices(): Choices {
    const time = this.player.time;
    const isSweeping = time > 0 && this.order.value === "plane";
    return {
      axes: this.axes.filter((list) => list.value).map((list) => Number(list.value)),
      colouring: this.colouring.value,
      tile: Math.max(this.tile.valueAsNumber || 1, 1),
      kind: this.kind.value,
      array: this.array.value,
      crossing: this.crossing.value,
      order: this.order.value as Order,
      time,
      offset: this.offsets[isSweeping ? time - 1 : this.offset.valueAsNumber] ?? 0,
    };
  }

  schedule(): void {
    if (!this.space) return;
    this.steps = stepsIn(this.space, this.choices.order);
    this.player.last = this.steps.reduce((a, b) => Math.max(a, b), 0);
    this.player.rewind();
    if (this.positions.length === this.steps.length) this.paint();
  }

  place(): void {
    if (!this.space) return;
    const { axes } = this.choices;
    const along = axes.map((axis, slot): [string, string] => [
      String(slot),
      `Along ${this.space?.axes[axis]}`,
    ]);
    setOptions(this.projection, [["", "Free view"], ...along]);
    this.positions = positionsOf(this.space, axes);
    this.paint();
  }

  morph(starts: (Triple | undefined)[]): void {
    const { positions: ends, space } = this;
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const clock = timer((elapsed) => {
      if (elapsed >= MORPH_MILLISECONDS || space !== this.space) clock.stop();
      if (space !== this.space) return;
      const rest = 1 - easeCubicInOut(Math.min(elapsed / MORPH_MILLISECONDS, 1));
      this.positions = ends.map(
        (end, index) =>
          end.map(
            (value, axis) => value + rest * ((starts[index]?.[axis] ?? value) - value),
          ) as Triple,
      );
      this.paint();
    });
  }

  paint(): void {
    const { space, choices } = this;
    if (!space) return;
    const frame = frameOf(space, choices, this.positions, this.steps);
    const present = frame.tenses.filter((tense) => tense === "present").length;
    const plane =
      space.plane && `\`${equation(space.plane.normal, space.axes)} = ${choices.offset}\`. `;
    const sampled =
      frame.edges.length < frame.passing
        ? ` ${frame.edges.length.toLocaleString("en")} of ${counted(frame.passing, "edge")} are drawn.`
        : "";
    const line = (className: string, text: string) =>
      text !== "" && el("p", { className }, ...prose(text));
    fill(
      this.words,
      line("summary", summary(space) + sampled),
      line("verdict", (plane ?? "") + planeVerdict(space)),
      line("problem", plain(space.matrix_problem ?? "")),
      line(
        "clock",
        choices.time
          ? `Step ${choices.time} of ${this.player.last}: ${counted(present, "iteration")}`
          : `${counted(this.player.last, "step")} to play`,
      ),
    );
    this.tile.hidden = choices.colouring !== "tile" || tileAxes(space).length > 0;
    this.growth.ariaPressed = String(Boolean(this.sweep));
    this.view.show(nodeOf(this.sweep ? this.plot : this.svg));
    const { clientWidth, clientHeight } = this.view.body;
    if (this.sweep) drawGrowth(this.plot, this.sweep, clientWidth, clientHeight);
    else this.screen = drawSpace(this.svg, frame, this.camera, clientWidth, clientHeight);
  }

  project(): void {
    const turns = PROJECTIONS[this.projection.value ? Number(this.projection.value) : -1];
    this.camera.reset(false);
    if (turns) [this.camera.yaw, this.camera.pitch] = turns;
    this.paint();
  }

  movePlane(): void {
    this.player.rewind();
    this.paint();
  }

  findPlanes(): void {
    const normal = this.space?.wavefront ?? this.space?.partition;
    this.normal.value = normal?.join(", ") ?? "";
    if (this.space && !normal)
      showNotice("No family of planes is a wavefront or a partition here.");
    this.reload();
  }

  /** A script's matrix multiplies a column of counters, so it is the transpose. */
  async takeMatrix(): Promise<void> {
    const matrix = this.space?.matrix ?? [];
    const rows = matrix.map((_, column) => `[${matrix.map((each) => each[column]).join(" ")}]`);
    const typed = this.matrix.value;
    this.matrix.value = this.normal.value = "";
    if (!(await store.step(`matrix ${this.nest.value} ${rows.join(" ")}`)))
      this.matrix.value = typed;
  }

  async runTask(request: object) {
    const status = await store.startTask("trace", { line: Number(this.nest.value), ...request });
    if (status.error) showNotice("The trace failed.", plain(status.error));
    return status.error || status.cancelled ? undefined : status.result;
  }

  async trace(): Promise<void> {
    const subject = `${store.state.revision} ${this.nest.value}`;
    if (await this.runTask({ window: this.window.value })) this.traced = subject;
    this.start();
  }

  async toggleGrowth(): Promise<void> {
    if (this.sweep) this.sweep = undefined;
    else if (!this.isTraced) this.sweep = await call("sweep", this.pieces);
    else if (!this.space) showNotice("Trace the nest first.");
    else
      this.sweep = (await this.runTask({
        sweep: this.sweepSizes.value || this.sweepSizes.placeholder,
      })) as Sweep | undefined;
    this.paint();
  }

  listen(): void {
    let isDue = false;
    const soon = () => {
      if (!isDue)
        requestAnimationFrame(() => {
          isDue = false;
          this.paint();
        });
      isDue = true;
    };
    const turn = (right: number, down: number) => {
      this.projection.value = "";
      this.camera.turn(right, down);
    };
    const keys: Record<string, () => void> = {
      ArrowLeft: () => turn(-RADIANS_PER_KEY, 0),
      ArrowRight: () => turn(RADIANS_PER_KEY, 0),
      ArrowUp: () => turn(0, -RADIANS_PER_KEY),
      ArrowDown: () => turn(0, RADIANS_PER_KEY),
      "+": () => this.camera.magnify(ZOOM_PER_KEY),
      "-": () => this.camera.magnify(1 / ZOOM_PER_KEY),
    };
    const dragging = drag<SVGSVGElement, unknown>().on(
      "drag",
      ({ dx, dy }: D3DragEvent<SVGSVGElement, unknown, unknown>) => {
        turn(dx * RADIANS_PER_PIXEL, dy * RADIANS_PER_PIXEL);
        soon();
      },
    );
    this.svg
      .attr("tabindex", 0)
      .call(dragging)
      .on(
        "wheel",
        (event: WheelEvent) => {
          event.preventDefault();
          this.camera.magnify(Math.exp(-event.deltaY / 500));
          soon();
        },
        { passive: false },
      )
      .on("keydown", (event: KeyboardEvent) => {
        if (!keys[event.key] || event.ctrlKey) return;
        event.preventDefault();
        keys[event.key]?.();
        soon();
      })
      .on("pointermove", (event: PointerEvent) => {
        const [x, y] = pointer(event);
        const away = (index: number) =>
          Math.hypot((this.screen[index]?.[0] ?? 0) - x, (this.screen[index]?.[1] ?? 0) - y);
        const nearest = least([...this.screen.keys()], away) ?? 0;
        const point = away(nearest) < 10 && this.space?.graph.points[nearest];
        this.tip.textContent = point ? `(${point.join(", ")}), step ${this.steps[nearest]}` : "";
      });
  }
}

export const spaceView = (): View => new SpaceView().view;
