// Read-only C with highlighting, a badge and a reason for some lines, and one line picked out.
import { cppLanguage } from "@codemirror/lang-cpp";
import { forceParsing, syntaxHighlighting } from "@codemirror/language";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { Decoration, EditorView, lineNumbers, WidgetType } from "@codemirror/view";
import { classHighlighter, highlightCode } from "@lezer/highlight";
import { el, prose } from "../dom";
import { type Run, type TextLine, textPicture } from "../export";
import { chip, KINDS } from "../palette";
import type { Verdict } from "../types";

class Note extends WidgetType {
  constructor(readonly verdict: Verdict) {
    super();
  }

  toDOM(): HTMLElement {
    const { kind, reason } = this.verdict;
    const words = el("span", {}, el("b", {}, `${kind}: `), ...prose(reason));
    return el("div", { className: "verdict" }, chip(KINDS[kind]), words);
  }
}

const [DEEPEST_HANG, SCREENFUL, PARSE_MILLISECONDS] = [24, 4000, 50];

/** The rest of a wrapped line stands to the right of its start. */
const hangingIndents = EditorView.decorations.of(({ state, viewport }) => {
  const marks = [];
  for (let from = viewport.from; from < viewport.to; from = state.doc.lineAt(from).to + 1) {
    const line = state.doc.lineAt(from);
    const hang = Math.min(Math.max(line.text.search(/[^ ]/), 0) + 4, DEEPEST_HANG);
    marks.push(Decoration.line({ attributes: { style: `--hang: ${hang}ch` } }).range(line.from));
  }
  return Decoration.set(marks);
});

export class Editor {
  readonly #view = new EditorView();
  readonly #picked = new Compartment();
  #verdicts: Verdict[] = [];
  readonly dom = this.#view.dom;

  constructor(readonly onLine: (line: number) => unknown = () => {}) {}

  /** Each verdict stands above its line. */
  setText(doc: string, verdicts: Verdict[] = [], margin: Extension = []): void {
    const lines = EditorState.create({ doc }).doc;
    this.#verdicts = verdicts.filter(({ line }) => line <= lines.lines);
    const widgets = this.#verdicts.map((verdict) =>
      Decoration.widget({ widget: new Note(verdict), block: true, side: -1 }).range(
        lines.line(verdict.line).from,
      ),
    );
    const extensions: Extension = [
      margin,
      lineNumbers(),
      EditorView.lineWrapping,
      hangingIndents,
      cppLanguage,
      syntaxHighlighting(classHighlighter),
      EditorState.readOnly.of(true),
      EditorView.decorations.of(Decoration.set(widgets, true)),
      EditorView.updateListener.of(({ selectionSet, state }) => {
        if (selectionSet) this.onLine(state.doc.lineAt(state.selection.main.head).number);
      }),
      this.#picked.of([]),
    ];
    this.#view.setState(EditorState.create({ doc, extensions }));
  }

  /** Replaces only what differs, which spares parsing and laying out the rest again. */
  updateText(text: string): void {
    const { state } = this.#view;
    const [old, now] = [state.doc.toString(), state.toText(text).toString()];
    if (!old) {
      this.setText(text);
      return;
    }
    const shorter = Math.min(old.length, now.length);
    let [from, kept] = [0, 0];
    while (from < shorter && old[from] === now[from]) from++;
    while (from + kept < shorter && old.at(-1 - kept) === now.at(-1 - kept)) kept++;
    const insert = now.slice(from, now.length - kept);
    this.#view.dispatch({ changes: { from, to: old.length - kept, insert } });
  }

  pick(line: number, place: "start" | "nearest" = "nearest"): void {
    const { doc } = this.#view.state;
    const { from } = doc.line(Math.min(Math.max(line, 1), doc.lines));
    const mark = Decoration.set(Decoration.line({ class: "selected" }).range(from));
    this.#view.dispatch({
      effects: [
        this.#picked.reconfigure(EditorView.decorations.of(mark)),
        EditorView.scrollIntoView(from, { y: place, yMargin: 80 }),
      ],
    });
    // Left to itself, the parser would colour these lines only after a pause.
    forceParsing(this.#view, Math.min(from + SCREENFUL, doc.length), PARSE_MILLISECONDS);
  }

  snapshot(): SVGSVGElement {
    const text = this.#view.state.doc.toString();
    const code: Run[][] = [[]];
    highlightCode(
      text,
      cppLanguage.parser.parse(text),
      classHighlighter,
      (run, className) => code.at(-1)?.push([className, run.replaceAll("\t", "    ")]),
      () => code.push([]),
    );
    const width = String(code.length).length;
    const noteLine = ({ kind, reason }: Verdict): TextLine => ({
      runs: [["aside", `${" ".repeat(width + 5)}${kind}: ${reason.replaceAll("`", "")}`]],
      badge: [KINDS[kind], width + 2],
    });
    return textPicture(
      code.flatMap((runs, index): TextLine[] => [
        ...this.#verdicts.filter(({ line }) => line === index + 1).map(noteLine),
        { runs: [["aside", `${String(index + 1).padStart(width)}  `], ...runs] },
      ]),
    );
  }
}
