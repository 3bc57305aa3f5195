// What the server answers. The C that makes each is in src/workbench.
import type { Ceiling, Profile } from "./project/profile";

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
  /** Null while the loops are as written. */
  description: string | null;
  weight_steps: string[];
  /** Why a fusion score has no effect. */
  weight_notes: { statements: string[]; text: string }[];
  is_complete: boolean;
}

export interface Timing {
  seconds: number;
  difference: string | null;
  cause?: string | null;
  /** Two runs of the original differ too. */
  is_unsteady?: boolean;
  has_output: boolean;
}

export interface Measured {
  original?: Timing;
  default?: Timing;
  current?: Timing;
  error?: string;
  /** The original's exit status, and what it printed if that is not 0. */
  status?: number;
  complaint?: string | null;
  /** What was called, in place of a main. */
  call?: string | null;
  counters?: "hardware" | "simulated" | null;
  is_partial?: boolean;
  profile_problem?: string;
  is_of_project?: boolean;
}

export interface Station {
  id: number;
  /** -1 for the first. */
  parent: number;
  is_default: boolean;
  /** Those that it changes. */
  regions: number[];
  command: string;
  state: "waiting" | "awake" | "asleep";
  /** Why it sleeps. */
  reason: string | null;
  measured: Measured | null;
  measured_at: number;
}

export type SaveProblem = { is_unwanted: boolean; message: string } | null;

export interface State {
  revision: number;
  region: number;
  history: {
    current: number;
    stations: Station[];
    /** The first station of each deleted branch, and how many it has. */
    deleted: { id: number; command: string; count: number }[];
    has_default_line: boolean;
  };
  outlines: TreeNode[][];
  scene: Scene | null;
  /** The loops that `share` steps have given to threads. */
  shared: { line: number; end_line: number; outcome: string }[];
  source_problem: string | null;
  save_problem: SaveProblem;
}

export interface Extent {
  function: string;
  line: number;
  end_line: number;
  /** Those among the parameters of the function. */
  integers: string[];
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
    main: "here" | "elsewhere" | "none";
    regions: Extent[];
    left: (Extent & { reason: string })[];
  } | null;
  examples: { name: string; purpose: string }[];
  tactics: Usage[];
  steps: Usage[];
  /** From --param. */
  parameters: string[];
  /** Then an "example" is the index of one of its units. */
  has_profile: boolean;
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
  arrays: { name: string; holds_pointers: boolean; cells: string[] }[];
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
  /** Of the model: the length of the longest loop that `span` applies to, or 0. */
  longest_cuttable?: number;
  /** Of a trace that is not of the whole nest. */
  window?: string | null;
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
  id?: number;
  station?: number;
  is_reported?: boolean;
  /** One that would fit, when a trace is too large to draw. */
  window?: string;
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
  profile: Profile;
  loop_source: { text: string; has_changed: boolean };
  ceilings: { one: Ceiling; all: Ceiling };
  verdicts: { loops: Verdict[] };
  state: State;
  step: { refusal: Refusal } | { station: number; region: number; state?: State };
  withdraw: object;
  go: object;
  delete: object;
  restore: object;
  settle: object;
  legal: { legal: boolean[] };
  code: { base64: string; places: { line: number; end_line: number; loops_line: number }[] };
  script: { base64: string };
  chords: Chords;
  tiles: Footprints | { refusal: Refusal };
  space: Space;
  sweep: Sweep;
  matrix: { command: string };
  run: TaskStatus;
  trace: TaskStatus;
  task: TaskStatus;
  cancel: TaskStatus;
  quit: { has_quit: boolean; save_problem: SaveProblem };
}
