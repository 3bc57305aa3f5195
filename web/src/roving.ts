// The marks of a view are one stop for Tab. Arrow keys move among them.
const MARKS = "svg [role=button], .listing button";
const MOVES: Record<string, number> = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };
type Mark = HTMLElement | SVGElement;

export class Roving {
  /** The label of the mark that had the focus last. */
  #label: string | undefined;

  constructor(readonly body: HTMLElement) {
    body.addEventListener("focusin", ({ target }) => {
      if (!this.marks.includes(target as Mark)) return;
      this.#label = (target as Mark).dataset.label;
      this.#makeStop(target as Mark);
    });
    body.addEventListener("keydown", (event) => {
      const { marks } = this;
      const at = marks.indexOf(event.target as Mark);
      const next = { Home: 0, End: marks.length - 1 }[event.key] ?? at + (MOVES[event.key] ?? 0);
      if (at < 0 || next === at) return;
      event.preventDefault();
      marks[next]?.focus();
    });
  }

  get marks(): Mark[] {
    return [...this.body.querySelectorAll<Mark>(MARKS)];
  }

  get hasFocus(): boolean {
    return this.marks.includes(document.activeElement as Mark);
  }

  #makeStop(stop: Mark | undefined): void {
    for (const mark of this.marks) mark.tabIndex = mark === stop ? 0 : -1;
  }

  /** Drawing may have moved or replaced the mark that had the focus. */
  afterDrawing(hadFocus: boolean): void {
    const { marks } = this;
    const stop = marks.find((mark) => mark.dataset.label === this.#label) ?? marks[0];
    this.#makeStop(stop);
    if (hadFocus && document.activeElement === document.body) stop?.focus({ preventScroll: true });
  }
}
