// Each view fetches what it shows, and returns its heading, its content and the photos in it.
const AT_ONCE = 120;

async function api(path, options) {
  let response;
  try {
    response = await fetch(`/api/${path}`, options);
  } catch {
    throw new Error("The server does not answer. Is exempla serve still running?");
  }
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.detail ?? response.statusText);
}

const withPictures = (photo) => ({
  ...photo,
  thumbnail: `/api/photos/${photo.id}/thumbnail`,
  large: `/api/photos/${photo.id}/large`,
});

const verdictMark = ({ verdict }) =>
  verdict && element("span", { className: `verdict ${verdict}` }, verdict === "keep" ? "Kept" : "Rejected");

// What the keys act on.
function standingFor(photo, node) {
  node.dataset.id = photo.id;
  node.photo = photo;
  return node;
}

function card(group, href) {
  const photos = group.photos.map(withPictures);
  return element("li", {}, standingFor(photos[0], cardOf(photos, group.size, href, group.about, verdictMark(photos[0]))));
}

function markedTile(photo, at) {
  const made = standingFor(photo, tile(photo, address({ photo: at + 1 })));
  made.append(verdictMark(photo) || "");
  return made;
}

function take(photo, at) {
  const frame = standingFor(photo, element("a", { className: "frame", href: address({ photo: at + 1 }) }));
  const [small, large] = sharpening(photo.thumbnail, photo.large, photo.name, "lazy");
  frame.append(small, large, verdictMark(photo) || "", photo.badge && element("span", { className: "badge" }, photo.badge));
  const name = element("span", { className: "quiet", title: photo.files.join("\n") || photo.path }, photo.name);
  return element("figure", {}, frame, element("figcaption", {}, name, element("span", { className: "actions" }, ...actionButtons(photo))));
}

// A list that grows as its end comes near. `next` gets how many are shown, and makes some more.
async function growing(tag, className, next) {
  const content = element(tag, { className });
  const more = async () => {
    const made = await next(content.children.length);
    content.append(...made);
    return made.length;
  };
  await more();
  return { content, more };
}

const slices = (items, make) => (shown) => items.slice(shown, shown + AT_ONCE).map((item, at) => make(item, shown + at));
const leading = (photos, badge) => photos.map((photo, at) => withPictures(at || photos.length < 2 ? photo : { ...photo, badge: [badge, photo.badge].filter(Boolean).join(" · ") }));

const views = {
  async overview({ k, path }) {
    const ids = path ? path.split(".") : [];
    const found = await api(`overview?${new URLSearchParams([["k", k], ["draft", isDragging], ...ids.map((id) => ["path", id])])}`);
    const back = ids.length && address({ path: ids.slice(0, -1).join("."), photo: "" });
    const heading = counted(found.size, "photo");
    if (!found.groups.length) {
      const photos = leading(found.photos, found.is_set_aside ? "" : "Exemplar");
      const about = found.is_set_aside ? "Set aside. Keep one to make it a pick." : "Nearest first";
      return { heading, about, back, photos, ...(await growing("div", "tiles", slices(photos, markedTile))) };
    }
    const open = (group) => card(group, address({ path: [...ids, group.photos[0].id].join(".") }));
    const about = [counted(found.groups.length, "exemplar"), ...found.notes].join(" · ");
    return { heading, about, back, ...(await growing("ol", "cards", slices([...found.groups, found.set_aside].filter(Boolean), open))) };
  },

  async scenes({ strictness }) {
    let count = Infinity;
    const list = await growing("ol", "cards", async (shown) => {
      if (shown >= count) return [];
      const found = await api(`scenes?strictness=${strictness}&offset=${shown}&limit=${AT_ONCE}`);
      count = found.count;
      return found.scenes.map((scene) => card(scene, address({ view: "scene", id: scene.photos[0].id })));
    });
    return { heading: counted(count, "scene"), about: "Each led by its best shot", ...list };
  },

  async scene({ id, strictness }) {
    const found = await api(`photos/${id}/scene?strictness=${strictness}`);
    const photos = leading(found.photos, "Best shot");
    return {
      heading: counted(found.size, "take"),
      about: [`Scene ${found.number} of ${found.count}`, found.about].filter(Boolean).join(" · "),
      back: address({ view: "scenes", id: "", photo: "" }),
      previous: found.previous && address({ id: found.previous, photo: "" }),
      next: found.next && address({ id: found.next, photo: "" }),
      photos,
      related: found.related.map((photo) => tile(withPictures(photo), address({ id: photo.id, photo: "" }))),
      ...(await growing("div", "takes", slices(photos, take))),
    };
  },

  async like({ id }) {
    let found;
    if (id !== "dropped") {
      found = await api(`photos/${id}/matches`);
    } else if (dropped) {
      const body = new FormData();
      body.append("image", dropped);
      found = await api("search", { method: "POST", body });
    } else {
      return { content: message("Drop the photo again", "A dropped photo is not stored.") };
    }
    const photos = found.matches.map((match) => withPictures({ ...match, badge: `${match.confident ? "Match" : "Unsure"} ${match.score.toFixed(2)}` }));
    const sure = found.matches.filter((match) => match.confident).length;
    return {
      heading: id === "dropped" ? `Like ${dropped.name}` : "More like this",
      about: sure ? `${counted(sure, "photo")} of the same scene` : "No photo of the same scene. These come nearest.",
      back: address({ view: "", id: "", photo: "" }),
      photos,
      ...(await growing("div", "tiles", slices(photos, markedTile))),
    };
  },
};

function message(heading, text, ...more) {
  return element("div", { className: "message" }, element("h1", {}, heading), element("p", { className: "quiet" }, text), ...more);
}
