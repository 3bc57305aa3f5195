// Array elements on a circle, and the accesses of one instance as arcs between them.
import { arc, pointRadial, sum } from "d3";
import { call } from "../api";
import { el, fill, labelled, nodeOf, picture, shorten } from "../dom";
import { on } from "../events";
import { numberField, showValue } from "../fields";
import { chip, key, lineKey, lookKeys, STRIDES, seriesColour } from "../palette";
import { NO_REGION, View } from "../panel";
import { isStatement } from "../parts";
import { store } from "../store";
import type { Chords, Moment } from "../types";
import { Player } from "./player";

const [SHADOWS, LABEL_ROOM, MOST_ARRAYS, FEW_MOMENTS] = [3, 78, 16, 1500];
type Touch = Moment["touches"][number];

/** The angle of each element. Every array ends in its ellipsis and a gap. */
function dial(chords: Chords, arrays: number[]) {
  const starts = new Map<number, number>();
  let slots = 0;
  for (const array of arrays) {
    starts.set(array, slots);
    slots += (chords.arrays[array]?.cells.length ?? 0) + 2.5;
  }
  const pitch = (2 * Math.PI) / slots;
  return {
    pitch,
    angle: (array: number, element: number) => ((starts.get(array) ?? 0) + element + 1.25) * pitch,
  };
}

/** As many iterations of each loop as keep the slider usable. */
function usualCount(): number {
  const statements = store.shown.filter(isStatement);
  const isFew = (count: number) => sum(statements, ({ level }) => count ** level) <= FEW_MOMENTS;
  return [4, 3, 2].find(isFew) ?? 1;
}

class ChordsView {
  readonly view = new View("chords", "Accesses");
  readonly svg = picture("The cells that one instance touches");
  readonly player = new Player(() => this.paint());
  readonly strip = el("canvas", { className: "strip", height: 1 });
  readonly caption = el("p", { className: "mono" });
  /** The count is 0 until the user chooses one. */
  readonly window = { skipped: 0, count: 0 };
  readonly fields = {
    skipped: this.field("after the first", "skipped", [0, 1e6]),
    count: this.field("Iterations of each loop", "count", [1, 16]),
  };
  chords: Chords = { arrays: [], moments: [] };

  constructor() {
    const { count, skipped } = this.fields;
    fill(
      this.view.tools,
      ...[count, skipped].map((field) => labelled(field.ariaLabel ?? "", field)),
    );
    this.player.track.append(this.strip);
    fill(this.view.below, this.caption, this.player.element);
    fill(
      this.view.legend,
      el(
        "div",
        { className: "row" },
        key(chip({ colour: "var(--ink)", ink: "", sign: "" }), "written"),
        lineKey(seriesColour(0), "to a cell read"),
        lineKey("var(--rule-strong)", "the instances before"),
        key("… all other cells"),
      ),
      el("div", { className: "row" }, el("b", {}, "Slider"), ...lookKeys(Object.values(STRIDES))),
    );
    this.view.drawWith(
      () => this.load(),
      async () => this.paint(),
    );
    new ResizeObserver(() => this.view.isShown || store.showMoment(undefined)).observe(
      this.view.body,
    );
    on("selection", () => this.view.isShown && this.seekSelection());
  }

  field(name: string, which: "skipped" | "count", range: [number, number]): HTMLInputElement {
    return numberField(name, this.window[which], range, (value) => {
      this.window[which] = value;
      this.view.redraw();
    });
  }

  async load(): Promise<void> {
    this.chords = { arrays: [], moments: [] };
    store.showMoment(undefined);
    if (!store.parts.length) return this.view.say(NO_REGION);
    const { region, sizes, filter } = store;
    const count = this.window.count || usualCount();
    showValue(this.fields.count, count);
    this.chords = await call("chords", {
      region,
      sizes,
      first: filter?.first,
      end: filter?.end,
      ...this.window,
      count,
    });
    const { moments } = this.chords;
    if (!moments.length) return this.view.say("No iteration runs in this window.");
    this.player.last = moments.length - 1;
    this.strip.width = moments.length;
    const context = this.strip.getContext("2d") as CanvasRenderingContext2D;
    for (const [time, { stride }] of moments.entries()) {
      context.fillStyle = STRIDES[stride].colour;
      context.fillRect(time, 0, 1, 1);
    }
    this.view.show(nodeOf(this.svg));
    this.paint();
  }

  seekSelection(): void {
    const part = store.selected;
    const isIn = (moment?: Moment) =>
      part && moment && part.first <= moment.piece && moment.piece < part.end;
    const time = this.chords.moments.findIndex(isIn);
    if (time < 0 || isIn(this.chords.moments[this.player.time])) return;
    this.player.slider.value = String(time);
    this.paint();
  }

  /** All the arrays if they fit, or else those in use about now. */
  arraysShown(recent: Moment[]): number[] {
    if (this.chords.arrays.length <= MOST_ARRAYS) return [...this.chords.arrays.keys()];
    return [
      ...new Set(recent.flatMap((moment) => moment.touches.map((touch) => touch.array))),
    ].sort((a, b) => a - b);
  }

  paint(): void {
    const { moments, arrays } = this.chords;
    const { time } = this.player;
    const now = moments[time];
    if (!now) return;
    const recent = moments.slice(Math.max(time - SHADOWS, 0), time + 1);
    const { clientWidth: width, clientHeight: height } = this.view.body;
    const radius = Math.max(Math.min(width / 2 - LABEL_ROOM, height / 2 - 32), 20);
    const shown = this.arraysShown(recent);
    const { pitch, angle } = dial(this.chords, shown);
    const at = ({ array, element }: Pick<Touch, "array" | "element">, distance = radius) =>
      pointRadial(angle(array, element), distance);
    const root = this.svg
      .attr("width", width)
      .attr("height", height)
      .text("")
      .append("g")
      .attr("transform", `translate(${width / 2},${height / 2})`);
    const size = Math.max(1, Math.min(6, pitch * radius * 0.42));

    for (const moment of recent) {
      const written = moment.touches.find((touch) => touch.writes) ?? moment.touches[0];
      for (const touch of moment.touches) {
        if (!written || touch === written) continue;
        const isSame = touch.array === written.array && touch.element === written.element;
        const side = (offset: number) =>
          pointRadial(angle(touch.array, touch.element) + offset, radius - 50);
        root
          .append("path")
          .attr("class", moment === now ? "chord" : "chord shadow")
          .attr(
            "d",
            `M${at(written)}${isSame ? `C${side(-0.15)} ${side(0.15)}` : "Q0 0"} ${at(touch)}`,
          )
          .style("stroke", moment === now ? seriesColour(touch.array) : "");
      }
    }
    for (const array of shown) {
      const { name, cells, holds_pointers } = arrays[array] as Chords["arrays"][number];
      const band = {
        innerRadius: radius + 10,
        outerRadius: radius + 13,
        startAngle: angle(array, -0.4),
        endAngle: angle(array, cells.length + 0.4),
      };
      const group = root.append("g").attr("class", "array").attr("fill", seriesColour(array));
      group.append("path").attr("d", arc()(band));
      for (const [element, cell] of cells.entries()) {
        const [cx, cy] = at({ array, element });
        group
          .append("circle")
          .attr("cx", cx)
          .attr("cy", cy)
          .attr("r", size)
          .append("title")
          .text(name + cell);
      }
      const [restX, restY] = at({ array, element: cells.length });
      group
        .append("text")
        .attr("class", "ellipsis")
        .attr("x", restX)
        .attr("y", restY - 3)
        .text("…");
      const [x, y] = at({ array, element: cells.length / 2 }, radius + 24);
      const anchor = Math.abs(x) < radius / 4 ? "middle" : x < 0 ? "end" : "start";
      group
        .append("text")
        .attr("class", "title")
        .attr("x", x)
        .attr("y", y)
        .style("text-anchor", anchor)
        .text(shorten(name, 7) + (holds_pointers ? " rows" : ""))
        .append("title")
        .text(name);
    }
    for (const touch of now.touches.filter((each) => each.writes)) {
      const [x, y] = at(touch);
      root
        .append("rect")
        .attr("class", "written")
        .attr("x", x - 7)
        .attr("y", y - 7)
        .attr("width", 14)
        .attr("height", 14);
    }
    const cells = (writes: boolean) =>
      now.touches
        .filter((touch) => touch.writes === writes)
        .map((touch) => `${arrays[touch.array]?.name}${touch.cell}`)
        .filter((cell, index, all) => all.indexOf(cell) === index)
        .join(", ");
    const statement = store.parts.filter(isStatement)[now.piece]?.key;
    this.caption.textContent = `${time + 1}/${moments.length} ${statement}: ${cells(true)} ← ${cells(false) || "no cell"}`;
    this.caption.title = this.caption.textContent;
    store.showMoment(now);
  }
}

export const chordsView = (): View => new ChordsView().view;
