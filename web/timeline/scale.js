// The stretch of time in sight, and how it maps to pixels.
import {clamp} from "weft/format.js";
import {state} from "weft/state.js";

export const LABEL_WIDTH = 190;
const SHORTEST_NS = 1000;

/** @param {Overview} overview @returns {Stretch} */
export function stretchInSight(overview) {
  const whole = overview.snapshots.find(({number}) => `${number}` === state.snapshot) ?? overview;
  const start_ns = Number(state.from) || (state.until ? 0 : whole.start_ns);
  return {start_ns, end_ns: Math.max(Number(state.until) || whole.end_ns, start_ns + 1)};
}

/** The state that selects a stretch. @param {number} start @param {number} end */
export function stretchState(start, end) {
  const from = Math.round(start);
  return {from: `${from}`, until: `${Math.max(Math.round(end), from + SHORTEST_NS)}`};
}

export class Scale {
  /** @param {Stretch} stretch @param {number} canvasWidth */
  constructor({start_ns, end_ns}, canvasWidth) {
    this.start = start_ns;
    this.end = end_ns;
    this.right = Math.max(canvasWidth, LABEL_WIDTH + 1);
    this.nsPerPixel = (end_ns - start_ns) / (this.right - LABEL_WIDTH);
  }

  /** Kept inside the tracks. @param {number} ns */
  x(ns) {
    return clamp(LABEL_WIDTH + (ns - this.start) / this.nsPerPixel, LABEL_WIDTH, this.right);
  }

  /** @param {number} x */
  time(x) {
    return clamp(this.start + (x - LABEL_WIDTH) * this.nsPerPixel, this.start, this.end);
  }

  /** A round step between the ruler's marks. */
  get step() {
    const least = this.nsPerPixel * 90;
    const power = 10 ** Math.floor(Math.log10(least));
    return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  }

  *marks() {
    for (let n = Math.ceil(this.start / this.step); n * this.step < this.end; n++)
      yield n * this.step;
  }

  /**
   * The state after zooming by `factor` about `pivot`, and then moving by `shift`.
   * @param {Stretch} whole @param {number} factor @param {number} pivot @param {number} shift
   */
  moved(whole, factor, pivot, shift) {
    const length = Math.max((this.end - this.start) * factor, SHORTEST_NS);
    if (length >= whole.end_ns - whole.start_ns) return {from: "", until: ""};
    const wanted = pivot - (pivot - this.start) * factor + shift;
    const start = clamp(wanted, whole.start_ns, whole.end_ns - length);
    return stretchState(start, start + length);
  }
}

/** The column of an answer that holds a moment. @param {TimelineAnswer} answer @param {number} ns */
export function columnAt({start_ns, end_ns, concurrency}, ns) {
  return Math.floor(((ns - start_ns) / (end_ns - start_ns)) * concurrency.length);
}

/**
 * Fills the area under a graph that has a value from 0 to 1 for each of the answer's columns.
 * @param {CanvasRenderingContext2D} pen
 * @param {Scale} scale
 * @param {TimelineAnswer} answer
 * @param {{top: number, height: number}} lane
 * @param {(column: number) => number} value
 */
export function fillGraph(pen, scale, answer, {top, height}, value) {
  const columns = answer.concurrency.length;
  const columnNs = (answer.end_ns - answer.start_ns) / columns;
  const first = Math.max(0, columnAt(answer, scale.start));
  const end = Math.min(columns, columnAt(answer, scale.end) + 1);
  const x = (/** @type {number} */ column) =>
    Math.round(scale.x(answer.start_ns + column * columnNs));
  for (let column = first, next; column < end; column = next) {
    const level = value(column);
    for (next = column + 1; next < end && value(next) === level;) next++;
    const filled = level ? Math.max(1, Math.round(level * height)) : 0;
    if (filled) pen.fillRect(x(column), top + height - filled, x(next) - x(column), filled);
  }
}
