// Says what is selected, and lets each part of that go.
import {ask, askFunction, heldSelection, isExported} from "weft/api.js";
import {button, div, element, fill, span} from "weft/dom.js";
import {formatStretch, formatTime} from "weft/format.js";
import {EVERYTHING, go, selection, state} from "weft/state.js";
import {stretchInSight} from "weft/timeline/scale.js";

/** @type {HTMLSelectElement} */
const snapshotChoice = element("select", {
  "aria-label": "Snapshot",
  change: () => go({snapshot: snapshotChoice.value, from: "", until: ""}),
});
const chips = div("chips");
export const selectionBar = element(
  "section",
  {class: "selection", "aria-label": "Selection"},
  snapshotChoice,
  chips,
);

/** @param {string} kind @param {string} value @param {Partial<import("weft/state.js").State>} undo */
function chip(kind, value, undo) {
  const attributes = {
    class: "chip",
    title: `${value}\nClick to remove this filter`,
    click: () => go(undo),
  };
  return element("button", attributes, span("hint", kind), span("name", value), "×");
}

// Rebuilding the options would close the list under the user's pointer.
/** @param {Overview} overview */
function showSnapshots({snapshots, narrowed_by}) {
  if (!snapshotChoice.length) snapshotChoice.add(new Option("All snapshots", ""));
  for (const {number} of snapshots.slice(snapshotChoice.length - 1))
    snapshotChoice.add(new Option(`Snapshot ${number}`, `${number}`));
  if (snapshotChoice.value !== state.snapshot) snapshotChoice.value = state.snapshot;
  snapshotChoice.hidden = Boolean(narrowed_by) || (snapshots.length < 2 && !state.snapshot);
}

/** @param {Overview} overview @param {Totals} totals */
function remark(overview, totals) {
  if (isExported && !heldSelection().isExact) {
    const scope = heldSelection().key ? "the snapshot" : "all that it holds";
    return span(
      "badge alert",
      `This exported page has no figures for this selection, so the views show ${scope}`,
    );
  }
  if (!Object.keys(selection()).length)
    return span("hint", "Drag over the timeline to select a stretch, or click a thread's name.");
  const {start_ns, end_ns} = stretchInSight(overview);
  const slack = Math.abs(totals.start_ns - start_ns) + Math.abs(totals.end_ns - end_ns);
  const isWidened =
    (state.from || state.until) && totals.captured_ns && slack > (end_ns - start_ns) / 50;
  const edges = formatStretch(totals.start_ns, totals.end_ns);
  return isWidened
    ? span("hint", `Figures cover ${edges}, the nearest edges of the recording's slices.`)
    : null;
}

/** @param {Overview} overview */
export async function showSelection(overview) {
  showSnapshots(overview);
  const {start_ns, end_ns} = stretchInSight(overview);
  const thread = overview.threads.findLast(({tid}) => `${tid}` === state.thread);
  const stretch = `${formatStretch(start_ns, end_ns)} (${formatTime(end_ns - start_ns)})`;
  /** @param {string} pattern */
  const plain = (pattern) => pattern.replace(/\\(.)/g, "$1");
  /** @param {string} focus @param {import("weft/dom.js").Child} [extra] */
  const show = (focus, extra) =>
    fill(
      chips,
      overview.narrowed_by &&
        element(
          "code",
          {class: "badge", title: "The page was exported with this selection"},
          overview.narrowed_by,
        ),
      (state.from || state.until) && chip("Time", stretch, {from: "", until: ""}),
      state.thread &&
        chip("Thread", thread ? `${thread.name} (${thread.tid})` : state.thread, {thread: ""}),
      state.fiber && chip("Fiber", plain(state.fiber), {fiber: ""}),
      state.task && chip("Task", plain(state.task), {task: ""}),
      state.frame && chip("Frame", state.frame, {frame: ""}),
      state.module && chip("Module", plain(state.module), {module: "", path: ""}),
      state.focus && chip("Function", focus, {focus: "", path: ""}),
      Object.keys(selection()).length > 0 &&
        button("Clear", () => go(EVERYTHING), {class: "link", title: "0"}),
      extra,
    );
  try {
    const [totals, focus] = await Promise.all([
      ask("totals"),
      state.focus && askFunction(state.focus),
    ]);
    show(focus ? focus.name : "one that did not run here", remark(overview, totals));
  } catch (error) {
    show(state.focus); // The chips are the way out of a selection that weft refuses.
    throw error;
  }
}
