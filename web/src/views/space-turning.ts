// Turning and zooming the iteration space, by mouse and by keyboard.
import { type D3DragEvent, drag } from "d3";
import type { Picture } from "../dom";
import type { Camera } from "./camera";

const [RADIANS_PER_PIXEL, RADIANS_PER_KEY, ZOOM_PER_KEY] = [0.008, 0.1, 1.2];

/** `paint` is called at most once a frame. */
export function letTurn(svg: Picture, camera: Camera, onTurn: () => void, paint: () => void): void {
  let isDue = false;
  const soon = () => {
    if (!isDue)
      requestAnimationFrame(() => {
        isDue = false;
        paint();
      });
    isDue = true;
  };
  const turn = (right: number, down: number) => {
    onTurn();
    camera.turn(right, down);
  };
  const keys: Record<string, () => void> = {
    ArrowLeft: () => turn(-RADIANS_PER_KEY, 0),
    ArrowRight: () => turn(RADIANS_PER_KEY, 0),
    ArrowUp: () => turn(0, -RADIANS_PER_KEY),
    ArrowDown: () => turn(0, RADIANS_PER_KEY),
    "+": () => camera.magnify(ZOOM_PER_KEY),
    "-": () => camera.magnify(1 / ZOOM_PER_KEY),
  };
  const dragging = drag<SVGSVGElement, unknown>().on(
    "drag",
    ({ dx, dy }: D3DragEvent<SVGSVGElement, unknown, unknown>) => {
      turn(dx * RADIANS_PER_PIXEL, dy * RADIANS_PER_PIXEL);
      soon();
    },
  );
  svg
    .attr("tabindex", 0)
    .call(dragging)
    .on(
      "wheel",
      (event: WheelEvent) => {
        event.preventDefault();
        camera.magnify(Math.exp(-event.deltaY / 500));
        soon();
      },
      { passive: false },
    )
    .on("keydown", (event: KeyboardEvent) => {
      if (!keys[event.key] || event.ctrlKey) return;
      event.preventDefault();
      keys[event.key]?.();
      soon();
    });
}
