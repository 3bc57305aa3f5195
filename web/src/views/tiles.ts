// A slider for each tiled loop, and how much of each cache the tile fills.
import { arc, format } from "d3";
import { call, coalesced } from "../api";
import {
  button,
  bytesText,
  el,
  fill,
  labelled,
  nodeOf,
  numberField,
  picture,
  pressable,
  shorten,
} from "../dom";
import { key, lineKey, seriesColour } from "../palette";
import { NO_REGION, View } from "../panel";
import { isLoop, loopTitle, type Part, partsOf } from "../parts";
import { on, store } from "../store";
import type { Footprints, Loop } from "../types";

const [ROW, INDENT, CONTROLS, LARGEST_TILE] = [62, 14, 230, 1 << 20];
const STOPS = [2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 1024, 2048, 4096];

/** Changes the step that made the tiles, if that was the last; otherwise adds one. */
function resizing(part: Part<Loop>, size: number) {
  const { command, parent } = store.station;
  const before = new Set(partsOf(store.state.scene?.previous ?? []).map((old) => old.key));
  const made = store.parts.filter(
    (each) => isLoop(each) && each.node.tile && !before.has(each.key),
  );
  const words = command.split(" ");
  const own = `tile-size ${part.key} `;
  if (
    /^(tile|strip-mine) \S+( \d+)+$/.test(command) &&
    words[2 + made.indexOf(part)] === String(part.node.tile)
  ) {
    words[2 + made.indexOf(part)] = String(size);
    return store.step(words.join(" "), { station: parent, amends: true });
  }
  return store.step(own + size, command.startsWith(own) ? { station: parent, amends: true } : {});
}

class Tiles {
  readonly view = new View("tiles", "Tiles");
  readonly svg = picture("How much of each cache a tile fills");
  readonly controls = el("div", { className: "sliders" });
  readonly sheet = el("div", { className: "sheet" }, nodeOf(this.svg), this.controls);
  rows: Part<Loop>[] = [];
  trial = "";

  /** Shows the size under the slider before it is let go. */
  readonly preview = coalesced(async () => {
    const answer = await call("tiles", {
      region: store.region,
      sizes: store.sizes,
      command: this.trial,
    });
    if (!("refusal" in answer)) this.paint(answer);
  });

  constructor() {
    this.view.drawWith(() => this.load());
    on("selection", () => this.mark());
  }

  async load(): Promise<void> {
    if (!store.parts.length) return this.view.say(NO_REGION);
    const footprints = await call("tiles", { region: store.region, sizes: store.sizes });
    if ("refusal" in footprints) return;
    this.rows = store.shown.filter(isLoop).filter((part) => part.key in footprints.bytes);
    const caches = footprints.caches.map((bytes, level) =>
      lineKey(
        seriesColour(level),
        `L${level + 1} ${bytes ? bytesText(bytes) : "unknown"}, ${["inner", "middle", "outer"][level]}`,
      ),
    );
    fill(this.view.legend, ...caches, key("A closed ring is a full cache."));
    this.view.tools.hidden = !this.rows.length;
    if (!this.rows.length)
      return this.view.say(
        "No loop is tiled here. Tiles make loops work on blocks of data that fit in a cache.",
        button("Tile every nest", () => store.step("tiling")),
      );
    const sizes = Object.entries(footprints.sizes).map(([name, value]) =>
      labelled(
        `${name} =`,
        numberField(name, value, [-1e6, 1e6], (size) => {
          store.sizes[name] = size;
          store.refresh();
        }),
      ),
    );
    fill(
      this.view.tools,
      el("span", {}, `Data that a tile in the middle touches${sizes.length ? ", when" : ""}`),
      ...sizes,
    );
    const focused = document.activeElement?.ariaLabel;
    fill(this.controls, ...this.rows.map((part) => this.control(part)));
    this.view.show(this.sheet);
    [...this.controls.querySelectorAll("input")]
      .find((input) => input.ariaLabel === focused)
      ?.focus();
    this.paint(footprints);
  }

  control(part: Part<Loop>): HTMLElement {
    const { tile } = part.node;
    if (!tile) return el("div");
    const stops = [...new Set([...STOPS, tile])].sort((a, b) => a - b);
    const commit = async (size: number) => (await resizing(part, size)) || this.view.redraw();
    const field = numberField(`Size of ${part.key}`, tile, [2, LARGEST_TILE], commit);
    const slider = el("input", {
      type: "range",
      max: String(stops.length - 1),
      ariaLabel: `Slider of ${part.key}`,
    });
    slider.value = String(stops.indexOf(tile));
    slider.oninput = () => {
      field.value = String(stops[slider.valueAsNumber]);
      this.trial = `tile-size ${part.key} ${field.value}`;
      this.preview();
    };
    slider.onchange = () => commit(field.valueAsNumber);
    return el("div", {}, slider, field);
  }

  paint({ bytes, caches }: Footprints): void {
    const shallowest = Math.min(...this.rows.map((part) => part.level));
    const xOf = (part: Part) => 36 + Math.min(part.level - shallowest, 7) * INDENT;
    this.svg
      .attr("width", Math.max(this.view.body.clientWidth - CONTROLS, 370))
      .attr("height", this.rows.length * ROW)
      .text("");
    const rows = this.svg
      .selectAll<SVGGElement, Part<Loop>>("g")
      .data(this.rows)
      .join("g")
      .attr("class", "gauge")
      .attr("data-label", (part) => part.key)
      .attr("transform", (part, index) => `translate(${xOf(part)},${(index + 0.5) * ROW})`)
      .call(pressable, (part: Part) => store.select(part.key));
    const share = (part: Part, level: number) =>
      caches[level] ? (bytes[part.key] ?? 0) / caches[level] : 0;
    rows.append("circle").attr("class", "halo").attr("r", 28);
    for (const level of caches.keys()) {
      const ring = (turn: number) =>
        arc()({
          innerRadius: 7 + 6 * level,
          outerRadius: 12 + 6 * level,
          startAngle: 0,
          endAngle: 2 * Math.PI * Math.min(turn, 1),
        });
      rows.append("path").attr("class", "ring").attr("d", ring(1));
      rows
        .append("path")
        .attr("class", "filled")
        .attr("fill", seriesColour(level))
        .attr("d", (part) => ring(share(part, level)));
    }
    const percent = (value: number) =>
      value > 1 ? "over" : format(value < 0.1 ? ".1%" : ".0%")(value);
    const line = (className: string, y: number, text: (part: Part<Loop>) => string) =>
      rows.append("text").attr("class", className).attr("x", 36).attr("y", y).text(text);
    line("title", -15, ({ key, node }) =>
      shorten(`${key} ${node.tile ? "" : loopTitle(node)}`, 28),
    );
    line(
      "bytes",
      0,
      (part) => `${bytesText(bytes[part.key] ?? 0)} in ${part.node.tile ? "a tile" : "one run"}`,
    );
    line("remark", 15, (part) =>
      caches
        .flatMap((size, level) => (size ? [`L${level + 1} ${percent(share(part, level))}`] : []))
        .join(" · "),
    );
    this.mark();
  }

  mark(): void {
    this.svg
      .selectAll<SVGGElement, Part>("g")
      .classed("selected", (part) => part === store.selected);
  }
}

export const tilesView = (): View => new Tiles().view;
