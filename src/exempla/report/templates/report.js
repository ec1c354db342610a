// The address holds the place: #3 is the third group, and #3/7 its seventh photo.
const TILES_AT_ONCE = 120;
const cards = document.querySelectorAll(".card");
const { kind } = document.body.dataset;
const viewer = photoViewer(step, () => location.replace(`#${group.number}`));
let group = null;
let photoNumber = 0;
let overviewScroll = 0;

function readGroup(number) {
  const { leftOut, tiles, about, related } = JSON.parse(byId(`group-${number}`).textContent);
  const onCard = cards[number - 1].querySelectorAll(".frame");
  const photos = tiles.map(([name, thumbnail, original, badge, files], at) => ({
    name,
    badge,
    files,
    thumbnail: thumbnail || onCard[at]?.querySelector("img")?.src || original,
    // A page from a server may not read local files.
    large: location.protocol === "file:" && original,
  }));
  return { number, leftOut, photos, about, related };
}

const withFiles = (made, { files }) => (kind === "duplicates" ? element("figure", {}, made, fileList(files)) : made);

function relatedTile(number) {
  const card = cards[number - 1];
  return tile({ name: card.querySelector(".caption .quiet").textContent, thumbnail: card.querySelector("img")?.src }, `#${number}`);
}

function addTiles() {
  const shown = byId("tiles").children.length;
  const more = group?.photos.slice(shown, shown + TILES_AT_ONCE) ?? [];
  byId("tiles").append(...more.map((photo, at) => withFiles(tile(photo, `#${group.number}/${shown + at + 1}`), photo)));
  return more.length;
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
  const { leftOut } = group;
  byId("related").replaceChildren(relatedScenes(group.related.map(relatedTile)));
  const place = { summary: `Group ${number} of ${cards.length} · nearest first`, scenes: `Scene ${number} of ${cards.length}` };
  const heading = kind === "matches" ? byId("overview").querySelector("h1") : cards[number - 1].querySelector("b");
  byId("group-size").textContent = heading.textContent;
  byId("group-place").textContent = [place[kind], group.about].filter(Boolean).join(" · ");
  byId("rest").textContent = leftOut ? `${leftOut.toLocaleString("en")} more did not fit in this file.` : "";
  linkTo(byId("previous-group"), number > 1 && `#${number - 1}`);
  linkTo(byId("next-group"), number < cards.length && `#${number + 1}`);
  addTiles();
  scrollTo(0, 0);
  byId("group-size").focus();
  onNearing(byId("rest"), addTiles);
}

function showPhoto(number) {
  const before = photoNumber;
  photoNumber = number;
  if (!number) {
    viewer.close();
    if (before) byId("tiles").querySelectorAll("a")[before - 1]?.focus();
    return;
  }
  const photo = group.photos[number - 1];
  linkTo(byId("original"), photo.large);
  byId("original").hidden = !photo.large;
  viewer.show(photo, number, group.photos.length);
}

function followAddress() {
  const [number, photo] = location.hash.slice(1).split("/").map(Number);
  showGroup(kind === "matches" ? 1 : cards[number - 1] ? number : 0);
  showPhoto(group?.photos[photo - 1] ? photo : 0);
}

function step(by) {
  if (group.photos[photoNumber + by - 1]) location.replace(`#${group.number}/${photoNumber + by}`);
}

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
