// Read-only C with highlighting, a badge and a reason for some lines, and one line picked out.
import { cppLanguage } from "@codemirror/lang-cpp";
import { forceParsing, syntaxHighlighting } from "@codemirror/language";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { Decoration, EditorView, lineNumbers, WidgetType } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { textPicture } from "../export";

class Note extends WidgetType {
  constructor(readonly make: () => HTMLElement) {
    super();
  }

  toDOM(): HTMLElement {
    return this.make();
  }
}

const [DEEPEST_HANG, SCREENFUL, PARSE_MILLISECONDS] = [24, 10_000, 50];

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
  readonly dom = this.#view.dom;

  constructor(readonly onLine: (line: number) => unknown = () => {}) {}

  /** Each note stands above its line. */
  setText(doc: string, notes: [line: number, make: () => HTMLElement][] = []): void {
    const lines = EditorState.create({ doc }).doc;
    const widgets = notes
      .filter(([line]) => line <= lines.lines)
      .map(([line, make]) =>
        Decoration.widget({ widget: new Note(make), block: true, side: -1 }).range(
          lines.line(line).from,
        ),
      );
    const extensions: Extension = [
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
    return textPicture([...this.#view.state.doc.iterLines()].map((line) => [["plain", line]]));
  }
}
