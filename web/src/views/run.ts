// Builds and runs the current state, and sets its time beside the original's and the default's.
import { format } from "d3";
import { call, plain } from "../api";
import { button, el, fill, nodeOf, picture, secondsText } from "../dom";
import { showNotice } from "../notice";
import { key, seriesColour } from "../palette";
import { View } from "../panel";
import { on, store } from "../store";
import type { Measured } from "../types";

const [ROW, LEFT, RIGHT, SHORTEST_RELIABLE_SECONDS] = [21, 66, 64, 0.02];
const VERSIONS = ["original", "default", "current"] as const;
const times = (ratio: number) => `${format(ratio < 10 ? ".2~r" : ".0f")(ratio)}×`;

function verdictOf({ original, current, default: automatic }: Measured): string[] {
  if (!original || !current) return [];
  if (current.difference) return ["✗ The results differ from the original's."];
  const overDefault = automatic
    ? `, ${times(automatic.seconds / current.seconds)} the default`
    : "";
  return [
    original.seconds < SHORTEST_RELIABLE_SECONDS
      ? "Too short a run to time."
      : `Speed: ${times(original.seconds / current.seconds)} the original${overDefault}`,
    current.has_output ? "✓ Results identical" : "Only the exit status was compared.",
  ];
}

function footnote({ counters, is_partial, profile_problem }: Measured): string {
  if (profile_problem) return `No full profile: ${plain(profile_problem).split("\n")[0]}`;
  if (counters === "simulated")
    return `Miss rates are simulated${is_partial ? ", for the program's start" : ": no hardware counters"}.`;
  return counters
    ? "Miss rates and cycles are from hardware counters."
    : "Bars: time of the whole program.";
}

export function runView(): View {
  const view = new View("run", "Run");
  const svg = picture("Times of the original, the default and the current program");
  const run = button("Run", async () => {
    const { error, result } = await store.startTask("run");
    const problem = error ?? result?.current?.difference ?? result?.default?.difference;
    if (problem) showNotice(error ? "The run failed." : "The results differ.", plain(problem));
  });
  const cancel = button("Cancel", () => call("cancel"));
  const spinner = el("progress", { ariaLabel: "Running" });
  run.className = "primary";
  fill(view.tools, run, cancel, spinner);
  view.drawWith(() => {
    const { running, progress, seconds = 0, cancelled } = store.task;
    const measured = store.station.measured;
    run.disabled = running;
    cancel.hidden = spinner.hidden = !running;
    const note = running
      ? `${progress || "Building"}… ${seconds.toFixed(0)} s`
      : cancelled
        ? "Cancelled."
        : footnote(measured ?? {});
    fill(view.legend, key(note));
    view.legend.title = note;
    if (!measured) return view.say("Build this state, check it and time it.");
    const width = view.body.clientWidth;
    const longest = Math.max(...VERSIONS.map((version) => measured[version]?.seconds ?? 0));
    view.show(
      nodeOf(
        svg
          .attr("width", width)
          .attr("height", 5 * ROW + 6)
          .text(""),
      ),
    );
    for (const [index, version] of VERSIONS.entries()) {
      const timing = measured[version];
      const length = Math.max(1, ((width - LEFT - RIGHT) * (timing?.seconds ?? 0)) / longest);
      const row = svg
        .append("g")
        .attr("data-label", version)
        .attr("transform", `translate(8,${(index + 0.8) * ROW})`);
      row.append("text").text(version);
      row
        .append("rect")
        .attr("x", LEFT - 8)
        .attr("y", -7)
        .attr("width", length)
        .attr("height", 14)
        .style("fill", version === "current" ? seriesColour(0) : "var(--rule-strong)");
      row
        .append("text")
        .attr("x", LEFT - 3 + length)
        .text(timing ? secondsText(timing.seconds) : "not timed");
    }
    for (const [index, text] of verdictOf(measured).entries())
      svg
        .append("text")
        .attr("class", index ? "check" : "speed")
        .attr("x", 8)
        .attr("y", (index * 0.9 + 3.85) * ROW)
        .text(text);
  });
  on("task", view.redraw);
  return view;
}
