// The one tooltip, which follows the pointer over a canvas.
import {div, fill} from "weft/dom.js";

const GAP = 14;
const tip = div("tooltip");
tip.role = "tooltip";
tip.hidden = true;
document.body.append(tip);

/** @param {{clientX: number, clientY: number}} at @param {import("weft/dom.js").Child[]} content */
export function showTooltip(at, ...content) {
  fill(tip, ...content).hidden = false;
  const {width, height} = tip.getBoundingClientRect();
  const fitsBelow = at.clientY + GAP + height < innerHeight;
  const left = Math.max(4, Math.min(at.clientX + GAP, innerWidth - width - 4));
  const top = Math.max(4, fitsBelow ? at.clientY + GAP : at.clientY - GAP - height);
  tip.style.translate = `${left}px ${top}px`;
}

export function hideTooltip() {
  tip.hidden = true;
}
