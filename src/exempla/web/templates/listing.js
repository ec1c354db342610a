import { element } from "../../report/templates/dom.js";

export const AT_ONCE = 120;

// A list of items that keep their places. An item has an `id`, the `photo` that keys act on, and a
// way to `draw` it, which is called again only if its `look` changes.
export class Listing {
  items = [];
  drawn = AT_ONCE;
  #nodes = new Map();

  constructor(className) {
    this.node = element("ol", { className });
  }

  indexOf(id) {
    return this.items.findIndex((item) => item.id === id);
  }

  nodeOf(id) {
    return this.#nodes.get(id);
  }

  append(items) {
    const known = new Set(this.items.map(({ id }) => id));
    this.items.push(...items.filter(({ id }) => !known.has(id) && known.add(id)));
  }

  // An item that is gone gives its place to a new one, unless it is to be `kept`.
  merge(fresh, isKept) {
    const freshOf = new Map(fresh.map((item) => [item.id, item]));
    const known = new Set(this.items.map(({ id }) => id));
    const added = fresh.filter(({ id }) => !known.has(id));
    const placed = this.items.map(
      (item) => freshOf.get(item.id) ?? (isKept ? item : added.shift()),
    );
    this.items = [];
    this.append([...placed.filter(Boolean), ...added]);
  }

  // `mark` brings the changing parts of a node up to date.
  draw(mark) {
    const nodes = new Map();
    const wanted = this.items.slice(0, this.drawn).flatMap((item, at, all) => {
      const old = this.#nodes.get(item.id);
      const node =
        old && old.look === item.look ? old : element("li", { look: item.look }, ...item.draw());
      node.dataset.id = item.id;
      nodes.set(item.id, node);
      mark(node, item);
      if (!item.day || item.day === all[at - 1]?.day) return node;
      return [element("li", { className: "section" }, element("h2", {}, item.day)), node];
    });
    this.#nodes = nodes;
    // Only what differs is touched, so that the focus and the scrolling stay.
    const staying = new Set(wanted);
    for (const child of [...this.node.children]) if (!staying.has(child)) child.remove();
    let next = this.node.firstChild;
    for (const node of wanted) {
      if (node === next) next = node.nextSibling;
      else this.node.insertBefore(node, next);
    }
  }
}
