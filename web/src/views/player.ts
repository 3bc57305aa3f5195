// A time slider with buttons to step and to play.
import { button, el } from "../dom";

const [SLOWEST_MILLISECONDS, FASTEST_MILLISECONDS, WHOLE_MILLISECONDS] = [300, 40, 6000];

export class Player {
  readonly slider = el("input", { type: "range", min: "0", value: "0", ariaLabel: "Time" });
  readonly #play = button("Play", () => (this.#timer ? this.stop() : this.#start()));
  readonly track = el("div", { className: "grow" }, this.slider);
  readonly element = el(
    "div",
    { className: "row player" },
    this.#play,
    button("Back", () => this.#go(this.time - 1)),
    button("Step", () => this.#go(this.time + 1)),
    this.track,
  );
  #timer = 0;

  constructor(readonly onTime: () => void) {
    this.slider.oninput = () => onTime();
  }

  get time(): number {
    return this.slider.valueAsNumber;
  }

  get last(): number {
    return Number(this.slider.max);
  }

  set last(last: number) {
    this.slider.max = String(last);
  }

  rewind(): void {
    this.stop();
    this.slider.value = "0";
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = 0;
    this.#play.textContent = "Play";
  }

  #go(time: number): void {
    this.slider.value = String(time);
    if (this.time === this.last || !this.element.offsetParent) this.stop();
    this.onTime();
  }

  #start(): void {
    const pause = Math.max(
      FASTEST_MILLISECONDS,
      Math.min(SLOWEST_MILLISECONDS, WHOLE_MILLISECONDS / this.last),
    );
    this.#play.textContent = "Pause";
    this.#timer = setInterval(() => this.#go(this.time + 1), pause);
    this.#go(this.time === this.last ? 0 : this.time + 1);
  }
}
