// What the server answers. The C that makes each is in src/workbench.

/** How far an access moves in memory: not at all, to the next cell, a few cells, or far. */
export type Stride = 0 | 1 | 2 | 3;
export type LoopKind = "parallel" | "reduction" | "sequential" | "unknown";
export type DependenceKind = "flow" | "anti" | "output";
export type Sizes = Record<string, number>;
export type Cost = Partial<
  Record<"time" | "cycles" | "instructions" | "accesses" | "misses", number>
>;

/** The optional fields are missing in an outline. */
export interface Loop {
  type: "loop";
  label: string;
  line: number;
  formula: string;
  tile: number;
  marks: string[];
  children: TreeNode[];
  kind?: LoopKind;
  stride?: Stride;
  cost?: Cost;
  own_cost?: Cost;
}

export interface Statement {
  type: "statement";
  label: string;
  line: number;
  piece: number;
  code: ["plain" | "read" | "write", string][];
  where: string | null;
  at: string;
  stride?: Stride;
  execution_cost?: number;
  simd_weight?: number;
}

export type TreeNode = Loop | Statement;

export interface Edge {
  from: number;
  to: number;
  array: string;
  kind: DependenceKind;
  /** A bit for each level whose loop carries it. */
  carriers: number;
  /** It is still there within one iteration of so many loops. */
  depth: number;
  distance: number;
  bytes: number;
  fusion_score: number;
}

export interface Scene {
  tree: TreeNode[];
  previous: TreeNode[] | null;
  edges: Edge[];
  sizes: Sizes;
  description: string;
  weight_steps: string[];
  unshaped_station: number;
  is_complete: boolean;
}

export interface Timing {
  seconds: number;
  difference: string | null;
  has_output: boolean;
}

export interface Measured {
  original?: Timing;
  default?: Timing;
  current?: Timing;
  counters?: "hardware" | "simulated" | null;
  is_partial?: boolean;
  profile_problem?: string;
}

export interface Station {
  id: number;
  /** -1 for the first. */
  parent: number;
  /** -1 on the default line. */
  region: number;
  command: string;
  measured: Measured | null;
}

export interface State {
  revision: number;
  region: number;
  has_default_line: boolean;
  history: { current: number; stations: Station[] };
  outlines: TreeNode[][];
  scene: Scene | null;
  notes: string[];
}

export interface Extent {
  function: string;
  line: number;
  end_line: number;
}

export interface Usage {
  name: string;
  arguments: string;
  purpose: string;
}

export interface Session {
  revision: number;
  document: {
    path: string;
    text: string;
    regions: Extent[];
    left: (Extent & { reason: string })[];
  } | null;
  examples: { name: string; purpose: string }[];
  tactics: Usage[];
  steps: Usage[];
}

export interface Verdict {
  line: number;
  depth: number;
  function: string;
  kind: LoopKind;
  reason: string;
}

export interface Refusal {
  message: string;
  notes: string;
  remedy?: string | null;
  statements?: string[];
}

export interface Moment {
  piece: number;
  counters: number[];
  stride: Stride;
  /** An element past an array's cells is its ellipsis. */
  touches: { array: number; element: number; cell: string; writes: boolean }[];
}

export interface Chords {
  arrays: { name: string; cells: string[] }[];
  moments: Moment[];
}

export interface Footprints {
  bytes: Record<string, number>;
  /** 0 for a level that the machine does not report. */
  caches: number[];
  sizes: Sizes;
}

export interface Arrow {
  kind: DependenceKind;
  array: string;
  source: number[];
  sink: number[];
}

/** A trace's report, as in docs/trace.md, with the workbench's additions. */
export interface Space {
  axes: string[];
  iterations: number;
  steps: number;
  parallelism: number;
  slices: number;
  wavefront: number[] | null;
  partition: number[] | null;
  complete?: boolean;
  plane?: {
    normal: number[];
    verdict: "wavefront" | "partition" | "neither";
    planes: number;
    within: Arrow | null;
    forward: Arrow | null;
    backward: Arrow | null;
  };
  graph: {
    points: number[][];
    steps: number[];
    slices: number[];
    edges: [source: number, sink: number, kind: DependenceKind, array: string][];
  };
  roles?: ("loop" | "tile" | "wave" | "part")[];
  inexact?: string[];
  sizes?: Sizes;
  matrix: number[][] | null;
  matrix_problem: string | null;
  plane_problem: string | null;
}

export interface Sweep {
  parameter: string;
  formula?: string | null;
  sweep: { value: number; steps: number; parallelism: number }[];
}

export interface TaskStatus {
  running: boolean;
  kind?: "run" | "trace" | "sweep";
  seconds?: number;
  progress?: string;
  error?: string | null;
  cancelled?: boolean;
  result?: Measured & Partial<Sweep>;
}

/** Each call, and its answer. */
export interface Calls {
  session: Session;
  open: object;
  verdicts: { loops: Verdict[] };
  state: State;
  step: { refusal?: Refusal };
  go: object;
  prune: object;
  default: object;
  legal: { legal: boolean[] };
  code: { base64: string };
  script: { base64: string };
  chords: Chords;
  tiles: Footprints | { refusal: Refusal };
  space: Space;
  sweep: Sweep;
  run: object;
  trace: object;
  task: TaskStatus;
  cancel: TaskStatus;
  quit: object;
}
