// The address holds the place: #3 is the third group, and #3/7 its seventh photo.
const TILES_AT_ONCE = 120;
const byId = (id) => document.getElementById(id);
const cards = document.querySelectorAll(".card");
const viewer = byId("viewer");
let group = null;
let photoNumber = 0;
let overviewScroll = 0;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// One that fails to load gives way to whatever lies beneath it.
function picture(src, properties) {
  const image = element("img", { ...properties, src, draggable: false });
  image.addEventListener("error", () => image.remove());
  return image;
}

function linkTo(link, address) {
  if (address) link.href = address;
  else link.removeAttribute("href");
}

function readGroup(number) {
  const { size, tiles } = JSON.parse(byId(`group-${number}`).textContent);
  const onCard = cards[number - 1].querySelectorAll(".frame");
  const photos = tiles.map(([name, thumbnail, original, badge], at) => ({
    name,
    original,
    badge: at ? badge : "Exemplar",
    thumbnail: thumbnail || onCard[at]?.querySelector("img")?.src || original,
  }));
  return { number, size, photos };
}

function addTiles(count) {
  const tiles = byId("tiles");
  for (let at = tiles.children.length; at < Math.min(count, group.photos.length); at++) {
    const { name, thumbnail, badge } = group.photos[at];
    const tile = element("a", { className: "frame", href: `#${group.number}/${at + 1}`, title: name });
    if (thumbnail) tile.append(picture(thumbnail, { alt: name, loading: "lazy" }));
    if (badge) tile.append(element("span", { className: "badge" }, badge));
    tiles.append(tile);
  }
}

const nearEnd = new IntersectionObserver(
  (entries) => {
    const shown = byId("tiles").children.length;
    if (!entries.at(-1).isIntersecting || !group || shown === group.photos.length) return;
    addTiles(shown + TILES_AT_ONCE);
    watchEnd(); // A tall window may still have room.
  },
  { rootMargin: "1200px" },
);

function watchEnd() {
  nearEnd.disconnect();
  nearEnd.observe(byId("rest"));
}

function showGroup(number) {
  if (number === (group?.number ?? 0)) return;
  const before = group;
  if (!before) overviewScroll = scrollY;
  group = number ? readGroup(number) : null;
  byId("overview").hidden = Boolean(group);
  byId("group").hidden = !group;
  byId("tiles").replaceChildren();
  if (!group) {
    scrollTo(0, overviewScroll);
    cards[before.number - 1].focus();
    return;
  }
  const leftOut = group.size - group.photos.length;
  byId("group-size").textContent = cards[number - 1].querySelector("b").textContent;
  byId("group-place").textContent = `Group ${number} of ${cards.length} · nearest first`;
  byId("rest").textContent = leftOut ? `${leftOut.toLocaleString("en")} more did not fit in this file.` : "";
  linkTo(byId("previous-group"), number > 1 && `#${number - 1}`);
  linkTo(byId("next-group"), number < cards.length && `#${number + 1}`);
  addTiles(TILES_AT_ONCE);
  scrollTo(0, 0);
  byId("group-size").focus();
  watchEnd();
}

function showPhoto(number) {
  const before = photoNumber;
  photoNumber = number;
  if (!number) {
    viewer.close();
    if (before) byId("tiles").children[before - 1]?.focus();
    return;
  }
  const { name, thumbnail, original } = group.photos[number - 1];
  const small = thumbnail ? [picture(thumbnail, { alt: name })] : [];
  byId("stage").replaceChildren(...small);
  // A page from a server may not read local files.
  const file = location.protocol === "file:" && original;
  if (file) {
    const full = picture(file, { alt: name });
    full.addEventListener("load", () => small[0]?.remove());
    byId("stage").append(full);
  }
  linkTo(byId("original"), file);
  byId("original").hidden = !file;
  byId("viewer-name").textContent = name;
  byId("viewer-place").textContent = `${number} of ${group.size}`;
  byId("previous-photo").disabled = number === 1;
  byId("next-photo").disabled = number === group.photos.length;
  if (viewer.open) return;
  viewer.showModal();
  byId("close").focus();
}

function followAddress() {
  const [number, photo] = location.hash.slice(1).split("/").map(Number);
  showGroup(cards[number - 1] ? number : 0);
  showPhoto(group?.photos[photo - 1] ? photo : 0);
}

function step(by) {
  if (group.photos[photoNumber + by - 1]) location.replace(`#${group.number}/${photoNumber + by}`);
}

function closeViewer(event) {
  event.preventDefault();
  location.replace(`#${group.number}`);
}

byId("previous-photo").addEventListener("click", () => step(-1));
byId("next-photo").addEventListener("click", () => step(1));
byId("close").addEventListener("click", closeViewer);
viewer.addEventListener("cancel", closeViewer);

let swipeStart = 0;
byId("stage").addEventListener("pointerdown", (event) => (swipeStart = event.clientX));
byId("stage").addEventListener("pointerup", (event) => {
  if (Math.abs(event.clientX - swipeStart) > 50) step(event.clientX < swipeStart ? 1 : -1);
});

addEventListener("keydown", (event) => {
  if (!group || event.altKey || event.ctrlKey || event.metaKey) return;
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (viewer.open) {
    if (by) step(by);
  } else if (by) {
    byId(by < 0 ? "previous-group" : "next-group").click();
  } else if (event.key === "Escape") {
    location.hash = "";
  }
});

history.scrollRestoration = "manual";
addEventListener("hashchange", followAddress);
addEventListener("DOMContentLoaded", followAddress);
