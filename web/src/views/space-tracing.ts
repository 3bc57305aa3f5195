// The traces of this page: making them, and what the view says while it has none.
import { plain } from "../api";
import { button, el } from "../dom";
import { on } from "../events";
import { textField } from "../fields";
import type { View } from "../panel";
import { store } from "../store";
import { progressText, taskControls, tasks } from "../tasks";
import type { Sweep, TaskStatus } from "../types";

export class Tracing {
  readonly window = textField("Window", "all, or i=1..4");
  readonly sizes = textField("Sizes to trace", "N=4..8");
  readonly tracer = button("Trace", () => this.trace(), "Run the program and record this nest");
  readonly #progress = el("p", { className: "progress" });
  readonly #controls = taskControls("trace", "sweep");
  /** How the last trace of each nest ended. */
  readonly #endings = new Map<string, TaskStatus>();

  constructor(
    readonly view: View,
    readonly line: () => string,
    readonly onTraced: () => void,
  ) {
    this.window.onkeydown = ({ key }) => key === "Enter" && this.tracer.click();
    let wasRunning = false;
    on("task", () => {
      this.tracer.disabled = tasks.status.running;
      this.#progress.textContent = progressText(tasks.status);
      if (wasRunning !== this.isRunning) view.redraw();
      wasRunning = this.isRunning;
    });
  }

  get isRunning(): boolean {
    return tasks.status.running && tasks.status.kind !== "run";
  }

  get #subject(): string {
    return `${store.state.revision} ${this.line()}`;
  }

  /** What the server calls the trace of the chosen nest, if there is one. */
  get id(): number | undefined {
    const { id, error, cancelled } = this.#endings.get(this.#subject) ?? {};
    return error || cancelled ? undefined : id;
  }

  explain(): void {
    const { error, cancelled, window } = this.#endings.get(this.#subject) ?? {};
    const retry = () => {
      this.window.value = window ?? "";
      this.trace();
    };
    if (this.isRunning)
      this.view.show(el("div", { className: "empty" }, this.#progress, this.#controls));
    else if (window) this.view.say(plain(error ?? ""), button(`Trace ${window}`, retry));
    else if (error || cancelled) this.view.say(`The trace ${error ? "failed" : "was cancelled"}.`);
    else
      this.view.say(
        "Trace runs the program, and records which iterations of this nest really depend on which.",
      );
  }

  async trace(): Promise<void> {
    const subject = this.#subject;
    const request = { line: Number(this.line()), window: this.window.value };
    this.#endings.set(subject, await tasks.start("trace", request));
    this.onTraced();
  }

  async sweep(): Promise<Sweep | undefined> {
    const request = {
      line: Number(this.line()),
      sweep: this.sizes.value || this.sizes.placeholder,
    };
    const { error, cancelled, result } = await tasks.start("trace", request);
    return error || cancelled ? undefined : (result as Sweep);
  }
}
