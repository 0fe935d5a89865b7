// The kinds of column, and the small pieces that several views show.
import {div, element, facts, span} from "weft/dom.js";
import {formatCount, formatShare, formatTime} from "weft/format.js";
import {selfTime, totalTime} from "weft/metric.js";
import {state} from "weft/state.js";
import {moduleColor} from "weft/theme.js";

/** @template Row @typedef {import("weft/table.js").Column<Row>} Column */

/** A name, with what the search found in it marked. @param {string} text */
export function highlighted(text) {
  const at = state.search ? text.toLowerCase().indexOf(state.search.toLowerCase()) : -1;
  const end = at + state.search.length;
  const parts =
    at < 0
      ? [text]
      : [text.slice(0, at), element("mark", {}, text.slice(at, end)), text.slice(end)];
  return element("span", {class: "name", title: text}, ...parts);
}

/** @param {string} module */
export function moduleTag(module) {
  const dot = span("dot");
  dot.style.background = moduleColor(module);
  return span("module", module && dot, span("name", module));
}

/** A value over a bar that shows its share. @param {string} text @param {number} part @param {number} whole */
export function meter(text, part, whole) {
  const made = div("meter", span("value", text), span("share", formatShare(part, whole)));
  made.style.setProperty("--share", `${whole ? Math.min(100, (100 * part) / whole) : 0}%`);
  return made;
}

/** @param {{calls: number, lower_bound?: boolean}} figures */
export function formatCalls({calls, lower_bound}) {
  return (lower_bound ? "≥ " : "") + formatCount(calls);
}

/** @param {Figures} figures @param {number} ns */
function formatMarked({estimated}, ns) {
  return (estimated && ns ? "~" : "") + formatTime(ns);
}

/** @param {Figures} figures @param {number} whole */
export function figureFacts(figures, whole) {
  /** @param {number} ns */
  const withShare = (ns) => `${formatMarked(figures, ns)} (${formatShare(ns, whole)})`;
  const waited = state.metric !== "wait" && figures.total_wait_ns;
  return facts([
    ["Total", withShare(totalTime(figures))],
    ["Self", withShare(selfTime(figures))],
    ["Calls", formatCalls(figures)],
    Boolean(waited) && ["Waiting", formatTime(figures.total_wait_ns)],
  ]);
}

/**
 * @template Row
 * @param {string} key
 * @param {string} title
 * @param {(value: number) => string} format
 * @param {string} [help]
 * @returns {Column<Row>}
 */
export function numberColumn(key, title, format, help) {
  /** @param {any} row */
  const value = (row) => row[key] ?? 0;
  return {key, title, help, width: "104px", value, cell: (row) => format(value(row))};
}

/** @template Row @param {string} key @param {string} title @param {number} whole @returns {Column<Row>} */
export function meterColumn(key, title, whole) {
  /** @param {any} row */
  const value = (row) => row[key];
  /** @param {Row} row */
  const cell = (row) => meter(formatTime(value(row)), value(row), whole);
  return {key, title, width: "140px", value, cell};
}

/** @template Row @param {string} key @param {string} title @returns {Column<Row>} */
export function textColumn(key, title, width = "minmax(200px, 1fr)") {
  /** @param {any} row */
  const value = (row) => String(row[key] ?? "");
  return {key, title, width, text: true, value, cell: (row) => highlighted(value(row))};
}

/** @returns {Column<any>} */
export function moduleColumn() {
  return {...textColumn("module", "Module", "170px"), cell: (row) => moduleTag(row.module)};
}

/** @returns {Column<any>} */
export function callsColumn() {
  return {...numberColumn("calls", "Calls", formatCount), width: "120px", cell: formatCalls};
}

/** @template {Figures} Row @param {number} whole @returns {Record<string, Column<Row>>} */
export function timeColumns(whole) {
  /** @param {string} key @param {string} title @param {string} help @param {(row: Figures) => number} value */
  const column = (key, title, help, value) => ({
    ...meterColumn(key, title, whole),
    help: `${help} A ~ marks an estimate from sampling.`,
    value,
    cell: (/** @type {Row} */ row) => meter(formatMarked(row, value(row)), value(row), whole),
  });
  return {
    self: column("self", "Self", "Time in the function itself.", selfTime),
    total: column("total", "Total", "Time in the function and all that it calls.", totalTime),
    waiting: numberColumn("total_wait_ns", "Waiting", formatTime, "In it and all that it calls."),
  };
}

/** @param {string[]} notes */
export function noteList(notes) {
  return div("notes", ...notes.map((note) => element("p", {}, note)));
}
