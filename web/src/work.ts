// Work on the server that takes long enough to show, at the foot of the page, with a way to stop it.
import { patientCall, whenIdle } from "./api";
import { button, el, prose, shorten } from "./dom";
import type { Calls } from "./types";

const [QUIET_MILLISECONDS, LONGEST_COMMAND] = [400, 40];

export const workList = el("div", { id: "work" });

/** Gives nothing if the user cancels. `onSlow` is called when the work starts to show. */
export async function longCall<Name extends keyof Calls>(
  name: Name,
  request: object,
  { verb = "Working on", yields = true, onSlow = () => {} } = {},
): Promise<Calls[Name] | undefined> {
  const start = performance.now();
  let isWanted = true;
  const words = el("span");
  const cancel = button("Cancel", () => {
    isWanted = false;
  });
  const entry = el("div", { className: "row" }, el("progress"), words, cancel);
  const goesOn = async (command: string) => {
    if (performance.now() - start < QUIET_MILLISECONDS) return true;
    words.replaceChildren(...prose(`${verb} \`${shorten(command, LONGEST_COMMAND)}\`…`));
    if (!entry.isConnected) workList.append(entry);
    onSlow();
    if (yields) await whenIdle();
    return isWanted;
  };
  try {
    return await patientCall(name, request, { goesOn, isUrgent: false });
  } finally {
    entry.remove();
  }
}
