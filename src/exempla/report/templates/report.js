// The address holds the place: #3 is the third group, #3.2 its second part, and #3/7 its seventh photo.
const TILES_AT_ONCE = 120;
const cards = document.querySelectorAll(".card");
const groupCount = document.querySelectorAll(".card:not(.aside)").length;
const { kind } = document.body.dataset;
const viewer = photoViewer(step, () => location.replace(`#${group.address}`));
let group = null;
let photoNumber = 0;
let overviewScroll = 0;

// A group that has parts shows their cards, and each part shows its photos.
function readGroup(number, partNumber) {
  const { leftOut, tiles, about, related, onCard, parts } = JSON.parse(byId(`group-${number}`).textContent);
  const frames = cards[number - 1].querySelectorAll(".frame");
  const photos = tiles.map(([name, thumbnail, original, badge, files], at) => ({
    name,
    badge,
    files,
    thumbnail: thumbnail || frames[onCard.indexOf(at)]?.querySelector("img")?.src || original,
    // A page from a server may not read local files.
    large: location.protocol === "file:" && original,
  }));
  const [size, , places] = parts[partNumber - 1] ?? [];
  const pick = (some) => some.map((at) => photos[at]);
  if (places) {
    const title = counted(size, "photo");
    const row = { up: number, at: partNumber, count: parts.length };
    return { ...row, number, address: `${number}.${partNumber}`, title, photos: pick(places), related, partCards: [] };
  }
  const partCards = parts.map(([size, shown], at) => element("li", {}, cardOf(pick(shown), size, `#${number}.${at + 1}`)));
  const title = (kind === "matches" ? byId("overview").querySelector("h1") : cards[number - 1].querySelector("b")).textContent;
  const row = { up: "", at: number, count: cards.length };
  return { ...row, number, address: `${number}`, title, photos: parts.length ? [] : photos, related, partCards, leftOut, about };
}

const withFiles = (made, { files }) => (kind === "duplicates" ? element("figure", {}, made, fileList(files)) : made);

function relatedTile(number) {
  const card = cards[number - 1];
  return tile({ name: card.querySelector(".caption .quiet").textContent, thumbnail: card.querySelector("img")?.src }, `#${number}`);
}

function addTiles() {
  const shown = byId("tiles").children.length;
  const more = group?.photos.slice(shown, shown + TILES_AT_ONCE) ?? [];
  byId("tiles").append(...more.map((photo, at) => withFiles(tile(photo, `#${group.address}/${shown + at + 1}`), photo)));
  return more.length;
}

function showGroup(number, partNumber) {
  if ([number, partNumber].filter(Boolean).join(".") === (group?.address ?? "")) return;
  const before = group;
  if (!before) overviewScroll = scrollY;
  group = number ? readGroup(number, partNumber) : null;
  byId("overview").hidden = Boolean(group);
  byId("group").hidden = !group;
  byId("tiles").replaceChildren();
  if (!group) {
    scrollTo(0, overviewScroll);
    cards[before.number - 1].focus();
    return;
  }
  const { leftOut, up, at, count, partCards } = group;
  byId("parts").replaceChildren(...partCards);
  byId("related").replaceChildren(relatedScenes(group.related.map(relatedTile)));
  const place = { summary: `Group ${group.address} · ${partCards.length ? counted(partCards.length, "exemplar") : "nearest first"}`, scenes: `Scene ${number} of ${groupCount}` };
  byId("group-size").textContent = group.title;
  byId("group-place").textContent = [number > groupCount ? "Set aside" : place[kind], group.about].filter(Boolean).join(" · ");
  byId("rest").textContent = leftOut ? `${leftOut.toLocaleString("en")} more did not fit in this file.` : "";
  const beside = (by) => `#${[up, at + by].filter(Boolean).join(".")}`;
  linkTo(byId("back"), `#${up}`);
  linkTo(byId("previous-group"), at > 1 && beside(-1));
  linkTo(byId("next-group"), at < count && beside(1));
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
  const [address, photo] = location.hash.slice(1).split("/");
  const [number, partNumber] = address.split(".").map(Number);
  showGroup(kind === "matches" ? 1 : cards[number - 1] ? number : 0, cards[number - 1] && partNumber);
  showPhoto(group?.photos[photo - 1] ? Number(photo) : 0);
}

function step(by) {
  if (group.photos[photoNumber + by - 1]) location.replace(`#${group.address}/${photoNumber + by}`);
}

addEventListener("keydown", (event) => {
  if (!group || event.altKey || event.ctrlKey || event.metaKey) return;
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (viewer.open) {
    if (by) step(by);
  } else if (by) {
    byId(by < 0 ? "previous-group" : "next-group").click();
  } else if (event.key === "Escape") {
    location.hash = group.up;
  }
});

history.scrollRestoration = "manual";
addEventListener("hashchange", followAddress);
addEventListener("DOMContentLoaded", followAddress);
