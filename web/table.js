// A sortable table that makes elements only for the rows in sight.
import {button, div, element, fill, handleKey} from "weft/dom.js";
import {clamp} from "weft/format.js";

const ROW_HEIGHT = 24;

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} key The name by which the server sorts.
 * @property {string} title
 * @property {string} [help]
 * @property {string} width A CSS grid track.
 * @property {boolean} [text] Aligned left, and sorted from A to Z first.
 * @property {(row: Row) => number | string} value
 * @property {(row: Row) => import("weft/dom.js").Child} cell
 */

/**
 * @template Row
 * @typedef {object} TableOptions
 * @property {string} label
 * @property {(sort: string) => void} [sort] Gets a column's key, after "-" for the reverse order.
 * @property {(row: Row) => void} [select]
 * @property {(row: Row) => void} [open] On Enter or a double click.
 * @property {(row: Row) => import("weft/dom.js").Attributes} [attributes]
 * @property {boolean} [tree]
 */

/**
 * Orders rows as `sort` says: figures from the largest, and text from A.
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {string} sort
 * @returns {(a: Row, b: Row) => number}
 */
export function comparer(columns, sort) {
  const column = columns.find(({key}) => key === sort.replace(/^-/, ""));
  if (!column) return () => 0;
  const sign = sort.startsWith("-") === Boolean(column.text) ? -1 : 1;
  return (a, b) => {
    const [left, right] = [column.value(a), column.value(b)];
    return left === right ? 0 : left < right ? -sign : sign;
  };
}

/** @template Row */
export class Table {
  /** @type {Row[]} */
  rows = [];
  /** @type {Row | undefined} */
  current;
  /** @type {Column<Row>[]} */
  #columns = [];
  #options;
  #head = element("div", {class: "table-head", role: "row"});
  #body = div("table-body");
  #empty = div("empty");

  /** @param {TableOptions<Row>} options */
  constructor(options) {
    this.#options = options;
    this.element = element(
      "div",
      {
        class: options.select ? "table selectable" : "table",
        role: options.tree ? "treegrid" : "grid",
        "aria-label": options.label,
        tabindex: 0,
        scroll: () => this.#draw(),
        keydown: (event) => this.#key(event),
      },
      this.#head,
      this.#body,
      this.#empty,
    );
    this.#body.addEventListener("click", (event) => this.select(this.#rowAt(event)));
    this.#body.addEventListener("dblclick", () => this.#open());
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  /**
   * @param {object} content
   * @param {Column<Row>[]} content.columns
   * @param {Row[]} content.rows In the order to show.
   * @param {string} content.sort
   * @param {string} content.empty What to say when there are no rows.
   * @param {Row} [content.current]
   */
  show({columns, rows, sort, empty, current}) {
    this.#columns = columns;
    this.rows = rows;
    this.current = current;
    this.element.style.setProperty("--columns", columns.map(({width}) => width).join(" "));
    this.element.ariaRowCount = String(rows.length + 1);
    this.#body.style.height = `${rows.length * ROW_HEIGHT}px`;
    fill(this.#head, ...columns.map((column) => this.#heading(column, sort)));
    fill(this.#empty, empty).hidden = rows.length > 0;
    this.#draw();
  }

  /** @param {Row | undefined} row */
  select(row) {
    if (!row || row === this.current) return;
    this.current = row;
    this.reveal();
    this.#options.select?.(row);
  }

  reveal() {
    if (!this.current) return;
    const top = this.rows.indexOf(this.current) * ROW_HEIGHT;
    const room = this.element.clientHeight - this.#head.offsetHeight - ROW_HEIGHT;
    this.element.scrollTop = clamp(this.element.scrollTop, top - Math.max(room, 0), top);
    this.#draw();
  }

  /** @param {Column<Row>} column @param {string} sort */
  #heading(column, sort) {
    const reversed = sort === `-${column.key}`;
    const order = reversed === Boolean(column.text) ? "descending" : "ascending";
    const choose = () => this.#options.sort?.(sort === column.key ? `-${column.key}` : column.key);
    return element(
      "div",
      {
        role: "columnheader",
        class: column.text ? "text" : "number",
        "aria-sort": (reversed || sort === column.key) && order,
      },
      button(column.title, choose, {title: column.help}),
    );
  }

  /** @param {MouseEvent} event */
  #rowAt(event) {
    const y = event.clientY - this.#body.getBoundingClientRect().top;
    return this.rows[Math.floor(y / ROW_HEIGHT)];
  }

  #open() {
    if (this.current) this.#options.open?.(this.current);
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    if (event.target !== this.element) return;
    const page = Math.floor(this.element.clientHeight / ROW_HEIGHT) - 2;
    const index = this.current ? this.rows.indexOf(this.current) : -1;
    /** @param {number} to */
    const move = (to) => () => this.select(this.rows[clamp(to, 0, this.rows.length - 1)]);
    handleKey(event, {
      ArrowDown: move(index + 1),
      ArrowUp: move(index - 1),
      PageDown: move(index + page),
      PageUp: move(index - page),
      Home: move(0),
      End: move(Infinity),
      Enter: () => this.#open(),
    });
  }

  #draw() {
    const first = Math.max(0, Math.floor(this.element.scrollTop / ROW_HEIGHT) - 8);
    const inSight = this.rows.slice(first, first + Math.ceil(innerHeight / ROW_HEIGHT) + 16);
    this.#body.style.paddingTop = `${first * ROW_HEIGHT}px`;
    fill(this.#body, ...inSight.map((row, offset) => this.#line(row, first + offset)));
  }

  /** @param {Row} row @param {number} index */
  #line(row, index) {
    const cells = this.#columns.map((column) =>
      element("div", {role: "gridcell", class: column.text ? "text" : "number"}, column.cell(row)),
    );
    const attributes = {
      role: "row",
      class: index % 2 ? "row odd" : "row",
      "aria-rowindex": index + 2,
      "aria-selected": String(row === this.current),
      ...this.#options.attributes?.(row),
    };
    return element("div", attributes, ...cells);
  }
}
