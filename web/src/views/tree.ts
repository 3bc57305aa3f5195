// The loop tree, where most steps are taken.
import { type D3DragEvent, drag, least, select } from "d3";
import { button, choice, el, fill, nodeOf, picture, row } from "../dom";
import { on } from "../events";
import { type MenuItem, openMenu } from "../menu";
import { heat, KINDS, key, lineKey, lookKeys, STRIDES } from "../palette";
import { NO_REGION, View } from "../panel";
import { isLoop, type Part } from "../parts";
import { store } from "../store";
import {
  askLegality,
  dropCommand,
  fuseCommand,
  nestedLoops,
  offersFor,
  siblingsOf,
} from "./gestures";
import { describe } from "./status";
import { drawNode, edgeLook, type Halves, type Metric, RADIUS, WORST } from "./tree-drawing";
import { layOut, type Place } from "./tree-layout";

type Drag = D3DragEvent<SVGGElement, Place, Place>;
const SHORTEST_DRAG = 5;

class Tree {
  readonly view = new View("tree", "Loop tree");
  readonly svg = picture("The loops, as a tree");
  readonly edges = this.svg.append("g");
  readonly layer = this.svg.append("g");
  readonly halves = choice(
    "What a node shows",
    { both: "Both", kind: "Kind", stride: "Stride" },
    () => this.view.redraw(),
  );
  readonly metric = choice("Colour of the edges", { misses: "Misses", cycles: "CPI" }, () =>
    this.view.redraw(),
  );
  readonly steps = button(
    "Steps",
    () => this.offerSteps(store.selected, this.steps),
    "For the selected loop",
  );
  places: Place[] = [];
  drawnStation = -1;
  /** The part whose targets are lit. */
  lit: Part | undefined;
  /** The part that waits for a partner to fuse with. */
  fusing: Part | undefined;
  /** Where the node that is being dragged belongs. */
  dragged: Place | undefined;
  /** From Esc until the button is let go. */
  isDragCancelled = false;

  constructor() {
    fill(this.view.tools, this.halves, this.metric, this.steps);
    this.view.drawWith(() => this.draw());
    on("selection", () => this.mark());
    on("moment", () => this.mark());
    addEventListener("keydown", ({ key }) => {
      if (key !== "Escape") return;
      this.isDragCancelled = this.dragged !== undefined;
      this.putBack();
      this.stopFusing();
    });
  }

  get nodes() {
    return this.layer.selectAll<SVGGElement, Place>(".node");
  }

  draw(): void {
    this.drawLegend();
    if (!store.parts.length) {
      this.view.say(NO_REGION);
      return;
    }
    const { clientWidth, clientHeight } = this.view.body;
    const { places, width, height } = layOut(store.shown, {
      width: clientWidth,
      height: clientHeight,
    });
    this.places = places;
    this.view.show(nodeOf(this.svg.attr("width", width).attr("height", height)));
    this.drawEdges();
    const halves = this.halves.value as Halves;
    this.nodes
      .data(places, (place) => place.part.key)
      .join((enter) => this.listen(enter.append("g")))
      .attr("class", ({ part }) => `node ${part.node.type}`)
      .attr("data-label", ({ part }) => part.key)
      .attr("aria-label", ({ part }) => describe(part).replaceAll("`", ""))
      .attr("transform", ({ x, y }) => `translate(${x},${y})`)
      .each(({ part }, index, all) => {
        const group = select(all[index] as SVGGElement);
        drawNode(group, part, halves);
        group.append("title").text(describe(part).replaceAll("`", ""));
      });
    // A redraw may come at any time, as when the default line arrives.
    const fusing = store.shown.find((part) => part.key === this.fusing?.key);
    if (fusing && this.drawnStation === store.station.id) this.startFusing(fusing);
    else this.stopFusing();
    this.drawnStation = store.station.id;
    this.mark();
  }

  drawEdges(): void {
    const edges = this.places.map((place) => ({
      place,
      ...edgeLook(place.part, this.metric.value as Metric),
    }));
    edges.sort((a, b) => b.width - a.width); // where they share a track, each still shows
    this.edges
      .selectAll("path")
      .data(edges)
      .join("path")
      .attr("class", "branch")
      .attr("data-label", ({ place }) => place.part.key)
      .attr("d", ({ place }) => place.edge)
      .style("stroke", (edge) => edge.colour)
      .style("stroke-width", (edge) => edge.width)
      .selectAll("title")
      .data((edge) => [edge.texts.join(", ") || "not measured"])
      .join("title")
      .text(String);
    // The figures stand once for each chain of loops, at its top.
    const tops = edges.filter(
      ({ place: { part } }) => isLoop(part) && part.parent?.children.length !== 1,
    );
    this.edges
      .selectAll("text")
      .data(tops.flatMap((top) => top.texts.map((text, line) => ({ ...top, text, line }))))
      .join("text")
      .attr("class", "figures")
      .attr("x", ({ place }) => place.figuresX)
      .attr("y", ({ place, line }) => place.y - 6 + 13 * line)
      .text(({ text }) => text);
  }

  drawLegend(): void {
    const { parallel, reduction, sequential } = KINDS;
    const measured = store.station.measured;
    const isMisses = this.metric.value === "misses";
    const source = !isMisses ? "" : measured?.counters === "simulated" ? ", simulated" : "";
    const keys = (name: string, ...each: HTMLElement[]) => row(el("b", {}, name), ...each);
    this.metric.hidden = !measured?.current;
    fill(
      this.view.legend,
      this.halves.value !== "stride" &&
        keys("Kind", ...lookKeys([parallel, reduction, sequential])),
      this.halves.value !== "kind" && keys("Stride", ...lookKeys(Object.values(STRIDES))),
      measured?.current &&
        keys(
          "Edge",
          key("width: share of time"),
          key(isMisses ? `L1 misses${source}:` : "cycles per instruction:"),
          lineKey(heat(0), "0"),
          lineKey(heat(1), isMisses ? `${WORST.misses * 100}%+` : `${WORST.cycles}+`),
          lineKey("var(--rule-strong)", "not measured"),
        ),
    );
  }

  mark(): void {
    const { moment, selected, culprits } = store;
    const isRunning = (part: Part) =>
      moment && part.first <= moment.piece && moment.piece < part.end;
    this.steps.disabled = !selected;
    // The counters take the figures' place.
    this.edges.selectAll("text").attr("display", moment ? "none" : null);
    this.nodes
      .classed("selected", ({ part }) => part === selected)
      .classed("culprit", ({ part }) => culprits.includes(part.node.label))
      .classed("idle", ({ part }) => Boolean(moment) && !isRunning(part))
      .select(".counter")
      .text(({ part }) =>
        isLoop(part) && isRunning(part) ? (moment?.counters[part.level] ?? "") : "",
      );
    if (!this.dragged)
      this.layer
        .select<SVGGElement>(".selected")
        .node()
        ?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /** Lights each target for which the core accepts the command. */
  light(
    part: Part | undefined,
    targets: Part[] = [],
    command: typeof dropCommand = dropCommand,
  ): void {
    this.lit = part;
    this.nodes.classed("legal", false);
    if (!part) return;
    askLegality(
      targets.map((target) => command(part, target) ?? ""),
      () => this.lit === part && (command === fuseCommand) === (this.fusing === part),
      (index, isLegal) =>
        this.nodes.filter((place) => place.part === targets[index]).classed("legal", isLegal),
    );
  }

  hover(part: Part | undefined): void {
    if (!this.fusing && !this.dragged && part !== this.lit)
      this.light(part, part && [...nestedLoops(part), ...siblingsOf(part)]);
  }

  startFusing(part: Part): void {
    this.fusing = part;
    fill(
      this.view.below,
      el(
        "p",
        { className: "prompt hint" },
        `Click a lit loop to fuse it with ${part.key}. Esc cancels.`,
      ),
    );
    this.light(part, siblingsOf(part).filter(isLoop), fuseCommand);
  }

  stopFusing(): void {
    this.fusing = undefined;
    fill(this.view.below);
    this.light(undefined);
  }

  press(part: Part): void {
    const first = this.fusing;
    if (first) this.stopFusing();
    if (first && first !== part) store.step(fuseCommand(first, part));
    else store.select(part.key);
  }

  offerSteps(part: Part | undefined, anchor: Element): void {
    if (!part) return;
    store.select(part.key);
    const offers = offersFor(part);
    const items = offers.map(
      ({ text, command }): MenuItem => ({ text, detail: command, act: () => store.step(command) }),
    );
    const mayFuse = isLoop(part) && siblingsOf(part).some(isLoop);
    if (mayFuse) items.unshift({ text: "Fuse with…", act: () => this.startFusing(part) });
    const buttons = openMenu(
      anchor,
      `${part.key}: a struck-out step says why it is refused`,
      items,
    );
    askLegality(
      offers.map((offer) => offer.command),
      () => Boolean(buttons[0]?.offsetParent),
      (index, isLegal) => buttons[index + Number(mayFuse)]?.classList.toggle("refused", !isLegal),
    );
  }

  targetAt({ x, y, subject }: Drag): Place | undefined {
    const away = (place: Place) => Math.hypot(place.x - x, place.y - y);
    const nearest = least(this.places, away) as Place;
    return away(nearest) < 2 * RADIUS && dropCommand(subject.part, nearest.part)
      ? nearest
      : undefined;
  }

  drag(node: SVGGElement, event: Drag): void {
    const { x, y, subject } = event;
    if (this.isDragCancelled) return;
    if (Math.hypot(x - subject.x, y - subject.y) > SHORTEST_DRAG) this.dragged = subject;
    if (!this.dragged) return;
    const target = this.targetAt(event);
    select(node).classed("dragged", true).attr("transform", `translate(${x},${y})`);
    this.nodes.classed("aimed", (place) => place === target);
  }

  putBack(): void {
    this.dragged = undefined;
    this.nodes
      .classed("dragged aimed", false)
      .attr("transform", ({ x, y }) => `translate(${x},${y})`);
  }

  drop(event: Drag): void {
    this.isDragCancelled = false;
    if (!this.dragged) return;
    const target = this.targetAt(event);
    this.putBack();
    this.light(undefined);
    if (target) store.step(dropCommand(event.subject.part, target.part) ?? "");
  }

  listen(nodes: Tree["nodes"]): Tree["nodes"] {
    const elementOf = (place: Place) =>
      this.nodes.filter((other) => other.part.key === place.part.key).node() as SVGGElement;
    const dragging = drag<SVGGElement, Place, Place>()
      .clickDistance(SHORTEST_DRAG)
      .on("drag", (event: Drag) => this.drag(elementOf(event.subject), event))
      .on("end", (event: Drag) => this.drop(event));
    return nodes
      .attr("role", "button")
      .call(dragging)
      .on("pointerenter focus", (_, { part }) => this.hover(part))
      .on("pointerleave blur", () => this.hover(undefined))
      .on("click", (_, { part }) => this.press(part))
      .on("contextmenu", (event: MouseEvent, place) => {
        event.preventDefault();
        // Letting go of the button would dismiss a menu that is open already.
        const open = () => this.offerSteps(place.part, elementOf(place));
        if (event.buttons) addEventListener("pointerup", () => setTimeout(open), { once: true });
        else open();
      })
      .on("keydown", (event: KeyboardEvent, place) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        if (event.key === " " || this.fusing) this.press(place.part);
        else this.offerSteps(place.part, elementOf(place));
      });
  }
}

export const treeView = (): View => new Tree().view;
