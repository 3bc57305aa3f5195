// The loops of a profile, hottest first. The chosen one has its details, and opens in the workbench.
import { button, type Child, el, fill, prose, secondsText } from "../dom";
import { textPicture } from "../export";
import { chip, key } from "../palette";
import { View } from "../panel";
import { type Choice, type HotLoop, lastName, type Profile, percent, placeOf } from "./profile";

const LEAST_SHARE = 0.002;

function open({ unit, line }: HotLoop, loop: number): void {
  const place = { example: String(unit), line: String(line), loop: String(loop) };
  location.assign(`?${new URLSearchParams(place)}`);
}

/** Why the workbench cannot show it. */
function obstacle({ units }: Profile, loop: HotLoop): string {
  const source = units[loop.unit ?? -1]?.source;
  if (source === undefined) return "It was not built through loopwright cc.";
  return lastName(source) === lastName(loop.file) ? "" : "It is in an included file.";
}

function shareCell({ share, own_share }: HotLoop): HTMLElement {
  const bar = el("span", { className: "share-bar" }, el("i"));
  bar.style.width = percent(share);
  (bar.firstChild as HTMLElement).style.width = percent(share ? own_share / share : 0);
  const title = `${percent(own_share)} is in no other loop of this table`;
  return el("td", { className: "share", title }, el("b", {}, percent(share)), bar);
}

function speedUpText({ comparison, changed }: HotLoop): string {
  if (!comparison) return "";
  if (comparison.is_noise) return changed ? "noise" : "";
  return `${comparison.speed_up.toFixed(1)}×`;
}

function editBlock(diff: string): HTMLElement {
  const kinds: Record<string, string> = { "+": "added", "-": "removed" };
  const lines = diff.trimEnd().split("\n");
  const marked = lines.map((line, index) =>
    el("span", { className: (index > 1 && kinds[line[0] ?? ""]) || "remark" }, `${line}\n`),
  );
  return el("pre", { className: "edit" }, ...marked);
}

function details(loop: HotLoop): HTMLElement {
  const entry = (name: string, text?: string | null): Child[] =>
    text ? [el("dt", {}, name), el("dd", {}, ...prose(text))] : [];
  const { comparison: times } = loop;
  const change =
    times && `${secondsText(times.seconds_before)} → ${secondsText(times.seconds_after)}`;
  const list = el(
    "dl",
    {},
    ...entry("Trips", loop.trips_text),
    ...entry("Done", loop.outcome),
    ...entry("Ran", loop.ran),
    ...entry("Speed-up", times && `${change}: ${times.text}`),
    ...entry("Next", loop.advice),
  );
  const cell = el("td", { colSpan: 5 }, list, !!loop.edit && editBlock(loop.edit));
  return el("tr", { className: "details" }, el("td"), cell);
}

function loopRow(choice: Choice, loop: HotLoop, index: number): HTMLElement {
  const why = obstacle(choice.profile, loop);
  const opener = button("Open", () => open(loop, index), why || "In the workbench");
  opener.disabled = why !== "";
  opener.ariaLabel = `Open ${placeOf(loop)}`;
  const name = el(
    "button",
    { className: "place", title: loop.file },
    el("code", {}, placeOf(loop)),
    ` in ${loop.function}`,
  );
  const row = el(
    "tr",
    { onclick: () => choice.choose(index) },
    el("td", { className: "remark" }, String(index + 1)),
    shareCell(loop),
    el("td", {}, name),
    el(
      "td",
      { className: loop.changed ? "done" : "remark" },
      loop.changed ? "optimized" : "as written",
    ),
    el("td", { className: "number" }, speedUpText(loop)),
    el("td", {}, opener),
  );
  row.dataset.label = placeOf(loop);
  return row;
}

export function rankingView(choice: Choice): View {
  const { loops, notes } = choice.profile;
  const view = new View("ranking", "Loops by time");
  const shown = loops.filter((loop, index) => loop.share >= LEAST_SHARE || index <= choice.index);
  const rows = shown.map((loop, index) => loopRow(choice, loop, index));
  const titles = ["", "Share", "Loop", "State", choice.profile.comparison ? "Speed-up" : "", ""];
  const head = el("tr", {}, ...titles.map((title) => el("th", {}, title)));
  view.show(el("table", {}, el("thead", {}, head), el("tbody", {}, ...rows)));
  if (!rows.length) view.say("No sample was in a known loop.");
  fill(view.below, ...notes.map((note) => el("p", { className: "remark" }, ...prose(note))));
  fill(
    view.legend,
    key(chip({ colour: "var(--accent)", ink: "", sign: "" }), "its own time"),
    key(chip({ colour: "var(--tint)", ink: "", sign: "" }), "in other loops that it runs"),
  );
  view.snapshot = () =>
    textPicture(
      shown.map((loop) => ({
        runs: [["plain", `${percent(loop.share).padStart(6)}  ${placeOf(loop)}  ${loop.outcome}`]],
      })),
    );
  choice.follow(() => {
    view.body.querySelector(".details")?.remove();
    for (const [index, row] of rows.entries())
      row.classList.toggle("selected", index === choice.index);
    if (choice.loop) rows[choice.index]?.after(details(choice.loop));
  });
  return view;
}
