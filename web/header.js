// The top line: what was recorded, and the buttons that concern the whole page.
import {button, div, element, fill, span} from "weft/dom.js";
import {formatTime, plural} from "weft/format.js";
import {showHelp} from "weft/help.js";
import {liveControls} from "weft/live.js";
import {address} from "weft/state.js";
import {toggleTheme} from "weft/theme.js";

const about = div("about");
const copyButton = button("Copy link", copyLink, {title: "The link restores this view"});

async function copyLink() {
  await navigator.clipboard.writeText(address());
  copyButton.textContent = "Copied";
  setTimeout(() => (copyButton.textContent = "Copy link"), 1500);
}

export const header = element(
  "header",
  {},
  element("h1", {}, "weft"),
  about,
  liveControls,
  div(
    "actions",
    navigator.clipboard && copyButton,
    button(span("half-moon"), toggleTheme, {
      "aria-label": "Light or dark",
      title: "Light or dark (t)",
    }),
    button("?", showHelp, {"aria-label": "Keys", title: "Keys (?)"}),
  ),
);

/** @param {Overview} overview */
export function showHeader({file, command, started_unix_ms, elapsed_ns, threads, exit_status}) {
  document.title = `${file} – weft`;
  const started = new Date(started_unix_ms).toLocaleString([], {
    dateStyle: "medium",
    timeStyle: "short",
  });
  fill(
    about,
    element("code", {class: "name", title: command}, command),
    span("hint", [formatTime(elapsed_ns), plural(threads.length, "thread"), started].join(" · ")),
    Boolean(exit_status) && span("badge alert", `exit status ${exit_status}`),
  );
}
