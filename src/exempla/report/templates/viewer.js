import { byId, fileList } from "./dom.js";
import { Pane } from "./pane.js";

// One photo over the whole window. `step` and `leave` change the address, and that calls `show`.
export class Viewer {
  dialog = byId("viewer");
  #id = null;
  #step;

  constructor(step, leave) {
    this.#step = step;
    byId("previous-photo").addEventListener("click", () => step(-1));
    byId("next-photo").addEventListener("click", () => step(1));
    byId("close").addEventListener("click", leave);
    this.dialog.addEventListener("cancel", (event) => {
      event.preventDefault();
      leave();
    });
  }

  get isOpen() {
    return this.dialog.open;
  }

  // For the photo that is on show already, only the words change.
  show(photo, number, count) {
    if (photo.id !== this.#id) {
      this.#id = photo.id;
      this.pane = new Pane(photo);
      this.pane.onSwipe = this.#step;
      byId("stage").replaceChildren(this.pane.node);
    }
    byId("viewer-name").textContent = photo.name;
    byId("viewer-place").textContent = `${number} of ${count}`;
    byId("viewer-about").textContent = photo.about ?? photo.badge;
    byId("viewer-files").replaceChildren(fileList(photo.files));
    byId("previous-photo").disabled = number === 1;
    byId("next-photo").disabled = number === count;
    if (!this.isOpen) this.dialog.showModal();
    const { activeElement } = document;
    if (activeElement.disabled || !this.dialog.contains(activeElement)) byId("close").focus();
  }

  close() {
    this.#id = null;
    this.dialog.close();
  }
}
