// The elements that the report and the served page are made of.
export const byId = (id) => document.getElementById(id);

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const joined = (...parts) => parts.filter(Boolean).join(" · ");

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const span = (className, ...children) => element("span", { className }, ...children);

// One that fails to load gives way to whatever lies beneath it.
export function picture(src, properties) {
  const image = element("img", { loading: "lazy", ...properties, src, draggable: false });
  image.addEventListener("error", () => image.remove());
  return image;
}

export function fileList(files = []) {
  const lines = files.map((file) => element("li", {}, file));
  return element("ul", { className: "files quiet" }, ...lines);
}

// The scenes that may show the same thing, beside the one that is open.
export function relatedScenes(tiles) {
  const title = element("p", { className: "quiet" }, "May be the same scene");
  return tiles.length ? element("aside", { className: "related" }, title, ...tiles) : "";
}

export function tile({ name, thumbnail, badge, files }, href) {
  return element(
    "a",
    { className: "frame", href, title: files?.join("\n") || name },
    thumbnail && picture(thumbnail, { alt: name }),
    badge && span("badge", badge),
  );
}

// `photos` are the exemplar and a few more.
export function card(photos, size, href, about) {
  const frames = photos.map((photo, at) =>
    span("frame", photo.thumbnail && picture(photo.thumbnail, { alt: at ? "" : photo.name })),
  );
  const count = element("b", {}, counted(size, "photo"));
  const caption = span("caption", count, span("quiet", photos[0].name));
  const below = about && span("about quiet", about);
  return element("a", { className: "card", href }, ...frames, caption, below);
}

export function linkTo(link, address) {
  if (address) link.href = address;
  else link.removeAttribute("href");
}

let endWatcher = null;

// Calls `more` whenever the end comes near, for as long as it returns true.
export function onNearing(end, more) {
  endWatcher?.disconnect();
  const watcher = new IntersectionObserver(
    async (entries) => {
      if (!entries.at(-1).isIntersecting) return;
      watcher.disconnect();
      if ((await more()) && watcher === endWatcher) watcher.observe(end);
    },
    { rootMargin: "1200px" },
  );
  endWatcher = watcher;
  watcher.observe(end);
}
