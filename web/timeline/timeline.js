// The timeline: a strip above every view, and the whole window on its own tab.
import {askRecording} from "weft/api.js";
import {ScrollingCanvas} from "weft/canvas.js";
import {div, fill, handleKey, span} from "weft/dom.js";
import {formatTime, plural} from "weft/format.js";
import {adjust, go, state} from "weft/state.js";
import {drawTracks} from "weft/timeline/draw_tracks.js";
import {drawRuler, rulerHit, rulerLayout} from "weft/timeline/ruler.js";
import {LABEL_WIDTH, Scale, stretchInSight, stretchState} from "weft/timeline/scale.js";
import {openTracks, placeTracks, trackHit, trackLabel} from "weft/timeline/tracks.js";
import {hideTooltip, showTooltip} from "weft/tooltip.js";

const SHORTEST_DRAG = 4;

/** @type {{overview: Overview, answer: TimelineAnswer, detailed: boolean} | undefined} */
let shown;
/** @type {import("weft/timeline/tracks.js").Placed[]} */
let tracks = [];
/** @type {Span | undefined} */
let hovered;
/** Where the pointer went down. @type {number | undefined} */
let dragStart;

const ruler = new ScrollingCanvas("Time axis", (pen) => {
  if (shown) drawRuler(pen, scale(), shown.overview, shown.answer);
});
const body = new ScrollingCanvas("Timeline", (pen) => {
  if (shown)
    drawTracks({...shown, pen, scale: scale(), tracks, hovered}, body.top, body.top + body.height);
});
const labels = div("track-labels");
const dragged = div("dragged");
dragged.hidden = true;
ruler.element.tabIndex = -1;
ruler.element.classList.add("ruler");
body.content.append(labels);
export const timelineElement = div("timeline", ruler.element, body.element, dragged);

function scale() {
  const stretch = shown ? stretchInSight(shown.overview) : {start_ns: 0, end_ns: 1};
  return new Scale(stretch, body.element.clientWidth);
}

/** @param {ScrollingCanvas} surface @param {MouseEvent} event */
function hitAt(surface, event) {
  const {x, y} = surface.locate(event);
  if (!shown || x < LABEL_WIDTH) return;
  const {overview, answer} = shown;
  const ns = scale().time(x);
  if (surface === ruler) return rulerHit(overview, answer, ns, y);
  return trackHit(tracks, answer, overview, {ns, slackNs: scale().nsPerPixel, y});
}

/** The stretch between the start of a drag and the pointer. @param {MouseEvent} event */
function draggedStretch(event) {
  const {x} = body.locate(event);
  if (dragStart === undefined || Math.abs(x - dragStart) < SHORTEST_DRAG) return;
  return [Math.min(x, dragStart), Math.max(x, dragStart)].map((edge) => scale().time(edge));
}

/** @param {ScrollingCanvas} surface @param {PointerEvent} event */
function pointerMoved(surface, event) {
  const stretch = draggedStretch(event);
  const hit = stretch ? undefined : hitAt(surface, event);
  dragged.hidden = !stretch;
  if (stretch) {
    const [left, right] = stretch.map((ns) => scale().x(ns));
    Object.assign(dragged.style, {left: `${left}px`, width: `${right - left}px`});
    fill(dragged, span("", formatTime(stretch[1] - stretch[0])));
  }
  if (hit) showTooltip(event, ...hit.tip);
  else hideTooltip();
  if (hit?.span !== hovered) body.redraw();
  hovered = hit?.span;
}

function endDrag() {
  dragStart = undefined;
  dragged.hidden = true;
}

/** @param {ScrollingCanvas} surface @param {PointerEvent} event */
function pointerReleased(surface, event) {
  const stretch = draggedStretch(event);
  const clicked = dragStart !== undefined && hitAt(surface, event)?.click;
  endDrag();
  if (stretch) go(stretchState(stretch[0], stretch[1]));
  else if (clicked) (surface === ruler ? go : adjust)(clicked);
}

/** @param {number} factor @param {number} shift As a share of what is in sight. @param {number} [pivot] */
function move(factor, shift, pivot) {
  const {start, end} = scale();
  if (!shown) return;
  adjust(scale().moved(shown.overview, factor, pivot ?? (start + end) / 2, shift * (end - start)));
}

/** @param {WheelEvent} event */
function wheel(event) {
  const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
  if (event.ctrlKey || event.metaKey)
    move(1.003 ** event.deltaY, 0, scale().time(body.locate(event).x));
  else if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY))
    move(1, sideways / body.width);
  else return;
  event.preventDefault();
  hideTooltip();
}

for (const surface of [ruler, body]) {
  const {canvas} = surface;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    dragStart = surface.locate(event).x;
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => pointerMoved(surface, event));
  canvas.addEventListener("pointerup", (event) => pointerReleased(surface, event));
  canvas.addEventListener("pointercancel", endDrag);
  canvas.addEventListener("dblclick", (event) => {
    const hit = hitAt(surface, event)?.span;
    if (hit) go(stretchState(hit.start_ns, hit.end_ns));
  });
}
timelineElement.addEventListener("wheel", wheel, {passive: false});
timelineElement.addEventListener("keydown", (event) =>
  handleKey(event, {ArrowLeft: () => move(1, -0.2), ArrowRight: () => move(1, 0.2)}),
);

export const timelineKeys = {
  "+": () => move(1 / 2, 0),
  "=": () => move(1 / 2, 0),
  "-": () => move(2, 0),
  "[": () => move(1, -0.2),
  "]": () => move(1, 0.2),
};

/** Shows a new stretch at once with what is known, while weft is asked for the detail. */
export function redrawTimeline() {
  ruler.redraw();
  body.redraw();
}

/** @param {Overview} overview @param {boolean} detailed */
export async function showTimeline(overview, detailed) {
  timelineElement.classList.toggle("detailed", detailed);
  const {start_ns, end_ns} = stretchInSight(overview);
  const answer = await askRecording("timeline", {
    start: start_ns,
    end: end_ns,
    columns: Math.max(100, innerWidth - LABEL_WIDTH),
    detailed: detailed ? 1 : "",
    open: detailed ? state.open : "",
  });
  shown = {overview, answer, detailed};
  tracks = placeTracks(answer, detailed);
  const open = detailed ? openTracks(answer) : undefined;
  const bottom = Math.max(0, ...tracks.map(({top, height}) => top + height));
  const leftOut = answer.tracks_left_out;
  const rest = leftOut > 0 && div("hint rest", `${plural(leftOut, "less busy track")} not shown`);
  if (rest) rest.style.top = `${bottom}px`;
  fill(labels, ...tracks.map((placed) => trackLabel(placed, overview, open)), rest);
  ruler.setContentHeight(rulerLayout(overview).height);
  body.setContentHeight(bottom + (rest ? 24 : 2));
  ruler.paint();
  body.paint();
}

/** @param {string} name @param {string} text */
function legend(name, text) {
  const swatch = span("dot");
  swatch.style.background = `var(--${name})`;
  return span("module", swatch, text);
}

/** @type {View} */
export const timelineView = {
  title: "Timeline",
  element: div(
    "toolbar",
    legend("running", "Running"),
    legend("contended", "Blocked on a lock"),
    legend("waiting", "Waiting"),
    span("hint", "↓ Hand-over from the waker"),
    span("hint end", "Drag to select · Ctrl + wheel zooms · Shift + wheel moves"),
  ),
  searchable: true,
  showsFunctions: true,
  async show() {},
};
