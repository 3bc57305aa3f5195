// Every region of the file as an icicle of its loops. A click filters the other views.
import { button, fill, nodeOf, picture, pressable, shorten } from "../dom";
import { on } from "../events";
import { chip, key } from "../palette";
import { View } from "../panel";
import { holds, isLoop, loopTitle, type Part, partsOf } from "../parts";
import { store } from "../store";
import type { Extent } from "../types";
import { offerSharing, sharedAt } from "./sharing";

const [HEADER, GAP, MARGIN, NARROWEST_REGION, NARROWEST_PIECE, UNMODELLED] = [20, 6, 4, 84, 3, 18];

interface Cell {
  region: number;
  part?: Part;
  reason?: string;
  line: number;
  text: string;
  box: [x: number, y: number, width: number, height: number];
}

function layOut(width: number, height: number): Cell[] {
  const { regions = [], left = [] } = store.session.document ?? {};
  const entries: (Extent & { region: number; parts: Part[]; reason?: string })[] = [
    ...regions.map((extent, region) => ({
      ...extent,
      region,
      parts: partsOf(store.state.outlines[region] ?? []),
    })),
    ...left.map((extent) => ({ ...extent, region: -1, parts: [] })),
  ].sort((a, b) => a.line - b.line);
  const pieces = entries.map(({ parts }) => parts.at(-1)?.end ?? 0);
  const spare =
    width -
    2 * MARGIN +
    GAP -
    entries.length * GAP -
    regions.length * NARROWEST_REGION -
    left.length * UNMODELLED;
  const total = Math.max(
    1,
    pieces.reduce((a, b) => a + b, 0),
  );
  let x = MARGIN;
  return entries.flatMap(({ region, parts, reason, ...extent }, index) => {
    const count = pieces[index] ?? 0;
    const own = Math.max(
      (reason ? UNMODELLED : NARROWEST_REGION) + (Math.max(spare, 0) * count) / total,
      count * NARROWEST_PIECE,
    );
    const row = Math.min(
      HEADER,
      (height - HEADER - 2 * MARGIN) / Math.max(...parts.map((p) => p.level + 1), 1),
    );
    const start = x;
    x += own + GAP;
    const text = `${extent.function}:${extent.line}`;
    const cells = parts.map(
      (part): Cell => ({
        region,
        part,
        line: part.node.line,
        text: isLoop(part) ? loopTitle(part.node) : part.node.label,
        box: [
          start + (own * part.first) / count,
          MARGIN + HEADER + row * part.level,
          (own * (part.end - part.first)) / count,
          row,
        ],
      }),
    );
    return [
      { region, reason, line: extent.line, text, box: [start, MARGIN, own, HEADER] },
      ...cells,
    ];
  });
}

const isShared = ({ part, reason, line }: Cell) =>
  Boolean((reason || (part && isLoop(part))) && sharedAt(line));

function classOf(cell: Cell): string {
  const { region, part, reason } = cell;
  const { filter, selected } = store;
  const isShown = region === store.region && (!filter || (part && holds(filter, part)));
  return [
    "cell",
    reason ? "left" : part ? part.node.type : "region",
    isShown ? "shown" : "",
    isShared(cell) ? "shared" : "",
    region === store.region && part && part.key === selected?.key ? "selected" : "",
  ].join(" ");
}

export function overviewView(): View {
  const view = new View("overview", "Overview");
  const svg = picture("The regions of the file");
  const all = button("Show all", () => store.focus(store.region), "Take off the filter");
  fill(view.tools, all);
  fill(
    view.legend,
    key(chip({ colour: "var(--tint)", ink: "", sign: "" }), "shown"),
    key(chip({ colour: "var(--well)", ink: "", sign: "" }), "hidden"),
    key(chip({ colour: "none", ink: "var(--faint)", sign: "?" }), "not modelled"),
    key(chip({ colour: "var(--accent)", ink: "var(--paper)", sign: "∥" }), "shared"),
  );
  const choose = ({ region, part, reason, line, text }: Cell) => {
    if (reason) return offerSharing(line, `\`${text}\` is ${reason}`);
    return store.focus(region, part?.key === store.filter?.key ? undefined : part?.key);
  };
  let scrolledTo = -1;
  view.drawWith(() => {
    const cells = layOut(view.body.clientWidth, view.body.clientHeight);
    all.hidden = !store.filter;
    if (!cells.length) return view.say("This file has no loops.");
    view.show(nodeOf(svg));
    svg
      .attr("width", Math.floor(Math.max(...cells.map(({ box }) => box[0] + box[2])) + MARGIN - 1))
      .attr("height", view.body.clientHeight);
    const groups = svg
      .selectAll<SVGGElement, Cell>("g")
      .data(cells)
      .join((enter) => {
        const group = enter.append("g");
        for (const tag of ["rect", "text", "title"]) group.append(tag);
        return group;
      })
      .attr("class", classOf)
      .attr("data-label", ({ part, text }) => part?.key ?? text)
      .attr("transform", ({ box }) => `translate(${box[0]},${box[1]})`)
      .call(pressable, choose);
    groups
      .select("rect")
      .attr("width", ({ box }) => box[2])
      .attr("height", ({ box }) => box[3]);
    groups
      .select("text")
      .attr("x", ({ box }) => box[2] / 2)
      .attr("y", ({ box }) => box[3] / 2)
      .style("font-size", ({ box }) => `${Math.min(box[3] - 1, 11)}px`)
      .text(({ text, reason, line, box }) => {
        if (reason) return sharedAt(line) ? "∥" : "?";
        return box[2] < 24 || box[3] < 10 ? "" : shorten(text, Math.floor(box[2] / 7));
      });
    groups.select("title").text((cell) => {
      const outcome = isShared(cell) ? sharedAt(cell.line)?.outcome : cell.reason;
      return `${cell.part?.key ?? ""} ${cell.text} ${outcome ?? ""}`;
    });
    if (scrolledTo !== store.region)
      view.body.querySelector(".shown")?.scrollIntoView({ inline: "nearest" });
    scrolledTo = store.region;
  });
  on("selection", () => svg.selectAll<SVGGElement, Cell>("g").attr("class", classOf));
  return view;
}
