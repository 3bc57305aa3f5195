// A slider for each tiled loop, and how much of each cache the tile fills.
import { arc, format, minIndex } from "d3";
import { call, coalesced, glance } from "../api";
import { button, bytesText, el, fill, nodeOf, picture, pressable, shorten } from "../dom";
import { on } from "../events";
import { keepChildren, numberField, setValue, showNumbers, showValue } from "../fields";
import { key, lineKey, seriesColour } from "../palette";
import { NO_REGION, View } from "../panel";
import { isLoop, loopTitle, type Part, partsOf } from "../parts";
import { type Step, store } from "../store";
import type { Footprints, Loop } from "../types";

const [ROW, INDENT, CONTROLS, LARGEST_TILE] = [62, 14, 170, 1 << 20];
const WIDEST_GAUGES = 340;
const STOPS = [2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 1024, 2048, 4096];

/** Changes the step that made the tiles, if that was the last; otherwise adds one. */
function resizing(label: string, size: number): Step {
  const { command } = store.station;
  const before = new Set(partsOf(store.state.scene?.previous ?? []).map((old) => old.key));
  const made = store.parts.filter(isLoop).filter((each) => each.node.tile && !before.has(each.key));
  const place = made.findIndex((each) => each.key === label);
  const words = command.split(" ");
  if (
    /^(tile|strip-mine) \S+( \d+)+$/.test(command) &&
    words[2 + place] === String(made[place]?.node.tile)
  )
    return { command: words.with(2 + place, String(size)).join(" "), amends: true };
  const own = `tile-size ${label} `;
  return { command: own + size, amends: command.startsWith(own) };
}

const nearestStop = (size: number) => minIndex(STOPS, (stop) => Math.abs(Math.log(stop / size)));

class Tiles {
  readonly view = new View("tiles", "Tiles");
  readonly svg = picture("How much of each cache a tile fills");
  readonly controls = el("div", { className: "sliders" });
  readonly sheet = el("div", { className: "sheet" }, nodeOf(this.svg), this.controls);
  readonly caption = el("span", { className: "caption" });
  readonly sizes = el("span", { className: "row" });
  rows: Part<Loop>[] = [];
  trial = "";

  /** Shows the size under the slider before it is let go. */
  readonly preview = coalesced(async () => {
    const answer = await glance("tiles", {
      region: store.region,
      sizes: store.sizes,
      command: this.trial,
    });
    if (answer && !("refusal" in answer)) this.paint(answer);
  });

  constructor() {
    fill(this.view.tools, this.caption, this.sizes);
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
    const sizes = Object.entries(footprints.sizes);
    this.caption.textContent = `Data that a tile in the middle touches${sizes.length ? ", when" : ""}`;
    showNumbers(
      this.sizes,
      sizes.map(([name, value]) => ({
        key: name,
        name,
        value,
        range: [-1e6, 1e6],
        set: (size) => {
          store.sizes[name] = size;
          store.refresh();
        },
      })),
    );
    this.showControls();
    this.view.show(this.sheet);
    this.paint(footprints);
  }

  showControls(): void {
    const labels = this.rows.map((part) => part.key);
    const controls = keepChildren(this.controls, labels, (label) => this.control(label));
    for (const [index, { node }] of this.rows.entries())
      for (const input of controls[index]?.querySelectorAll("input") ?? []) {
        input.hidden = !node.tile;
        showValue(input, input.type === "range" ? nearestStop(node.tile || 1) : node.tile);
      }
  }

  control(label: string): HTMLElement {
    const commit = async (size: number) =>
      (await store.step(() => resizing(label, size))) || this.view.redraw();
    const field = numberField(`Size of ${label}`, 0, [2, LARGEST_TILE], commit);
    const slider = el("input", {
      type: "range",
      max: String(STOPS.length - 1),
      ariaLabel: `Slider of ${label}`,
    });
    const size = () => STOPS[slider.valueAsNumber] ?? 0;
    slider.oninput = () => {
      setValue(field, size());
      this.trial = `tile-size ${label} ${size()}`;
      this.preview();
    };
    slider.onchange = () => commit(size());
    return el("div", {}, slider, field);
  }

  paint({ bytes, caches }: Footprints): void {
    const shallowest = Math.min(...this.rows.map((part) => part.level));
    const indent = this.view.body.clientWidth < CONTROLS + WIDEST_GAUGES ? 0 : INDENT;
    const xOf = (part: Part) => 36 + Math.min(part.level - shallowest, 7) * indent;
    this.svg
      .attr("width", Math.min(this.view.body.clientWidth - CONTROLS, WIDEST_GAUGES))
      .attr("height", this.rows.length * ROW);
    const rows = this.svg
      .selectAll<SVGGElement, Part<Loop>>("g")
      .data(this.rows)
      .join("g")
      .text("")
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
      shorten(`${key} ${node.tile ? `of ${node.tile}` : loopTitle(node)}`, 28),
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
