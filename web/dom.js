// Builds elements. Strings always become text nodes, so a program's names are never markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/**
 * A function among the attributes listens for the event of that name.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name, value);
    else if (value !== undefined && value !== false)
      made.setAttribute(name, value === true ? "" : String(value));
  }
  return fill(made, ...children);
}

/**
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  // A control that is replaced hands the keyboard on to its successor.
  const hasFocus = parent !== document.activeElement && parent.contains(document.activeElement);
  const controls = () => [...parent.querySelectorAll("button")];
  const place = hasFocus ? controls().findIndex((item) => item === document.activeElement) : -1;
  parent.replaceChildren(...children.flatMap((child) => child || []));
  if (place >= 0) controls()[place]?.focus({preventScroll: true});
  return parent;
}

/** @param {string} className @param {Child[]} children */
export function div(className, ...children) {
  return element("div", {class: className}, ...children);
}

/** @param {string} className @param {Child[]} children */
export function span(className, ...children) {
  return element("span", {class: className}, ...children);
}

/** @param {Child} label @param {() => unknown} click @param {Attributes} [attributes] */
export function button(label, click, attributes = {}) {
  return element("button", {type: "button", click, ...attributes}, label);
}

/**
 * A row of buttons of which one is pressed.
 * @param {string} label
 * @param {Record<string, string>} choices Labels, by value.
 * @param {string} chosen
 * @param {(value: string) => void} choose
 */
export function choice(label, choices, chosen, choose) {
  const buttons = Object.entries(choices).map(([value, text]) =>
    button(text, () => choose(value), {"aria-pressed": String(value === chosen)}),
  );
  return element("div", {class: "choice", role: "group", "aria-label": label}, ...buttons);
}

/** Pairs of a label and a value. @param {([string, Child] | false)[]} pairs */
export function facts(pairs) {
  const items = pairs.flatMap((pair) =>
    pair ? [element("dt", {}, pair[0]), element("dd", {}, pair[1])] : [],
  );
  return element("dl", {class: "facts"}, ...items);
}

/**
 * Runs the action that is listed for a key, unless the key is part of a browser shortcut.
 * @param {KeyboardEvent} event
 * @param {Record<string, () => unknown>} actions
 */
export function handleKey(event, actions) {
  if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  event.stopPropagation();
  actions[event.key]();
}
