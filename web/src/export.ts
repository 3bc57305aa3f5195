// Downloads: the C, the script, and pictures that look the same away from the page.
import { max, select, sum } from "d3";
import { el, type Group, nodeOf, picture } from "./dom";
import type { Look } from "./palette";

const STYLES = [
  ...["fill", "stroke", "stroke-width", "stroke-dasharray", "stroke-linecap", "opacity"],
  ...["font-family", "font-size", "font-weight", "text-anchor", "text-decoration-line"],
  ...["paint-order", "display"],
];
const [LONGEST_PNG_SIDE, NARROWEST, MARGIN, LINE, LETTER, CHIP] = [16000, 420, 12, 17, 7.3, 14];

export type Run = [className: string, text: string];

export interface TextLine {
  runs: Run[];
  /** Drawn over the text, after so many characters. */
  badge?: [look: Look, column: number];
}

export interface Sheet {
  picture: SVGSVGElement | null;
  captions: string[];
  legend: HTMLElement;
}

export function download(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Many programs that draw SVG know neither our style sheet nor `dominant-baseline`. */
function copyWithStyles(original: SVGSVGElement): SVGSVGElement {
  const copy = original.cloneNode(true) as SVGSVGElement;
  const copies = copy.querySelectorAll<SVGElement>("*");
  original.querySelectorAll("*").forEach((element, index) => {
    const [computed, twin] = [getComputedStyle(element), copies[index] as SVGElement];
    twin.removeAttribute("style");
    for (const name of STYLES) {
      const value = computed.getPropertyValue(name);
      twin.style.setProperty(name, /^currentcolor$/i.test(value) ? computed.color : value);
    }
    if (element.tagName !== "text") return;
    twin.setAttribute("dy", `${Number.parseFloat(element.getAttribute("dy") ?? "0") + 0.35}em`);
    twin.setAttributeNS("http://www.w3.org/XML/1998/namespace", "xml:space", "preserve");
    twin.style.whiteSpace = "pre";
  });
  return copy;
}

function drawChip(group: Group, { colour, ink, sign }: Omit<Look, "text">): void {
  group
    .append("path")
    .attr("d", `M0 ${-CHIP / 2}h${CHIP}v${CHIP}H0z`)
    .style("fill", colour)
    .style("stroke", "#8886");
  group
    .append("text")
    .attr("class", "sign")
    .attr("x", CHIP / 2)
    .style("fill", ink)
    .text(sign);
}

export function textPicture(lines: TextLine[]): SVGSVGElement {
  const longest = max(lines, ({ runs }) => sum(runs, ([, text]) => text.length)) ?? 0;
  const svg = picture("text")
    .attr("width", longest * LETTER + 2 * MARGIN)
    .attr("height", lines.length * LINE + 2 * MARGIN);
  for (const [index, { runs, badge }] of lines.entries()) {
    const y = MARGIN + (index + 0.5) * LINE;
    const text = svg.append("text").attr("class", "mono").attr("x", MARGIN).attr("y", y);
    for (const [className, run] of runs) text.append("tspan").attr("class", className).text(run);
    if (badge)
      drawChip(
        svg.append("g").attr("transform", `translate(${MARGIN + badge[1] * LETTER},${y})`),
        badge[0],
      );
  }
  return nodeOf(svg);
}

/** Sets things side by side, and starts a new line where the next would not fit. */
class Flow {
  x = MARGIN;

  constructor(
    readonly parent: Group,
    readonly width: number,
    public y: number,
  ) {}

  endLine(): void {
    if (this.x > MARGIN) [this.x, this.y] = [MARGIN, this.y + LINE];
  }

  add(gap: number, draw: (group: Group) => unknown): void {
    const group = this.parent.append("g");
    draw(group);
    const { width } = (group.node() as SVGGElement).getBBox();
    if (this.x + width > this.width - MARGIN) this.endLine();
    group.attr("transform", `translate(${this.x},${this.y})`);
    this.x += width + gap;
  }

  /** Each line is one text, so that it can be searched and edited. */
  addParagraph(paragraph: string): void {
    const start = () => this.parent.append("text").attr("x", MARGIN).attr("y", this.y);
    let line = start();
    for (const word of paragraph.trim().split(/\s+/)) {
      const before = line.text();
      line.text(before ? `${before} ${word}` : word);
      if (!before || (line.node()?.getComputedTextLength() ?? 0) <= this.width - 2 * MARGIN)
        continue;
      line.text(before);
      this.y += LINE;
      line = start().text(word);
    }
    this.y += LINE;
  }
}

function drawKey(group: Group, key: Element): void {
  const sample = key.querySelector(".chip, .line");
  const text = group.append("text").attr("x", sample ? CHIP + 6 : 0);
  for (const child of key.childNodes)
    if (child !== sample)
      text
        .append("tspan")
        .attr(
          "class",
          child instanceof Element ? child.className : key.matches("b") ? "keyword" : "",
        )
        .text(`${child.textContent} `);
  if (!sample) return;
  const { backgroundColor, color, borderTopColor, borderTopStyle } = getComputedStyle(sample);
  if (sample.matches(".chip"))
    drawChip(group, { colour: backgroundColor, ink: color, sign: sample.textContent });
  else
    group
      .append("path")
      .attr("d", `M0 0h${CHIP + 2}`)
      .attr("stroke", borderTopColor)
      .attr("stroke-width", 3)
      .attr("stroke-dasharray", { dashed: "6 3", dotted: "2 3" }[borderTopStyle] ?? "none");
}

/** The picture, with its captions and its legend beneath. */
function compose({ picture: original, captions, legend }: Sheet): SVGSVGElement {
  if (!original) throw new Error("This view has no picture now.");
  const svg = original.cloneNode(true) as SVGSVGElement;
  document.body.append(svg);
  const width = Math.max(svg.width.baseVal.value, NARROWEST);
  const flow = new Flow(select(svg).append("g"), width, svg.height.baseVal.value + LINE / 2);
  for (const caption of captions) flow.addParagraph(caption);
  for (const key of legend.querySelectorAll(".key:not([hidden], .tip), .row > b")) {
    if (key.matches(".row > :first-child")) flow.endLine();
    flow.add(10, (group) => drawKey(group, key));
  }
  select(svg)
    .attr("width", width)
    .attr("height", flow.y + LINE)
    .insert("rect", ":first-child")
    .attr("width", "100%")
    .attr("height", "100%")
    .style("fill", "var(--paper)");
  const copy = copyWithStyles(svg);
  svg.remove();
  return copy;
}

export async function exportPicture(
  sheet: Sheet,
  name: string,
  type: "svg" | "png",
): Promise<void> {
  const svg = compose(sheet);
  const blob = new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
  if (type === "svg") return download(`${name}.svg`, blob);
  const image = el("img", { src: URL.createObjectURL(blob) });
  await image.decode();
  const scale = Math.min(2, LONGEST_PNG_SIDE / Math.max(image.width, image.height));
  const canvas = new OffscreenCanvas(image.width * scale, image.height * scale);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  download(`${name}.png`, await canvas.convertToBlob());
}
