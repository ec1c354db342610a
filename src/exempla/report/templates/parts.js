// What the report and the served page share.
const byId = (id) => document.getElementById(id);

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

// One that fails to load gives way to whatever lies beneath it.
function picture(src, properties) {
  const image = element("img", { ...properties, src, draggable: false });
  image.addEventListener("error", () => image.remove());
  return image;
}

// The thumbnail shows at once, and the large picture takes its place when it has come.
function sharpening(thumbnail, large, alt, loading = "eager") {
  const small = thumbnail && picture(thumbnail, { alt, loading });
  const full = large && picture(large, { alt, loading });
  if (small && full) full.addEventListener("load", () => small.remove());
  return [small, full].filter(Boolean);
}

const fileList = (files = []) => element("ul", { className: "files quiet" }, ...files.map((file) => element("li", {}, file)));

// The scenes that may show the same thing, beside the one that is open.
const relatedScenes = (tiles) =>
  tiles.length ? element("aside", { className: "related" }, element("p", { className: "quiet" }, "May be the same scene"), ...tiles) : "";

function tile({ name, thumbnail, badge, files }, href) {
  return element(
    "a",
    { className: "frame", href, title: files?.join("\n") || name },
    thumbnail && picture(thumbnail, { alt: name, loading: "lazy" }),
    badge && element("span", { className: "badge" }, badge),
  );
}

// `photos` are the exemplar and a few more. A `mark` lies over the exemplar.
function cardOf(photos, size, href, about, mark) {
  const frames = photos.map((photo, at) =>
    element("span", { className: "frame" }, picture(photo.thumbnail, { alt: at ? "" : photo.name, loading: "lazy" }), !at && mark),
  );
  const caption = element("span", { className: "caption" }, element("b", {}, counted(size, "photo")), element("span", { className: "quiet" }, photos[0].name));
  return element("a", { className: "card", href }, ...frames, caption, about && element("span", { className: "about quiet" }, about));
}

function linkTo(link, address) {
  if (address) link.href = address;
  else link.removeAttribute("href");
}

// Calls `more` whenever the end comes near, for as long as it returns true.
let endWatcher = null;
function onNearing(end, more) {
  endWatcher?.disconnect();
  const watcher = new IntersectionObserver(
    async (entries) => {
      if (!entries.at(-1).isIntersecting) return;
      watcher.disconnect();
      if ((await more()) && watcher === endWatcher) watcher.observe(end);
    },
    { rootMargin: "1200px" },
  );
  (endWatcher = watcher).observe(end);
}

// One photo over the whole window. `step` and `leave` change the address, and that calls `show`.
function photoViewer(step, leave) {
  const dialog = byId("viewer");
  let swipeStart = 0;
  byId("previous-photo").addEventListener("click", () => step(-1));
  byId("next-photo").addEventListener("click", () => step(1));
  byId("close").addEventListener("click", leave);
  dialog.addEventListener("cancel", (event) => (event.preventDefault(), leave()));
  byId("stage").addEventListener("pointerdown", (event) => (swipeStart = event.clientX));
  byId("stage").addEventListener("pointerup", (event) => {
    if (Math.abs(event.clientX - swipeStart) > 50) step(event.clientX < swipeStart ? 1 : -1);
  });
  dialog.show = ({ name, thumbnail, large, files }, number, count) => {
    byId("stage").replaceChildren(...sharpening(thumbnail, large, name));
    byId("viewer-name").textContent = name;
    byId("viewer-files").replaceChildren(fileList(files));
    byId("viewer-place").textContent = `${number} of ${count}`;
    byId("previous-photo").disabled = number === 1;
    byId("next-photo").disabled = number === count;
    if (dialog.open) return;
    dialog.showModal();
    byId("close").focus();
  };
  return dialog;
}
