// The flat table: one row for each function.
import {ask, isExported} from "weft/api.js";
import {callsColumn, moduleColumn, numberColumn, textColumn, timeColumns} from "weft/cells.js";
import {div, fill, span} from "weft/dom.js";
import {formatCount, formatTime, plural} from "weft/format.js";
import {metricChoice, totalTime, wholeTime} from "weft/metric.js";
import {adjust, isFound, openView, state} from "weft/state.js";
import {comparer, Table} from "weft/table.js";

const tools = div("toolbar");
/** @type {Table<FunctionRow>} */
const table = new Table({
  label: "Functions",
  sort: (sort) => adjust({sort}),
  select: (row) => adjust({function: `${row.function || ""}`}),
  open: (row) => openView("callers", {function: `${row.function || ""}`}),
});

/** @param {Totals} totals @returns {import("weft/table.js").Column<FunctionRow>[]} */
function columnsFor(totals) {
  const {self, total, waiting} = timeColumns(wholeTime(totals));
  /** @param {FunctionRow} row */
  const perCall = (row) => (row.calls ? totalTime(row) / row.calls : 0);
  /** @param {number} ns */
  const unlessZero = (ns) => (ns ? formatTime(ns) : "");
  return [
    self,
    total,
    ...(totals.wait_ns && state.metric !== "wait" ? [waiting] : []),
    callsColumn(),
    {
      ...numberColumn("per_call", "Per call", formatTime, "Total time divided by calls."),
      width: "84px",
      value: perCall,
      cell: (row) => unlessZero(perCall(row)),
    },
    {
      ...numberColumn("max_ns", "Slowest", unlessZero, "The longest call that was timed."),
      width: "84px",
    },
    textColumn("name", "Function"),
    moduleColumn(),
  ];
}

/** @type {View} */
export const functionsView = {
  title: "Functions",
  element: div("view", tools, table.element),
  searchable: true,
  showsFunctions: true,
  async show() {
    const sort = state.sort || "self";
    const [totals, answer] = await Promise.all([
      ask("totals"),
      ask("functions", {metric: state.metric, sort, search: state.search}),
    ]);
    const columns = columnsFor(totals);
    const rows = answer.rows.filter((row) => isFound(row.name)).sort(comparer(columns, sort));
    const empty = state.search ? "No function has that name." : "Nothing ran in this selection.";
    const current = rows.find((row) => row.function === Number(state.function || -1));
    table.show({columns, rows, sort, empty, current});

    const advice = isExported ? "" : "; search or sort to reach the rest";
    const count =
      answer.rows_left_out > 0
        ? `${formatCount(rows.length)} of ${plural(answer.rows.length + answer.rows_left_out, "function")}${advice}`
        : plural(rows.length, "function");
    fill(tools, metricChoice(), span("hint end", count));
  },
};
