// Which time the views of functions show and rank by.
import {choice} from "weft/dom.js";
import {go, state} from "weft/state.js";

/** @param {number} elapsed @param {number} waiting */
export function measure(elapsed, waiting) {
  if (state.metric === "wait") return waiting;
  return state.metric === "total" ? elapsed : elapsed - waiting;
}

/** @param {Figures} figures */
export function selfTime(figures) {
  return measure(figures.self_ns, figures.self_wait_ns);
}

/** @param {Figures} figures */
export function totalTime(figures) {
  return measure(figures.total_ns, figures.total_wait_ns);
}

/** @param {Totals} totals */
export function wholeTime(totals) {
  return measure(totals.run_ns + totals.wait_ns, totals.wait_ns);
}

export function metricChoice() {
  const metrics = {running: "Running", wait: "Waiting", total: "Both"};
  return choice("Time to show", metrics, state.metric, (metric) => go({metric}));
}
