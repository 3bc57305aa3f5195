// What the browser tests share: one browser, and a server and a page for each test.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import playwright from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const LOOPWRIGHT = resolve(process.env.LOOPWRIGHT ?? join(ROOT, "build/loopwright"));
const PATIENCE_MILLISECONDS = Number(process.env.PATIENCE ?? 120_000);

function onPath(...names) {
  const folders = process.env.PATH.split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export function launch() {
  return playwright.chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath("chromium"),
    ignoreDefaultArgs: ["--hide-scrollbars"],
    args: ["--disable-gpu", "--disable-quic"],
  });
}

/** The system's own Firefox, through WebDriver BiDi. It saves what it downloads in `folder`. */
export function launchFirefox(folder) {
  return playwright._bidiFirefox.launch({
    executablePath: process.env.FIREFOX ?? onPath("firefox-esr", "firefox"),
    env: { ...process.env, G_DEBUG: "" }, // the tests make GLib's warnings fatal, GTK's among them
    firefoxUserPrefs: {
      "browser.download.folderList": 2,
      "browser.download.dir": folder,
      "browser.download.alwaysOpenPanel": false,
      "ui.prefersReducedMotion": 1,
    },
  });
}

/** Returns a `test` whose body gets a Bench, opened on `words` or on what that function returns. */
export async function suite(launching = launch()) {
  const browser = await launching;
  after(() => browser.close());
  return (name, words, body) =>
    test(name, async () => {
      const bench = new Bench();
      try {
        await bench.open(browser, Array.isArray(words) ? words : words(bench));
        await body(bench);
      } finally {
        await bench.close();
      }
    });
}

export class Bench {
  problems = [];
  others = [];

  constructor(folder = mkdtempSync(join(tmpdir(), "workbench-"))) {
    this.folder = folder;
  }

  write(name, text) {
    writeFileSync(join(this.folder, name), text);
    return join(this.folder, name);
  }

  async serve(words) {
    const env = { ...process.env, XDG_STATE_HOME: this.folder };
    this.server = spawn(LOOPWRIGHT, ["view", "--no-browser", ...words], { cwd: ROOT, env });
    this.messages = "";
    this.server.stderr.on("data", (text) => {
      this.messages += text;
    });
    this.ending = once(this.server, "close");
    [this.url] = await Promise.race([
      once(createInterface(this.server.stdout), "line"),
      this.ending,
    ]);
    assert.match(String(this.url), /^http:/, this.messages);
  }

  /** Copies an example here, to be edited. */
  copyExample(name) {
    const copy = (file) => this.write(file, readFileSync(join(ROOT, "examples", file)));
    copy("example.h");
    return copy(name);
  }

  /** Edits a file, and comes back to the page. */
  async edit(name, change) {
    this.write(name, change(readFileSync(join(this.folder, name), "utf8")));
    await this.comeBack();
  }

  async comeBack() {
    await this.page.evaluate(() => dispatchEvent(new Event("focus")));
    await this.settle();
  }

  /** Another tab of this browser: on this server, or on a new one for `words`. */
  async another(words) {
    const other = new Bench(this.folder);
    other.url = this.url;
    if (words) await other.serve(words);
    this.others.push(other);
    await other.visit(this.context);
    return other;
  }

  async open(browser, words) {
    await this.serve(words);
    const viewport = { width: 1440, height: 900 };
    this.context = await browser.newContext({ viewport, reducedMotion: "reduce" });
    await this.visit(this.context);
  }

  async visit(context) {
    this.page = await context.newPage();
    this.page.setDefaultTimeout(PATIENCE_MILLISECONDS);
    this.page.on("pageerror", (error) => this.problems.push(error.stack));
    this.page.on("request", (request) => {
      if (!request.url().startsWith(this.url) && !/^(blob|data):/.test(request.url()))
        this.problems.push(`an outside request: ${request.url()}`);
    });
    await this.page.goto(this.url);
    await this.settle();
  }

  /** The server must end cleanly, which under a sanitizer means without leaks. */
  async end() {
    await this.page?.close();
    if (this.server) {
      await fetch(`${this.url}api/quit`, { method: "POST", body: "{}" }).catch(() => {});
      assert.equal((await this.ending)[0], 0, this.messages);
      assert.doesNotMatch(this.messages, /isl_ctx not freed/);
    }
    assert.deepEqual(this.problems, []);
  }

  async close() {
    const endings = await Promise.allSettled([...this.others, this].map((each) => each.end()));
    await this.context?.close();
    rmSync(this.folder, { recursive: true });
    for (const { reason } of endings) if (reason) throw reason;
  }

  /** Waits until no call is pending and all that followed from them is drawn. */
  async settle() {
    await this.page.bringToFront(); // other tabs get few frames
    return this.page.evaluate(async () => {
      for (let calm = 0; calm < 3; calm = document.body.ariaBusy === "false" ? calm + 1 : 0)
        await new Promise(requestAnimationFrame);
      await Promise.allSettled(
        document
          .getAnimations()
          .filter((a) => a instanceof CSSTransition)
          .map((a) => a.finished),
      );
    });
  }

  async click(locator, options) {
    await locator.click(options);
    await this.settle();
  }

  press(name, within = "body") {
    return this.click(this.page.locator(within).getByRole("button", { name, exact: true }));
  }

  tab(name) {
    return this.click(this.page.getByRole("tab", { name }));
  }

  pickFromMenu(name) {
    return this.click(this.page.getByRole("menuitem", { name }).first());
  }

  async type(name, text) {
    const field = this.field(name);
    await field.fill(text);
    await field.press("Enter");
    await this.settle();
  }

  async choose(name, label) {
    await this.page.locator(`select[aria-label="${name}"]`).selectOption({ label });
    await this.settle();
  }

  mark(view, label) {
    return this.page.locator(`#${view} [data-label="${label}"]:not(path)`);
  }

  node(label) {
    return this.mark("tree", label).locator(".halo");
  }

  async middleOf(locator) {
    const { x, y, width, height } = await locator.boundingBox();
    return [x + width / 2, y + height / 2];
  }

  async drag(from, to) {
    await this.page.mouse.move(...from);
    await this.page.mouse.down();
    await this.page.mouse.move(...to, { steps: 4 });
    await this.page.mouse.up();
    await this.settle();
  }

  async dragNode(from, to) {
    await this.drag(await this.middleOf(this.node(from)), await this.middleOf(this.node(to)));
  }

  async menuOf(label) {
    await this.node(label).click({ button: "right" });
    await this.page.locator("#menu").waitFor();
    await this.settle();
  }

  text(selector) {
    return this.page.locator(selector).textContent();
  }

  labels(selector) {
    return this.page.locator(selector).evaluateAll((all) => all.map((each) => each.dataset.label));
  }

  /** The listing's labels, in order. */
  async order() {
    return (await this.labels("#listing button")).join(" ");
  }

  stations() {
    return this.page.locator(".station title").allTextContents();
  }

  /** The user's stations, with "(asleep)" after those that are. */
  async steps() {
    const titles = await this.page.locator(".station:not(.default) title").allTextContents();
    return titles.slice(1).map((title) => title.replace(/\nAsleep.*/s, " (asleep)"));
  }

  here() {
    return this.text(".station[aria-current=true] title");
  }

  /** Empty while there is none. */
  async notice() {
    return (await this.page.locator("#notice").isVisible()) ? this.text("#notice") : "";
  }

  field(name) {
    return this.page.locator(`input[aria-label="${name}"]:visible`);
  }

  async keys(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
    await this.settle();
  }

  async savePicture(panel, type) {
    await this.press("Save this view as a picture", `#${panel}-panel`);
    return this.download(() => this.pickFromMenu(`As ${type}`));
  }

  goTo(command) {
    return this.click(this.page.locator(".station", { hasText: command }).locator("circle"));
  }

  /** Presses a button that starts a task, and waits for its end. */
  async finish(name) {
    await this.press(name);
    await this.page.locator("#run-panel .primary:enabled").waitFor();
    await this.settle();
  }

  /** Drags a slider's thumb to a share of its length. */
  async slide(name, share) {
    const slider = this.field(name);
    const { x, y, width, height } = await slider.boundingBox();
    const now = await slider.evaluate(({ value, max }) => value / max);
    const at = (part) => [x + 8 + (width - 16) * part, y + height / 2];
    await this.drag(at(now), at(share));
  }

  async download(start) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), start()]);
    return readFileSync(await download.path());
  }

  /** Nothing may leave the window or its panel. With SCREENSHOTS=FOLDER, keeps a picture in each theme. */
  async look(name) {
    for (const colorScheme of process.env.SCREENSHOTS ? ["dark", "light"] : []) {
      await this.page.emulateMedia({ colorScheme });
      const path = join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`);
      await this.page.screenshot({ path });
    }
    const spilling = await this.page.evaluate(() =>
      [...document.querySelectorAll("html, .panel, .panel > header, .tools, .legend")]
        .filter(
          (box) => box.scrollWidth > box.clientWidth + 1 || box.scrollHeight > box.clientHeight + 1,
        )
        .map((box) => `${box.closest(".panel")?.id} ${box.tagName} ${box.className}`),
    );
    assert.deepEqual(spilling, []);
  }
}
