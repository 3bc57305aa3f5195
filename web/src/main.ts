// Puts the page together.
import { busy, call, fetchFile } from "./api";
import { button, el, fill, prose } from "./dom";
import { download } from "./export";
import { showNotice } from "./notice";
import { panel } from "./panel";
import { on, store } from "./store";
import type { Session } from "./types";
import { chordsView } from "./views/chords";
import { generatedView, listingView, sourceView } from "./views/code";
import { graphView } from "./views/graph";
import { overviewView } from "./views/overview";
import { runView } from "./views/run";
import { spaceView } from "./views/space";
import { describeSelection } from "./views/status";
import { subwayView } from "./views/subway";
import { tilesView } from "./views/tiles";
import { treeView } from "./views/tree";

const slot = (id: string) => document.getElementById(id) as HTMLElement;

function toggleTheme(): void {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", dataset.theme);
}

function offerExamples({ examples }: Session): void {
  const open = async (example: string) => {
    await call("open", { example });
    location.reload();
  };
  const cards = examples.map(({ name, purpose }) =>
    el("button", { onclick: () => open(name) }, el("b", {}, name), el("span", {}, purpose)),
  );
  const hint = prose("For a program of your own, run `loopwright view prog.c`.");
  fill(
    slot("views"),
    el(
      "div",
      { id: "examples" },
      el("h2", {}, "Choose an example"),
      ...cards,
      el("p", {}, ...hint),
    ),
  );
}

function fillBar(session: Session): void {
  const path = session.document?.path;
  const name = path?.split("/").at(-1) ?? "";
  const stem = name.replace(/\.c$/, "");
  const save = (what: "code" | "script", file: string) => async () =>
    download(file, new Blob([await fetchFile(what)]));
  const quit = async () => {
    await call("quit");
    fill(
      document.body,
      el("p", { className: "empty" }, "The workbench has ended. Its history is saved."),
    );
  };
  if (path) document.title = `${name} – Loopwright`;
  fill(
    slot("bar"),
    el("h1", {}, "Loopwright"),
    el("span", { className: "path", title: path ?? "" }, name),
    path && session.examples.length > 0 && button("Examples", () => offerExamples(session)),
    path && button("Export C", save("code", `${stem}.fast.c`), "The program at this station"),
    path && button("Export script", save("script", `${stem}.lws`), "For loopwright opt --script"),
    button("Theme", toggleTheme, "Light or dark"),
    button("Quit", quit, "End the server"),
  );
}

function listenForUndo(): void {
  addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof HTMLInputElement && event.target.type !== "range";
    const letter = event.key.toLowerCase();
    if (isTyping || !(event.ctrlKey || event.metaKey) || !["z", "y"].includes(letter)) return;
    event.preventDefault();
    store.go(letter === "z" && !event.shiftKey ? store.station.parent : store.redoTarget);
  });
}

async function start(): Promise<void> {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
  store.session = await call("session");
  fillBar(store.session);
  if (!store.session.document) return offerExamples(store.session);
  fill(
    slot("views"),
    panel("overview", overviewView()),
    panel("tactics", subwayView()),
    panel("run", runView()),
    panel("code", listingView(), sourceView(), generatedView()),
    panel("tree", treeView()),
    panel("detail", graphView(), chordsView(), tilesView(), spaceView()),
  );
  for (const topic of ["state", "selection"] as const)
    on(topic, () => fill(slot("status"), ...prose(describeSelection())));
  listenForUndo();
  await store.refresh();
  addEventListener("focus", store.refresh); // the source may have been edited meanwhile
  store.followTask();
}

addEventListener("unhandledrejection", ({ reason }) => {
  const [message = "", ...details] = String(reason?.message ?? reason).split("\n");
  showNotice(message, details.join("\n"));
});
busy(start);
