import { element, picture } from "./dom.js";

const WHOLE = { zoom: 1, x: 0.5, y: 0.5 };
const SWIPE_PIXELS = 50;
const between = (value, low, high) => Math.min(Math.max(value, low), high);

// A photo that can be zoomed and panned. A view is a zoom, from 1 for the whole photo, and the point
// of the photo that lies in the middle, with sides from 0 to 1.
export class Pane {
  view = WHOLE;
  onMove = () => {};
  onSwipe = () => {};
  #photo;
  #sheet = element("div", { className: "sheet" });
  #pointers = new Map();
  #start = null;

  // A photo has a `thumbnail`, and may have a `large` and a `full` picture, and a `width`.
  constructor(photo) {
    this.#photo = photo;
    this.node = element("div", { className: "pane" }, this.#sheet);
    if (photo.thumbnail) this.#sheet.append(picture(photo.thumbnail, { alt: photo.name }));
    if (photo.large) this.#add(photo.large);
    else this.#fallBack(photo.whyNotLarge);
    this.node.addEventListener("dblclick", (event) => this.toggleZoom(event));
    this.node.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.#zoomTo(this.view.zoom * Math.exp(-event.deltaY / 300), event);
    });
    this.node.addEventListener("pointerdown", (event) => this.#press(event));
    this.node.addEventListener("pointermove", (event) => this.#drag(event));
    this.node.addEventListener("pointerup", (event) => this.#release(event));
    this.node.addEventListener("pointercancel", () => this.#pointers.clear());
  }

  show(view) {
    const { zoom, x, y } = view;
    const { width, height } = this.#fitted();
    this.view = view;
    this.#sheet.style.scale = zoom;
    this.#sheet.style.translate = `${(0.5 - x) * width * zoom}px ${(0.5 - y) * height * zoom}px`;
    this.node.classList.toggle("zoomed", zoom > 1);
    if (zoom > 1 && this.#photo.full) {
      this.#add(this.#photo.full);
      this.#photo = { ...this.#photo, full: "" };
    }
  }

  // Between the whole photo and its full size.
  toggleZoom(point) {
    this.#zoomTo(this.view.zoom > 1 ? 1 : this.#fullZoom(), point);
  }

  // The thumbnail stays beneath, and so gives a transparent photo the background that it has there.
  #add(src) {
    const image = picture(src, { alt: "", loading: "eager" });
    image.addEventListener("error", () => this.#fallBack("The file cannot be loaded."));
    this.#sheet.append(image);
  }

  #fallBack(why) {
    this.node.classList.add("small");
    this.node.append(element("p", { role: "note" }, `${why} This is its thumbnail.`));
  }

  #natural() {
    const image = [...this.#sheet.children].findLast((each) => each.naturalWidth);
    const { width, height } = this.#photo;
    return width ? [width, height] : [image?.naturalWidth ?? 1, image?.naturalHeight ?? 1];
  }

  #fitted() {
    const [width, height] = this.#natural();
    const scale = Math.min(this.node.clientWidth / width, this.node.clientHeight / height);
    return { width: width * scale, height: height * scale };
  }

  #fullZoom() {
    return Math.max(2, this.#natural()[0] / this.#fitted().width / devicePixelRatio);
  }

  // The photo stays where it is under `point`.
  #zoomTo(wanted, point) {
    const zoom = between(wanted, 1, 2 * this.#fullZoom());
    const box = this.node.getBoundingClientRect();
    const across = point ? point.clientX - box.left - box.width / 2 : 0;
    const down = point ? point.clientY - box.top - box.height / 2 : 0;
    const shift = 1 / this.view.zoom - 1 / zoom;
    this.#move(zoom, across * shift, down * shift);
  }

  // By pixels of the whole photo as it fits the pane.
  #move(zoom, across, down) {
    const { width, height } = this.#fitted();
    const x = between(this.view.x + across / width, 0, 1);
    const y = between(this.view.y + down / height, 0, 1);
    this.show(zoom > 1 ? { zoom, x, y } : WHOLE);
    this.onMove();
  }

  #press(event) {
    this.node.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, event);
    this.#start = this.#pointers.size === 1 && this.view.zoom === 1 ? event : null;
  }

  #drag(event) {
    const last = this.#pointers.get(event.pointerId);
    if (!last) return;
    this.#pointers.set(event.pointerId, event);
    const other = [...this.#pointers.values()].find((each) => each !== event);
    const { zoom } = this.view;
    if (other) {
      const gap = (one) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
      this.#zoomTo((zoom * gap(event)) / (gap(last) || 1), other);
    } else if (zoom > 1) {
      this.#move(
        zoom,
        (last.clientX - event.clientX) / zoom,
        (last.clientY - event.clientY) / zoom,
      );
    }
  }

  #release(event) {
    this.#pointers.delete(event.pointerId);
    const moved = this.#start ? event.clientX - this.#start.clientX : 0;
    if (Math.abs(moved) > SWIPE_PIXELS) this.onSwipe(-Math.sign(moved));
  }
}
