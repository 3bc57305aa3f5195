// Runs and traces: starting one, following it, and saying how it ended.
import { call, plain } from "./api";
import { button, el } from "./dom";
import { announce, on } from "./events";
import { dismissNotice, showNotice } from "./notice";
import { store } from "./store";
import type { TaskStatus } from "./types";

const POLL_MILLISECONDS = 150;

function report({ kind, error, result, window }: TaskStatus): void {
  const differing = [result?.current, result?.default].find((timing) => timing?.difference);
  // A window means that the view offers a way on by itself.
  if (error && !window) {
    const details = /undefined (reference to|symbol:) .?main\b/.test(error)
      ? ["It runs the whole program, which needs a `main`. Name its source after `--`."]
      : plain(error);
    showNotice(`The ${kind === "run" ? "run" : "trace"} failed.`, details, { topic: "task" });
  } else if (differing) {
    showNotice(
      differing.is_unsteady ? "The results cannot be compared." : "The results differ.",
      `${differing.difference}${differing.cause ?? ""}`,
      { topic: "task" },
    );
  }
}

class Tasks {
  status: TaskStatus = { running: false };
  #following: Promise<TaskStatus> | undefined;

  /** Resolves when the task that is running, if any, has ended. */
  follow(): Promise<TaskStatus> {
    this.#following ??= this.#poll().finally(() => {
      this.#following = undefined;
    });
    return this.#following;
  }

  async #poll(): Promise<TaskStatus> {
    for (let found = ""; ; ) {
      const status = await call("task");
      const isNews = !status.running && status.id !== undefined && !status.is_reported;
      const result = status.kind === "run" && status.result?.current;
      if (isNews || (result && status.running && JSON.stringify(status.result) !== found))
        await store.refresh();
      found = JSON.stringify(status.result);
      this.status = status;
      announce("task");
      if (isNews) {
        report(status);
        await call("task", { reported: status.id });
      }
      if (!status.running) return status;
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    }
  }

  async start(name: "run" | "trace", request = {}): Promise<TaskStatus> {
    dismissNotice("task");
    this.status = await store.inTurn(() => call(name, request));
    announce("task");
    await this.#following; // it may be ending, with the task before
    return this.follow();
  }
}

export const tasks = new Tasks();

export function progressText({ progress, seconds = 0 }: TaskStatus): string {
  return `${progress?.replace(/^t/, "T").replace(/, [\d.]+ s$/, "") || "Building"}… ${seconds.toFixed(0)} s`;
}

/** A spinner and Cancel, shown while a task of these kinds runs. */
export function taskControls(...kinds: TaskStatus["kind"][]): HTMLElement {
  const controls = el(
    "span",
    { className: "row", hidden: true },
    button("Cancel", () => call("cancel")),
    el("progress", { ariaLabel: "Running" }),
  );
  on("task", () => {
    controls.hidden = !tasks.status.running || !kinds.includes(tasks.status.kind);
  });
  return controls;
}
