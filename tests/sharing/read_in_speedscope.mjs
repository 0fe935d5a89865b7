// Opens a file in speedscope, and prints the profile that speedscope then saves.
import {readFileSync} from "node:fs";
import {launchBrowser} from "../../web/tests/driver.js";

const speedscope = "../../web/node_modules/speedscope/dist/release/index.html";
const browser = await launchBrowser();
try {
  const page = await browser.newPage();
  await page.route(/^https?:/, (route) => route.abort());
  await page.goto(new URL(speedscope, import.meta.url).href);
  await page.locator("input[type=file]").first().setInputFiles(process.argv[2]);
  const saved = page.waitForEvent("download", {timeout: 120000});
  await page.getByText("Export").click({timeout: 120000});
  console.log(readFileSync(await (await saved).path(), "utf8"));
} finally {
  await browser.close();
}
