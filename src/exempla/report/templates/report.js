import {
  byId,
  card,
  counted,
  element,
  fileList,
  joined,
  linkTo,
  onNearing,
  relatedScenes,
  tile,
} from "./dom.js";
import { Navigation } from "./navigation.js";
import { Viewer } from "./viewer.js";

const TILES_AT_ONCE = 120;
const { kind } = document.body.dataset;
const cards = document.querySelectorAll(".card");
const groupCount = document.querySelectorAll(".card:not(.aside)").length;
const navigation = new Navigation({ defaults: { group: "", part: "", photo: "" }, show, remember });
const viewer = new Viewer(step, () => navigation.up(navigation.address({ photo: "" })));
let shown = null;

// A group's tiles are in its <noscript>, which with scripts is text, and so costs nothing until now.
function readGroup(number) {
  const source = cards[number - 1].nextElementSibling;
  const { onCard, ...group } = JSON.parse(source.dataset.group);
  const frames = cards[number - 1].querySelectorAll(".frame");
  const { content } = element("template", { innerHTML: source.textContent });
  const photos = [...content.querySelectorAll("a")].map((link, at) => {
    // A page from a server may not read local files.
    const original = (location.protocol === "file:" && link.getAttribute("href")) || "";
    const image = link.querySelector("img") ?? frames[onCard.indexOf(at)]?.querySelector("img");
    return {
      id: `${at + 1}`,
      name: link.title,
      badge: link.textContent,
      files: link.dataset.files?.split("\n"),
      thumbnail: image?.getAttribute("src"),
      original,
      large: "unfit" in link.dataset ? "" : original,
      whyNotLarge: original ? "A browser cannot show this file as it is." : "The file is not here.",
    };
  });
  return { ...group, photos };
}

// A group that has parts shows their cards, and each part shows its photos.
function groupView(number, partNumber) {
  const { leftOut, photos, about, related, parts } = readGroup(number);
  const pick = (places) => places.map((at) => photos[at]);
  const beside = (name, at, count) => (by) =>
    at + by >= 1 && at + by <= count && navigation.address({ photo: "", [name]: at + by });
  if (parts[partNumber - 1]) {
    const [size, , places] = parts[partNumber - 1];
    return {
      title: counted(size, "photo"),
      about: `Group ${number}.${partNumber} · nearest first`,
      photos: pick(places),
      up: `#group=${number}`,
      beside: beside("part", partNumber, parts.length),
    };
  }
  const order = parts.length ? counted(parts.length, "exemplar") : "nearest first";
  const place = {
    summary: `Group ${number} · ${order}`,
    scenes: `Scene ${number} of ${groupCount}`,
    found: `Result ${number} of ${groupCount}`,
  };
  const heading = document.querySelector(".masthead h1");
  return {
    title: (kind === "matches" ? heading : cards[number - 1].querySelector("b")).textContent,
    about: joined(number > groupCount ? "Set aside" : place[kind], about),
    photos: parts.length ? [] : photos,
    parts: parts.map(([size, some], at) =>
      card(pick(some), size, `#group=${number}&part=${at + 1}`),
    ),
    related,
    leftOut,
    up: "#",
    beside: beside("group", number, cards.length),
  };
}

function relatedTile(number) {
  const name = cards[number - 1].querySelector(".caption .quiet").textContent;
  const made = tile(
    { name, thumbnail: cards[number - 1].querySelector("img")?.src },
    `#group=${number}`,
  );
  made.dataset.way = "across";
  return made;
}

function addTiles() {
  const from = byId("tiles").children.length;
  const tiles = shown.photos.slice(from, from + TILES_AT_ONCE).map((photo) => {
    const made = tile(photo, navigation.address({ photo: photo.id }));
    return ["duplicates", "audit"].includes(kind)
      ? element("figure", {}, made, fileList(photo.files))
      : made;
  });
  byId("tiles").append(...tiles);
  return tiles.length;
}

function drawGroup({ title, about, parts = [], related = [], leftOut, up, beside }) {
  byId("group-size").textContent = title;
  byId("group-place").textContent = about;
  byId("related").replaceChildren(relatedScenes(related.map(relatedTile)));
  byId("parts").replaceChildren(...parts.map((part) => element("li", {}, part)));
  byId("rest").textContent = leftOut
    ? `${counted(leftOut, "photo")} did not fit in this file.`
    : "";
  linkTo(byId("back"), up);
  linkTo(byId("previous-group"), beside(-1));
  linkTo(byId("next-group"), beside(1));
  addTiles();
}

const focusOn = (address, options) =>
  document
    .querySelector(`main:not([hidden]) :is(.card, .frame)[href="${address}"]`)
    ?.focus(options);

function show() {
  const { group, part, photo } = navigation.place;
  const key = navigation.address({ photo: "" });
  const number = kind === "matches" ? 1 : Number(group);
  const before = shown;
  if (key !== before?.key) {
    const isGroup = Boolean(cards[number - 1]);
    shown = { key, photos: [], ...(isGroup && groupView(number, Number(part))) };
    byId("overview").hidden = isGroup;
    byId("group").hidden = !isGroup;
    byId("tiles").replaceChildren();
    if (isGroup) drawGroup(shown);
    const { scroll = 0, count = 0 } = navigation.recall(key);
    while (byId("tiles").children.length < count && addTiles());
    viewer.close();
    if (isGroup) byId("group-size").focus();
    if (before) focusOn(before.key, { preventScroll: true });
    scrollTo(0, scroll);
    onNearing(byId("rest"), addTiles);
  }
  const at = shown.photos.findIndex(({ id }) => id === photo);
  if (at >= 0) {
    linkTo(byId("original"), shown.photos[at].original);
    byId("original").hidden = !shown.photos[at].original;
    viewer.show(shown.photos[at], at + 1, shown.photos.length);
    shown.viewed = navigation.address();
  } else if (viewer.isOpen) {
    viewer.close();
    focusOn(shown.viewed);
  }
}

function remember() {
  return shown && { key: shown.key, scroll: scrollY, count: byId("tiles").children.length };
}

function step(by) {
  const next = shown.photos[shown.photos.findIndex(({ id }) => id === navigation.place.photo) + by];
  if (next) navigation.across(navigation.address({ photo: next.id }));
}

addEventListener("keydown", (event) => {
  if (!shown.up || event.altKey || event.ctrlKey || event.metaKey) return;
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (viewer.isOpen) {
    if (by) step(by);
    if (event.key === "z") viewer.pane.toggleZoom();
  } else if (by) {
    byId(by < 0 ? "previous-group" : "next-group").click();
  } else if (event.key === "Escape") {
    navigation.up(shown.up);
  }
});

navigation.start();
