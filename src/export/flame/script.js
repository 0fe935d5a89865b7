// Zooms, searches and changes the measure of the flame graph that graph.c drew.
"use strict";

const svg = document.documentElement;
const layer = document.getElementById("frames");
const settings = ["margin", "top", "row", "character", "narrowest"];
const [margin, graphTop, row, character, narrowest] = settings.map((name) => +layer.dataset[name]);

const stack = [];
const frames = [...layer.children].map((element) => {
  const [title, rect, label, text] = element.children;
  const depth = Number(element.dataset.depth);
  const widths = element.dataset.widths.split(" ").map(Number);
  const frame = {element, rect, text, depth, widths, parent: stack[depth - 1], children: []};
  frame.label = label.textContent;
  frame.tooltip = title.textContent;
  frame.searched = frame.tooltip.slice(0, frame.tooltip.lastIndexOf(" — ")).toLowerCase();
  frame.parent?.children.push(frame);
  return (stack[depth] = frame);
});
const frameOf = new Map(frames.map((frame) => [frame.element, frame]));
let zoomed = frames[0];
let measure = 0;

function html(tag, properties, ...children) {
  const element = document.createElementNS("http://www.w3.org/1999/xhtml", tag);
  element.append(...children);
  return Object.assign(element, properties);
}

const matched = html("span", {id: "matched"});
const search = html("input", {type: "search", placeholder: "Search (/)", oninput: highlight});
const choices = layer.dataset.measures.split(",").map((name, index) => {
  const onchange = () => {
    measure = index;
    draw();
  };
  const button = html("input", {type: "radio", name: "measure", checked: !index, onchange});
  return html("label", {}, button, name);
});
const style = "display:flex;gap:12px;justify-content:end;align-items:center;white-space:nowrap;" +
  "font:12px system-ui,sans-serif;color:#57606a";
const controls = document.createElementNS(svg.namespaceURI, "foreignObject");
controls.append(html("div", {style}, matched, "Width:", ...choices, search));
document.getElementById("width").replaceWith(controls);

function setAttributes(element, values) {
  for (const [name, value] of Object.entries(values))
    if (element.getAttribute(name) !== String(value)) element.setAttribute(name, value);
}

function fit(label, columns) {
  if (columns < 3) return "";
  const characters = [...label];
  let used = 0;
  const cut = characters.findIndex((each, index) => {
    used += each < "\u1100" ? 1 : 2;
    return used + (index + 1 < characters.length) > columns;
  });
  return cut < 0 ? label : characters.slice(0, cut).join("") + "…";
}

function place(frame, x, pixels, isAbove) {
  frame.isShown = true;
  frame.element.classList.toggle("above", isAbove);
  setAttributes(frame.rect, {x, width: pixels - (pixels > 2 ? 0.7 : 0)});
  const label = fit(frame.label, Math.floor((pixels - 6) / character));
  if (label) setAttributes(frame.text, {x: x + 3});
  if (label !== frame.text.textContent) frame.text.textContent = label;
}

function draw() {
  const width = Math.max(svg.clientWidth, 2 * margin + 1);
  const whole = width - 2 * margin;
  while (zoomed.parent && !zoomed.widths[measure]) zoomed = zoomed.parent;
  for (const frame of frames) frame.isShown = false;
  for (let frame = zoomed.parent; frame; frame = frame.parent) place(frame, margin, whole, true);
  const scale = whole / (zoomed.widths[measure] || 1);
  let rows = 0;
  for (const pending = [[zoomed, margin, whole]]; pending.length; ) {
    let [frame, x, pixels] = pending.pop();
    place(frame, x, pixels, false);
    rows = Math.max(rows, frame.depth + 1);
    for (const child of frame.children) {
      pixels = child.widths[measure] * scale;
      if (pixels >= narrowest) pending.push([child, x, pixels]);
      x += pixels;
    }
  }
  for (const {element, isShown} of frames)
    setAttributes(element, {display: isShown ? "inline" : "none"});
  svg.setAttribute("height", graphTop + (rows + 1) * row);
  setAttributes(controls, {x: width / 3, y: 53, width: (width * 2) / 3 - margin, height: 26});
  highlight();
}

// A match inside another adds nothing to the matched share.
function highlight() {
  const wanted = search.value.toLowerCase();
  let sum = 0;
  for (const frame of frames) {
    const matches = wanted !== "" && frame.depth > 0 && frame.searched.includes(wanted);
    frame.isInMatch = matches || frame.parent?.isInMatch;
    if (matches && !frame.parent.isInMatch) sum += frame.widths[measure];
    frame.element.classList.toggle("matched", matches);
  }
  const percent = (100 * sum) / (frames[0].widths[measure] || 1);
  matched.textContent = wanted && `${percent.toFixed(1)}% matches`;
}

const subtitle = document.getElementById("subtitle");
const summary = subtitle.textContent;
const frameAt = (event) => frameOf.get(event.target.parentNode);
svg.addEventListener("mouseover", (event) => {
  subtitle.textContent = frameAt(event)?.tooltip ?? summary;
});
layer.addEventListener("click", (event) => {
  zoomed = frameAt(event);
  draw();
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  } else if (event.key === "Escape") {
    zoomed = frames[0];
    search.value = "";
    draw();
  }
});
addEventListener("resize", draw);

// In a browser the graph fills the window's width, and keeps its text at one size.
svg.removeAttribute("viewBox");
svg.setAttribute("width", "100%");
draw();
