// The bar at the top: the file's name, lasting problems, exports, the theme, and Quit.
import { bytesOf, call } from "./api";
import { button, el, fill } from "./dom";
import { download } from "./export";
import { savedText, warnings } from "./news";
import { showNotice } from "./notice";
import { store } from "./store";

const YEAR_SECONDS = 365 * 24 * 60 * 60;

/** Each server has a new port, and only a cookie is shared among the ports of a host. */
export function restoreTheme(): void {
  const [, theme = ""] = document.cookie.match(/\bloopwright-theme=(light|dark)\b/) ?? [];
  document.documentElement.dataset.theme = theme;
}

function toggleTheme(): void {
  const { theme } = document.documentElement.dataset;
  const isDark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const next = isDark ? "light" : "dark";
  document.documentElement.dataset.theme = next;
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is too new to rely on
  document.cookie = `loopwright-theme=${next}; path=/; max-age=${YEAR_SECONDS}; samesite=strict`;
}

async function quit(if_saved: boolean): Promise<void> {
  const { has_quit, save_problem } = await store.inTurn(() => call("quit", { if_saved }));
  if (!has_quit)
    return showNotice(savedText(save_problem), ["Export script keeps the steps to this station."], {
      action: button("Quit anyway", () => quit(false)),
    });
  removeEventListener("focus", store.refresh);
  const text = `The workbench has ended. ${savedText(save_problem)}`;
  fill(document.body, el("p", { className: "empty ending" }, text));
}

export function fillBar(bar: HTMLElement): void {
  const path = store.session.document?.path;
  const name = path?.split("/").at(-1) ?? "";
  const stem = name.replace(/\.c$/, "");
  const save = (what: "code" | "script", file: string) => () =>
    store.inTurn(async () => download(file, new Blob([bytesOf(await call(what))])));
  const { has_profile } = store.session;
  const go = (place: Record<string, string>) => location.assign(`?${new URLSearchParams(place)}`);
  if (path) document.title = `${name} – Loopwright`;
  fill(
    bar,
    el("h1", {}, "Loopwright"),
    el("span", { className: "path", title: path ?? "" }, name),
    warnings,
    store.example &&
      (has_profile
        ? button("Profile", () =>
            go({ loop: new URLSearchParams(location.search).get("loop") ?? "" }),
          )
        : button("Examples", () => go({ from: name }))),
    path && button("Export C", save("code", `${stem}.fast.c`), "The program at this station"),
    path &&
      button(
        "Export script",
        save("script", `${stem}.lws`),
        `For loopwright ${has_profile ? "cc" : "opt"} --script`,
      ),
    button("Theme", toggleTheme, "Light or dark"),
    button("Quit", () => quit(true), "End the server"),
  );
}
