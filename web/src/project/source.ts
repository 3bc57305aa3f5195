// The file of the chosen loop, with each line's share of the time in the margin.
import { GutterMarker, gutter } from "@codemirror/view";
import { call, coalesced } from "../api";
import { el, fill } from "../dom";
import { key } from "../palette";
import { View } from "../panel";
import { Editor } from "../views/editor";
import { type Choice, percent } from "./profile";

const LEAST_SHARE = 0.001;

class Share extends GutterMarker {
  constructor(readonly share: number) {
    super();
  }

  toDOM(): HTMLElement {
    const mark = el("span", { className: "line-share" }, percent(this.share));
    mark.style.setProperty("--share", percent(Math.sqrt(this.share)));
    return mark;
  }
}

function margin(shares: Record<string, number>) {
  return gutter({
    class: "time-margin",
    initialSpacer: () => new Share(1),
    lineMarker: ({ state }, { from }) => {
      const share = shares[state.doc.lineAt(from).number] ?? 0;
      return share >= LEAST_SHARE ? new Share(share) : null;
    },
  });
}

export function timedSourceView(choice: Choice): View {
  const view = new View("timed-source", "Source");
  const editor = new Editor();
  const name = el("code", { className: "remark" });
  let shown = "";
  fill(view.tools, name);
  view.snapshot = () => editor.snapshot();
  const draw = coalesced(async () => {
    const { loop, index, profile } = choice;
    if (!loop) return view.say("No loop is chosen.");
    if (shown !== loop.file) {
      shown = "";
      name.textContent = loop.file.replace(`${profile.directory}/`, "");
      const file = await call("loop_source", { loop: index }).catch(({ message }) =>
        view.say(message),
      );
      if (!file) return;
      view.show(editor.dom);
      editor.setText(file.text.replace(/^\uFEFF/, ""), [], margin(profile.lines[loop.file] ?? {}));
      const warning =
        "The file has changed since it was built, so the times may be at other lines.";
      fill(
        view.legend,
        key(file.has_changed ? warning : "Each line's share of the run, with its calls."),
      );
      shown = loop.file;
    }
    editor.pick(loop.line, "start");
  });
  choice.follow(draw);
  return view;
}
