// The list of keys.
import {button, div, element, facts} from "weft/dom.js";

/** @type {[string, string][]} */
const KEYS = [
  ["1 to 9", "Go to that tab"],
  [", and .", "Previous and next tab"],
  ["/", "Search"],
  ["Arrows", "Move in a table, a tree or the flame graph"],
  ["Enter", "Zoom in on a box, or open a row"],
  ["*", "Open a tree's heaviest path"],
  ["Escape", "Zoom out, or clear the search"],
  ["c", "Callers of the chosen function"],
  ["f", "Focus on the chosen function"],
  ["s", "Its source"],
  ["+ and -", "Zoom the timeline"],
  ["[ and ]", "Move the timeline"],
  ["0", "Clear the selection"],
  ["t", "Light or dark"],
];

/** @type {HTMLDialogElement} */
const dialog = element(
  "dialog",
  {"aria-label": "Keys", closedby: "any"},
  div(
    "panel-head",
    element("h2", {}, "Keys"),
    button("×", () => dialog.close(), {class: "plain end", "aria-label": "Close"}),
  ),
  facts(KEYS),
  element("p", {class: "hint"}, "The browser's Back button undoes a step."),
);
document.body.append(dialog);

export function showHelp() {
  dialog.showModal();
}
