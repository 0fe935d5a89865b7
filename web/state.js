// Everything that decides what the page shows. It lives in the address, so a link restores it.

/** What is measured. Times are nanoseconds, and `thread` is an id, and `focus` a function's number. */
export const EVERYTHING = {
  snapshot: "",
  from: "",
  until: "",
  thread: "",
  fiber: "",
  task: "",
  frame: "",
  module: "",
  focus: "",
};

const DEFAULTS = {
  view: "summary",
  ...EVERYTHING,
  search: "",
  metric: "running",
  sort: "",
  inverted: "",
  path: "", // The numbers of the functions that lead to the chosen node, with dots between.
  function: "",
  source: "",
  row: "", // The chosen row of a table that lists no functions.
  open: "", // The tracks whose calls the timeline shows: threads by number, fibers negated.
};

/** @typedef {typeof DEFAULTS} State */

export const state = {...DEFAULTS};
/** @type {() => void} */
let listener = () => {};
let addressTimer = 0;

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const key of /** @type {(keyof State)[]} */ (Object.keys(DEFAULTS)))
    state[key] = given.get(key) ?? DEFAULTS[key];
}

export function address() {
  const changed = Object.entries(state).filter(
    ([key, value]) => value !== DEFAULTS[/** @type {keyof State} */ (key)],
  );
  return new URL(`#${new URLSearchParams(changed)}`, location.href).href;
}

/** Takes a step that the browser's Back button undoes. @param {Partial<State>} changes */
export function go(changes) {
  clearTimeout(addressTimer);
  const before = address();
  history.replaceState(null, "", before);
  Object.assign(state, changes);
  if (address() !== before) history.pushState(null, "", address());
  listener();
}

/** Makes a change too small for a step of its own. @param {Partial<State>} changes */
export function adjust(changes) {
  Object.assign(state, changes);
  // Browsers refuse to change the address as often as a held key asks for.
  clearTimeout(addressTimer);
  addressTimer = window.setTimeout(() => history.replaceState(null, "", address()), 100);
  listener();
}

/** @param {string} view @param {Partial<State>} [changes] */
export function openView(view, changes = {}) {
  go({view, sort: "", path: "", row: "", ...changes});
}

/** @param {() => void} changed */
export function onStateChange(changed) {
  listener = changed;
}

/** The part of the state that says what is measured. */
export function selection() {
  return Object.fromEntries(
    Object.entries(state).filter(([key, value]) => key in EVERYTHING && value),
  );
}

/** The pattern that matches just this name. @param {string} name */
export function literal(name) {
  return name.replace(/[*?[\\]/g, "\\$&");
}

/** Whether a name is one that the search asks for. @param {string} text */
export function isFound(text) {
  return text.toLowerCase().includes(state.search.toLowerCase());
}

readAddress();
addEventListener("popstate", () => {
  clearTimeout(addressTimer);
  readAddress();
  listener();
});
