// Builds and runs the current state, and sets its time beside the original's and the default's.
import { format } from "d3";
import { plain } from "../api";
import { button, el, fill, labelled, nodeOf, type Picture, picture, secondsText } from "../dom";
import { on } from "../events";
import { textField } from "../fields";
import { key, seriesColour } from "../palette";
import { View } from "../panel";
import { store } from "../store";
import { progressText, taskControls, tasks } from "../tasks";
import type { Measured } from "../types";
import { sharedAt } from "./sharing";

const [ROW, LEFT, RIGHT, USUAL_SIZE] = [17, 66, 64, 100];
const SHORTEST_RELIABLE_SECONDS = { program: 0.02, call: 0.001 };
const VERSIONS = ["original", "default", "current"] as const;
const times = (ratio: number) => `${format(ratio < 10 ? ".2~r" : ".0f")(ratio)}×`;
const firstLine = (text: string) => plain(text).trim().split("\n")[0];

function speedText({ original, current, default: automatic, status, call }: Measured): string {
  if (!original || !current || status || (current.difference && !current.is_unsteady)) return "";
  if (original.seconds < SHORTEST_RELIABLE_SECONDS[call ? "call" : "program"])
    return "Too short a run to time.";
  const overDefault = automatic ? `, ${times(automatic.seconds / current.seconds)} default` : "";
  return `Speed: ${times(original.seconds / current.seconds)} original${overDefault}`;
}

function comparisonText({ current, status, complaint, call }: Measured): string {
  if (!current) return "";
  if (current.is_unsteady)
    return "? Two runs of the original differ too. --ignore REGEX passes over lines such as times.";
  if (current.difference) return "✗ The results differ from the original's.";
  if (status)
    return `! Both exit with status ${status}${complaint ? `: “${firstLine(complaint)}”` : "."} The loops may not have run; --args gives arguments.`;
  if (!current.has_output)
    return call
      ? "The call changed none of its data: try other values."
      : "Only the exit status was compared: make the program print its results.";
  // A history of version 1 has no status.
  return status === undefined ? "✓ The same output and exit status" : "✓ Results identical";
}

function footnote(measured: Measured): string {
  const { counters, is_partial, profile_problem, current } = measured;
  if (measured.is_of_project)
    return "Built through cc with this script; run with the profile's command.";
  if (profile_problem) return `No full profile: ${firstLine(profile_problem)}`;
  if (counters === "simulated")
    return `Miss rates are simulated${is_partial ? ", for the program's start" : ": no hardware counters"}.`;
  if (counters) return "Miss rates and cycles are from hardware counters.";
  return current
    ? "The run ended before it had miss rates."
    : "The best of up to five runs counts.";
}

function noteOn(measured: Measured | null): string {
  const { running, cancelled, kind, station } = tasks.status;
  if (kind === "run" && running) return progressText(tasks.status);
  const isBare = !measured || measured.error;
  return kind === "run" && cancelled && station === store.station.id && isBare
    ? "Cancelled."
    : footnote(measured ?? {});
}

function drawBars(svg: Picture, measured: Measured, width: number): void {
  const longest = Math.max(...VERSIONS.map((version) => measured[version]?.seconds ?? 0));
  svg
    .attr("width", width)
    .attr("height", 3 * ROW + 4)
    .text("");
  for (const [index, version] of VERSIONS.entries()) {
    const timing = measured[version];
    const length = Math.max(1, ((width - LEFT - RIGHT) * (timing?.seconds ?? 0)) / longest);
    const row = svg
      .append("g")
      .attr("data-label", version)
      .attr("transform", `translate(8,${(index + 0.7) * ROW})`);
    row.append("text").text(version);
    row
      .append("rect")
      .attr("x", LEFT - 8)
      .attr("y", -6)
      .attr("width", length)
      .attr("height", 12)
      .style("fill", version === "current" ? seriesColour(0) : "var(--rule-strong)");
    row
      .append("text")
      .attr("x", LEFT - 3 + length)
      .text(timing ? secondsText(timing.seconds) : "not timed");
  }
}

/** The values with which a function is called, when there is no main or --param is given. */
class Call {
  readonly field = textField("Values of the parameters", "n=1000");
  readonly name = el("code");
  readonly element = labelled("", this.name, this.field);

  update(): void {
    const { document: file, parameters } = store.session;
    const isSharing = store.station.command.startsWith("share") || !store.state.scene;
    const shared = isSharing ? file?.left.findLast(({ line }) => sharedAt(line)) : undefined;
    const region = shared ?? file?.regions[store.region] ?? file?.left[0];
    this.element.hidden =
      !region || store.session.has_profile || (file?.main === "here" && !parameters.length);
    if (!region || this.name.textContent === region.function) return;
    const sizes = store.state.scene?.sizes ?? {};
    const usual = region.integers.map((name) => `${name}=${sizes[name] ?? USUAL_SIZE}`);
    this.name.textContent = region.function;
    this.field.value = (
      parameters.length || file?.main !== "none" || store.session.has_profile ? parameters : usual
    ).join(" ");
  }

  get request() {
    return {
      function: this.name.textContent || undefined,
      parameters: this.field.value.replace(/\s*=\s*/g, "="),
    };
  }
}

export function runView(): View {
  const view = new View("run", "Run");
  const svg = picture("Times of the original, the default and the current program");
  const call = new Call();
  const run = button("Run", () => tasks.start("run", call.request));
  run.className = "primary";
  fill(view.tools, run, taskControls("run"), call.element);
  view.drawWith(() => {
    const { measured } = store.station;
    const { running, kind } = tasks.status;
    run.disabled = running;
    call.update();
    call.element.hidden ||= running && kind === "run";
    view.legend.title = noteOn(measured);
    fill(view.legend, key(view.legend.title));
    if (!measured) return view.say("Build this state, check it and time it.");
    const line = (className: string, text = "") => text !== "" && el("p", { className }, text);
    fill(
      view.body,
      measured.current && nodeOf(svg),
      line("problem", measured.error && `✗ The run failed: ${firstLine(measured.error)}`),
      line("check", comparisonText(measured)),
      line("speed", speedText(measured)),
      line("remark", measured.call ? `Of ${measured.call}, on generated data.` : ""),
    );
    drawBars(svg, measured, view.body.clientWidth);
  });
  on("task", view.redraw);
  return view;
}
