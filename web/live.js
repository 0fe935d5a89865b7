// Follows a recording that is still being written, and controls its capture.
import {request} from "weft/api.js";
import {button, div, span} from "weft/dom.js";

const POLL_MS = 500;

const light = span("light");
const buttons = {
  start: button("Start", () => send("start"), {title: "Begin a new snapshot"}),
  stop: button("Stop", () => send("stop"), {title: "End this snapshot and pause"}),
  snapshot: button("Snapshot", () => send("snapshot"), {
    title: "End this snapshot and begin the next",
  }),
};
light.role = "status";
export const liveControls = div("live", light, ...Object.values(buttons));
liveControls.hidden = true;

/** @type {{grew(): Promise<void>, failed(error: Error): void}} */
let watcher;
let knownBytes = 0;

/** @param {Status} status */
async function take(status) {
  liveControls.hidden = !status.live;
  light.textContent = status.capturing ? "Recording" : "Paused";
  light.classList.toggle("on", status.capturing);
  buttons.start.disabled = status.capturing;
  buttons.stop.disabled = buttons.snapshot.disabled = !status.capturing;
  if (status.file_bytes <= knownBytes) return;
  knownBytes = status.file_bytes;
  await watcher.grew();
}

/** @param {string} action */
function send(action) {
  request(action, {method: "POST"}).then(take).catch(watcher.failed);
}

/** @param {number} fileBytes @param {typeof watcher} given */
export async function followRecording(fileBytes, given) {
  knownBytes = fileBytes;
  watcher = given;
  for (let live = true; live; await new Promise((resume) => setTimeout(resume, POLL_MS))) {
    if (document.hidden) continue;
    const status = await request("status");
    await take(status);
    live = status.live;
  }
}
