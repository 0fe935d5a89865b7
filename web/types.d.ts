// What weft answers. Rows have the fields that `weft report --json` gives them.

interface Named {
  name: string;
  /** Without parameters and template arguments, where that is shorter. */
  short_name?: string;
  module: string;
}

interface NumberedFunction extends Named {
  function: number;
}

interface Module {
  name: string;
  system: boolean;
}

interface Stretch {
  start_ns: number;
  end_ns: number;
}

interface Thread {
  tid: number;
  name: string;
}

interface Overview extends Stretch {
  file_bytes: number;
  has: {fibers: boolean; tasks: boolean; frames: boolean};
  /** The selection with which the page was exported. */
  narrowed_by: string;
  file: string;
  command: string;
  started_unix_ms: number;
  cores: number;
  elapsed_ns: number;
  exit_status: number;
  modules: Module[];
  /** Thread number n is at index n - 1. */
  threads: Thread[];
  snapshots: (Stretch & {number: number})[];
}

interface Status {
  file_bytes: number;
  live: boolean;
  capturing: boolean;
}

interface Figures {
  calls: number;
  self_ns: number;
  total_ns: number;
  self_wait_ns: number;
  total_wait_ns: number;
  estimated?: boolean;
  lower_bound?: boolean;
}

/** The selection as a whole. The stretch runs between the edges of the slices that were used. */
interface Totals extends Stretch {
  captured_ns: number;
  run_ns: number;
  wait_ns: number;
  calls: number;
  notes: string[];
}

interface Rows<Row> {
  rows: Row[];
  rows_left_out: number;
}

interface ViewRows extends Rows<ViewRow> {
  notes: string[];
}

interface FunctionRow extends NumberedFunction, Figures {
  max_ns: number;
}

/** Each row is: caller, callee, calls, total, total wait. */
interface CallsAnswer extends Rows<number[]> {
  functions: NumberedFunction[];
}

interface Source {
  file?: string;
  line?: number;
  first_line?: number;
  text?: string;
  /** The file is newer than the recording. */
  changed?: boolean;
  /** Why there is no text. */
  missing?: string;
}

interface TreeAnswer {
  /** parent, function, children, calls, self, total, self wait, total wait, marks */
  nodes: number[][];
  functions: NumberedFunction[];
  /** The time spent in and below the functions that the search finds. */
  matched_ns?: number;
}

/** What a span stands for. The name is empty for a mixture. */
interface Subject extends Named {
  kind: "call" | "wait" | "fiber" | "task" | "frame";
  function?: number;
  contended?: boolean;
}

interface Span extends Stretch {
  subject: Subject;
  depth: number;
  /** Above 1 for spans that were too narrow to draw apart. */
  count: number;
  /** The thread that ended a wait, or 0. */
  waker: number;
}

interface TrackAnswer {
  kind: "thread" | "fiber" | "frames";
  number: number;
  name: string;
  /** A letter for each column, from "a" (none of its time) to "z" (all). */
  running: string;
  waiting: string;
  contended: string;
  /** Each is: index of the subject, depth, start, length, count, waker. */
  spans: number[][];
}

interface TimelineAnswer extends Stretch {
  /** For each column, the mean number of threads that were not waiting. */
  concurrency: number[];
  tracks: TrackAnswer[];
  tracks_left_out: number;
  subjects: Subject[];
}

/** A row of one of the views that are plain tables. */
type ViewRow = Record<string, any>;

interface Answers {
  overview: Overview;
  status: Status;
  totals: Totals;
  functions: Rows<FunctionRow>;
  calls: CallsAnswer;
  source: Source;
  "top-down": TreeAnswer;
  "bottom-up": TreeAnswer;
  timeline: TimelineAnswer;
  modules: ViewRows;
  threads: ViewRows;
  fibers: ViewRows;
  locks: ViewRows;
  waits: ViewRows;
  concurrency: ViewRows;
  tasks: ViewRows;
  frames: ViewRows;
  snapshots: ViewRows;
  coverage: ViewRows;
}

/** One tab of the page. */
interface View {
  title: string;
  element: HTMLElement;
  /** Brings the element up to date with the state. */
  show(overview: Overview): Promise<void>;
  /** Whether the search field applies. */
  searchable?: boolean;
  /** Whether the chosen function's details belong below it. */
  showsFunctions?: boolean;
}
