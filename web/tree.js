// The part of a call tree that the page holds. weft sends the heaviest nodes, and more on request.
import {ask, isExported} from "weft/api.js";
import {state} from "weft/state.js";

const MARKS = {estimated: 1, lowerBound: 2, folded: 4};

/**
 * @typedef {Named & Figures & {
 *   function: number, path: string, depth: number, folded: boolean,
 *   parent?: Node, children: Map<number, Node>, childCount: number, asked: boolean
 * }} Node
 */

/** @type {WeakMap<TreeAnswer, Tree>} */
const trees = new WeakMap();

export class Tree {
  /** @param {"top-down" | "bottom-up"} direction @param {TreeAnswer} answer @param {string} search */
  constructor(direction, answer, search) {
    this.direction = direction;
    this.search = search;
    this.matchedNs = answer.matched_ns;
    this.root = makeNode({name: "all", module: ""}, answer.nodes[0]);
    this.#merge(answer);
  }

  /** The tree of the selection. @param {"top-down" | "bottom-up"} direction @param {string} search */
  static async load(direction, search) {
    const answer = await ask(direction, {metric: state.metric, search});
    const tree = trees.get(answer) ?? new Tree(direction, answer, search);
    trees.set(answer, tree);
    return tree;
  }

  /** The deepest node on a path. @param {string} path */
  find(path) {
    let node = this.root;
    for (const step of path ? path.split(".") : []) {
      const child = node.children.get(Number(step));
      if (!child) break;
      node = child;
    }
    return node;
  }

  /** Fetches the node at a path, its children, and the heaviest nodes below. @param {string} path */
  async fetch(path) {
    const known = this.find(path);
    if (isExported || (known.path === path && known.asked)) return known;
    this.#merge(await ask(this.direction, {metric: state.metric, search: this.search, path}));
    const node = this.find(path);
    node.asked ||= node.path === path;
    return node;
  }

  /** @param {TreeAnswer} answer */
  #merge(answer) {
    const nodes = [this.root];
    const named = new Map(answer.functions.map((item) => [item.function, item]));
    for (const fields of answer.nodes.slice(1)) {
      const parent = nodes[fields[0]];
      const node =
        parent.children.get(fields[1]) ?? makeNode(named.get(fields[1]) ?? parent, fields, parent);
      parent.children.set(node.function, node);
      nodes.push(node);
    }
  }
}

/** @param {Named} named @param {number[]} fields @param {Node} [parent] @returns {Node} */
function makeNode({name, short_name, module}, fields, parent) {
  const [, number, childCount, calls, self_ns, total_ns, self_wait_ns, total_wait_ns, marks] =
    fields;
  return {
    name,
    short_name,
    module,
    function: number,
    calls,
    self_ns,
    total_ns,
    self_wait_ns,
    total_wait_ns,
    estimated: Boolean(marks & MARKS.estimated),
    lower_bound: Boolean(marks & MARKS.lowerBound),
    folded: Boolean(marks & MARKS.folded),
    path: !parent ? "" : parent.parent ? `${parent.path}.${number}` : `${number}`,
    depth: parent ? parent.depth + 1 : 0,
    parent,
    children: new Map(),
    childCount,
    asked: !parent,
  };
}

/** From the root down to the node itself. @param {Node} node */
export function lineage(node) {
  const nodes = [node];
  for (let above = node.parent; above; above = above.parent) nodes.push(above);
  return nodes.reverse();
}

/** Follows the heaviest child for as long as there is one. @param {Node} root @param {(node: Node) => number} weight */
export function heaviestPath(root, weight) {
  const path = [];
  for (let node = root; node.children.size; path.push(node)) {
    node = [...node.children.values()].reduce((a, b) => (weight(b) > weight(a) ? b : a));
    if (weight(node) <= weight(root) / 50) break;
  }
  return path;
}
