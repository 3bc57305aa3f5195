// The code in three forms: a listing of the loops, the source with verdicts, and the generated C.
import { bytesOf, call } from "../api";
import { el, fill, prose } from "../dom";
import { on } from "../events";
import { type Run, textPicture } from "../export";
import { chip, KINDS, key, lookKeys } from "../palette";
import { NO_REGION, View } from "../panel";
import { isStatement, loopTitle, type Part, partsOf } from "../parts";
import { store } from "../store";
import type { Calls, Verdict } from "../types";
import { Editor } from "./editor";
import { sharedTexts } from "./sharing";

const KEYWORDS = { parallel: "doall", reduction: "reduction", sequential: "for", unknown: "for" };

function runsOf({ node }: Part): Run[] {
  if (node.type === "statement")
    return [
      ...node.code,
      ["remark", node.where ? `  where ${node.where}` : ""],
      ["remark", node.at ? `  at ${node.at}` : ""],
    ];
  const kind = node.kind ?? "unknown";
  return [
    [`keyword ${kind}`, KEYWORDS[kind]],
    ["plain", ` ${node.tile ? loopTitle(node) : node.formula}`],
    ["remark", node.marks.length ? `  ${node.marks.join(", ")}` : ""],
  ];
}

/** Equal for a part that a step has left alone: the same text, in the same place. */
function signatures(parts: Part[]): string[] {
  const statements = parts.filter(isStatement);
  return parts.map((part) => {
    const { node, parent, first, level } = part;
    const own = node.type === "loop" ? [node.formula, node.marks] : [node.where, node.at];
    return JSON.stringify([part.key, parent?.key, level, statements[first - 1]?.key, own]);
  });
}

function changedParts(): Set<Part> {
  const previous = store.undone?.outlines[store.region] ?? store.state.scene?.previous;
  if (!previous) return new Set();
  const [before, now] = [new Set(signatures(partsOf(previous))), signatures(store.parts)];
  return new Set(store.parts.filter((_, index) => !before.has(now[index] ?? "")));
}

export function listingView(): View {
  const view = new View("listing", "Loops");
  const list = el("div", { className: "listing" });
  let lines: Run[][] = [];
  const mark = () => {
    for (const row of list.querySelectorAll<HTMLElement>("button")) {
      const isSelected = row.dataset.label === store.selected?.key;
      row.classList.toggle("selected", isSelected);
      if (isSelected) row.scrollIntoView({ block: "nearest", inline: "start" });
    }
  };
  const cause = el("span", {}, "changed by this step");
  fill(
    view.legend,
    key(el("span", { className: "write" }, "written")),
    key(el("span", { className: "read" }, "read")),
    key(el("span", { className: "keyword parallel" }, "doall"), "is parallel"),
    key(chip({ colour: "var(--changed)", ink: "var(--ink)", sign: "+" }), cause),
  );
  view.snapshot = () => textPicture(lines.map((runs) => ({ runs })));
  view.drawWith(() => {
    const shared = sharedTexts().map((text) => el("p", { className: "remark" }, ...prose(text)));
    if (!store.state.scene && !shared.length) return view.say(NO_REGION);
    const [changed, parts] = [changedParts(), store.shown];
    cause.textContent = `changed by ${store.undone ? "the undo" : "this step"}`;
    const width = Math.max(...parts.map((part) => part.node.label.length));
    const indent = parts.some((part) => part.level > 5) ? 1 : 2;
    lines = parts.map((part) => [
      [
        "remark",
        `${changed.has(part) ? "+" : " "}${part.node.label.padEnd(width + 1 + part.level * indent)}`,
      ],
      ...runsOf(part),
    ]);
    const rows = parts.map((part, index) => {
      const runs = lines[index]?.map(([className, text]) => el("span", { className }, text)) ?? [];
      const className = changed.has(part) ? "changed" : "";
      const [margin, ...code] = runs;
      const row = el(
        "button",
        { className, onclick: () => store.select(part.key) },
        margin,
        el("span", {}, ...code),
      );
      row.dataset.label = part.key;
      return row;
    });
    const description = store.state.scene?.description ?? null;
    fill(
      list,
      ...rows,
      description !== null && el("p", { className: "remark" }, description),
      ...shared,
    );
    view.show(list);
    mark();
  });
  on("selection", mark);
  return view;
}

async function selectLine(line: number): Promise<void> {
  const regions = store.session.document?.regions ?? [];
  const region = regions.findIndex((extent) => extent.line <= line && line <= extent.end_line);
  if (region < 0) return;
  if (region !== store.region) await store.focus(region);
  store.select(store.parts.findLast((part) => part.node.line === line)?.key);
}

export function sourceView(): View {
  const view = new View("source", "Source");
  const editor = new Editor(selectLine);
  let shown: Verdict[] | undefined;
  let region = -1;
  fill(view.legend, ...lookKeys(Object.values(KINDS)));
  view.snapshot = () => editor.snapshot();
  view.drawWith(async () => {
    const verdicts = await store.verdicts();
    view.show(editor.dom);
    const { text = "", regions = [] } = store.session.document ?? {};
    if (shown !== verdicts) {
      editor.setText(text.replace(/^\uFEFF/, ""), verdicts);
      region = -1;
    }
    const line = store.selected?.node.line || regions[store.region]?.line;
    if (line) editor.pick(line, region === store.region ? "nearest" : "start");
    [shown, region] = [verdicts, store.region];
  });
  on("selection", view.redraw);
  return view;
}

export function generatedView(): View {
  const view = new View("generated", "Generated C");
  const editor = new Editor();
  let shown = "";
  fill(view.legend, key("Run-time tests, the new loops, and the original as a fallback."));
  view.snapshot = () => editor.snapshot();
  // The server makes the code while the page draws the other views.
  let early: { station?: number; code: Promise<Calls["code"] | undefined> } | undefined;
  on("heading", () => {
    const station = store.heading;
    if (view.isShown) early = { station, code: call("code", { station }).catch(() => undefined) };
  });
  view.drawWith(async () => {
    const ready = early?.station === store.station.id ? early.code : undefined;
    early = undefined;
    const code = (await ready) ?? (await call("code"));
    const text = new TextDecoder().decode(bytesOf(code));
    const wanted = `${store.region} ${text}`;
    if (wanted === shown && editor.dom.isConnected) return;
    const start = store.session.document?.regions[store.region]?.line ?? 1;
    const place = code.places.findLast(({ line, end_line }) => line <= start && start <= end_line);
    view.show(editor.dom);
    editor.updateText(text);
    editor.pick(place?.loops_line ?? start, "start");
    shown = wanted;
  });
  return view;
}
