// Steps and parallelism against size.
import { axisBottom, axisLeft, extent, line, max, scaleLinear } from "d3";
import type { Picture } from "../dom";
import { lineKey, seriesColour } from "../palette";
import type { Sweep } from "../types";

const [LEFT, RIGHT, TOP, BOTTOM] = [44, 14, 30, 40];

export const growthKeys = (): HTMLElement[] => [
  lineKey(seriesColour(0), "steps in data-flow order"),
  lineKey(seriesColour(1), "iterations for each step"),
];

export function drawGrowth(
  svg: Picture,
  { sweep, parameter, formula }: Sweep,
  width: number,
  height: number,
): void {
  svg.attr("width", width).attr("height", height).text("");
  const [first = 0, last = 1] = extent(sweep, (row) => row.value);
  for (const [index, name] of (["steps", "parallelism"] as const).entries()) {
    const left = (index * width) / 2 + LEFT;
    const x = scaleLinear([first, last], [left, left + width / 2 - LEFT - RIGHT]);
    const y = scaleLinear([0, max(sweep, (row) => row[name]) ?? 1], [height - BOTTOM, TOP]).nice();
    const points = sweep.map((row): [number, number] => [x(row.value), y(row[name])]);
    const plot = svg.append("g").attr("class", `plot ${name}`);
    plot
      .append("g")
      .attr("transform", `translate(0,${height - BOTTOM})`)
      .call(axisBottom(x).ticks(Math.min(sweep.length - 1, width / 80), "d"));
    plot
      .append("g")
      .attr("transform", `translate(${left},0)`)
      .call(axisLeft(y).ticks(5))
      .selectAll("text")
      .attr("dy", null);
    plot
      .append("path")
      .attr("class", "curve")
      .attr("d", line()(points))
      .attr("stroke", seriesColour(index));
    plot
      .selectAll("circle")
      .data(sweep)
      .join("circle")
      .attr("cx", (row) => x(row.value))
      .attr("cy", (row) => y(row[name]))
      .attr("r", 4)
      .attr("fill", seriesColour(index))
      .append("title")
      .text((row) => `${parameter} = ${row.value}: ${row[name]}`);
    plot
      .append("text")
      .attr("class", "title")
      .attr("x", left)
      .attr("y", TOP / 2)
      .text(!index && formula ? `steps = ${formula}` : name);
    plot
      .append("text")
      .attr("x", x((first + last) / 2))
      .attr("y", height - 12)
      .style("text-anchor", "middle")
      .text(parameter);
  }
}
