// An orthographic view of a box of points.
export type Triple = [number, number, number];

export const dot = (a: number[], b: number[]): number =>
  a.reduce((sum, value, index) => sum + value * (b[index] ?? 0), 0);

/** The turns that look along each axis. The first axis runs right, the second up, the third back. */
export const PROJECTIONS: [yaw: number, pitch: number][] = [
  [Math.PI / 2, 0],
  [0, Math.PI / 2],
  [0, 0],
];

export class Camera {
  yaw = 0;
  pitch = 0;
  zoom = 1;

  reset(isFlat: boolean): void {
    [this.yaw, this.pitch, this.zoom] = isFlat ? [0, 0, 1] : [-0.5, 0.33, 1];
  }

  turn(right: number, down: number): void {
    this.yaw -= right;
    this.pitch = Math.max(-Math.PI / 2, Math.min(Math.PI / 2, this.pitch + down));
  }

  magnify(factor: number): void {
    this.zoom = Math.max(0.3, Math.min(30, this.zoom * factor));
  }

  /** To screen x and y, and depth from -1 (near) to 1. At zoom 1 the box just fits. */
  projector(low: Triple, high: Triple, width: number, height: number, margin: number) {
    const [sinYaw, cosYaw] = [Math.sin(this.yaw), Math.cos(this.yaw)];
    const [sinPitch, cosPitch] = [Math.sin(this.pitch), Math.cos(this.pitch)];
    const spans = high.map((value, axis) => value - (low[axis] ?? 0));
    // A long axis is squeezed, so that the short ones stay readable.
    const longest =
      2 * Math.min(...spans.filter((span) => span > 0).map((span) => Math.max(span, 4)));
    const units = spans.map((span) => Math.min(1, longest / (span || 1)));
    const rows = [
      [cosYaw, 0, sinYaw],
      [sinYaw * sinPitch, -cosPitch, -cosYaw * sinPitch],
      [-sinYaw * cosPitch, -sinPitch, cosYaw * cosPitch],
    ].map((row) => row.map((value, axis) => value * (units[axis] ?? 1))) as [
      Triple,
      Triple,
      Triple,
    ];
    const [across = 1, down = 1, deep = 1] = rows.map((row) =>
      Math.max(dot(row.map(Math.abs), spans), 1),
    );
    const scale =
      this.zoom *
      Math.max(Math.min((width - 2 * margin) / across, (height - 2 * margin) / down), 0.01);
    const middle = low.map((value, axis) => value + (spans[axis] ?? 0) / 2);
    const [x0, y0, z0] = rows.map((row) => dot(row, middle)) as Triple;
    const project = (point: Triple): Triple => [
      width / 2 + scale * (dot(rows[0], point) - x0),
      height / 2 + scale * (dot(rows[1], point) - y0),
      (2 * (dot(rows[2], point) - z0)) / deep,
    ];
    return { project, spacing: scale * Math.min(...units) };
  }
}
