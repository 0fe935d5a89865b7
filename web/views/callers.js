// One function between those that call it and those that it calls.
import {ask, askFunction} from "weft/api.js";
import {callsColumn, meterColumn, moduleColumn, moduleTag, textColumn} from "weft/cells.js";
import {div, element, fill, span} from "weft/dom.js";
import {plural} from "weft/format.js";
import {measure, metricChoice, totalTime} from "weft/metric.js";
import {adjust, go, isFound, state} from "weft/state.js";
import {comparer, Table} from "weft/table.js";

/** @typedef {NumberedFunction & {calls: number, ns: number}} CallerRow */

/** @param {string} label @param {string} empty */
function side(label, empty) {
  /** @param {CallerRow} row */
  const open = (row) => row.function && go({function: `${row.function}`});
  /** @type {Table<CallerRow>} */
  const table = new Table({label, sort: (sort) => adjust({sort}), open});
  table.element.classList.add("selectable");
  table.element.addEventListener("click", (event) => {
    const isOnRow = event.target instanceof Element && !event.target.closest(".table-head");
    if (isOnRow && table.current) open(table.current);
  });
  return {
    element: table.element,
    /** @param {CallerRow[]} all @param {number} whole */
    show(all, whole) {
      /** @type {import("weft/table.js").Column<CallerRow>[]} */
      const columns = [
        meterColumn("ns", "Total", whole),
        callsColumn(),
        textColumn("name", label),
        moduleColumn(),
      ];
      const sort = state.sort || "ns";
      const rows = all.filter((row) => isFound(row.name)).sort(comparer(columns, sort));
      table.show({columns, rows, sort, empty: all.length ? "None has that name." : empty});
    },
  };
}

const callers = side("Called by", "Nothing that was instrumented calls it.");
const callees = side("Calls to", "It calls nothing that was instrumented.");
const middle = div("centre");

/** @type {View} */
export const callersView = {
  title: "Callers",
  element: div("view callers", callers.element, middle, callees.element),
  searchable: true,
  showsFunctions: true,
  async show() {
    if (!state.function) {
      const {rows} = await ask("functions", {metric: state.metric, sort: "self"});
      const hottest = rows.find((row) => row.function);
      if (!hottest) throw new Error("No function ran in this selection.");
      return adjust({function: `${hottest.function}`});
    }
    const [details, answer] = await Promise.all([
      askFunction(state.function),
      ask("calls", {id: state.function}),
    ]);
    const named = new Map(answer.functions.map((item) => [item.function, item]));
    /** @param {number} near @param {number} far Where in a row to find this function, and the other. */
    const neighbours = (near, far) =>
      answer.rows.flatMap((row) => {
        const other = row[near] === Number(state.function) && row[far] && named.get(row[far]);
        return other ? [{...other, calls: row[2], ns: measure(row[3], row[4])}] : [];
      });
    const whole = details ? totalTime(details) : 0;
    callers.show(neighbours(1, 0), whole);
    callees.show(neighbours(0, 1), whole);
    fill(
      middle,
      details && element("h2", {class: "name", title: details.name}, details.name),
      details && moduleTag(details.module),
      answer.rows_left_out > 0 &&
        span("hint", `${plural(answer.rows_left_out, "light pair")} of caller and callee left out`),
      div("end", metricChoice()),
    );
  },
};
