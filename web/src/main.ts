// Puts the page together.
import { busy, call, ServerError } from "./api";
import { fillBar, restoreTheme } from "./bar";
import { button, el, fill, prose } from "./dom";
import { on } from "./events";
import { isBeingTyped } from "./fields";
import { showNotice } from "./notice";
import { panel } from "./panel";
import { showProject } from "./project/page";
import { store } from "./store";
import { tasks } from "./tasks";
import { chordsView } from "./views/chords";
import { generatedView, listingView, sourceView } from "./views/code";
import { graphView } from "./views/graph";
import { overviewView } from "./views/overview";
import { runView } from "./views/run";
import { offerSharing } from "./views/sharing";
import { spaceView } from "./views/space";
import { describeSelection } from "./views/status";
import { subwayView } from "./views/subway";
import { tilesView } from "./views/tiles";
import { treeView } from "./views/tree";
import { workList } from "./work";

const slot = (id: string) => document.getElementById(id) as HTMLElement;

function offerExamples(): void {
  const { examples } = store.session;
  const open = (example: string) => location.assign(`?${new URLSearchParams({ example })}`);
  const from = new URLSearchParams(location.search).get("from");
  const last = examples.find(({ name }) => name === from)?.name;
  const cards = examples.map(({ name, purpose }) =>
    el("button", { onclick: () => open(name) }, el("b", {}, name), el("span", {}, purpose)),
  );
  const hint = prose("For a program of your own, run `loopwright view prog.c`.");
  fill(
    slot("views"),
    el(
      "div",
      { id: "examples" },
      el(
        "header",
        { className: "row" },
        el("h2", {}, "Choose an example"),
        last && button(`Back to ${last}`, () => open(last)),
      ),
      ...cards,
      el("p", {}, ...hint),
    ),
  );
}

function listenForUndo(): void {
  addEventListener("keydown", (event) => {
    const letter = event.key.toLowerCase();
    if (
      isBeingTyped(event.target) ||
      !(event.ctrlKey || event.metaKey) ||
      !["z", "y"].includes(letter)
    )
      return;
    event.preventDefault();
    if (letter === "z" && !event.shiftKey) store.undo();
    else store.redo();
  });
}

/** The page of a profile names the loop that was clicked. */
async function goToAskedLine(): Promise<void> {
  const place = new URLSearchParams(location.search);
  const line = Number(place.get("line"));
  const { regions = [], left = [] } = store.session.document ?? {};
  const end = left.find((nest) => nest.line === line)?.end_line ?? line;
  const region = regions.findIndex((extent) => extent.line <= end && line <= extent.end_line);
  if (region >= 0) await store.focus(region);
  const reason = left.findLast((nest) => nest.line <= line && line <= nest.end_line)?.reason;
  if (!reason || line >= (regions[region]?.line ?? Infinity)) return;
  // `cc` sees other files, and so may have done what cannot be done here.
  const built = (await call("profile")).loops[Number(place.get("loop"))];
  offerSharing(line, `The loop at line ${line} is not modelled, so it has no tree.`, [
    built?.changed ? `In the build that was profiled, it is ${built.outcome}.` : reason,
  ]);
}

async function start(): Promise<void> {
  restoreTheme();
  slot("foot").append(workList);
  store.session = await call("session");
  fillBar(slot("bar"));
  if (!store.session.document)
    return store.session.has_profile ? showProject(slot("views"), slot("status")) : offerExamples();
  fill(
    slot("views"),
    panel("tree", treeView()), // first for the keyboard, since most steps are taken there
    panel("overview", overviewView()),
    panel("tactics", subwayView()),
    panel("run", runView()),
    panel("code", listingView(), sourceView(), generatedView()),
    panel("detail", graphView(), chordsView(), tilesView(), spaceView()),
  );
  for (const topic of ["state", "selection"] as const)
    on(topic, () => {
      fill(slot("status"), ...prose(describeSelection()));
      slot("status").title = slot("status").textContent;
    });
  await store.refresh();
  await goToAskedLine();
  listenForUndo();
  addEventListener("focus", store.refresh); // the source may have been edited meanwhile
  tasks.follow();
}

addEventListener("unhandledrejection", (event) => {
  const { reason } = event;
  if (reason instanceof ServerError) event.preventDefault();
  const [message = "", ...details] = String(reason?.message ?? reason).split("\n");
  showNotice(message, details.join("\n"));
});
busy(start);
