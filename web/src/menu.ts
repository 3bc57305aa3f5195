// A pop-up menu that the mouse and the arrow keys can both work.
import { type Child, el } from "./dom";

export interface MenuItem {
  text: string;
  detail?: string;
  act: () => unknown;
}

export function openMenu(anchor: Element, title: Child, items: MenuItem[]): HTMLElement[] {
  document.querySelector("#menu")?.remove();
  const menu = el("div", { id: "menu", role: "menu", popover: "auto" });
  const buttons = items.map(({ text, detail, act }) => {
    const onclick = () => {
      menu.hidePopover();
      act();
    };
    const note = detail && el("small", {}, detail);
    return el("button", { role: "menuitem", onclick }, el("span", {}, text), note);
  });
  menu.append(el("h3", {}, title), ...buttons);
  menu.onkeydown = (event) => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!move) return;
    event.preventDefault();
    const at = buttons.indexOf(document.activeElement as HTMLButtonElement);
    buttons.at((at + move) % buttons.length)?.focus();
  };
  document.body.append(menu);
  menu.showPopover();
  const { right, top, bottom } = anchor.getBoundingClientRect();
  const margin = 8;
  const wanted = anchor instanceof HTMLElement ? [right - menu.offsetWidth, bottom] : [right, top];
  const within = (place: number, room: number) => Math.max(margin, Math.min(place, room - margin));
  menu.style.left = `${within(wanted[0] ?? 0, innerWidth - menu.offsetWidth)}px`;
  menu.style.top = `${within(wanted[1] ?? 0, innerHeight - menu.offsetHeight)}px`;
  buttons[0]?.focus();
  return buttons;
}
