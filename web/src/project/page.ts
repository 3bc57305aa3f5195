// Puts together the page of a saved profile.
import { call } from "../api";
import { counted, fill, secondsText } from "../dom";
import { panel } from "../panel";
import { Choice, lastName, type Profile } from "./profile";
import { rankingView } from "./ranking";
import { rooflineView } from "./roofline";
import { timedSourceView } from "./source";

function summary({ command, seconds, threads, samples, comparison }: Profile): string {
  const run = `${command.join(" ")} took ${secondsText(seconds)}; ${threads.toFixed(1)} threads busy; ${counted(samples, "sample")}.`;
  if (!comparison) return run;
  return `${run} Speed-up ${comparison.text}; ${comparison.same ? "✓" : "✗"} ${comparison.results}`;
}

export async function showProject(views: HTMLElement, status: HTMLElement): Promise<void> {
  const choice = new Choice(await call("profile"));
  document.title = `${lastName(choice.profile.command[0] ?? "")} – Loopwright`;
  views.className = "project";
  status.title = status.textContent = summary(choice.profile);
  const source = timedSourceView(choice);
  fill(
    views,
    panel("ranking", rankingView(choice)),
    panel("source", source),
    panel("roofline", rooflineView(choice)),
  );
}
