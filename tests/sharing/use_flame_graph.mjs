// Usage: use_flame_graph.mjs SVG LABEL TEXT. Zooms to a frame, searches, and prints what was seen.
import {pathToFileURL} from "node:url";
import {launchBrowser, Tab} from "../../web/tests/driver.js";

const [file, label, text] = process.argv.slice(2);
const browser = await launchBrowser();
try {
  const tab = await Tab.open(browser);
  const page = tab.page;
  await page.goto((tab.root = pathToFileURL(file).href));
  const boxes = () =>
    page.evaluate(() =>
      [...document.querySelectorAll("#frames g")].map((frame) => [
        frame.querySelector("desc").textContent,
        frame.querySelector("rect").getBoundingClientRect().toJSON(),
      ]),
    );
  const widths = async () => {
    const shown = (await boxes()).filter(([, box]) => box.width);
    shown.sort(([, a], [, b]) => a.width - b.width);
    return Object.fromEntries(shown.map(([name, box]) => [name, box.width]));
  };

  const seen = {faults: tab.faults, opened: await widths()};
  const [, box] = (await boxes()).find(([name]) => name === label);
  await page.mouse.click(box.x + box.width / 2, box.y + box.height / 2);
  seen.zoomed = await widths();
  await page.keyboard.press("/");
  await page.keyboard.type(text);
  seen.matched = await page.locator("#matched").textContent();
  await page.keyboard.press("Escape");
  seen.reset = await widths();
  await page.locator("label", {hasText: "Waiting"}).click();
  seen.waiting = await widths();
  console.log(JSON.stringify(seen));
} finally {
  await browser.close();
}
