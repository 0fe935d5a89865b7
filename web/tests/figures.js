// Compares what the page shows with `weft report --json`.
import assert from "node:assert/strict";

const NS = {ns: 1, µs: 1e3, ms: 1e6, s: 1e9};

/** The text must be the time, rounded at its last digit. */
export function assertTime(text, ns, what) {
  if (text === "0" || text === "") return assert.equal(ns ?? 0, 0, what);
  const [, digits, decimals = "", unit] = /^~?([\d,]+(?:\.(\d+))?) (ns|µs|ms|s)\b/.exec(text) ?? [];
  assert(unit, `${what}: '${text}' is no time`);
  const error = Math.abs(Number(digits.replaceAll(",", "")) * NS[unit] - ns);
  assert(error <= (0.5001 * NS[unit]) / 10 ** decimals.length, `${what}: ${text} for ${ns} ns`);
}

export const time = (value) => (text, row, what) => assertTime(text, value(row), what);
export const count = (key) => (text, row, what) =>
  assert.equal(text.replace(/[≥, ]/g, ""), `${row[key]}`, what);
export const field = (key) => time((row) => row[key]);
export const selfRunning = (row) => row.self_ns - row.self_wait_ns;
export const totalRunning = (row) => row.total_ns - row.total_wait_ns;

export const RUNNING = {Self: time(selfRunning), Total: time(totalRunning), Calls: count("calls")};

/** Both lists must hold the same keys, and each check must pass on each pair of rows. */
export function assertRows(shown, expected, shownKey, expectedKey, checks) {
  assert(expected.length > 0, "the report has no rows to compare");
  const byKey = (key) => (a, b) => key(a).localeCompare(key(b));
  shown = [...shown].sort(byKey(shownKey));
  expected = [...expected].sort(byKey(expectedKey));
  assert.deepEqual(shown.map(shownKey), expected.map(expectedKey));
  for (const [index, row] of expected.entries())
    for (const [title, check] of Object.entries(checks))
      check(shown[index][title], row, `${title} of ${expectedKey(row)}`);
}

export async function assertFunctions(tab, expected, checks = RUNNING) {
  const shown = await tab.rows("Functions");
  assertRows(
    shown,
    expected,
    (row) => `${row.Function} ${row.Module}`,
    (row) => `${row.name} ${row.module}`,
    checks,
  );
}

/** Gives each row of a tree view its `path`. */
export function withPaths(rows) {
  const byId = new Map(rows.map((row) => [row.id, row]));
  for (const row of rows) row.path = `${byId.get(row.parent)?.path ?? ""} > ${row.name}`;
  return rows;
}

/** Opens every row of a tree, and compares them all. */
export async function assertTree(tab, label, expected) {
  const openAll = () => {
    const closed = document.querySelectorAll(".row[aria-expanded=false] .twisty");
    closed.forEach((twisty) => twisty.click());
    return closed.length;
  };
  while (await tab.page.evaluate(openAll)) await tab.settle();
  const paths = [""];
  const shown = await tab.rows(label);
  for (const row of shown)
    row.path = paths[row.level] = `${paths[row.level - 1]} > ${row.Function}`;
  assertRows(
    shown,
    withPaths(expected),
    (row) => row.path,
    (row) => row.path,
    RUNNING,
  );
}
