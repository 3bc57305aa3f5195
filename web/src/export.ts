// Downloads: the C, the script, and pictures that look the same away from the page.
import { select } from "d3";
import { el, nodeOf, picture } from "./dom";

const STYLES = [
  ...["fill", "stroke", "stroke-width", "stroke-dasharray", "stroke-linecap", "opacity"],
  ...["font-family", "font-size", "font-weight", "text-anchor", "dominant-baseline"],
  ...["paint-order", "white-space", "display"],
];
const LONGEST_PNG_SIDE = 16000;
const MARGIN = 12;

export function download(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function copyWithStyles(original: SVGSVGElement): SVGSVGElement {
  const copy = original.cloneNode(true) as SVGSVGElement;
  const copies = copy.querySelectorAll<SVGElement>("*");
  original.querySelectorAll("*").forEach((element, index) => {
    const computed = getComputedStyle(element);
    for (const name of STYLES)
      copies[index]?.style.setProperty(name, computed.getPropertyValue(name));
  });
  return copy;
}

/** Redraws the legend where the browser has laid it out. */
function drawLegend(svg: SVGSVGElement, legend: HTMLElement, top: number): void {
  const origin = legend.getBoundingClientRect();
  const group = select(svg)
    .append("g")
    .attr("transform", `translate(${-origin.x},${top - origin.y})`);
  for (const sample of legend.querySelectorAll(".chip, .line")) {
    const { x, y, width, height } = sample.getBoundingClientRect();
    const { backgroundColor, borderTopColor, borderTopStyle } = getComputedStyle(sample);
    if (sample.matches(".chip"))
      group
        .append("path")
        .attr("d", `M${x} ${y}h${width}v${height}H${x}z`)
        .attr("fill", backgroundColor);
    else
      group
        .append("path")
        .attr("d", `M${x} ${y + 1}h${width}`)
        .attr("stroke", borderTopColor)
        .attr("stroke-width", 3)
        .attr("stroke-dasharray", { dashed: "6 3", dotted: "2 3" }[borderTopStyle] ?? "none");
  }
  const texts = document.createTreeWalker(legend, NodeFilter.SHOW_TEXT);
  for (let text = texts.nextNode(); text?.parentElement; text = texts.nextNode()) {
    const range = new Range();
    range.selectNode(text);
    const { x, bottom } = range.getBoundingClientRect();
    const { color, font } = getComputedStyle(text.parentElement);
    group
      .append("text")
      .attr("x", x)
      .attr("y", bottom - 3)
      .attr("fill", color)
      .style("font", font)
      .text(text.textContent);
  }
}

/** A picture of lines of text, each a list of its runs and their classes. */
export function textPicture(lines: [className: string, text: string][][]): SVGSVGElement {
  const [height, width] = [17, 7.3];
  const longest = lines.reduce(
    (most, runs) =>
      Math.max(
        most,
        runs.reduce((n, [, t]) => n + t.length, 0),
      ),
    0,
  );
  const svg = picture("text")
    .attr("width", longest * width + 2 * MARGIN)
    .attr("height", lines.length * height + 2 * MARGIN);
  svg
    .selectAll("text")
    .data(lines)
    .join("text")
    .attr("class", "mono")
    .attr("x", MARGIN)
    .attr("y", (_, index) => MARGIN + (index + 0.5) * height)
    .selectAll("tspan")
    .data((runs) => runs)
    .join("tspan")
    .attr("class", ([className]) => className)
    .text(([, text]) => text);
  return nodeOf(svg);
}

export async function exportPicture(
  original: SVGSVGElement | null,
  legend: HTMLElement,
  name: string,
  type: "svg" | "png",
): Promise<void> {
  if (!original) throw new Error("This view has no picture now.");
  const isLoose = !original.isConnected;
  if (isLoose) document.body.append(original);
  const svg = copyWithStyles(original);
  const top = original.height.baseVal.value;
  const width = Math.max(original.width.baseVal.value, legend.offsetWidth);
  const height = top + legend.offsetHeight;
  if (isLoose) original.remove();
  drawLegend(svg, legend, top);
  select(svg)
    .attr("width", width)
    .attr("height", height)
    .insert("rect", ":first-child")
    .attr("width", "100%")
    .attr("height", "100%")
    .attr("fill", getComputedStyle(legend).backgroundColor);
  const blob = new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
  if (type === "svg") return download(`${name}.svg`, blob);
  const image = el("img", { src: URL.createObjectURL(blob) });
  await image.decode();
  const scale = Math.min(2, LONGEST_PNG_SIDE / Math.max(width, height));
  const canvas = new OffscreenCanvas(width * scale, height * scale);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  download(`${name}.png`, await canvas.convertToBlob());
}
