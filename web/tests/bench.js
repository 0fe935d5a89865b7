// Times the page for bench/viewer.py: node bench.js RECORDING REPEATS. Prints JSON, in milliseconds.
import assert from "node:assert/strict";
import {launchBrowser, startViewer, Tab} from "./driver.js";

const [recording, repeats] = [process.argv[2], Number(process.argv[3])];
const WINDOW = {width: 1400, height: 850};
const VIEWS = [
  "summary",
  "flame",
  "functions",
  "top-down",
  "bottom-up",
  "callers",
  "timeline",
  "locks",
];
const STRETCHES = [0.05, 0.5, 0.9];

// Runs in the page. Notes when the last drag ended, and when the frame after the last answer was drawn.
function watch() {
  addEventListener("pointerup", () => ((window.released = Date.now()), (window.drawn = 0)), true);
  new MutationObserver(() => {
    if (document.body.ariaBusy === "false")
      requestAnimationFrame(() => setTimeout(() => (window.drawn = Date.now())));
  }).observe(document, {subtree: true, attributeFilter: ["aria-busy"]});
}

async function drawnAt({page}) {
  await page.waitForFunction(() => window.drawn, null, {polling: 50});
  assert.equal(await page.getByRole("alert").count(), 0);
  return page.evaluate(() => window.drawn);
}

async function best(measure) {
  const times = [];
  for (let round = 0; round < repeats; round++) times.push(await measure(round));
  return Math.min(...times);
}

/** From the start of `weft view`, with the browser already open. */
async function firstPicture(tab, view) {
  await tab.page.goto("about:blank");
  const start = Date.now();
  const viewer = await startViewer(recording);
  try {
    await tab.page.goto(`${viewer.url}#view=${view}`);
    return (await drawnAt(tab)) - start;
  } finally {
    await viewer.stop();
  }
}

let selections = 0;

/** From letting go of the mouse. No stretch is used twice, so no answer is ever cached. */
async function newSelection(tab, url, view, share) {
  await tab.load(`${url}#view=${view}`);
  const from = 0.002 + ((selections++ * 0.0013) % 0.095);
  await tab.drag(from, from + share);
  return (await drawnAt(tab)) - (await tab.page.evaluate(() => window.released));
}

const browser = await launchBrowser();
const tab = await Tab.open(browser, WINDOW);
await tab.page.addInitScript(watch);
const times = {first: {}, selection: {}};
for (const view of VIEWS.slice(0, 2)) times.first[view] = await best(() => firstPicture(tab, view));
const viewer = await startViewer(recording);
try {
  for (const view of VIEWS)
    for (const share of STRETCHES)
      times.selection[`${view}, ${share * 100}% of the run`] = await best(() =>
        newSelection(tab, viewer.url, view, share),
      );
} finally {
  await browser.close();
  await viewer.stop();
}
console.log(JSON.stringify(times));
