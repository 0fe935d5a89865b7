// The top of the timeline: the time axis, the snapshots, and how many threads were running.
import {drawLabel} from "weft/canvas.js";
import {div, facts} from "weft/dom.js";
import {formatMoment, formatTime} from "weft/format.js";
import {state} from "weft/state.js";
import {color} from "weft/theme.js";
import {columnAt, fillGraph, LABEL_WIDTH} from "weft/timeline/scale.js";

/** @typedef {import("weft/timeline/scale.js").Scale} Scale */

const AXIS_HEIGHT = 20;
const SNAPSHOTS_HEIGHT = 20;
const CONCURRENCY_HEIGHT = 28;

/** @param {Overview} overview */
export function rulerLayout({snapshots, threads}) {
  const snapshotsHeight = snapshots.length > 1 ? SNAPSHOTS_HEIGHT : 0;
  const top = AXIS_HEIGHT + snapshotsHeight;
  const concurrency = {top, height: threads.length > 1 ? CONCURRENCY_HEIGHT : 0};
  return {snapshotsHeight, concurrency, height: top + concurrency.height};
}

/** @param {CanvasRenderingContext2D} pen @param {Scale} scale @param {Overview} overview @param {TimelineAnswer} answer */
export function drawRuler(pen, scale, overview, answer) {
  const {snapshotsHeight, concurrency, height} = rulerLayout(overview);
  for (const ns of scale.marks()) {
    const x = Math.round(scale.x(ns));
    pen.fillStyle = color("line");
    pen.fillRect(x, 4, 1, height);
    pen.fillStyle = color("muted");
    if (x < scale.right - 50) pen.fillText(ns ? formatMoment(ns, scale.step) : "0", x + 5, 11);
  }
  if (snapshotsHeight) drawSnapshots(pen, scale, overview);
  if (!concurrency.height) return;
  const most = Math.ceil(Math.max(1, ...answer.concurrency));
  const graph = {top: concurrency.top + 3, height: concurrency.height - 3};
  pen.fillStyle = color("accent");
  fillGraph(pen, scale, answer, graph, (column) => answer.concurrency[column] / most);
  pen.fillStyle = color("muted");
  pen.fillText(
    `Threads running (0 to ${most})`,
    12,
    graph.top + graph.height / 2,
    LABEL_WIDTH - 16,
  );
}

/** @param {CanvasRenderingContext2D} pen @param {Scale} scale @param {Overview} overview */
function drawSnapshots(pen, scale, {snapshots}) {
  const middle = AXIS_HEIGHT + SNAPSHOTS_HEIGHT / 2;
  pen.fillStyle = color("muted");
  pen.fillText("Snapshots", 12, middle);
  for (const {number, start_ns, end_ns} of snapshots) {
    if (end_ns <= scale.start || start_ns >= scale.end) continue;
    const [x, width] = [scale.x(start_ns), scale.x(end_ns) - scale.x(start_ns)];
    const chosen = `${number}` === state.snapshot;
    pen.fillStyle = color(chosen ? "accent" : "chosen");
    pen.fillRect(x, AXIS_HEIGHT + 2, Math.max(width - 1, 1), SNAPSHOTS_HEIGHT - 4);
    pen.fillStyle = color(chosen ? "on-accent" : "text");
    drawLabel(pen, width > 90 ? `Snapshot ${number}` : `${number}`, x + 4, middle, width - 6);
  }
}

/**
 * @param {Overview} overview @param {TimelineAnswer} answer @param {number} ns @param {number} y
 * @returns {import("weft/timeline/tracks.js").Hit | undefined}
 */
export function rulerHit(overview, answer, ns, y) {
  if (y < AXIS_HEIGHT) return;
  if (y >= rulerLayout(overview).concurrency.top) {
    const running = answer.concurrency[columnAt(answer, ns)] ?? 0;
    return {tip: [facts([["Threads running", running.toFixed(1)]])]};
  }
  const snapshot = overview.snapshots.find(({start_ns, end_ns}) => ns >= start_ns && ns < end_ns);
  if (!snapshot) return {tip: ["Capture was paused"]};
  const length = formatTime(snapshot.end_ns - snapshot.start_ns);
  return {
    tip: [div("title", `Snapshot ${snapshot.number}`), length, div("hint", "Click to select it")],
    click: {snapshot: `${snapshot.number}`, from: "", until: ""},
  };
}
