// Locks and waits, with the stacks of those who waited and of those who let them go on.
import {ask} from "weft/api.js";
import {highlighted, meter, meterColumn, numberColumn, textColumn} from "weft/cells.js";
import {button, div, element, facts, span} from "weft/dom.js";
import {formatCount, formatTime, plural, sum} from "weft/format.js";
import {openView} from "weft/state.js";
import {Listing} from "weft/views/listing.js";

const STACKS_FOR_A_LOCK = 4;

/** @param {string} title @param {string[] | null} names Outermost first. */
function stack(title, names) {
  const frames = names?.toReversed().map((name) => element("li", {}, highlighted(name)));
  return div(
    "stack",
    element("h3", {}, title),
    frames?.length
      ? element("ol", {"aria-label": title}, ...frames)
      : span("hint", frames ? "Outside any instrumented function" : "None is known"),
  );
}

/** @param {ViewRow} wait */
function stacks({waiter, waker}) {
  return div("stacks", stack("Waiter", waiter), stack("Waker", waker));
}

/** @param {string} name @param {ViewRow} row */
function heading(name, {kind, waits, wait_ns}) {
  return [
    element("h2", {class: "name", title: name}, name),
    facts([
      ["Kind", kind],
      ["Waits", formatCount(waits)],
      ["Waited", formatTime(wait_ns)],
      waits > 0 && ["Mean", formatTime(wait_ns / waits)],
    ]),
  ];
}

/** @param {ViewRow[]} rows @returns {import("weft/table.js").Column<ViewRow>[]} */
function figures(rows) {
  return [
    meterColumn(
      "wait_ns",
      "Waited",
      sum(rows, (row) => row.wait_ns),
    ),
    {...numberColumn("waits", "Waits", formatCount), width: "84px"},
    {
      ...textColumn("kind", "Kind", "150px"),
      cell: ({kind, idle}) =>
        div("branch", kind, span(idle ? "badge" : "badge alert", idle ? "idle" : "contended")),
    },
  ];
}

export const locksView = new Listing({
  title: "Locks",
  question: "locks",
  empty: "Nothing waited in this selection.",
  columns: (rows) => [...figures(rows), textColumn("name", "Object")],
  open: ({name}) => ({view: "waits", search: name, row: "", sort: ""}),
  async explain(lock) {
    const waits = (await ask("waits")).rows.filter((wait) => wait.object_id === lock.object_id);
    const more = waits.length - STACKS_FOR_A_LOCK;
    return [
      ...heading(lock.name, lock),
      ...waits
        .slice(0, STACKS_FOR_A_LOCK)
        .flatMap((wait) => [
          meter(
            `${formatTime(wait.wait_ns)} in ${plural(wait.waits, "wait")}`,
            wait.wait_ns,
            lock.wait_ns,
          ),
          stacks(wait),
        ]),
      more > 0 &&
        button(`Show ${formatCount(more)} more`, () => openView("waits", {search: lock.name})),
    ];
  },
});

/** @param {"waiter" | "waker"} key @param {string} title @returns {import("weft/table.js").Column<ViewRow>} */
function stackColumn(key, title) {
  /** @param {ViewRow} row */
  const value = (row) => row[key]?.toReversed().join(" ← ") ?? "";
  return {
    ...textColumn(key, title, "minmax(140px, 1fr)"),
    value,
    cell: (row) => highlighted(value(row)),
  };
}

export const waitsView = new Listing({
  title: "Waits",
  question: "waits",
  empty: "Nothing waited in this selection.",
  columns: (rows) => [
    ...figures(rows),
    textColumn("object", "Object", "minmax(120px, 1fr)"),
    stackColumn("waiter", "Waiter"),
    stackColumn("waker", "Waker"),
  ],
  explain: (wait) => [...heading(wait.object, wait), stacks(wait)],
});
