// The history as a subway map: a station for each step, and a line for each branch.
import { greatest, group } from "d3";
import {
  button,
  counted,
  el,
  fill,
  nodeOf,
  picture,
  pressable,
  secondsText,
  shorten,
} from "../dom";
import { textField } from "../fields";
import { openMenu } from "../menu";
import { key, lineKey, seriesColour } from "../palette";
import { View } from "../panel";
import { store } from "../store";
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
    const kin = next.find((other) => other.is_default === station.is_default);
    const colour = station.is_default ? "var(--faint)" : seriesColour(lane);
    const [x, y] = [
      from
        ? from.x + reach(from.station) + reach(station) + (lane === from.lane ? 0 : 2 * GAP)
        : LEFT,
      TOP + lane * LANE,
    ];
    const stop = {
      station,
      from,
      lane,
      x,
      y,
      colour,
      endsDefault: station.is_default && !kin && store.state.history.has_default_line,
    };
    stops.push(stop);
    if (kin) visit(kin, stop, lane);
    next.sort((a, b) => Number(a.is_default) - Number(b.is_default));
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

/** Every run also times the original and the default. Times of other calls cannot be compared. */
function timeText({ station, endsDefault }: Stop): string {
  if (station.state !== "awake") return station.state;
  if (station.measured?.error) return "run failed";
  const runs = store.state.history.stations.filter(({ measured }) => measured?.current);
  const latest = greatest(runs, (run) => run.measured_at)?.measured;
  const shared = station.parent < 0 ? latest?.original : endsDefault ? latest?.default : undefined;
  const own = station.measured?.call === latest?.call ? station.measured : undefined;
  const timing = own?.current ?? shared;
  const status = (own ?? latest)?.status;
  const differs = timing?.difference && !timing.is_unsteady;
  const time = !timing
    ? ""
    : differs
      ? "results differ"
      : status
        ? `exit status ${status}`
        : secondsText(timing.seconds);
  return endsDefault ? `default ${time}` : time;
}

function offerDeleted(anchor: Element): void {
  const items = store.state.history.deleted.map(({ id, command, count }) => ({
    text: shorten(command, 2 * LONGEST_NAME),
    detail: counted(count, "station"),
    act: () => store.restore(id),
  }));
  openMenu(anchor, "Restore a deleted branch", items.toReversed());
}

function stepField(): HTMLElement {
  const field = textField("Step", "type a step");
  const known = store.session.steps.map((step) =>
    el("option", { value: step.name }, `${step.arguments}: ${step.purpose}`),
  );
  field.setAttribute("list", "known-steps");
  field.onkeydown = async ({ key }) => {
    const command = field.value.trim();
    if (key !== "Enter" || !command) return;
    field.value = ""; // at once, so that the next step can be typed
    let isTaken = false;
    try {
      isTaken = await store.step(command);
    } finally {
      if (!isTaken) field.value ||= command;
    }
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
  const undo = button("Undo", () => store.undo(), "Ctrl-Z");
  const redo = button("Redo", () => store.redo(), "Ctrl-Shift-Z");
  const add = button("Add tactic", () => offerTactics(add));
  const remove = button("Delete", () => store.delete());
  const restore = button("Restore", () => offerDeleted(restore), "Bring back a deleted branch");
  const showDefault = button("Show default", () => store.addDefaultLine(), "May take a while");
  fill(view.tools, undo, redo, add, stepField(), remove);
  const defaultKey = lineKey("var(--faint)", "opt's default", "dashed");
  fill(
    view.legend,
    key("◉ you are here"),
    lineKey(seriesColour(0), "your branches"),
    defaultKey,
    el("span", { className: "row tip" }, showDefault, restore),
  );
  view.show(nodeOf(svg));
  let scrolledTo = -1;
  view.drawWith(() => {
    const stops = layOut(store.state.history.stations);
    const { parent, is_default } = store.station;
    undo.disabled = parent < 0 && store.justDeleted === undefined;
    remove.disabled = parent < 0 || is_default;
    remove.title = is_default
      ? "The default line is what opt does, and stays"
      : "Put this station and all after it aside";
    restore.hidden = !store.state.history.deleted.length;
    showDefault.hidden = store.state.history.has_default_line || store.isSettling;
    defaultKey.hidden = !stops.some((stop) => stop.endsDefault);
    redo.disabled = store.redoTarget === undefined;
    svg
      .attr(
        "width",
        Math.max(
          ...stops.map((stop) => stop.x + reach(stop.station) + (stop.endsDefault ? 4 : 1) * GAP),
        ),
      )
      .attr("height", Math.max(...stops.map((stop) => stop.y)) + TOP);
    tracks
      .selectAll("path")
      .data(stops.toReversed())
      .join("path")
      .attr("class", ({ station }) => `track ${station.is_default ? "default" : ""}`)
      .attr("d", track)
      .style("stroke", (stop) => stop.colour);
    const groups = marks
      .selectAll<SVGGElement, Stop>("g")
      .data(stops, (stop) => stop.station.id)
      .join((enter) => {
        const mark = enter.append("g");
        mark.append("circle").attr("r", 7);
        mark.append("text").attr("class", "name").attr("y", -15);
        mark.append("text").attr("class", "time").attr("y", 15);
        mark.append("title");
        return mark;
      })
      .attr("transform", ({ x, y }) => `translate(${x},${y})`)
      .attr(
        "class",
        ({ station }) => `station ${station.state} ${station.is_default ? "default" : ""}`,
      )
      .attr("data-label", ({ station }) => station.id)
      .attr("aria-current", ({ station }) => station === store.station)
      .call(pressable, ({ station }: Stop) => store.go(station.id));
    groups.select("circle").style("stroke", (stop) => stop.colour);
    groups
      .select(".name")
      .text(({ station }) => shorten(station.command.replace(/^anew; /, ""), LONGEST_NAME));
    groups.select(".time").text(timeText);
    groups
      .select("title")
      .text(({ station: { command, reason } }) =>
        reason ? `${command}\nAsleep: ${reason}` : command,
      );
    if (scrolledTo !== store.station.id)
      view.body
        .querySelector("[aria-current=true]")
        ?.scrollIntoView({ block: "nearest", inline: "center" });
    scrolledTo = store.station.id;
  });
  return view;
}
