// For how long each number of threads was running at once.
import {ask} from "weft/api.js";
import {noteList} from "weft/cells.js";
import {div, element, fill, span} from "weft/dom.js";
import {formatShare, formatTime, plural, sum} from "weft/format.js";

const page = div("view");

/** @param {ViewRow[]} rows @param {number} cores */
function histogram(rows, cores) {
  const whole = sum(rows, ({ns}) => ns);
  const longest = Math.max(...rows.map(({ns}) => ns));
  const times = new Map(rows.map(({running, ns}) => [running, ns]));
  const bars = Array.from({length: Math.max(cores, ...times.keys()) + 1}, (_, running) => {
    const ns = times.get(running) ?? 0;
    const bar = div(running ? (running > cores ? "bar crowded" : "bar") : "bar idle");
    bar.style.height = `${(85 * ns) / longest}%`;
    const title = `${plural(running, "thread")} running: ${formatTime(ns)} (${formatShare(ns, whole)})`;
    return element(
      "li",
      {title, "aria-label": title},
      div(
        "plot",
        ns > 0 && div("figure", formatTime(ns), span("hint", formatShare(ns, whole))),
        bar,
      ),
      span("", `${running}`),
    );
  });
  const attributes = {
    class: bars.length > 24 ? "histogram dense" : "histogram",
    "aria-label": "Concurrency",
  };
  return element("ol", attributes, ...bars);
}

/** @type {View} */
export const concurrencyView = {
  title: "Concurrency",
  element: page,
  async show({cores}) {
    const [totals, {rows, notes}] = await Promise.all([ask("totals"), ask("concurrency")]);
    const whole = sum(rows, ({ns}) => ns);
    const ownNotes = noteList(notes.filter((note) => !totals.notes.includes(note)));
    if (!whole) return void fill(page, div("empty", "Nothing was captured here."), ownNotes);
    const mean = sum(rows, ({running, ns}) => running * ns) / whole;
    const crowded = rows.some(({running}) => running > cores);
    fill(
      page,
      div(
        "toolbar",
        element(
          "strong",
          {},
          `${mean.toFixed(2)} threads were running on average, on ${plural(cores, "core")}`,
        ),
        crowded &&
          span("hint", "Orange bars have more threads than cores, so some of them stood in line."),
      ),
      histogram(rows, cores),
      div("hint axis", "Threads running at once"),
      ownNotes,
    );
  },
};
