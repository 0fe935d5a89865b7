// The bar below a view that describes the chosen function, and its source.
import {ask, askFunction, askRecording, isExported} from "weft/api.js";
import {figureFacts, moduleTag} from "weft/cells.js";
import {button, div, element, fill, span} from "weft/dom.js";
import {wholeTime} from "weft/metric.js";
import {adjust, go, openView, state} from "weft/state.js";

const bar = div("details-bar");
const sourcePane = element("div", {class: "source", tabindex: 0, "aria-label": "Source"});
export const detailsElement = element("aside", {"aria-label": "Function"}, bar, sourcePane);
/** @type {Source | undefined} */
let shownSource;

export function toggleSource() {
  if (state.function) adjust({source: state.source ? "" : "1"});
}

export function focusOnFunction() {
  if (state.function) go({focus: state.function, path: ""});
}

/** @param {Source} source */
function showSource(source) {
  if (source === shownSource) return;
  shownSource = source;
  const {file, line, first_line = 1, text, changed, missing} = source;
  const lines = (text?.replace(/\r?\n$/, "").split(/\r?\n/) ?? []).map((code, index) =>
    div(
      first_line + index === line ? "line first" : "line",
      span("", `${first_line + index}`),
      code,
    ),
  );
  const place =
    file &&
    div(
      "place",
      line ? `${file}:${line} ` : file,
      changed && span("badge alert", "changed since the recording"),
    );
  fill(sourcePane, place, missing && div("empty", missing), div("code", ...lines));
  const first = sourcePane.querySelector(".first");
  sourcePane.scrollTop = first instanceof HTMLElement ? first.offsetTop - 64 : 0;
}

/** @param {boolean} wanted */
export async function showDetails(wanted) {
  detailsElement.hidden = !wanted || !state.function;
  if (detailsElement.hidden) return;
  const [totals, details, source] = await Promise.all([
    ask("totals"),
    askFunction(state.function),
    state.source ? askRecording("source", {id: state.function}) : undefined,
  ]);
  const absence = isExported ? "This page has no figures for it" : "It did not run";
  const description = !details
    ? [span("hint", `${absence} in this selection.`)]
    : [
        element("strong", {class: "name", title: details.name}, details.name),
        moduleTag(details.module),
        figureFacts(details, wholeTime(totals)),
      ];
  fill(
    bar,
    ...description,
    div(
      "actions end",
      state.view !== "callers" && button("Callers", () => openView("callers"), {title: "c"}),
      button("Focus", focusOnFunction, {title: "Keep only this function and what it calls (f)"}),
      button("Source", toggleSource, {title: "s", "aria-pressed": String(Boolean(source))}),
      button(
        "×",
        () =>
          state.view === "callers" ? openView("functions", {function: ""}) : adjust({function: ""}),
        {class: "plain", "aria-label": "Close"},
      ),
    ),
  );
  sourcePane.hidden = !source;
  if (source) showSource(source);
}
