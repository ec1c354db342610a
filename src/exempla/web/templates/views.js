// Each view fetches a place, and returns its words, its links and its `items`. One that has a `total`
// gives as many of them as `ask.page` says. `ask.get` fetches for this place, and `ask.link` gives
// the address of a change to it.
import { counted, joined } from "../../report/templates/dom.js";
import { cardItem, copyItem, ledBy, photoOf, takeItem, tileItem } from "./items.js";

const reviewOf = ({ reviewed, count }) =>
  reviewed === count
    ? "All reviewed"
    : `${reviewed.toLocaleString("en")} of ${count.toLocaleString("en")} reviewed`;

const NO_MATCH = 422;
const NEAREST = 24;

const noMatch = (words, isSearching) =>
  `No photo matches “${words}”${isSearching() ? " so far" : ""}`;

const badged = (match) =>
  photoOf(match, `${match.confident ? "Match" : "Unsure"} ${match.score.toFixed(2)}`);

async function overview({ k, path, order, about: words }, { get, link, isDraft, isSearching }) {
  const ids = path ? path.split(".") : [];
  const query = { k, path: ids, order, about: words, draft: isDraft, early: true };
  const found = await get("overview", query).catch((error) => {
    if (!words || error.status !== NO_MATCH) throw error;
  });
  const all = words && link({ view: "found", path: "" });
  const up = ids.length ? link({ path: ids.slice(0, -1).join(".") }) : words && link({ about: "" });
  if (!found)
    return {
      heading: noMatch(words, isSearching),
      about: "",
      up,
      nearest: all,
      layout: "cards",
      items: [],
    };
  const heading = counted(found.size, "photo") + (words && ` about “${words}”`);
  if (!found.groups.length) {
    const items = ledBy("Exemplar", found.photos).map((photo) => tileItem(photo, link));
    return { heading, about: "Nearest first", up, layout: "tiles", items, isSticky: true };
  }
  const aside = found.set_aside && `${found.set_aside.toLocaleString("en")} set aside`;
  const about = joined(counted(found.groups.length, "exemplar"), aside, ...found.notes);
  const into = (group) => link({ path: [...ids, group.photos[0].id].join(".") });
  const items = found.groups.map((group) => cardItem(group, into(group), isDraft));
  return { heading, about, up, all, layout: "cards", items };
}

async function scenes({ strictness, order }, { get, link, page }) {
  const found = await get("scenes", { strictness, order, ...page });
  const into = (id) => link({ view: "scene", id });
  return {
    heading: counted(found.count, "scene"),
    about: joined("Each led by its best shot", reviewOf(found)),
    review: found.unreviewed && into(found.unreviewed),
    layout: "cards",
    items: found.scenes.map((group) => cardItem(group, into(group.photos[0].id))),
    total: found.count,
  };
}

async function scene({ id, strictness, order }, { get, link }) {
  const found = await get(`photos/${id}/scene`, { strictness, order });
  const other = (id) => id && link({ id });
  const place = `Scene ${found.number} of ${found.count}`;
  return {
    heading: counted(found.size, "take"),
    about: joined(place, found.is_reviewed && "✓ Reviewed", found.about, reviewOf(found)),
    up: link({ view: "scenes", id: "" }),
    previous: other(found.previous),
    next: other(found.next),
    unreviewed: other(found.unreviewed),
    isScene: true,
    related: found.related.map((photo) => ({ photo: photoOf(photo), href: other(photo.id) })),
    layout: "takes",
    items: ledBy("Best shot", found.photos).map((photo) => takeItem(photo, link)),
  };
}

async function like({ id, of }, { get, link, dropped }) {
  const query = { all_confident: true };
  const body = new FormData();
  if (id === "dropped" && !dropped) throw new Error("Drop the photo again. It was not stored.");
  if (id === "dropped") body.append("image", dropped.file);
  const found = await (id === "dropped"
    ? get("search", query, { method: "POST", body })
    : get(`photos/${id}/matches`, query));
  const asked = found.query ? photoOf(found.query) : dropped;
  return {
    heading: `Like ${asked.name}`,
    about: found.confident
      ? `${counted(found.confident, "photo")} of the same scene`
      : "No photo of the same scene. These come nearest.",
    query: asked,
    up: history.state?.from ?? link({ view: of, id: "" }),
    layout: "tiles",
    items: found.matches.map((match) => tileItem(badged(match), link)),
  };
}

async function allMatches({ about: words }, { get, link, page, isSearching }) {
  const query = { words, top: page.limit, offset: page.offset, early: true };
  const { matches, confident } = await get("find", query);
  const shown = confident ? matches.filter((match) => match.confident) : matches.slice(0, NEAREST);
  return {
    heading: confident
      ? `${counted(confident, "scene")} about “${words}”`
      : noMatch(words, isSearching),
    about: confident ? "The best match first" : "These come nearest.",
    up: link({ view: "overview" }),
    layout: "tiles even",
    items: shown.map((match) => tileItem(badged(match), link)),
    total: confident,
  };
}

async function picks({ of, k, strictness, about }, { get, link, page }) {
  const found = await get("picks", { of, k, strictness, about, ...page });
  return {
    heading: counted(found.count, "pick"),
    about: `From the ${about ? `search for “${about}”` : of}. The download holds these, with their RAW files and sidecars.`,
    layout: "tiles even",
    items: found.photos.map((photo) => tileItem(photoOf(photo), link)),
    total: found.count,
  };
}

async function duplicates(_, { get, link, page }) {
  const found = await get("duplicates", page);
  const itemsOf = (group) =>
    ledBy("Original", group.photos).map((photo) => ({
      ...copyItem(photo, link),
      day: joined(group.photos[0].name, group.about),
    }));
  return {
    heading: "Duplicates",
    about: `${found.about}. Exempla deletes nothing.`,
    layout: "copies",
    items: found.groups.flatMap(itemsOf),
    total: found.count,
    isSticky: true,
  };
}

async function aside(_, { get, link, page }) {
  const found = await get("set-aside", { ...page, early: true });
  return {
    heading: `${counted(found.count, "picture")} set aside`,
    about: "The overview leaves these out. Keep one to make it a pick.",
    layout: "tiles even",
    items: found.photos.map((photo) => tileItem(photoOf(photo), link)),
    total: found.count,
  };
}

export const VIEWS = { overview, scenes, scene, like, found: allMatches, picks, duplicates, aside };
