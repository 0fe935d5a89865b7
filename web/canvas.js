// A canvas that fills a scrolling area, and draws only the part that is in sight.
import {div, element} from "weft/dom.js";
import {color} from "weft/theme.js";
import {hideTooltip} from "weft/tooltip.js";

export class ScrollingCanvas {
  width = 0;
  height = 0;
  #pending = 0;
  #draw;

  /**
   * @param {string} label For screen readers.
   * @param {(pen: CanvasRenderingContext2D) => void} draw Draws in the coordinates of the content.
   */
  constructor(label, draw) {
    this.#draw = draw;
    this.canvas = element("canvas", {pointerleave: hideTooltip});
    this.content = div("canvas-content", this.canvas);
    this.element = element(
      "div",
      {class: "canvas-scroller", tabindex: 0, role: "application", "aria-label": label},
      this.content,
    );
    this.element.addEventListener("scroll", () => this.redraw());
    addEventListener("themechange", () => this.redraw());
    new ResizeObserver(() => this.paint()).observe(this.element);
  }

  get top() {
    return this.element.scrollTop;
  }

  /** @param {number} height */
  setContentHeight(height) {
    this.content.style.height = `${height}px`;
  }

  /** @param {number} top @param {number} bottom */
  reveal(top, bottom) {
    this.element.scrollTop = Math.min(top, Math.max(this.top, bottom - this.height));
  }

  /** Where an event happened, in the coordinates of the content. @param {MouseEvent} event */
  locate(event) {
    const box = this.canvas.getBoundingClientRect();
    return {x: event.clientX - box.left, y: event.clientY - box.top + this.top};
  }

  redraw() {
    this.#pending ||= requestAnimationFrame(() => this.paint());
  }

  paint() {
    cancelAnimationFrame(this.#pending);
    this.#pending = 0;
    const pen = this.canvas.getContext("2d");
    if (!pen || !this.element.clientWidth) return;
    this.width = this.element.clientWidth;
    this.height = this.element.clientHeight;
    this.canvas.width = Math.round(this.width * devicePixelRatio);
    this.canvas.height = Math.round(this.height * devicePixelRatio);
    this.canvas.style.width = `${this.width}px`;
    this.canvas.style.height = `${this.height}px`;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(0, -this.top);
    pen.font = `11.5px ${color("font")}`;
    pen.textBaseline = "middle";
    this.#draw(pen);
  }
}

/** @type {Map<string, number>} */
const letterWidths = new Map();

/**
 * Writes as much of the text as fits, and then an ellipsis.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {number} width
 */
export function drawLabel(pen, text, x, y, width) {
  if (width < 20) return;
  let used = 0;
  let kept = "";
  for (const letter of text) {
    const step = letterWidths.get(letter) ?? pen.measureText(letter).width;
    letterWidths.set(letter, step);
    used += step;
    if (used > width) return pen.fillText(`${kept}…`, x, y, width);
    if (used < width - 9) kept += letter;
  }
  pen.fillText(text, x, y, width);
}
