// Making elements. Text only ever enters the page as text nodes.
import { format, type Selection, select } from "d3";

export type Child = Node | string | false | undefined;
export type Group = Selection<SVGGElement, unknown, null, undefined>;
export type Picture = Selection<SVGSVGElement, unknown, null, undefined>;

export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML">> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, ...children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

export function picture(description: string): Picture {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  return select(svg).attr("class", "picture").attr("aria-label", description);
}

export const nodeOf = (svg: Picture): SVGSVGElement => svg.node() as SVGSVGElement;

export const button = (text: string, onclick: () => unknown, title = ""): HTMLButtonElement =>
  el("button", { type: "button", onclick, title }, text);

export const row = (...children: Child[]): HTMLElement =>
  el("div", { className: "row" }, ...children);

export const labelled = (text: string, ...controls: Child[]): HTMLLabelElement =>
  el("label", {}, text, ...controls);

export function setOptions(list: HTMLSelectElement, options: [string, string][]): void {
  const chosen = list.value;
  if (String([...list.options].map(({ value, text }) => [value, text])) === String(options)) return;
  fill(list, ...options.map(([value, text]) => el("option", { value }, text)));
  if (options.some(([value]) => value === chosen)) list.value = chosen;
}

export function choice(
  name: string,
  options: Record<string, string>,
  onchange: () => unknown,
): HTMLSelectElement {
  const list = el("select", { ariaLabel: name, title: name, onchange });
  setOptions(list, Object.entries(options));
  return list;
}

/** A message whose `quoted` parts are code. */
export const prose = (text: string): (Node | string)[] =>
  text.split("`").map((piece, index) => (index % 2 ? el("code", {}, piece) : piece));

export const shorten = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const roughly = format(".2~s");

export function bytesText(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
  return `${format(".4~r")(Number((bytes / 1024 ** power).toFixed(1)))} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

export function secondsText(seconds: number): string {
  const [scale, unit] = seconds < 1e-3 ? [1e6, "µs"] : seconds < 1 ? [1e3, "ms"] : [1, "s"];
  return `${format(".3~r")(seconds * scale)} ${unit}`;
}

/** Makes SVG elements work as buttons, for the mouse and the keyboard. */
export function pressable<Datum, Parent extends SVGElement>(
  selection: Selection<SVGGElement, Datum, Parent, unknown>,
  press: (datum: Datum) => unknown,
): void {
  selection
    .attr("role", "button")
    .on("click", (_, datum) => press(datum))
    .on("keydown.press", (event: KeyboardEvent, datum) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      press(datum);
    });
}
