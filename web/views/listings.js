// The views that are one table each.
import {
  callsColumn,
  highlighted,
  meterColumn,
  moduleColumn,
  numberColumn,
  textColumn,
  timeColumns,
} from "weft/cells.js";
import {button, div, element, facts, span} from "weft/dom.js";
import {formatCount, formatMoment, formatShare, formatTime, plural, sum} from "weft/format.js";
import {selfTime} from "weft/metric.js";
import {go, literal, openView} from "weft/state.js";
import {stretchState} from "weft/timeline/scale.js";
import {Listing} from "weft/views/listing.js";

const MOST_LEFT_OUT_SHOWN = 500;

/** @param {string} key @param {string} title */
const time = (key, title) => ({...numberColumn(key, title, formatTime), width: "92px"});
/** @param {string} key @param {string} title */
const count = (key, title) => numberColumn(key, title, formatCount);
/** @param {string} key @param {string} title @param {ViewRow[]} rows */
const share = (key, title, rows) =>
  meterColumn(
    key,
    title,
    sum(rows, (row) => row[key]),
  );
/** @param {string} name */
const heading = (name) => element("h2", {class: "name", title: name}, name);

export const threadsView = new Listing({
  title: "Threads",
  question: "threads",
  empty: "No thread ran in this selection.",
  columns: (rows) => [
    share("run_ns", "Running", rows),
    time("wait_ns", "Waiting"),
    time("cpu_ns", "CPU"),
    callsColumn(),
    textColumn("name", "Thread"),
    numberColumn("tid", "Thread id", String),
    numberColumn("pid", "Process id", String),
  ],
  open: ({tid}) => ({thread: `${tid}`, view: "flame", path: ""}),
});

export const modulesView = new Listing({
  title: "Modules",
  question: "modules",
  empty: "Nothing ran in this selection.",
  columns(rows) {
    const {self, total} = timeColumns(sum(/** @type {Figures[]} */ (rows), selfTime));
    return /** @type {any[]} */ ([self, total, callsColumn(), {...moduleColumn(), width: "1fr"}]);
  },
  open: ({module}) => ({module: literal(module), view: "flame", path: ""}),
});

export const fibersView = new Listing({
  title: "Fibers",
  question: "fibers",
  empty: "No fiber ran in this selection.",
  columns: (rows) => [
    share("run_ns", "Running", rows),
    time("suspended_ns", "Suspended"),
    count("count", "Begun"),
    count("switches", "Switches"),
    textColumn("entry", "Entry function"),
  ],
  open: ({entry}) => ({fiber: literal(entry), view: "flame", path: ""}),
  explain: ({entry, resumed_by}) => [
    heading(entry),
    div(
      "",
      button("Show its flame graph", () => openView("flame", {fiber: literal(entry)})),
    ),
    div(
      "stack",
      element("h3", {}, "Resumed by"),
      element(
        "ol",
        {},
        ...resumed_by.map((/** @type {string} */ name) => element("li", {}, highlighted(name))),
      ),
    ),
  ],
});

/** @param {ViewRow[]} rows */
function labelColumns(rows) {
  return [
    share("total_ns", "Total", rows),
    time("run_ns", "Running"),
    {...count("count", "Count"), width: "84px"},
    time("p50_ns", "Median"),
    time("p99_ns", "99th"),
    time("max_ns", "Slowest"),
    textColumn("name", "Name", "minmax(120px, 1fr)"),
  ];
}

/** @param {Stretch[]} slowest @param {(rank: number) => import("weft/dom.js").Child} [action] */
function slowestList(slowest, action) {
  const lines = slowest.map(({start_ns, end_ns}, index) => {
    const length = end_ns - start_ns;
    const around = stretchState(Math.max(0, start_ns - length / 4), end_ns + length / 4);
    return div(
      "line-item",
      element("strong", {}, formatTime(length)),
      span("hint", `at ${formatMoment(start_ns, length / 10)}`),
      div(
        "actions end",
        button("Timeline", () => openView("timeline", around)),
        action?.(index + 1),
      ),
    );
  });
  return div("", element("h3", {}, "The slowest"), ...lines);
}

export const tasksView = new Listing({
  title: "Tasks",
  question: "tasks",
  empty: "No task ended in this selection.",
  columns: labelColumns,
  open: ({name}) => ({task: literal(name), view: "flame", path: ""}),
  explain: ({name, slowest}) => [
    heading(name),
    div(
      "",
      button("Show its flame graph", () => openView("flame", {task: literal(name)})),
    ),
    slowestList(slowest),
  ],
});

export const framesView = new Listing({
  title: "Frames",
  question: "frames",
  empty: "No frame ended in this selection.",
  columns: labelColumns,
  open: ({name}) => ({frame: `${name}:worst`, view: "flame", path: ""}),
  explain: ({name, slowest}) => [
    heading(name),
    slowestList(slowest, (rank) =>
      button("Flame graph", () =>
        openView("flame", {frame: `${name}:${rank === 1 ? "worst" : rank}`}),
      ),
    ),
  ],
});

export const snapshotsView = new Listing({
  title: "Snapshots",
  question: "snapshots",
  empty: "Nothing was captured.",
  columns: (rows) => [
    count("number", "Snapshot"),
    time("start_ns", "Start"),
    time("end_ns", "End"),
    share("run_ns", "Running", rows),
    time("wait_ns", "Waiting"),
    callsColumn(),
    {
      ...textColumn("", ""),
      cell: ({number}) =>
        button("Select", () => go({snapshot: `${number}`, from: "", until: ""}), {class: "link"}),
    },
  ],
  open: ({number}) => ({snapshot: `${number}`, from: "", until: "", view: "flame"}),
});

export const coverageView = new Listing({
  title: "Coverage",
  question: "coverage",
  empty: "No module was instrumented.",
  columns: () => [
    count("functions", "Functions"),
    count("instrumented", "Instrumented"),
    moduleColumn(),
    textColumn("symbols", "Names from"),
  ],
  explain: ({module, path, functions, instrumented, left_out}) => [
    heading(module),
    facts([
      ["File", path],
      ["Instrumented", formatShare(instrumented, functions)],
    ]),
    element("h3", {}, `${plural(left_out.length, "function")} left out`),
    ...left_out
      .slice(0, MOST_LEFT_OUT_SHOWN)
      .map((/** @type {ViewRow} */ {name, reason}) =>
        div("line-item", highlighted(name), span("hint end", reason)),
      ),
    left_out.length > MOST_LEFT_OUT_SHOWN &&
      span("hint", "`weft report --view coverage` lists the rest."),
  ],
});
