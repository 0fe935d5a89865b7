// Puts the page together, and keeps it in step with the state and the recording.
import {askRecording, forgetAnswers, isExported} from "weft/api.js";
import {detailsElement, focusOnFunction, showDetails, toggleSource} from "weft/details.js";
import {button, div, element, fill, handleKey} from "weft/dom.js";
import {header, showHeader} from "weft/header.js";
import {showHelp} from "weft/help.js";
import {followRecording} from "weft/live.js";
import {selectionBar, showSelection} from "weft/selection_bar.js";
import {adjust, EVERYTHING, go, onStateChange, openView, state} from "weft/state.js";
import {assignModuleColors, toggleTheme} from "weft/theme.js";
import {
  redrawTimeline,
  showTimeline,
  timelineElement,
  timelineKeys,
  timelineView,
} from "weft/timeline/timeline.js";
import {hideTooltip} from "weft/tooltip.js";
import {usefulViews, views} from "weft/views.js";
import {summaryView} from "weft/views/summary.js";

/** @type {Overview} */
let overview;
/** @type {Promise<void> | undefined} */
let refreshing;
let isStale = false;

const tabs = element("div", {class: "tabs", role: "tablist"});
/** @type {HTMLInputElement} */
const search = element("input", {
  type: "search",
  placeholder: "Search (press /)",
  "aria-label": "Search",
  spellcheck: "false",
  input() {
    if (!currentView().searchable) openView("functions");
    adjust({search: search.value});
  },
  keydown(event) {
    if (
      event.key === "Enter" ||
      event.key === "ArrowDown" ||
      (event.key === "Escape" && !search.value)
    )
      focusView();
    event.stopPropagation();
  },
});
const problem = element("div", {class: "problem", role: "alert", hidden: true});
const main = element("main", {role: "tabpanel"});
document.body.prepend(
  header,
  element("nav", {}, tabs),
  div("filters", selectionBar, search),
  problem,
  div("workspace", timelineElement, main),
  detailsElement,
);

function currentView() {
  return views.get(state.view) ?? summaryView;
}

function focusView() {
  const area = currentView() === timelineView ? timelineElement : main;
  const target = area.querySelector("[tabindex='0']");
  if (target instanceof HTMLElement) target.focus({preventScroll: true});
}

/** @param {Error} error */
function showProblem(error) {
  fill(problem, error.message).hidden = false;
}

function showTabs() {
  const buttons = usefulViews(overview).map(([name, view], index) =>
    button(view.title, () => openView(name), {
      role: "tab",
      "aria-selected": String(view === currentView()),
      title: index < 9 && `Key ${index + 1}`,
    }),
  );
  fill(tabs, ...buttons);

  if (search.value !== state.search) search.value = state.search;
}

async function showState() {
  const view = currentView();
  const isNewView = main.firstChild !== view.element;
  showTabs();
  const outcomes = await Promise.allSettled([
    view.show(overview).finally(() => {
      if (isNewView) fill(main, view.element);
    }),
    showSelection(overview),
    showDetails(Boolean(view.showsFunctions)),
    showTimeline(overview, view === timelineView),
  ]);
  if (isNewView) hideTooltip();
  if (isNewView && document.activeElement !== search) focusView();
  problem.hidden = true;
  for (const outcome of outcomes) if (outcome.status === "rejected") showProblem(outcome.reason);
}

// Changes that come while weft is being asked are shown together afterwards.
function refresh() {
  isStale = true;
  document.body.ariaBusy = "true";
  redrawTimeline();
  refreshing ??= (async () => {
    await Promise.resolve(); // A view may change the state as it is shown, which comes back here.
    while (isStale) {
      isStale = false;
      await showState();
    }
    refreshing = undefined;
    document.body.ariaBusy = "false";
  })();
  return refreshing;
}

async function load() {
  forgetAnswers();
  overview = await askRecording("overview");
  assignModuleColors(overview.modules);
  showHeader(overview);
  onStateChange(refresh);
  await refresh();
}

/** @param {(index: number) => number} choose */
function switchTab(choose) {
  const useful = usefulViews(overview);
  const index = choose(useful.findIndex(([, view]) => view === currentView()));
  if (useful[index]) openView(useful[index][0]);
}

/** @param {KeyboardEvent} event */
function key(event) {
  if (event.target instanceof Element && event.target.closest("dialog, select")) return;
  const digits = Array.from({length: 9}, (_, index) => [index + 1, () => switchTab(() => index)]);
  handleKey(event, {
    ...Object.fromEntries(digits),
    ...timelineKeys,
    ",": () => switchTab((index) => index - 1),
    ".": () => switchTab((index) => index + 1),
    "/": () => search.select(),
    "?": showHelp,
    0: () => go(EVERYTHING),
    Escape: () => adjust(state.search ? {search: ""} : {source: ""}),
    c: () => openView("callers"),
    f: focusOnFunction,
    s: toggleSource,
    t: toggleTheme,
  });
}

async function start() {
  await load();
  addEventListener("keydown", key);
  addEventListener("resize", refresh);
  if (!isExported) await followRecording(overview.file_bytes, {grew: load, failed: showProblem});
}

start().catch(showProblem);
