// Numbers as people read them.

/** @type {[number, string][]} */
const UNITS = [
  [1e9, "s"],
  [1e6, "ms"],
  [1e3, "µs"],
];
const grouped = new Intl.NumberFormat("en-US");

/** Three significant digits, or more for long times. @param {number} ns */
export function formatTime(ns) {
  for (const [size, unit] of UNITS) {
    const value = ns / size;
    if (value >= 99.95) return `${grouped.format(Math.round(value))} ${unit}`;
    if (value >= 0.9995) return `${value.toFixed(value >= 9.995 ? 1 : 2)} ${unit}`;
  }
  return ns ? `${Math.round(ns)} ns` : "0";
}

/** A moment, with the digits that tell it from one `stepNs` away. @param {number} ns @param {number} stepNs */
export function formatMoment(ns, stepNs) {
  const [size, unit] = UNITS.find(([size]) => Math.max(ns, stepNs) >= size) ?? [1, "ns"];
  const digits = Math.ceil(Math.log10(size / Math.max(stepNs, 1)) - 1e-9);
  return `${(ns / size).toFixed(Math.max(0, digits))} ${unit}`;
}

/** @param {number} start @param {number} end */
export function formatStretch(start, end) {
  const step = (end - start) / 50;
  return `${start ? formatMoment(start, step) : "0"} – ${formatMoment(end, step)}`;
}

/** @param {number} count */
export function formatCount(count) {
  return grouped.format(count);
}

/** @param {number} part @param {number} whole */
export function formatShare(part, whole) {
  const percent = whole ? (100 * part) / whole : 0;
  if (percent > 0 && percent < 0.05) return "<0.1%";
  return `${percent.toFixed(percent >= 99.95 || percent === 0 ? 0 : 1)}%`;
}

/** @param {number} count @param {string} noun */
export function plural(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}

/** @template Item @param {Item[]} items @param {(item: Item) => number} value */
export function sum(items, value) {
  return items.reduce((total, item) => total + value(item), 0);
}
