// How the views learn that something has changed.
import { dispatch } from "d3";

/** "heading" comes just after the state of another station has been asked for. */
type Topic = "heading" | "state" | "selection" | "moment" | "task";
const events = dispatch("heading", "state", "selection", "moment", "task");
let listeners = 0;

export function on(topic: Topic, listener: () => void): void {
  events.on(`${topic}.${listeners++}`, listener);
}

export const announce = (topic: Topic): void => events.call(topic);
