// What the core has found about an iteration graph, as sentences.
import { format } from "d3";
import { plain } from "../api";
import { counted } from "../dom";
import type { Arrow, Space } from "../types";

/** Why what is drawn may be less than the nest. `span` is where the model's loops are cut. */
function limitText({ window, longest_cuttable = 0 }: Space, span: number): string {
  if (window) return `Only the window \`${window}\` is traced.`;
  return longest_cuttable > span ? `Longer loops are cut to their first ${span} iterations.` : "";
}

export function summary(space: Space, span: number): string {
  const { iterations, steps, parallelism, slices, inexact, complete } = space;
  return [
    `${counted(iterations, "iteration")} in ${counted(steps, "step")}: parallelism ${format(".3~r")(parallelism)}, ${counted(slices, "slice")}.`,
    limitText(space, span),
    inexact?.length
      ? `The model takes \`${inexact.join("`, `")}\` as one cell; a trace shows more.`
      : "",
    complete === false ? "Some code that ran could not be traced." : "",
  ].join(" ");
}

export function equation(normal: number[], axes: string[]): string {
  const terms = normal.flatMap((factor, axis) =>
    factor
      ? [`${factor < 0 ? "−" : "+"} ${Math.abs(factor) === 1 ? "" : Math.abs(factor)}${axes[axis]}`]
      : [],
  );
  return terms.join(" ").replace(/^\+ /, "");
}

const arrowText = ({ kind, array, source, sink }: Arrow) =>
  `the ${kind} on \`${array}\` from (${source.join(", ")}) to (${sink.join(", ")})`;

export function planeVerdict(space: Space, span: number): string {
  const { plane, plane_problem } = space;
  const caveat = limitText(space, span) && " That holds for this part; the whole nest may differ.";
  if (!plane) return plain(plane_problem ?? "").replace("--plane", "The normal");
  const { verdict, planes, within, backward } = plane;
  if (verdict === "wavefront")
    return `A wavefront of ${counted(planes, "plane")}: they run in turn, each in parallel.${caveat}`;
  if (verdict === "partition")
    return `A partition into ${counted(planes, "plane")}: they can all run at once.${caveat}`;
  const obstacle = within
    ? `${arrowText(within)} stays in its plane`
    : backward
      ? `${arrowText(backward)} runs backwards`
      : "";
  return `Neither a wavefront nor a partition: ${obstacle}, and other edges cross.`;
}
