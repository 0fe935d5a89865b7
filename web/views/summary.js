// The first page: what to look at first.
import {ask} from "weft/api.js";
import {formatCalls, meter, moduleTag, noteList} from "weft/cells.js";
import {button, div, element, fill, span} from "weft/dom.js";
import {formatCount, formatShare, formatTime, plural} from "weft/format.js";
import {literal, openView} from "weft/state.js";

const LISTED = 8;
const page = div("view summary");

/** @typedef {import("weft/dom.js").Child} Child */

/** @param {ViewRow} row */
const selfRun = (row) => row.self_ns - row.self_wait_ns;
/** @param {string} text */
const name = (text) => element("strong", {class: "name", title: text}, text);

/** @param {string} label @param {string} value @param {string} detail */
function tile(label, value, detail) {
  return div("tile", span("hint", label), element("strong", {}, value), span("hint", detail));
}

/** @param {string} label @param {string} subject @param {string} sentence @param {string} action @param {() => void} click */
function finding(label, subject, sentence, action, click) {
  const parts = [
    span("kind", label),
    name(subject),
    span("", sentence),
    span("link", `${action} →`),
  ];
  return element("button", {class: "finding", click}, ...parts);
}

/** @param {FunctionRow} row @param {Totals} totals */
function hotFunction(row, {run_ns}) {
  const calls = row.calls ? `, over ${plural(row.calls, "call")}` : "";
  const sentence = `${formatShare(selfRun(row), run_ns)} of the running time is spent in it${calls}.`;
  return finding("Hottest function", row.name, sentence, "See who calls it", () =>
    openView("callers", {function: `${row.function}`}),
  );
}

/** @param {ViewRow} lock */
function contention({name, waits, wait_ns}) {
  const sentence = `It held threads up for ${formatTime(wait_ns)}, in ${plural(waits, "wait")}.`;
  return finding("Worst contention", name, sentence, "See who waited for whom", () =>
    openView("locks"),
  );
}

/** @param {ViewRow} wait */
function idling({name, wait_ns}) {
  const sentence = `The program mostly waited; ${formatTime(wait_ns)} of that was here.`;
  return finding("Longest wait", name, sentence, "See where it waits", () =>
    openView("flame", {metric: "wait"}),
  );
}

/** @param {ViewRow} frames */
function slowFrame({name, max_ns, p50_ns}) {
  const sentence = `The worst took ${formatTime(max_ns)}; the median is ${formatTime(p50_ns)}.`;
  return finding("Slowest frame", name, sentence, "See why", () =>
    openView("flame", {frame: `${name}:worst`}),
  );
}

/** @param {FunctionRow} row @param {Totals} totals */
function busyFunction(row, {calls}) {
  const sentence = `It gets ${plural(row.calls, "call")}, ${formatShare(row.calls, calls)} of all.`;
  return finding("Most called", row.name, sentence, "See who calls it", () =>
    openView("callers", {function: `${row.function}`}),
  );
}

/** The findings that matter, the one that costs most time first. @param {Totals} totals @param {FunctionRow[]} functions */
async function findings(totals, functions) {
  const [locks, frames, byCalls] = await Promise.all([
    ask("locks"),
    ask("frames"),
    ask("functions", {sort: "calls"}),
  ]);
  const hottest = functions.find((row) => row.function && selfRun(row));
  const lock = locks.rows.find((row) => !row.idle && row.wait_ns > totals.run_ns / 100);
  const idle = totals.run_ns < totals.captured_ns / 2 && locks.rows.find((row) => row.idle);
  const frame = frames.rows.find((row) => row.max_ns > 2 * row.p50_ns);
  const [busiest] = byCalls.rows.toSorted((a, b) => b.calls - a.calls);
  const found = [
    hottest && {ns: selfRun(hottest), card: hotFunction(hottest, totals)},
    lock && {ns: lock.wait_ns, card: contention(lock)},
    idle && {ns: totals.captured_ns - totals.run_ns, card: idling(idle)},
    frame && {ns: frame.max_ns, card: slowFrame(frame)},
    busiest?.calls > 1 &&
      busiest.function !== hottest?.function && {ns: 0, card: busyFunction(busiest, totals)},
  ];
  const cards = found.flatMap((item) => item || []).sort((a, b) => b.ns - a.ns);
  return {cards: cards.map(({card}) => card), locks: locks.rows};
}

/** @param {string} title @param {string} view @param {Child[]} lines */
function panel(title, view, lines) {
  const head = div(
    "panel-head",
    element("h2", {}, title),
    button("See all", () => openView(view), {class: "link end"}),
  );
  return (
    lines.length > 0 && element("section", {class: "panel", "aria-label": title}, head, ...lines)
  );
}

/** @param {number} ns @param {number} whole @param {() => void} click @param {Child[]} rest */
function line(ns, whole, click, ...rest) {
  return element("button", {class: "line-item", click}, meter(formatTime(ns), ns, whole), ...rest);
}

/** @type {View} */
export const summaryView = {
  title: "Summary",
  element: page,
  async show({cores}) {
    const [totals, flat, modules] = await Promise.all([
      ask("totals"),
      ask("functions", {sort: "self"}),
      ask("modules"),
    ]);
    const {captured_ns, run_ns, wait_ns, calls} = totals;
    const functions = flat.rows.filter(selfRun).sort((a, b) => selfRun(b) - selfRun(a));
    const {cards, locks} = await findings(totals, functions);
    const mean = captured_ns ? run_ns / captured_ns : 0;
    const contended = locks.filter((row) => !row.idle).reduce((ns, row) => ns + row.wait_ns, 0);

    const functionLines = functions
      .slice(0, LISTED + 2)
      .map((row) =>
        line(
          selfRun(row),
          run_ns,
          () => openView("functions", {function: `${row.function || ""}`}),
          span("name", row.name),
          span("hint end", `${formatCalls(row)} ${row.calls === 1 ? "call" : "calls"}`),
        ),
      );
    const moduleLines = modules.rows
      .filter(selfRun)
      .slice(0, LISTED / 2)
      .map((row) =>
        line(
          selfRun(row),
          run_ns,
          () => openView("flame", {module: literal(row.module)}),
          moduleTag(row.module),
        ),
      );
    const lockLines = locks
      .slice(0, LISTED / 2)
      .map((row, index) =>
        line(
          row.wait_ns,
          wait_ns,
          () => openView("locks", {row: `${index}`}),
          span("name", row.name),
          span(row.idle ? "badge end" : "badge alert end", row.idle ? "idle" : "contended"),
        ),
      );
    fill(
      page,
      div(
        "tiles",
        tile("Captured", formatTime(captured_ns), `on ${plural(cores, "core")}`),
        tile("Running", formatTime(run_ns), `${mean.toFixed(1)} threads on average`),
        tile(
          "Waiting",
          formatTime(wait_ns),
          contended ? `${formatTime(contended)} of it contended` : "no contention",
        ),
        tile(
          "Calls",
          formatCount(calls),
          `in ${plural(flat.rows.length + flat.rows_left_out, "function")}`,
        ),
      ),
      cards.length > 0 && element("h2", {}, "Look here first"),
      cards.length > 0 && div("findings", ...cards),
      div(
        "panels",
        panel("Hottest functions", "functions", functionLines),
        div("column", panel("Modules", "modules", moduleLines), panel("Waits", "locks", lockLines)),
      ),
      noteList(totals.notes),
    );
  },
};
