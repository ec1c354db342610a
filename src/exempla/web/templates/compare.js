import { byId, element, span } from "../../report/templates/dom.js";
import { Pane } from "../../report/templates/pane.js";
import { api } from "./api.js";

const SAME_FRAME = [
  [1, 0, 0],
  [0, 1, 0],
];

// Two to four takes side by side, all on the same point of the scene.
export class Comparison {
  dialog = byId("compare");
  photos = [];
  active = 0;
  #panes = [];
  #maps = []; // From the first take's frame to each.
  #flipped = null;

  constructor(leave) {
    byId("close-compare").addEventListener("click", leave);
    this.dialog.addEventListener("cancel", (event) => {
      event.preventDefault();
      leave();
    });
    byId("zoom").addEventListener("click", () => this.pane.toggleZoom());
    byId("flip").addEventListener("pointerdown", () => this.flip(true));
    for (const ending of ["pointerup", "pointercancel", "keyup", "blur"]) {
      addEventListener(ending, () => this.flip(false));
    }
  }

  get isOpen() {
    return this.dialog.open;
  }

  get pane() {
    return this.#panes[this.active];
  }

  // `mark` brings the changing parts of a photo's figure up to date.
  show(photos, mark) {
    const ids = (some) => some.map(({ id }) => id).join();
    if (!this.isOpen || ids(photos) !== ids(this.photos)) this.#open(photos);
    photos.forEach((photo, at) => {
      mark(byId("panes").children[at], { id: photo.id, photo, isPhoto: true });
    });
  }

  close() {
    this.dialog.close();
  }

  activate(at) {
    if (!this.photos[at]) return;
    this.active = at;
    for (const [place, figure] of [...byId("panes").children].entries()) {
      figure.classList.toggle("active", place === at);
    }
  }

  // Lay the next take over the active one, for as long as a key is held.
  flip(isHeld) {
    if (!isHeld) {
      this.#flipped?.node.remove();
      this.#flipped = null;
    } else if (!this.#flipped) {
      const other = (this.active + 1) % this.photos.length;
      this.#flipped = new Pane(this.photos[other]);
      this.#flipped.node.append(span("badge", this.photos[other].name));
      this.pane.node.after(this.#flipped.node);
      this.#flipped.show(this.#viewIn(other, this.active));
    }
  }

  #open(photos) {
    this.photos = photos;
    this.#maps = photos.map(() => SAME_FRAME);
    this.#panes = photos.map((photo) => new Pane(photo));
    const figures = this.#panes.map((pane, at) => {
      pane.onMove = () => this.#follow(at);
      const under = element(
        "div",
        { className: "under" },
        span("name", photos[at].name),
        span("actions"),
      );
      const frame = element("div", { className: "frame" }, pane.node);
      return element("figure", { onpointerdown: () => this.activate(at) }, frame, under);
    });
    byId("panes").replaceChildren(...figures);
    this.activate(0);
    this.dialog.showModal();
    this.#align(photos);
  }

  async #align(photos) {
    const maps = await api("alignment", { id: photos.map(({ id }) => id) }).catch(() => null);
    if (!maps || photos !== this.photos) return;
    this.#maps = maps;
    this.#follow(this.active);
  }

  #follow(leader) {
    const { view } = this.#panes[leader];
    for (const [at, pane] of this.#panes.entries()) {
      if (at !== leader) pane.show(view.zoom > 1 ? this.#viewIn(at, leader) : view);
    }
  }

  // What the leader shows, as a view of another take.
  #viewIn(other, leader) {
    const matrixOf = ([[a, c, e], [b, d, f]]) => new DOMMatrix([a, b, c, d, e, f]);
    const map = matrixOf(this.#maps[other]).multiply(matrixOf(this.#maps[leader]).inverse());
    const { zoom, ...middle } = this.#panes[leader].view;
    const { x, y } = map.transformPoint(middle);
    return { zoom: zoom / Math.sqrt(Math.abs(map.a * map.d - map.b * map.c)), x, y };
  }
}
