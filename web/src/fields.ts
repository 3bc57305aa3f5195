// Controls that outlast a redraw, so that they keep the focus and lose no key.
import { whenIdle } from "./api";
import { el } from "./dom";

/** Those that the user is in the middle of changing. */
const edited = new WeakSet<EventTarget>();
const latest = new WeakMap<HTMLInputElement, string>();
addEventListener("input", ({ target }) => target && edited.add(target), true);
for (const name of ["change", "focusout"])
  addEventListener(name, ({ target }) => target && edited.delete(target), true);

export function isBeingTyped(target: EventTarget | null): boolean {
  if (!(target instanceof HTMLInputElement) || target.type === "range") return false;
  return target.type === "number" ? edited.has(target) : target.value !== "";
}

export function setValue(field: HTMLInputElement, value: string | number): void {
  field.value = String(value);
  fit(field);
}

function fit(field: HTMLInputElement): void {
  field.style.setProperty("--digits", String(field.value.length));
}

/** In the focused field, waits until all that was typed there has had its effect. */
export async function showValue(field: HTMLInputElement, value: number): Promise<void> {
  latest.set(field, String(value));
  if (field === document.activeElement) await whenIdle();
  if (!edited.has(field)) setValue(field, latest.get(field) ?? "");
}

/** Calls `onchange` only with an integer in the range. */
export function numberField(
  name: string,
  value: number,
  [min, max]: [number, number],
  onchange: (value: number) => unknown,
): HTMLInputElement {
  const field = el("input", { type: "number", ariaLabel: name, required: true });
  Object.assign(field, { min, max });
  setValue(field, value);
  field.oninput = () => fit(field);
  field.onchange = () => field.reportValidity() && onchange(field.valueAsNumber);
  return field;
}

export function textField(ariaLabel: string, placeholder: string, onchange?: () => unknown) {
  return el("input", { ariaLabel, title: ariaLabel, placeholder, onchange, spellcheck: false });
}

/** Gives `parent` a child for each key, in order. One that it has already stays in place. */
export function keepChildren(
  parent: HTMLElement,
  keys: string[],
  make: (key: string) => HTMLElement,
): HTMLElement[] {
  const known = new Map<string | undefined, HTMLElement>();
  for (const child of [...parent.children] as HTMLElement[])
    if (keys.includes(child.dataset.key ?? "")) known.set(child.dataset.key, child);
    else child.remove();
  return keys.map((key, index) => {
    const child = known.get(key) ?? make(key);
    child.dataset.key = key;
    if (parent.children[index] !== child)
      parent.insertBefore(child, parent.children[index] ?? null);
    return child;
  });
}

export interface NumberSetting {
  /** The same for as long as the field means the same. */
  key: string;
  name: string;
  value: number;
  range: [number, number];
  set: (value: number) => unknown;
}

export function showNumbers(parent: HTMLElement, settings: NumberSetting[]): void {
  const make = (key: string) => {
    const { name, value, range, set } = settings.find((each) => each.key === key) as NumberSetting;
    return el("label", {}, name, numberField(name, value, range, set));
  };
  const keys = settings.map(({ key }) => key);
  for (const [index, label] of keepChildren(parent, keys, make).entries())
    showValue(label.querySelector("input") as HTMLInputElement, settings[index]?.value ?? 0);
}
