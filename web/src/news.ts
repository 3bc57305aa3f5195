// Tells the user what has happened to the source and the history without their asking.
import { plain } from "./api";
import { button, counted, el, fill } from "./dom";
import { dismissNotice, showNotice } from "./notice";
import type { SaveProblem, State } from "./types";

/** A button for each problem that lasts, which shows it again. */
export const warnings = el("span", { className: "row warnings" });

export function savedText(problem: SaveProblem): string {
  return problem ? `The history is not saved: ${plain(problem.message)}.` : "The history is saved.";
}

function problemsOf({ source_problem, save_problem }: State) {
  return [
    {
      topic: "source",
      name: "Source has errors",
      message: "The source cannot be read now, so its earlier text is shown.",
      details: source_problem,
    },
    {
      topic: "saving",
      name: "History not saved",
      message: "The history is not saved. Export script keeps the steps to this station.",
      details: save_problem && !save_problem.is_unwanted ? save_problem.message : null,
    },
  ];
}

function reportProblems(before: State | undefined, now: State): void {
  const earlier = before ? problemsOf(before) : [];
  const buttons = problemsOf(now).map(({ topic, name, message, details }, index) => {
    const show = () => showNotice(message, plain(details ?? ""), { topic });
    if (details !== (earlier[index]?.details ?? null)) details ? show() : dismissNotice(topic);
    return details ? button(name, show) : undefined;
  });
  fill(warnings, ...buttons);
}

const sleepers = (state: State | undefined) =>
  state?.history.stations.filter((station) => station.state === "asleep") ?? [];

function reportSleep(before: State | undefined, now: State): void {
  const isEdited = before !== undefined && before.revision !== now.revision;
  const [earlier, asleep] = [sleepers(before), sleepers(now)];
  const isKnown = asleep.every(({ id }) => earlier.some((known) => known.id === id));
  if (earlier.length && !asleep.length) dismissNotice("sleep");
  if (!asleep.length || (isKnown && !isEdited)) return;
  const opening = isEdited ? "The source has changed. " : "";
  showNotice(
    `${opening}${counted(asleep.length, "step")} asleep. A step wakes when it applies again.`,
    asleep.map(({ command, reason }) =>
      reason?.startsWith(`\`${command}\``) ? `${reason}.` : `\`${command}\`: ${reason}.`,
    ),
    { topic: "sleep" },
  );
}

/** `meantToStay` is false if the user has asked for another station. */
export function reportNews(before: State | undefined, now: State, meantToStay: boolean): void {
  reportSleep(before, now);
  const was = before?.history.stations.find(({ id }) => id === before.history.current);
  if (meantToStay && was && !was.is_default && was.id !== now.history.current)
    showNotice(`\`${was.command}\` has been deleted or changed in another window.`);
  reportProblems(before, now);
}
