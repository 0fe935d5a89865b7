// Where each thread, fiber and kind of frame goes in the timeline, and what is under the pointer.
import {moduleTag} from "weft/cells.js";
import {button, div, element, facts, span} from "weft/dom.js";
import {formatCount, formatMoment, formatShare, formatTime} from "weft/format.js";
import {adjust, go, literal, state} from "weft/state.js";
import {columnAt} from "weft/timeline/scale.js";

/**
 * @typedef {{top: number, height: number, kind: string, spans: Span[]}} Lane
 * @typedef {{track: TrackAnswer, top: number, height: number, lanes: Lane[]}} Placed
 * @typedef {Partial<import("weft/state.js").State>} Changes
 * @typedef {{tip: import("weft/dom.js").Child[], click?: Changes, span?: Span}} Hit
 */

const LANE_HEIGHT = 16;
const MOST_TASK_LANES = 6;

/** @param {TrackAnswer} track */
function idOf({kind, number}) {
  return kind === "fiber" ? -number : number;
}

/** The tracks whose calls are shown: at first, one that weft chose. @param {TimelineAnswer} answer */
export function openTracks({tracks, subjects}) {
  if (state.open) return state.open.split(".").map(Number);
  const first = tracks.find(({spans}) =>
    spans.some(([subject]) => subjects[subject].kind === "call"),
  );
  return first ? [idOf(first)] : [];
}

/** @param {TrackAnswer} track @param {TimelineAnswer} answer @returns {Span[]} */
function spansOf(track, {subjects}) {
  return track.spans.map(([subject, depth, start_ns, length, count, waker]) => ({
    subject: subjects[subject],
    depth,
    start_ns,
    end_ns: start_ns + length,
    count,
    waker,
  }));
}

/** Puts tasks that overlap on separate lanes, the enclosing ones on top. @param {Span[]} tasks */
function pack(tasks) {
  /** @type {Span[][]} */
  const lanes = [];
  for (const task of tasks.sort((a, b) => a.depth - b.depth || a.start_ns - b.start_ns)) {
    const isFree = (/** @type {Span[]} */ lane) => lane[lane.length - 1].end_ns <= task.start_ns;
    const lane = lanes.find(isFree) ?? lanes[MOST_TASK_LANES - 1];
    if (lane) lane.push(task);
    else lanes.push([task]);
  }
  return lanes;
}

/** @param {Span[]} calls */
function byDepth(calls) {
  /** @type {Span[][]} */
  const lanes = [];
  for (const call of calls) (lanes[call.depth] ??= []).push(call);
  return lanes.filter(Boolean);
}

/** @param {TimelineAnswer} answer @param {boolean} detailed @returns {Placed[]} */
export function placeTracks(answer, detailed) {
  const open = openTracks(answer);
  const tracks = answer.tracks.filter(({kind}) => detailed || kind !== "fiber");
  const stateHeight = detailed || tracks.length <= 4 ? 20 : 14;
  let y = 0;
  return tracks.map((track) => {
    const top = y;
    y += 2;
    const spans = spansOf(track, answer);
    /** @param {string} kind */
    const of = (kind) => spans.filter(({subject}) => subject.kind === kind);
    /** @param {string} kind @param {Span[]} spans */
    const lane = (kind, spans, height = LANE_HEIGHT) => ({
      kind,
      spans,
      height,
      top: (y += height) - height,
    });
    /** @type {Lane[]} */
    const lanes = [];
    if (track.kind === "frames") lanes.push(lane("frame", spans, stateHeight));
    else lanes.push(lane("state", of("wait"), stateHeight));
    if (detailed && track.kind !== "frames") {
      y += 1;
      if (of("fiber").length) lanes.push(lane("fiber", of("fiber")));
      lanes.push(...pack(of("task")).map((tasks) => lane("task", tasks)));
      if (open.includes(idOf(track)))
        lanes.push(...byDepth(of("call")).map((calls) => lane("call", calls)));
    }
    y += detailed ? 3 : 1;
    return {track, top, height: y - top, lanes};
  });
}

/** What clicking a track's name selects, or lets go of. @param {TrackAnswer} track @param {Overview} overview */
function selectionOf({kind, number, name}, {threads}) {
  /** @type {["thread" | "fiber" | "frame", string]} */
  const [key, value] =
    kind === "thread"
      ? [kind, `${threads[number - 1]?.tid}`]
      : kind === "fiber"
        ? [kind, literal(name)]
        : ["frame", `${name}:worst`];
  return {isChosen: state[key] === value, changes: {[key]: state[key] === value ? "" : value}};
}

/** @param {Placed} placed @param {Overview} overview @param {number[] | undefined} open */
export function trackLabel({track, top, lanes}, overview, open) {
  const {isChosen, changes} = selectionOf(track, overview);
  const detail = {
    thread: `${overview.threads[track.number - 1]?.tid}`,
    fiber: `fiber ${track.number}`,
    frames: "frames",
  }[track.kind];
  const isOpen = open?.includes(idOf(track));
  const toggle = () => {
    const others = (open ?? []).filter((number) => number && number !== idOf(track));
    adjust({open: (isOpen ? others : [...others, idOf(track)]).join(".") || "0"});
  };
  const label = div(
    "track-label",
    open &&
      track.kind !== "frames" &&
      button("", toggle, {
        class: "plain twisty",
        "aria-expanded": `${isOpen}`,
        "aria-label": "Calls",
      }),
    element(
      "button",
      {class: "plain", title: track.name, "aria-pressed": `${isChosen}`, click: () => go(changes)},
      span("name", track.name),
      span("hint", detail),
    ),
  );
  label.style.top = `${top + 1}px`;
  label.style.height = `${lanes[0].height + 2}px`;
  return label;
}

/** From 0 to 1. @param {string} letters @param {number} column */
export function shareAt(letters, column) {
  return ((letters.charCodeAt(column) || 97) - 97) / 25;
}

/** @param {Span} hit @param {Overview} overview @returns {Hit} */
function describeSpan(hit, overview) {
  const {kind, name, module, function: number} = hit.subject;
  const length = hit.end_ns - hit.start_ns;
  const waker = hit.waker && overview.threads[hit.waker - 1];
  const tip = [
    div("title", kind === "wait" ? `Waiting on ${name}` : name || `Various ${kind}s`),
    module && moduleTag(module),
    facts([
      hit.count > 1
        ? [`${formatCount(hit.count)} ${kind}s in`, formatTime(length)]
        : [kind[0].toUpperCase() + kind.slice(1), formatTime(length)],
      ["Began at", formatMoment(hit.start_ns, length / 20)],
      waker ? ["Woken by", `${waker.name} (${waker.tid})`] : false,
    ]),
    div("hint", "Double-click to select this stretch"),
  ];
  return {tip, span: hit, click: number ? {function: `${number}`} : undefined};
}

/**
 * @param {Placed[]} tracks @param {TimelineAnswer} answer @param {Overview} overview
 * @param {{ns: number, slackNs: number, y: number}} point
 * @returns {Hit | undefined}
 */
export function trackHit(tracks, answer, overview, {ns, slackNs, y}) {
  const placed = tracks.find(({top, height}) => y >= top && y < top + height);
  const lane = placed?.lanes.find(({top, height}) => y >= top && y < top + height);
  if (!placed || !lane) return;
  /** @param {number} slack */
  const within = (slack) =>
    lane.spans.find(({start_ns, end_ns}) => ns >= start_ns - slack && ns <= end_ns + slack);
  const hit = within(0) ?? within(slackNs);
  if (hit) return describeSpan(hit, overview);
  if (lane.kind !== "state") return;
  const {name, running, waiting} = placed.track;
  const [ran, waited] = [running, waiting].map((letters) => shareAt(letters, columnAt(answer, ns)));
  if (!ran && !waited) return;
  /** @param {number} share */
  const about = (share) => formatShare(share, 1).replace(".0", "");
  return {
    tip: [
      div("title", name),
      facts([
        ["Running", about(ran)],
        ["Waiting", about(waited)],
      ]),
    ],
  };
}
