// The tabs, in order.
import {timelineView} from "weft/timeline/timeline.js";
import {CallTreeView} from "weft/views/call_tree.js";
import {callersView} from "weft/views/callers.js";
import {concurrencyView} from "weft/views/concurrency.js";
import {flameView} from "weft/views/flame.js";
import {functionsView} from "weft/views/functions.js";
import * as listings from "weft/views/listings.js";
import {summaryView} from "weft/views/summary.js";
import {locksView, waitsView} from "weft/views/waits.js";

/** @type {Map<string, View>} */
export const views = new Map(
  Object.entries({
    summary: summaryView,
    flame: flameView,
    functions: functionsView,
    "top-down": new CallTreeView("Top-down", "top-down"),
    "bottom-up": new CallTreeView("Bottom-up", "bottom-up"),
    callers: callersView,
    timeline: timelineView,
    locks: locksView,
    waits: waitsView,
    threads: listings.threadsView,
    concurrency: concurrencyView,
    fibers: listings.fibersView,
    tasks: listings.tasksView,
    frames: listings.framesView,
    snapshots: listings.snapshotsView,
    modules: listings.modulesView,
    coverage: listings.coverageView,
  }),
);

/** Leaves out the views of features that the program did not use. @param {Overview} overview */
export function usefulViews({has, snapshots}) {
  /** @type {Record<string, boolean>} */
  const isUseful = {...has, snapshots: snapshots.length > 1};
  return [...views].filter(([name]) => isUseful[name] ?? true);
}
