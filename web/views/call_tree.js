// The top-down and bottom-up tables.
import {isExported} from "weft/api.js";
import {callsColumn, highlighted, moduleColumn, textColumn, timeColumns} from "weft/cells.js";
import {div, element, fill, handleKey, span} from "weft/dom.js";
import {plural} from "weft/format.js";
import {metricChoice, selfTime, totalTime} from "weft/metric.js";
import {adjust, isFound, openView, state} from "weft/state.js";
import {comparer, Table} from "weft/table.js";
import {heaviestPath, lineage, Tree} from "weft/tree.js";

/** @typedef {import("weft/tree.js").Node} Node */

/** @implements {View} */
export class CallTreeView {
  searchable = true;
  showsFunctions = true;
  /** What the user opened or closed, by path. @type {Map<string, boolean>} */
  #toggled = new Map();
  /** What is open unless the user closed it. @type {Set<Node>} */
  #opened = new Set();
  /** During a search, the nodes that are found or lead to one. @type {Set<Node>} */
  #leading = new Set();
  /** @type {Tree | undefined} */
  #tree;
  #revealed = "";
  #tools = div("toolbar");
  #direction;

  /** @type {Table<Node>} */
  #table;

  /** @param {string} title @param {"top-down" | "bottom-up"} direction */
  constructor(title, direction) {
    this.title = title;
    this.#direction = direction;
    this.#table = new Table({
      label: title,
      tree: true,
      sort: (sort) => adjust({sort}),
      select: (node) => adjust({path: node.path, function: `${node.function || ""}`}),
      open: (node) => openView("callers", {function: `${node.function || ""}`}),
      attributes: (node) => ({
        "aria-level": node.depth,
        "aria-expanded": node.childCount > 0 && String(this.#isOpen(node)),
      }),
    });
    this.#table.element.addEventListener("keydown", (event) => this.#key(event));
    this.element = div("view", this.#tools, this.#table.element);
  }

  async show() {
    const tree = await Tree.load(this.#direction, state.search);
    const isTopDown = this.#direction === "top-down";
    const weight = isTopDown ? totalTime : selfTime;
    if (tree.search !== state.search || this.#tree?.search !== tree.search) this.#toggled.clear();
    this.#tree = tree;
    const known = tree.find(state.path);
    const chosen = known.path === state.path ? known : await tree.fetch(state.path);
    this.#leading = this.#search(tree.root);
    this.#opened = new Set(
      state.search
        ? [...this.#leading].flatMap(({parent}) => parent ?? [])
        : isTopDown
          ? heaviestPath(tree.root, weight).slice(0, 16)
          : [],
    );
    const isNewChoice = this.#revealed !== chosen.path;
    if (isNewChoice)
      for (const {path} of lineage(chosen).slice(0, -1)) this.#toggled.set(path, true);
    this.#revealed = chosen.path;

    const {self, total, waiting} = timeColumns(totalTime(tree.root));
    /** @type {import("weft/table.js").Column<Node>[]} */
    const columns = [
      ...(isTopDown ? [total, self] : [self, total]),
      ...(tree.root.total_wait_ns && state.metric !== "wait" ? [waiting] : []),
      callsColumn(),
      {...textColumn("name", "Function"), cell: (node) => this.#nameCell(node)},
      moduleColumn(),
    ];
    const sort = state.sort || columns[0].key;
    const rows = await this.#rowsInSight(tree, comparer(columns, sort));
    const empty = state.search ? "No function has that name." : "Nothing ran in this selection.";
    this.#table.show({columns, rows, sort, empty, current: chosen.parent && chosen});
    if (isNewChoice) this.#table.reveal();
    const hint = isTopDown ? "the functions that it calls" : "the functions that call it";
    fill(this.#tools, metricChoice(), span("hint end", `Open a row to see ${hint}`));
  }

  /** @param {Node} root */
  #search(root) {
    const leading = new Set();
    const pending = state.search ? [...root.children.values()] : [];
    for (const node of pending) {
      if (this.#direction === "top-down") pending.push(...node.children.values());
      if (!isFound(node.name)) continue;
      for (let step = node; step.parent && !leading.has(step); step = step.parent)
        leading.add(step);
    }
    return leading;
  }

  /** @param {Node} node */
  #isOpen(node) {
    return !node.parent || (this.#toggled.get(node.path) ?? this.#opened.has(node));
  }

  /** @param {Tree} tree @param {(a: Node, b: Node) => number} order */
  async #rowsInSight(tree, order) {
    const rows = [];
    const pending = [{node: tree.root, showsAll: !state.search}];
    for (let next; (next = pending.pop());) {
      const {node} = next;
      if (node.parent) rows.push(node);
      if (!this.#isOpen(node)) continue;
      const showsAll = next.showsAll || Boolean(node.parent && isFound(node.name));
      // A row that opened by itself makes do with its heavy children, since a fetch each is slow.
      const isWanted =
        this.#toggled.has(node.path) || (!state.search && (!node.parent || state.sort));
      if (showsAll && isWanted && node.children.size < node.childCount) await tree.fetch(node.path);
      const children = [...node.children.values()].filter(
        (child) => showsAll || this.#leading.has(child),
      );
      for (const child of children.sort(order).reverse()) pending.push({node: child, showsAll});
    }
    return rows;
  }

  /** @param {Node} node */
  #nameCell(node) {
    const toggle = (/** @type {MouseEvent} */ event) => {
      event.stopPropagation();
      this.#toggle(node, !this.#isOpen(node));
    };
    const twisty = element("span", {
      class: "twisty",
      click: toggle,
      dblclick: (event) => event.stopPropagation(),
    });
    const missing = this.#isOpen(node) && !state.search ? node.childCount - node.children.size : 0;
    const showMissing = (/** @type {MouseEvent} */ event) => {
      event.stopPropagation();
      this.#toggle(node, true);
    };
    const cell = div(
      "branch",
      twisty,
      highlighted(node.name),
      node.folded && span("badge", "recursive"),
      missing > 0 &&
        (node.asked || isExported
          ? span("badge", `${plural(missing, "light row")} not shown`)
          : element(
              "button",
              {class: "badge", click: showMissing},
              `Show ${plural(missing, "light row")}`,
            )),
    );
    cell.style.setProperty("--depth", `${node.depth - 1}`);
    return cell;
  }

  /** @param {Node} node @param {boolean} open */
  #toggle(node, open) {
    this.#toggled.set(node.path, open);
    adjust({});
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const table = this.#table;
    const node = table.current;
    if (!node) return;
    const isOpen = node.childCount > 0 && this.#isOpen(node);
    const next = table.rows[table.rows.indexOf(node) + 1];
    handleKey(event, {
      ArrowRight: () => (isOpen ? table.select(next) : this.#toggle(node, true)),
      ArrowLeft: () =>
        isOpen ? this.#toggle(node, false) : node.depth > 1 && table.select(node.parent),
      "*": () => {
        const weight = this.#direction === "top-down" ? totalTime : selfTime;
        for (const {path} of heaviestPath(node, weight)) this.#toggled.set(path, true);
        this.#toggle(node, true);
      },
    });
  }
}
