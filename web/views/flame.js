// The flame graph, growing down from its root.
import {drawLabel, ScrollingCanvas} from "weft/canvas.js";
import {figureFacts, moduleTag} from "weft/cells.js";
import {button, choice, div, fill, handleKey, span} from "weft/dom.js";
import {formatShare, formatTime} from "weft/format.js";
import {metricChoice, selfTime, totalTime} from "weft/metric.js";
import {adjust, go, isFound, state} from "weft/state.js";
import {boxColor, color} from "weft/theme.js";
import {hideTooltip, showTooltip} from "weft/tooltip.js";
import {lineage, Tree} from "weft/tree.js";

const ROW_HEIGHT = 20;
const NARROWEST_SHARE = 1 / 5000;

/** @typedef {import("weft/tree.js").Node} Node */
/** @typedef {{node: Node, left: number, share: number, above: boolean}} Box */

/** Boxes by depth, from left to right. @type {Box[][]} */
let rows = [];
/** @type {Node | undefined} */
let hovered;
/** The keyboard's place. @type {Node | undefined} */
let cursor;
/** @type {Node} */
let zoomed;

const graph = new ScrollingCanvas("Flame graph", draw);
const tools = div("toolbar");
const empty = div("empty");

/** Upside down, a box stands for the time spent in the function at the root. @param {Node} node */
function weight(node) {
  return state.inverted && node.parent ? selfTime(node) : totalTime(node);
}

function layOut() {
  rows = lineage(zoomed).map((node) => [{node, left: 0, share: 1, above: node !== zoomed}]);
  for (let parents = rows[rows.length - 1]; ;) {
    const row = parents.flatMap(layOutChildren);
    if (!row.length) break;
    rows.push((parents = row));
  }
  graph.setContentHeight(rows.length * ROW_HEIGHT + 8);
}

/** @param {Box} parent */
function layOutChildren({node: parent, left}) {
  const boxes = [];
  for (const node of [...parent.children.values()].sort((a, b) => weight(b) - weight(a))) {
    const share = weight(node) / weight(zoomed);
    if (!(share >= NARROWEST_SHARE)) break;
    boxes.push({node, left, share, above: false});
    left += share;
  }
  return boxes;
}

/** @param {CanvasRenderingContext2D} pen */
function draw(pen) {
  const first = Math.floor(graph.top / ROW_HEIGHT);
  for (const row of rows.slice(first, first + Math.ceil(graph.height / ROW_HEIGHT) + 1))
    for (const box of row) drawBox(pen, box);
}

/** @param {CanvasRenderingContext2D} pen @param {Box} box */
function drawBox(pen, {node, left, share, above}) {
  const [x, y] = [left * graph.width, node.depth * ROW_HEIGHT];
  const width = Math.max(share * graph.width - 1, share * graph.width * 0.6);
  const found = state.search && node.parent && isFound(node.name);
  pen.globalAlpha = above || (state.search && !found) ? 0.4 : 1;
  pen.fillStyle = found ? color("found") : node.parent ? boxColor(node) : color("line");
  pen.fillRect(x, y, width, ROW_HEIGHT - 1);
  if (state.metric === "total" && node.total_wait_ns) {
    const waited = state.inverted && node.parent ? node.self_wait_ns : node.total_wait_ns;
    pen.fillStyle = color("waiting-strong");
    pen.fillRect(x, y + ROW_HEIGHT - 4, (width * waited) / weight(node), 3);
  }
  pen.globalAlpha = Math.max(pen.globalAlpha, 0.7);
  pen.fillStyle = color("text");
  drawLabel(pen, node.short_name ?? node.name, x + 4, y + ROW_HEIGHT / 2, width - 7);
  if (node === hovered || node === cursor) {
    pen.strokeStyle = color("text");
    pen.strokeRect(x + 0.5, y + 0.5, Math.max(width - 1, 1), ROW_HEIGHT - 2);
  }
}

/** @param {MouseEvent} event */
function nodeAt(event) {
  const {x, y} = graph.locate(event);
  const at = x / graph.width;
  const row = rows[Math.floor(y / ROW_HEIGHT)];
  return row?.find(({left, share}) => at >= left && at < left + share)?.node;
}

/** @param {Node | undefined} node */
function hover(node) {
  if (node !== hovered) graph.redraw();
  hovered = node;
  graph.canvas.style.cursor = node ? "pointer" : "";
}

/** @param {Node | undefined} node */
function zoomTo(node) {
  if (!node) return;
  hideTooltip();
  go({path: node.path, function: node.function ? `${node.function}` : ""});
}

/** @param {Node | undefined} node */
function moveCursor(node) {
  if (!node) return;
  cursor = node;
  graph.reveal(node.depth * ROW_HEIGHT, (node.depth + 1) * ROW_HEIGHT);
  adjust({function: node.function ? `${node.function}` : ""});
}

/** @param {KeyboardEvent} event */
function key(event) {
  const from = cursor ?? zoomed;
  const row = rows[from.depth].map(({node}) => node);
  handleKey(event, {
    ArrowLeft: () => moveCursor(row[row.indexOf(from) - 1]),
    ArrowRight: () => moveCursor(row[row.indexOf(from) + 1]),
    ArrowUp: () => moveCursor(from.parent),
    ArrowDown: () => moveCursor(rows[from.depth + 1]?.find(({node}) => node.parent === from)?.node),
    Enter: () => zoomTo(from),
    ...(zoomed.parent && {Escape: () => go({path: ""})}),
  });
}

graph.element.addEventListener("keydown", key);
graph.canvas.addEventListener("click", (event) => zoomTo(nodeAt(event)));
graph.canvas.addEventListener("pointerleave", () => hover(undefined));
graph.canvas.addEventListener("pointermove", (event) => {
  hover(nodeAt(event));
  if (!hovered) return hideTooltip();
  const figures = figureFacts(hovered, weight(rows[0][0].node));
  const folded = hovered.folded && div("hint", "Recursive calls are folded into this frame.");
  showTooltip(event, div("title", hovered.name), moduleTag(hovered.module), figures, folded);
});

/** @param {Tree} tree */
function fillToolbar({root, matchedNs}) {
  const directions = {"": "Top-down", 1: "Bottom-up"};
  const describe = (/** @type {number} */ ns) =>
    `${formatTime(ns)} (${formatShare(ns, weight(root))})`;
  fill(
    tools,
    metricChoice(),
    choice("Direction", directions, state.inverted, (inverted) => go({inverted, path: ""})),
    zoomed.parent && button("Zoom out", () => go({path: ""}), {title: "Escape"}),
    zoomed.parent && span("hint", `Showing ${describe(weight(zoomed))}`),
    matchedNs !== undefined && span("hint", `Found: ${describe(matchedNs)}`),
    !zoomed.parent && span("hint end", "Click a box to zoom in"),
  );
}

/** @type {View} */
export const flameView = {
  title: "Flame graph",
  element: div("view", tools, empty, graph.element),
  searchable: true,
  showsFunctions: true,
  async show() {
    const tree = await (state.inverted
      ? Tree.load("bottom-up", "")
      : Tree.load("top-down", state.search));
    zoomed = await tree.fetch(state.path);
    while (zoomed.parent && !weight(zoomed)) zoomed = zoomed.parent;
    layOut();
    const place = cursor && tree.find(cursor.path);
    cursor = place && rows[place.depth]?.find(({node}) => node === place)?.node;
    fillToolbar(tree);
    const what = state.metric === "wait" ? "waited" : "ran";
    fill(empty, `Nothing ${what} in this selection.`).hidden = weight(tree.root) > 0;
    graph.element.hidden = !empty.hidden;
    graph.paint();
  },
};
