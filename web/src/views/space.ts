// The iteration space in three dimensions, from the model or from a trace.
import { easeCubicInOut, least, pointer, timer } from "d3";
import { busy, call, plain, whenIdle } from "../api";
import {
  button,
  choice,
  counted,
  el,
  fill,
  labelled,
  nodeOf,
  picture,
  prose,
  row,
  setOptions,
} from "../dom";
import { on } from "../events";
import { type NumberSetting, numberField, showNumbers, textField } from "../fields";
import { showNotice } from "../notice";
import { dependenceKeys, key } from "../palette";
import { View } from "../panel";
import { holds, isLoop, type Part } from "../parts";
import { store } from "../store";
import type { Sizes, Space, Sweep } from "../types";
import { Camera, PROJECTIONS, type Triple } from "./camera";
import { drawGrowth, growthKeys } from "./growth";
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
import { Tracing } from "./space-tracing";
import { letTurn } from "./space-turning";
import { equation, planeVerdict, summary } from "./space-words";

const [MOST_ITERATIONS, MOST_ANIMATED, MORPH_MILLISECONDS] = [20000, 3000, 700];
const ROOMY = matchMedia("(min-height: 840px)");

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
  readonly tracing = new Tracing(
    this.view,
    () => this.nest.value,
    () => this.start(),
  );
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
  readonly more = button(
    "More",
    () => this.showMore(this.extras.hidden !== false),
    "Axes, colours, edges and the matrix",
  );
  readonly extras = el("div", { className: "extras" });
  readonly words = el("div", { className: "words" });
  readonly tip = el("span", { className: "key tip" });

  space: Space | undefined;
  sweep: Sweep | undefined;
  sizes: Sizes = {};
  span = 5;
  /** The text and the region that `sizes` are for. */
  subject = "";
  positions: Triple[] = [];
  screen: Triple[] = [];
  steps: number[] = [];
  offsets: number[] = [];

  constructor() {
    const find = button(
      "Find",
      () => busy(() => this.findPlanes(), false),
      "Find planes that give parallelism",
    );
    this.matrix.className = "grow";
    this.player.element.prepend(this.order);
    const { window, tracer, sizes } = this.tracing;
    fill(
      this.extras,
      row(...this.axes, this.projection, this.colouring, this.tile, this.kind, this.array),
      row(this.crossing, el("span", {}, "Matrix"), this.matrix, this.adopt, sizes),
    );
    fill(
      this.view.tools,
      row(this.origin, this.nest, this.sizeFields, window, tracer),
      row(labelled("Planes", this.normal), find, this.offset, this.growth, this.more),
      this.extras,
    );
    fill(this.view.below, this.words, this.player.element);
    this.showMore(ROOMY.matches);
    ROOMY.onchange = () => this.showMore(ROOMY.matches);
    this.drawLegend();
    this.view.drawWith(
      () => this.load(),
      async () => this.paint(),
    );
    on("selection", () => this.followSelection());
    const freeView = () => {
      this.projection.value = "";
    };
    letTurn(this.svg, this.camera, freeView, this.repaint);
    this.svg.on("pointermove", (event: PointerEvent) => this.pointAt(pointer(event)));
  }

  showMore(isShown: boolean): void {
    this.extras.hidden = !isShown;
    this.more.ariaPressed = String(isShown);
  }

  drawLegend(): void {
    const tenses = ["■ past", "◉ present, or on the plane", "○ future"].map((text) => key(text));
    fill(
      this.view.legend,
      ...(this.sweep ? growthKeys() : [...dependenceKeys(), ...tenses, this.tip]),
    );
    this.view.below.hidden = Boolean(this.sweep) || !this.space;
    this.growth.ariaPressed = String(Boolean(this.sweep));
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
      // The model may hold only the inner loops of the nest that needs a trace.
      const nests = verdicts.filter((loop) => !loop.depth && line && loop.line <= line);
      const traced = wanted ? line : nests.pop()?.line;
      this.nest.value = !this.isTraced
        ? (wanted?.key ?? "")
        : String(traced || (loops[0]?.[0] ?? ""));
    }
    this.sizeFields.hidden = this.isTraced;
    const { window, tracer, sizes } = this.tracing;
    window.hidden = tracer.hidden = sizes.hidden = !this.isTraced;
  }

  async load(): Promise<void> {
    const before = this.space;
    const earlier = this.positions;
    await this.offerNests();
    const subject = `${store.state.revision} ${store.region}`;
    if (subject !== this.subject) [this.subject, this.sizes] = [subject, {}];
    const trace = this.isTraced ? this.tracing.id : undefined;
    const lose = () => {
      this.space = undefined;
      this.adopt.hidden = true;
      this.drawLegend();
    };
    if (this.isTraced && (!trace || this.tracing.isRunning)) {
      lose();
      return this.tracing.explain();
    }
    const { sizes, span, pieces } = this;
    const request = { trace, sizes, span, plane: this.normal.value, matrix: this.matrix.value };
    const space = await call("space", { ...pieces, ...request }).catch((error) => {
      lose();
      throw error;
    });
    if (this.sweep && !this.isTraced) this.sweep = await call("sweep", pieces);
    this.space = space;
    this.positions = [];
    this.offerSizes(space);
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

  offerSizes({ sizes = {}, longest_cuttable }: Space): void {
    const setting = (
      name: string,
      value: number,
      least: number,
      set: (size: number) => object,
    ) => ({
      key: name,
      name,
      value,
      range: [least, MOST_ITERATIONS] as [number, number],
      set: (size: number) => set(size) && this.reload(),
    });
    const settings: NumberSetting[] = Object.entries(sizes).map(([name, value]) =>
      setting(name, value, -MOST_ITERATIONS, (size) => Object.assign(this.sizes, { [name]: size })),
    );
    if (longest_cuttable)
      settings.push(
        setting("at most", Math.min(this.span, longest_cuttable), 1, (span) =>
          Object.assign(this, { span }),
        ),
      );
    showNumbers(this.sizeFields, settings);
  }

  offerChoices(space: Space, before: Space | undefined): void {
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
      line("summary", summary(space, this.span) + sampled),
      line("verdict", (plane ?? "") + planeVerdict(space, this.span)),
      line("problem", plain(space.matrix_problem ?? "")),
      line(
        "clock",
        choices.time
          ? `Step ${choices.time} of ${this.player.last}: ${counted(present, "iteration")}`
          : "",
      ),
    );
    this.tile.hidden = choices.colouring !== "tile" || tileAxes(space).length > 0;
    this.drawLegend();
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

  async findPlanes(): Promise<void> {
    await whenIdle();
    const normal = this.space?.wavefront ?? this.space?.partition;
    this.normal.value = normal?.join(", ") ?? "";
    if (this.space && !normal)
      showNotice("No family of planes is a wavefront or a partition here.");
    this.reload();
  }

  async takeMatrix(): Promise<void> {
    const typed = this.matrix.value;
    const { command } = await call("matrix", { ...this.pieces, matrix: typed });
    this.matrix.value = this.normal.value = "";
    if (!(await store.step(command))) this.matrix.value = typed;
  }

  async toggleGrowth(): Promise<void> {
    if (this.sweep) this.sweep = undefined;
    else if (!this.isTraced) this.sweep = await call("sweep", this.pieces);
    else if (!this.space) showNotice("Trace the nest first.");
    else {
      this.showMore(true); // the sizes are there
      this.sweep = await this.tracing.sweep();
    }
    this.paint();
  }

  pointAt([x, y]: [number, number]): void {
    const away = (index: number) =>
      Math.hypot((this.screen[index]?.[0] ?? 0) - x, (this.screen[index]?.[1] ?? 0) - y);
    const nearest = least([...this.screen.keys()], away) ?? 0;
    const point = away(nearest) < 10 && this.space?.graph.points[nearest];
    this.tip.textContent = point ? `(${point.join(", ")}), step ${this.steps[nearest]}` : "";
  }
}

export const spaceView = (): View => new SpaceView().view;
