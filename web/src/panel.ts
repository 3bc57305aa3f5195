// The frame round each view: title or tabs, tools, the picture, and its legend.
import { coalesced } from "./api";
import { button, type Child, el, fill, prose } from "./dom";
import { on } from "./events";
import { exportPicture } from "./export";
import { openMenu } from "./menu";
import { Roving } from "./roving";
import { store } from "./store";

export class View {
  readonly tools = el("div", { className: "tools" });
  readonly body = el("div", { className: "body" });
  readonly below = el("div", { className: "below" });
  readonly legend = el("div", { className: "legend" });
  readonly element = el(
    "div",
    { className: "view" },
    this.tools,
    this.body,
    this.below,
    this.legend,
  );
  /** What is exported. */
  snapshot = (): SVGSVGElement | null => this.body.querySelector("svg.picture");
  /** The sentences that are exported with it. */
  captions = (): string[] =>
    [...this.element.querySelectorAll("p:not(.hint), .caption, label:has([type=number])")]
      .filter((each) => each.checkVisibility())
      .map(
        (each) =>
          `${each.textContent} ${each.querySelector("input")?.value.replace(/^/, "= ") ?? ""}`,
      );
  redraw: () => Promise<void> = async () => {};

  constructor(
    readonly name: string,
    readonly title: string,
  ) {
    this.element.id = name;
  }

  get isShown(): boolean {
    return this.element.offsetParent !== null;
  }

  /** Draws when the state changes, and when the view is shown or resized; never while hidden. */
  drawWith(draw: () => void | Promise<void>, onResize = () => this.redraw()): void {
    const roving = new Roving(this.body);
    this.redraw = coalesced(async () => {
      if (this.element.hidden || !store.state) return;
      const { hasFocus } = roving;
      try {
        if (this.isShown) await draw();
      } catch (error) {
        this.say((error as Error).message);
      }
      roving.afterDrawing(hasFocus);
    });
    on("state", this.redraw);
    let wasShown = true;
    new ResizeObserver(() => {
      if (this.isShown && store.state) wasShown ? onResize() : this.redraw();
      wasShown = this.isShown;
    }).observe(this.body);
  }

  /** Puts `content` in the body, unless it is there: that keeps the focus and the scroll. */
  show(content: Element): void {
    if (content.parentElement !== this.body) fill(this.body, content);
  }

  say(message: string, ...more: Child[]): void {
    fill(this.body, el("div", { className: "empty" }, el("p", {}, ...prose(message)), ...more));
  }
}

export const NO_REGION =
  "No loops here can be modelled. The source says why; a trace may tell more.";

/** Views that share a panel are its tabs. A lone view has its tools beside its title. */
export function panel(area: string, ...views: [View, ...View[]]): HTMLElement {
  let [active] = views;
  const tabs = views.map((view) =>
    el("button", { role: "tab", onclick: () => activate(view) }, view.title),
  );
  const activate = (chosen: View) => {
    active = chosen;
    views.forEach((view, index) => {
      view.element.hidden = view !== chosen;
      tabs[index]?.setAttribute("aria-selected", String(view === chosen));
    });
  };
  const save = button("↓", () =>
    openMenu(
      save,
      `Save ${active.title}`,
      (["svg", "png"] as const).map((type) => ({
        text: `As ${type.toUpperCase()}`,
        act: () =>
          exportPicture(
            { picture: active.snapshot(), captions: active.captions(), legend: active.legend },
            active.name,
            type,
          ),
      })),
    ),
  );
  const enlarge = button("⤢", () => section.classList.toggle("enlarged"));
  save.title = save.ariaLabel = "Save this view as a picture";
  enlarge.title = enlarge.ariaLabel = "Enlarge or restore this view";
  const heading =
    views.length > 1
      ? [el("div", { role: "tablist" }, ...tabs)]
      : [el("h2", {}, active.title), active.tools];
  const section = el(
    "section",
    { id: `${area}-panel`, className: "panel" },
    el("header", {}, ...heading, el("div", { className: "corner" }, save, enlarge)),
    ...views.map((view) => view.element),
  );
  section.style.setProperty("--area", area);
  activate(active);
  return section;
}
