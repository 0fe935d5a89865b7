// Uses the page as a person would. tests/viewer/test_page.py runs this, with the program
// shop.c in $PROGRAM and a recording of it in $RECORDING. $WIDE has a large tree.
import assert from "node:assert/strict";
import {readFileSync} from "node:fs";
import {after, afterEach, before, describe, test} from "node:test";
import {pathToFileURL} from "node:url";
import {launchBrowser, report, startViewer, startWeft, Tab, weft} from "./driver.js";
import {
  assertFunctions,
  assertRows,
  assertTime,
  assertTree,
  count,
  field,
  selfRunning,
  time,
  totalRunning,
  withPaths,
} from "./figures.js";

const {PROGRAM, RECORDING, WIDE} = process.env;
const MARKUP = "</script><img src=x onerror=alert(1)>";
const SOURCE_COMMENT = "test looks for this comment";
const TALL = {width: 1400, height: 6000};

const rowsOf = (view, ...selection) => report(RECORDING, view, ...selection);
const heaviest = (rows, value) => rows.reduce((a, b) => (value(b) > value(a) ? b : a));
const browser = await launchBrowser();
const viewer = await startViewer(RECORDING);
const tab = await Tab.open(browser);
const {page} = tab;

const LISTINGS = [
  ["Locks", "Object", "name", {Waited: field("wait_ns"), Waits: count("waits")}],
  ["Waits", "Object", "object", {Waited: field("wait_ns"), Waits: count("waits")}],
  [
    "Threads",
    "Thread id",
    "tid",
    {Running: field("run_ns"), Waiting: field("wait_ns"), CPU: field("cpu_ns")},
  ],
  [
    "Fibers",
    "Entry function",
    "entry",
    {Running: field("run_ns"), Suspended: field("suspended_ns"), Switches: count("switches")},
  ],
  [
    "Tasks",
    "Name",
    "name",
    {
      Total: field("total_ns"),
      Count: count("count"),
      Median: field("p50_ns"),
      Slowest: field("max_ns"),
    },
  ],
  [
    "Frames",
    "Name",
    "name",
    {Total: field("total_ns"), Running: field("run_ns"), "99th": field("p99_ns")},
  ],
  ["Snapshots", "Snapshot", "number", {Start: field("start_ns"), End: field("end_ns")}],
  ["Modules", "Module", "module", {Self: time(selfRunning), Calls: count("calls")}],
  [
    "Coverage",
    "Module",
    "module",
    {Functions: count("functions"), Instrumented: count("instrumented")},
  ],
];

async function assertBehaved() {
  assert.deepEqual(tab.faults.splice(0), []);
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.getByRole("alert").count(), 0);
}

async function chooseFunction(name) {
  await tab.click("tab", "Functions");
  await tab.click("gridcell", name);
}

/** What holds for the served page and the exported one alike. */
function testViews(url) {
  const open = (state = "") => tab.load(`${url}#${state}`);

  test("the summary leads to the hottest function and the worst lock", async () => {
    await open();
    const flat = rowsOf("flat");
    const calls = flat.reduce((sum, row) => sum + row.calls, 0);
    assert.match(
      await page.locator(".tiles").innerText(),
      RegExp(`Calls\\s+${calls.toLocaleString("en-US")}\\s`),
    );
    assert(
      (await page.getByRole("button", {name: "Worst contention"}).innerText()).includes(
        `till${MARKUP}`,
      ),
    );
    await tab.click("button", /^Hottest function/);
    assert.equal(await page.locator(".centre h2").textContent(), heaviest(flat, selfRunning).name);
  });

  test("functions have the report's figures for each kind of time", async () => {
    await open();
    await tab.click("tab", "Functions");
    const flat = rowsOf("flat");
    assert(flat.some(({name}) => name === MARKUP));
    await assertFunctions(tab, flat);
    await tab.click("button", "Both");
    await assertFunctions(tab, flat, {
      Self: field("self_ns"),
      Total: field("total_ns"),
      Slowest: field("max_ns"),
    });
    await page.getByRole("group").getByText("Waiting").click();
    await tab.settle();
    await assertFunctions(tab, flat, {Self: field("self_wait_ns"), Total: field("total_wait_ns")});
  });

  test("a heading sorts, and the search narrows", async () => {
    await open("view=functions");
    const calls = async () =>
      (await tab.rows("Functions")).map((row) => Number(row.Calls.replaceAll(",", "")));
    const rising = rowsOf("flat")
      .map((row) => row.calls)
      .sort((a, b) => a - b);
    await tab.click("button", /^Calls/);
    assert.deepEqual(await calls(), [...rising].reverse());
    await tab.click("button", /^Calls/);
    assert.deepEqual(await calls(), rising);
    await tab.press("/", ..."SCAN_");
    await assertFunctions(
      tab,
      rowsOf("flat").filter(({name}) => name.includes("scan_")),
    );
  });

  test("both trees have the report's rows", async () => {
    const usual = page.viewportSize();
    await page.setViewportSize(TALL);
    await open();
    for (const title of ["Top-down", "Bottom-up"]) {
      await tab.click("tab", title);
      await assertTree(tab, title, rowsOf(title.toLowerCase()));
    }
    await page.setViewportSize(usual);
  });

  test("a large tree's light rows come when asked for", async () => {
    const wide = await startViewer(WIDE);
    try {
      await tab.load(`${wide.url}#view=top-down`);
      const rowCount = async () =>
        Number(await page.locator("[aria-rowcount]").getAttribute("aria-rowcount"));
      const missing = async () =>
        Number((await page.getByText(/light rows/).textContent()).replace(/\D/g, ""));
      const [shown, offered] = [await rowCount(), await missing()];
      await tab.click("button", /^Show .* light rows/);
      assert((await rowCount()) > shown);
      assert.equal((await rowCount()) + (await missing()), shown + offered);
    } finally {
      await page.goto("about:blank");
      await wide.stop();
    }
  });

  test("callers and callees", async () => {
    await open();
    await chooseFunction("pay");
    await tab.press("c");
    const key = (row) => row["Called by"] ?? row["Calls to"];
    const compare = async (name, label, relation) =>
      assertRows(
        await tab.rows(label),
        rowsOf("callers", "--function", name).filter((row) => row.relation === relation),
        key,
        (row) => row.name,
        {Total: time(totalRunning), Calls: count("calls")},
      );
    await compare("pay", "Called by", "caller");
    await compare("pay", "Calls to", "callee");
    await tab.click("gridcell", "count_coins");
    await compare("count_coins", "Called by", "caller");
  });

  test("the flame graph's boxes are as wide as their time, and zoom", async () => {
    await open("view=flame");
    const rows = withPaths(rowsOf("top-down"));
    const roots = rows
      .filter((row) => !row.parent)
      .sort((a, b) => totalRunning(b) - totalRunning(a));
    const whole = roots.reduce((sum, row) => sum + totalRunning(row), 0);
    const box = await page.locator("main canvas").boundingBox();
    const nameAt = async (x, depth) => {
      await page.mouse.move(box.x + x, box.y + depth * 20 + 10);
      return page.locator(".tooltip .title").textContent();
    };
    const edge = (box.width * totalRunning(roots[0])) / whole;
    assert.equal(await nameAt(edge - 2, 1), roots[0].name);
    assertTime((await tab.facts(".tooltip")).Total, totalRunning(roots[0]), "the first root");
    assert.equal(await nameAt(edge + 2, 1), roots[1].name);
    await page.mouse.click(box.x + edge + 2, box.y + 30);
    await tab.settle();
    assert.equal(await nameAt(2, 1), roots[1].name);
    await tab.press("ArrowDown");
    const child = heaviest(
      rows.filter((row) => row.parent === roots[1].id),
      totalRunning,
    );
    assert.equal(await page.locator(".details-bar strong").textContent(), child.name);
    await tab.press("Escape");
    assert.equal(await nameAt(2, 1), roots[0].name);
    await tab.click("button", "Bottom-up");
    assert.equal(await nameAt(2, 1), heaviest(rowsOf("flat"), selfRunning).name);
  });

  for (const [title, column, key, checks] of LISTINGS)
    test(`${title} has the report's figures`, async () => {
      await open();
      await tab.click("tab", title);
      assertRows(
        await tab.rows(title),
        rowsOf(title.toLowerCase()),
        (row) => row[column],
        (row) => `${row[key]}`,
        checks,
      );
    });

  test("a lock shows the stacks of its waiter and waker", async () => {
    await open("view=locks");
    const [wait] = rowsOf("waits");
    assert(wait.waker.includes("pay"));
    for (const side of ["Waiter", "Waker"]) {
      const names = await page
        .getByRole("list", {name: side})
        .first()
        .locator("li")
        .allTextContents();
      assert.deepEqual(names.reverse(), wait[side.toLowerCase()]);
    }
  });

  test("the concurrency histogram", async () => {
    await open();
    await tab.click("tab", "Concurrency");
    const bars = page.locator(".histogram li");
    for (const {running, ns} of rowsOf("concurrency"))
      assertTime(
        (await bars.nth(running).getAttribute("title")).split(": ")[1],
        ns,
        `${running} running`,
      );
  });

  test("the timeline shows waits with their wakers, and the slowest frame", async () => {
    await open("view=timeline");
    const {width} = page.viewportSize();
    const findTip = async (track, wanted) => {
      const {y, height} = await page
        .locator(".track-label", {hasText: track})
        .first()
        .boundingBox();
      for (let x = 200; x < width - 20; x += 11) {
        await page.mouse.move(x, y + height / 2);
        const facts = await page.evaluate(
          () => document.querySelector(".tooltip:not([hidden])")?.innerText,
        );
        if (wanted.test(facts ?? "")) return tab.facts(".tooltip");
      }
      assert.fail(`no tooltip on ${track} matches ${wanted}`);
    };
    assert.match(
      (await findTip("clerk-1", /Waiting on till/))["Woken by"],
      /^(clerk-2|<img src=x>) /,
    );
    assert.equal(await page.locator(".track-label", {hasText: "restock"}).count(), 1);

    const [{slowest, max_ns}] = rowsOf("frames");
    await open(`view=timeline&from=${slowest[0].start_ns}&until=${slowest[0].end_ns}`);
    assertTime((await findTip("round", /Frame/)).Frame, max_ns, "the slowest frame");
  });

  test("a snapshot, a thread, a task and a frame each filter the figures", async () => {
    await open("view=functions");
    await page.getByRole("combobox", {name: "Snapshot"}).selectOption("2");
    await tab.settle();
    await assertFunctions(tab, rowsOf("flat", "--snapshot", "2"));
    await tab.click("button", "Clear");
    await tab.click("button", /^clerk-2/);
    await assertFunctions(tab, rowsOf("flat", "--thread", "clerk-2"));
    await open("view=tasks");
    await tab.click("gridcell", "checkout");
    await tab.press("Enter", "3");
    await assertFunctions(tab, rowsOf("flat", "--task", "checkout"));
    await open();
    await tab.click("button", /^Slowest frame/);
    await tab.press("3");
    await assertFunctions(tab, rowsOf("flat", "--frame", "round:worst"));
  });
}

describe("the viewer", () => {
  after(async () => {
    await browser.close();
    await viewer.stop();
  });

  describe("served", () => {
    afterEach(assertBehaved);
    testViews(viewer.url);

    test("dragging filters every view, the link restores it, and Back undoes it", async () => {
      await tab.load(`${viewer.url}#view=functions`);
      await tab.drag(0.1, 0.4);
      const link = await tab.link();
      const [from, until] = [link.get("from"), link.get("until")];
      const end = rowsOf("snapshots").at(-1).end_ns;
      assert(Math.abs(from / end - 0.1) < 0.02 && Math.abs(until / end - 0.4) < 0.02);
      const stretch = ["--from", `${from}ns`, "--until", `${until}ns`];
      assert.notDeepEqual(rowsOf("flat", ...stretch), rowsOf("flat"));
      await assertFunctions(tab, rowsOf("flat", ...stretch));
      await page.reload();
      await tab.settle();
      await assertFunctions(tab, rowsOf("flat", ...stretch));
      await tab.click("tab", "Locks");
      assertRows(
        await tab.rows("Locks"),
        rowsOf("locks", ...stretch),
        (row) => row.Object,
        (row) => row.name,
        {Waited: field("wait_ns")},
      );
      await page.goBack();
      await page.goBack();
      await page.waitForFunction(() => !document.querySelector(".chip"));
      await tab.settle();
      await assertFunctions(tab, rowsOf("flat"));
    });

    test("the keyboard alone reaches a function, its subtree and its source", async () => {
      await tab.load(`${viewer.url}#`);
      await tab.press("4", "/", ..."count_coins", "Enter", "End");
      const rows = await tab.rows("Top-down");
      assert(rows.at(-1).selected && rows.at(-1).Function === "count_coins");
      await tab.press("s");
      const opening = page.locator(".source .first, .source .line:has(+ .first)");
      assert((await opening.allTextContents()).join().includes(SOURCE_COMMENT));
      await tab.press("Escape", "ArrowLeft", "f", "3");
      const caller = rows.findLast((row) => row.level === rows.at(-1).level - 1).Function;
      await assertFunctions(tab, rowsOf("flat", "--function", caller));
    });

    test("the theme follows the system, and the button changes it", async () => {
      const brightness = () =>
        page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
      await page.emulateMedia({colorScheme: "dark"});
      await page.reload();
      await tab.settle();
      assert((await brightness()) < 50);
      await tab.click("button", "Light or dark");
      await page.reload();
      await tab.settle();
      assert((await brightness()) > 200);
    });

    test("a live recording starts, snapshots and stops from the page", async (context) => {
      const file = `${RECORDING}.live`;
      const recorder = startWeft("record", "--paused", "-o", file, "--", PROGRAM, "echo");
      context.after(() => recorder.child.stdin.end());
      const scanThousand = () => (recorder.child.stdin.write("\n"), recorder.readLine());
      await scanThousand();
      const live = await startViewer(file);
      context.after(() => page.goto("about:blank").then(live.stop));
      await tab.load(`${live.url}#view=functions`);
      const command = async (name) => {
        const answered = page.waitForResponse((response) => response.request().method() === "POST");
        await tab.click("button", name);
        await answered;
      };
      const scanned = (calls) =>
        page.locator(".row", {hasText: "scan_item"}).getByText(calls, {exact: true}).waitFor();
      await page.getByRole("status").getByText("Paused").waitFor();
      await command("Start");
      await scanThousand();
      await command("Snapshot");
      await scanned("1,000");
      await scanThousand();
      await scanThousand();
      await command("Stop");
      await scanThousand();
      await scanned("3,000");
      await page.getByRole("combobox", {name: "Snapshot"}).selectOption("2");
      await scanned("2,000");
      recorder.child.stdin.end();
      await page.getByRole("button", {name: "Start"}).waitFor({state: "hidden"});
      await tab.settle();
      await assertFunctions(tab, report(file, "flat", "--snapshot", "2"));
    });
  });

  describe("exported", () => {
    const [plain, withSource] = [`${RECORDING}.html`, `${RECORDING}.source.html`];
    before(() => {
      weft("export", RECORDING, "--to", "html", "-o", plain);
      weft("export", RECORDING, "--to", "html", "--source", "-o", withSource);
    });
    afterEach(assertBehaved);
    testViews(pathToFileURL(plain).href);

    test("a stretch that it has no figures for is labelled so", async () => {
      await tab.load(`${pathToFileURL(plain)}#view=functions`);
      await tab.drag(0.1, 0.4);
      assert.match(
        await page.locator(".selection").innerText(),
        /the views show all that it holds/,
      );
      await assertFunctions(tab, rowsOf("flat"));
    });

    test("source is there only when asked for", async () => {
      assert(!readFileSync(plain, "utf8").includes(SOURCE_COMMENT));
      for (const [file, text] of [
        [plain, "--source"],
        [withSource, SOURCE_COMMENT],
      ]) {
        await tab.load(`${pathToFileURL(file)}#`);
        await chooseFunction("count_coins");
        await tab.click("button", "Source");
        assert((await page.locator(".source").textContent()).includes(text));
      }
    });
  });
});
