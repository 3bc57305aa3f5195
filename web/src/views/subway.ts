// The history as a subway map: a station for each step, and a line for each branch.
import { group } from "d3";
import { button, el, fill, nodeOf, picture, pressable, secondsText, shorten } from "../dom";
import { openMenu } from "../menu";
import { key, lineKey, seriesColour } from "../palette";
import { View } from "../panel";
import { isDefault, store } from "../store";
import type { Station } from "../types";

const [LANE, LEFT, TOP, LETTER, GAP, LONGEST_NAME] = [43, 42, 24, 6.3, 12, 22];

interface Stop {
  station: Station;
  from: Stop | undefined;
  lane: number;
  x: number;
  y: number;
  colour: string;
  endsDefault: boolean;
}

/** Half the room for a station's name, or for its time. */
const reach = ({ command }: Station) =>
  (Math.max(Math.min(command.length, LONGEST_NAME), 10) * LETTER + GAP) / 2;

/** A station's first successor stays on its line; each other one starts a lane of its own. */
function layOut(stations: Station[]): Stop[] {
  const successors = group(stations, (station) => station.parent);
  const stops: Stop[] = [];
  let lanes = 0;
  const visit = (station: Station, from: Stop | undefined, lane: number) => {
    const next = [...(successors.get(station.id) ?? [])];
    const kin = next.find((other) => isDefault(other) === isDefault(station));
    const colour = isDefault(station) ? "var(--faint)" : seriesColour(lane);
    const [x, y] = [
      from
        ? from.x + reach(from.station) + reach(station) + (lane === from.lane ? 0 : 2 * GAP)
        : LEFT,
      TOP + lane * LANE,
    ];
    const stop = { station, from, lane, x, y, colour, endsDefault: isDefault(station) && !kin };
    stops.push(stop);
    if (kin) visit(kin, stop, lane);
    next.sort((a, b) => Number(isDefault(a)) - Number(isDefault(b)));
    for (const other of next) if (other !== kin) visit(other, stop, ++lanes);
  };
  if (stations[0]) visit(stations[0], undefined, 0);
  return stops;
}

function track({ from, x, y }: Stop): string {
  if (!from) return "";
  const bend = from.x + reach(from.station);
  return from.y === y
    ? `M${from.x} ${y}H${x}`
    : `M${from.x} ${from.y}H${bend - 10}q10 0 10 10V${y - 10}q0 10 10 10H${x}`;
}

/** Every run also times the original and the default. */
function timeText({ station, endsDefault }: Stop): string {
  const latest = store.state.history.stations.findLast(
    (other) => other.measured?.default,
  )?.measured;
  const shared = station.parent < 0 ? latest?.original : endsDefault ? latest?.default : undefined;
  const timing = station.measured?.current ?? shared;
  const time = !timing ? "" : timing.difference ? "results differ" : secondsText(timing.seconds);
  return endsDefault ? `default ${time}` : time;
}

function stepField(): HTMLElement {
  const field = el("input", { placeholder: "type a step", ariaLabel: "Step", spellcheck: false });
  const known = store.session.steps.map((step) =>
    el("option", { value: step.name }, `${step.arguments}: ${step.purpose}`),
  );
  field.setAttribute("list", "known-steps");
  field.onkeydown = async ({ key }) => {
    if (key === "Enter" && field.value.trim() && (await store.step(field.value.trim())))
      field.value = "";
  };
  return el("span", { className: "grow" }, field, el("datalist", { id: "known-steps" }, ...known));
}

function offerTactics(anchor: Element): void {
  const items = store.session.tactics.flatMap(({ name, arguments: usage, purpose }) => {
    const others = usage.match(/^\[\w+\|([\w|]+)\]/)?.[1]?.split("|") ?? [];
    return [name, ...others.map((option) => `${name} ${option}`)].map((text) => ({
      text,
      detail: text === name ? purpose : "",
      act: () => store.step(text),
    }));
  });
  openMenu(anchor, "Add a tactic after this station", items);
}

export function subwayView(): View {
  const view = new View("tactics", "Tactics");
  const svg = picture("The history of steps");
  const [tracks, marks] = [svg.append("g"), svg.append("g")];
  const undo = button("Undo", () => store.go(store.station.parent), "Ctrl-Z");
  const redo = button("Redo", () => store.go(store.redoTarget), "Ctrl-Shift-Z");
  const add = button("Add tactic", () => offerTactics(add));
  const prune = button(
    "Delete",
    () => store.prune(store.station.id),
    "Remove this station and all after it",
  );
  const showDefault = button("Show default", () => store.addDefaultLine(), "May take a while");
  fill(view.tools, undo, redo, add, showDefault, stepField(), prune);
  const defaultKey = lineKey("var(--faint)", "what opt does by default", "dashed");
  fill(
    view.legend,
    key("◉ you are here"),
    lineKey(seriesColour(0), "your steps, a colour for each branch"),
    defaultKey,
  );
  view.show(nodeOf(svg));
  let scrolledTo = -1;
  view.drawWith(() => {
    const stops = layOut(store.state.history.stations);
    undo.disabled = prune.disabled = store.station.parent < 0;
    showDefault.hidden = store.state.has_default_line;
    defaultKey.hidden = !stops.some((stop) => stop.endsDefault);
    redo.disabled = store.redoTarget === undefined;
    svg
      .attr("width", Math.max(...stops.map((stop) => stop.x + reach(stop.station) + GAP)))
      .attr("height", Math.max(...stops.map((stop) => stop.y)) + TOP);
    tracks
      .selectAll("path")
      .data(stops.toReversed())
      .join("path")
      .attr("class", ({ station }) => `track ${isDefault(station) ? "default" : ""}`)
      .attr("d", track)
      .style("stroke", (stop) => stop.colour);
    const groups = marks
      .selectAll<SVGGElement, Stop>("g")
      .data(stops, (stop) => stop.station.id)
      .join((enter) => {
        const mark = enter.append("g").attr("class", "station");
        mark.append("circle").attr("r", 7);
        mark.append("text").attr("class", "name").attr("y", -15);
        mark.append("text").attr("class", "time").attr("y", 15);
        mark.append("title");
        return mark;
      })
      .attr("transform", ({ x, y }) => `translate(${x},${y})`)
      .attr("aria-current", ({ station }) => station === store.station)
      .call(pressable, ({ station }: Stop) => store.go(station.id));
    groups.select("circle").style("stroke", (stop) => stop.colour);
    groups.select(".name").text(({ station }) => shorten(station.command, LONGEST_NAME));
    groups.select(".time").text(timeText);
    groups.select("title").text(({ station }) => station.command);
    if (scrolledTo !== store.station.id)
      view.body
        .querySelector("[aria-current=true]")
        ?.scrollIntoView({ block: "nearest", inline: "center" });
    scrolledTo = store.station.id;
  });
  return view;
}
