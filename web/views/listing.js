// A table of one of `weft report`'s views, with more about the chosen row beside it.
import {ask} from "weft/api.js";
import {noteList} from "weft/cells.js";
import {div, element, fill} from "weft/dom.js";
import {formatCount} from "weft/format.js";
import {adjust, go, isFound, state} from "weft/state.js";
import {comparer, Table} from "weft/table.js";

/**
 * @typedef {object} ListingOptions
 * @property {string} title
 * @property {"modules" | "threads" | "fibers" | "locks" | "waits" | "tasks" | "frames" | "snapshots" | "coverage"} question
 * @property {string} empty
 * @property {(rows: ViewRow[]) => import("weft/table.js").Column<ViewRow>[]} columns
 * @property {(row: ViewRow) => import("weft/dom.js").Child[] | Promise<import("weft/dom.js").Child[]>} [explain]
 * @property {(row: ViewRow) => Partial<import("weft/state.js").State>} [open] On Enter or a double click.
 */

/** @implements {View} */
export class Listing {
  searchable = true;
  /** @type {ViewRow[]} */
  #rows = [];
  #options;
  /** @type {Table<ViewRow>} */
  #table;
  #side = element("aside", {class: "side", "aria-label": "Chosen row"});
  #notes = div("");

  /** @param {ListingOptions} options */
  constructor(options) {
    this.#options = options;
    this.title = options.title;
    this.#table = new Table({
      label: options.title,
      sort: (sort) => adjust({sort}),
      select: (row) => adjust({row: `${this.#rows.indexOf(row)}`}),
      open: (row) => options.open && go(options.open(row)),
    });
    this.element = div("view", div("split", this.#table.element, this.#side), this.#notes);
  }

  async show() {
    const {question, empty, explain} = this.#options;
    const [totals, answer] = await Promise.all([ask("totals"), ask(question)]);
    const columns = this.#options.columns((this.#rows = answer.rows));
    const texts = columns.filter(({text}) => text);
    const rows = answer.rows
      .filter((row) => !state.search || texts.some(({value}) => isFound(`${value(row)}`)))
      .sort(comparer(columns, state.sort));
    const chosen = answer.rows[Number(state.row)];
    const current = rows.includes(chosen) ? chosen : rows[0];
    const explanation = current && (await explain?.(current));

    const nothing = answer.rows.length ? "Nothing has that name." : empty;
    this.#table.show({columns, rows, sort: state.sort, empty: nothing, current});
    fill(this.#side, ...(explanation ?? [])).hidden = !explanation;
    const notes = answer.notes.filter((note) => !totals.notes.includes(note));
    if (answer.rows_left_out)
      notes.push(
        `${formatCount(answer.rows_left_out)} lighter rows are not shown; \`weft report\` lists them.`,
      );
    fill(this.#notes, noteList(notes));
  }
}
