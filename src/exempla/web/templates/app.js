// Connect the page to its controls and to the server.
import { byId } from "../../report/templates/dom.js";
import { accept, compare, drawButtons, mergeRelated } from "./actions.js";
import { api } from "./api.js";
import { drawControls } from "./chrome.js";
import { onKey } from "./keys.js";
import { Page } from "./page.js";

const PATIENCE_MILLISECONDS = 5000;
const page = new Page();
const { navigation } = page;
const on = (id, event, listener) => byId(id).addEventListener(event, listener);

let isSliding = false;
let hasSlid = false;

// One request at a time, so that a dragged slider shows its latest value as soon as it can.
async function slide(changes) {
  navigation.rename(navigation.address(changes));
  drawControls(navigation);
  hasSlid = true;
  if (isSliding) return;
  isSliding = true;
  const { signal } = navigation;
  while (hasSlid && !signal.aborted) {
    hasSlid = false;
    await page.show({ again: true });
  }
  isSliding = false;
}

// "change" alone would not do, as it stays away if the slider ends where it began.
function endDrag() {
  if (!page.isDragging) return;
  page.isDragging = false;
  slide({});
}

function lookFor(file) {
  if (!file || !page.health?.photos) return;
  if (page.dropped) URL.revokeObjectURL(page.dropped.thumbnail);
  page.dropped = { file, name: file.name, thumbnail: URL.createObjectURL(file) };
  const address = navigation.address({
    view: "like",
    id: "dropped",
    path: "",
    photo: "",
    compare: "",
  });
  if (address === navigation.address()) page.show({ again: true });
  else navigation.down(address);
}

// Other tabs decide, files change, and the server may hang.
async function listen() {
  if (!document.hidden || !page.health) {
    try {
      const health = await api(
        "health",
        {},
        { signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) },
      );
      byId("trouble").textContent = "";
      page.heard(health);
    } catch (error) {
      byId("trouble").textContent = error.message;
    }
  }
  setTimeout(listen, page.content ? 1000 : 250);
}

page.decorate = (node, photo) => drawButtons(page, node, photo);
on("k", "input", ({ target }) => {
  page.isDragging = true;
  slide({ k: target.value, path: "" });
});
for (const ending of ["change", "pointerup", "blur"]) on("k", ending, endDrag);
on("strictness", "input", ({ target }) => slide({ strictness: target.value }));
// The arrows belong to the photos again, unless the slider was reached by keyboard.
for (const id of ["k", "strictness"])
  on(id, "pointerup", ({ target }) => setTimeout(() => target.blur()));
on("by-day", "click", () => slide({ order: navigation.place.order === "time" ? "size" : "time" }));
on("undo", "click", () => page.decisions.revise("undo"));
on("redo", "click", () => page.decisions.revise("redo"));
on("accept", "click", ({ detail }) => detail < 2 && accept(page));
on("open-compare", "click", () => compare(page));
on("update", "click", () => page.show({ again: true }));
on("keys", "click", () => byId("help").showModal());
on("search", "submit", (event) => {
  event.preventDefault();
  const about = byId("words").value.trim();
  byId("words").blur();
  const elsewhere = { view: "overview", of: "overview", path: "", id: "", photo: "", compare: "" };
  navigation.down(navigation.address({ ...elsewhere, about }));
});
on("find", "click", () => byId("file").click());
on("file", "change", ({ target }) => {
  lookFor(target.files[0]);
  target.value = "";
});
on("related", "click", ({ target, detail }) => {
  if (target.dataset.related && detail < 2) mergeRelated(page, target.dataset.related);
});
on("stop-merging", "click", () => {
  page.merging = null;
  page.draw();
});
for (const event of ["focusin", "pointerdown"]) {
  on("view", event, ({ target }) =>
    page.choose(target.closest("[data-id]")?.dataset.id ?? page.currentId),
  );
}
for (const event of ["keydown", "pointerdown", "wheel"]) {
  addEventListener(event, () => Object.assign(page, { isTouched: true }), { passive: true });
}
addEventListener("keydown", (event) => onKey(page, event));
addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.toggle("dropping", event.dataTransfer.types.includes("Files"));
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  lookFor(event.dataTransfer.files[0]);
});

navigation.start();
listen();
