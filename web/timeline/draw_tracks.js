// Paints the tracks of the timeline, and the hand-overs between them.
import {drawLabel} from "weft/canvas.js";
import {formatCount} from "weft/format.js";
import {isFound, state} from "weft/state.js";
import {boxColor, color} from "weft/theme.js";
import {fillGraph, LABEL_WIDTH} from "weft/timeline/scale.js";
import {shareAt} from "weft/timeline/tracks.js";

/** @typedef {import("weft/timeline/tracks.js").Placed} Placed */
/** @typedef {import("weft/timeline/tracks.js").Lane} Lane */
/**
 * @typedef {object} Scene
 * @property {CanvasRenderingContext2D} pen
 * @property {import("weft/timeline/scale.js").Scale} scale
 * @property {Overview} overview
 * @property {TimelineAnswer} answer
 * @property {Placed[]} tracks
 * @property {boolean} detailed
 * @property {Span} [hovered]
 */

// More lines than this would hide the tracks.
const MOST_HAND_OVERS = 120;

/** @param {Scene} scene @param {number} top @param {number} bottom */
export function drawTracks(scene, top, bottom) {
  const {pen, scale} = scene;
  pen.fillStyle = color("faint-line");
  for (const ns of scale.marks()) pen.fillRect(Math.round(scale.x(ns)), top, 1, bottom - top);
  for (const placed of scene.tracks) {
    if (placed.top > bottom || placed.top + placed.height < top) continue;
    const {kind, number} = placed.track;
    const tid = `${scene.overview.threads[number - 1]?.tid}`;
    const isLeftOut = kind === "thread" && state.thread && state.thread !== tid;
    pen.globalAlpha = isLeftOut ? 0.35 : 1;
    for (const lane of placed.lanes) {
      if (lane.top > bottom || lane.top + lane.height < top) continue;
      if (lane.kind === "state") drawStates(scene, placed.track, lane);
      for (const span of lane.spans) drawSpan(scene, lane, span);
    }
    pen.globalAlpha = 1;
    pen.fillStyle = color("faint-line");
    if (scene.detailed) pen.fillRect(0, placed.top + placed.height - 1, scale.right, 1);
  }
  if (scene.detailed) drawHandOvers(scene);
}

/** @param {Scene} scene @param {TrackAnswer} track @param {Lane} lane */
function drawStates({pen, scale, answer}, {running, waiting, contended}, lane) {
  pen.fillStyle = color("waiting");
  fillGraph(pen, scale, answer, lane, (column) =>
    Math.min(1, Math.ceil(shareAt(running, column) + shareAt(waiting, column))),
  );
  pen.fillStyle = color("contended");
  fillGraph(pen, scale, answer, lane, (column) => {
    const share = shareAt(contended, column);
    return share && Math.min(1, share + shareAt(running, column));
  });
  pen.fillStyle = color("running");
  fillGraph(pen, scale, answer, lane, (column) => shareAt(running, column));
}

/** @param {Scene} scene @param {Lane} lane @param {Span} span */
function drawSpan({pen, scale, detailed, hovered}, {top, height}, span) {
  if (span.end_ns < scale.start || span.start_ns > scale.end) return;
  const {subject} = span;
  const x = scale.x(span.start_ns);
  const full = scale.x(span.end_ns) - x;
  const width = Math.max(full > 3 ? full - 1 : full, 1);
  const isWait = subject.kind === "wait";
  const isMarked = detailed && state.search && isFound(subject.name);
  if (isMarked || !isWait) {
    pen.fillStyle = isMarked ? color("found") : subject.name ? boxColor(subject) : color("merged");
    pen.fillRect(x, top, width, height - 1);
  }
  pen.fillStyle = color(isWait && !subject.contended ? "muted" : "text");
  if (subject.name && (detailed || !isWait)) {
    const times = span.count > 1 ? ` ×${formatCount(span.count)}` : "";
    drawLabel(
      pen,
      (subject.short_name ?? subject.name) + times,
      x + 4,
      top + height / 2,
      width - 7,
    );
  }
  if (span === hovered) {
    pen.strokeStyle = color("text");
    pen.strokeRect(x + 0.5, top + 0.5, Math.max(width - 1, 1), height - 2);
  }
}

/** An arrow from the thread that ended each wait to the one that was waiting. @param {Scene} scene */
function drawHandOvers({pen, scale, tracks, hovered}) {
  const threads = tracks.filter(({track}) => track.kind === "thread");
  const lanes = new Map(threads.map(({track, lanes}) => [track.number, lanes[0]]));
  const length = (/** @type {Span} */ span) => span.end_ns - span.start_ns;
  const handOvers = tracks
    .flatMap(({lanes: [to]}) => to.spans.map((span) => ({span, to, from: lanes.get(span.waker)})))
    .filter(({span}) => span.end_ns > scale.start && span.end_ns < scale.end)
    .filter(({span, from, to}) => from && from !== to && length(span) > 6 * scale.nsPerPixel)
    .sort(
      (a, b) =>
        Number(b.span === hovered) - Number(a.span === hovered) || length(b.span) - length(a.span),
    )
    .slice(0, MOST_HAND_OVERS);
  for (const {span, from, to} of handOvers) {
    const x = Math.max(Math.round(scale.x(span.end_ns)), LABEL_WIDTH) + 0.5;
    const start = (from?.top ?? 0) + to.height / 2;
    const end = to.top + to.height / 2;
    const back = end > start ? -6 : 6;
    pen.globalAlpha = span === hovered ? 1 : hovered?.waker ? 0.15 : 0.5;
    pen.fillStyle = color("text");
    pen.fillRect(x - 0.5, start, 1, end - start + back);
    pen.beginPath();
    pen.arc(x, start, 2, 0, 2 * Math.PI);
    pen.moveTo(x, end);
    pen.lineTo(x - 3, end + back);
    pen.lineTo(x + 3, end + back);
    pen.fill();
  }
  pen.globalAlpha = 1;
}
