// Okabe and Ito's colours, which colour-blind readers tell apart. Each also has a sign or a label.
import { interpolateRgbBasis } from "d3";
import { type Child, el } from "./dom";
import type { DependenceKind, LoopKind, Stride } from "./types";

export interface Look {
  colour: string;
  ink: string;
  sign: string;
  text: string;
}

const [DARK, LIGHT] = ["#111", "#fff"];

export const KINDS: Record<LoopKind, Look> = {
  parallel: { colour: "#00805d", ink: LIGHT, sign: "P", text: "parallel" },
  reduction: { colour: "#cc79a7", ink: DARK, sign: "R", text: "reduction" },
  sequential: { colour: "#4d5560", ink: LIGHT, sign: "S", text: "sequential" },
  unknown: { colour: "#c9ced6", ink: DARK, sign: "?", text: "unknown" },
};

export const STRIDES: Record<Stride, Look> = {
  0: { colour: "#0072b2", ink: LIGHT, sign: "0", text: "same cell" },
  1: { colour: "#56b4e9", ink: DARK, sign: "1", text: "next cell" },
  2: { colour: "#f0e442", ink: DARK, sign: "2", text: "near" },
  3: { colour: "#c85200", ink: LIGHT, sign: "n", text: "far" },
};

export const DEPENDENCES: Record<DependenceKind, { colour: string; dashes: string }> = {
  flow: { colour: "#3b8fd0", dashes: "none" },
  anti: { colour: "#d55e00", dashes: "6 3" },
  output: { colour: "#cc79a7", dashes: "2 3" },
};

const SERIES = ["#3b8fd0", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#8f7ad6"];
export const seriesColour = (index: number): string => SERIES[index % SERIES.length] as string;

/** From good, 0, to bad, 1. */
export const heat = interpolateRgbBasis(["#0072b2", "#56b4e9", "#f0e442", "#c85200"]);

export function chip({ colour, ink, sign }: Omit<Look, "text">): HTMLElement {
  const element = el("b", { className: "chip" }, sign);
  Object.assign(element.style, { background: colour, color: ink });
  return element;
}

export const key = (...children: Child[]): HTMLElement =>
  el("span", { className: "key" }, ...children);

export const lookKeys = (looks: Look[]): HTMLElement[] =>
  looks.map((look) => key(chip(look), look.text));

export function lineKey(colour: string, text: string, style = "solid"): HTMLElement {
  const line = el("i", { className: "line" });
  line.style.borderTop = `3px ${style} ${colour}`;
  return key(line, text);
}

export const dependenceKeys = (): HTMLElement[] => [
  lineKey(DEPENDENCES.flow.colour, "flow"),
  lineKey(DEPENDENCES.anti.colour, "anti", "dashed"),
  lineKey(DEPENDENCES.output.colour, "output", "dotted"),
];
