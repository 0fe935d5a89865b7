// Drives weft and Chromium for the tests and the benchmark. $WEFT names the binary.
import assert from "node:assert/strict";
import {execFileSync, spawn} from "node:child_process";
import {once} from "node:events";
import {existsSync} from "node:fs";
import {delimiter, join} from "node:path";
import {createInterface} from "node:readline";
import {chromium} from "playwright-core";

const TIMEOUT_MS = 60000;

export function weft(...words) {
  return execFileSync(process.env.WEFT, words, {encoding: "utf8", maxBuffer: 1 << 28});
}

export function report(recording, view, ...selection) {
  return JSON.parse(weft("report", recording, "--json", "--view", view, ...selection)).rows;
}

/** Starts weft, to talk to it line by line. */
export function startWeft(...words) {
  const child = spawn(process.env.WEFT, words, {stdio: ["pipe", "pipe", "ignore"]});
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const ended = once(child, "exit");
  return {child, ended, readLine: async () => (await lines.next()).value};
}

export async function startViewer(recording) {
  const {child, ended, readLine} = startWeft("view", recording, "--no-open");
  return {
    url: await readLine(),
    async stop() {
      child.kill("SIGINT");
      assert.deepEqual(await ended, [0, null]);
    },
  };
}

export function launchBrowser() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert(executablePath, "chromium is not on PATH; install it, or name it in $CHROMIUM");
  return chromium.launch({executablePath, args: ["--disable-gpu", "--disable-quic"]});
}

/** A browser tab that notes all that a page must never do: fail, open a dialog, or reach out. */
export class Tab {
  faults = [];

  static async open(browser, viewport = {width: 1400, height: 1600}) {
    const tab = new Tab();
    const page = (tab.page = await browser.newPage({viewport}));
    page.setDefaultTimeout(TIMEOUT_MS);
    page.on("pageerror", (error) => tab.faults.push(error.stack));
    page.on("console", (message) => message.type() === "error" && tab.faults.push(message.text()));
    page.on("dialog", (dialog) => (tab.faults.push("a dialog opened"), dialog.dismiss()));
    page.on("request", (request) => {
      const url = request.url();
      if (!url.startsWith("data:") && !url.startsWith(tab.root))
        tab.faults.push(`asked for ${url}`);
    });
    return tab;
  }

  /** Loads a page, or only changes its state if just the part after # differs. */
  async load(url) {
    this.root = url.split("#")[0];
    await this.page.goto(url);
    await this.settle();
  }

  async settle() {
    await this.page.waitForFunction(() => document.body.ariaBusy === "false");
  }

  async click(role, name) {
    await this.page
      .getByRole(role, {name, exact: typeof name === "string"})
      .first()
      .click();
    await this.settle();
  }

  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.settle();
    }
  }

  /** The rows in sight of a table, each with its cells' text by column title. */
  rows(label) {
    return this.page.locator(`.table[aria-label="${label}"]`).evaluate((table) => {
      const titles = [...table.querySelectorAll("[role=columnheader]")].map((th) => th.textContent);
      const text = (cell) => (cell.querySelector(".value, .name") ?? cell).textContent;
      return [...table.querySelectorAll(".row")].map((row) => ({
        ...Object.fromEntries([...row.children].map((cell, index) => [titles[index], text(cell)])),
        level: Number(row.ariaLevel),
        selected: row.ariaSelected === "true",
      }));
    });
  }

  /** The labels and values inside the first element that matches. */
  facts(selector) {
    return this.page
      .locator(`${selector} .facts`)
      .first()
      .evaluate((list) =>
        Object.fromEntries(
          [...list.querySelectorAll("dt")].map((dt) => [
            dt.textContent,
            dt.nextSibling.textContent,
          ]),
        ),
      );
  }

  /** Drags over the timeline's ruler, between two shares of its width. */
  async drag(from, to) {
    const {x, y, width} = await this.page.locator(".ruler canvas").boundingBox();
    const names = await this.page.locator(".track-label").first().boundingBox();
    const left = names.x + names.width + 4;
    const at = (share) => left + share * (x + width - left);
    await this.page.mouse.move(at(from), y + 8);
    await this.page.mouse.down();
    await this.page.mouse.move(at(to), y + 8, {steps: 2});
    await this.page.mouse.up();
    await this.settle();
  }

  async link() {
    return new URLSearchParams(
      new URL(await this.page.evaluate(() => location.href)).hash.slice(1),
    );
  }
}
