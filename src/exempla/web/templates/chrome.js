// What lies around the photos: the tabs, the sliders, the bar, and messages.
import { byId, counted, element, linkTo, picture, span } from "../../report/templates/dom.js";
import { addressOf, api } from "./api.js";

const TOAST_MILLISECONDS = 6000;
let toastTimer = 0;

export function toast(text) {
  // An open dialog would cover it.
  (document.querySelector("#viewer[open], #compare[open]") ?? document.body).append(byId("toast"));
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), TOAST_MILLISECONDS);
}

export function message(heading, text, ...more) {
  const words = [element("h1", {}, heading), element("p", { className: "quiet" }, text)];
  return element("div", { className: "message" }, ...words, ...more);
}

// What stands in for a view that the server cannot give yet.
export function waitingMessage({ state, error, activity, done, total, words }) {
  if (state === "failed") return message("There is nothing to show", error);
  if (state === "empty") {
    const docs = element("a", { className: "button", href: "/docs" }, "See the API");
    return message("No photos here", "To browse a folder, start with: exempla serve FOLDER", docs);
  }
  const bar = element("progress", {
    ariaLabel: "Progress",
    ...(total && { max: total, value: done }),
  });
  if (state === "ready")
    return message("Searching", words.activity, element("progress", { ariaLabel: "Progress" }));
  const heading = state === "finding scenes" ? "Finding scenes" : "Reading your photos";
  return message(heading, activity || "Starting", bar);
}

export function downloadMessage(size, onclick) {
  const text = `It needs a model of ${size}, which is downloaded once, from Hugging Face. Your photos and words stay on this computer.`;
  const agree = element("button", { className: "button primary", onclick }, `Download ${size}`);
  return message("Search by words", text, agree);
}

export function drawControls(navigation) {
  const { view, of, k, strictness, order, about } = navigation.place;
  for (const tab of document.querySelectorAll("nav a")) {
    const own = tab.dataset.view;
    const source = own === "overview" || own === "scenes" ? own : of;
    tab.href = navigation.address({
      view: own,
      of: source,
      about: own === "picks" || (own === "overview" && view === "picks") ? about : "",
      path: "",
      id: "",
      photo: "",
      compare: "",
    });
    tab.ariaCurrent =
      own === ({ scene: "scenes", found: "overview" }[view] ?? view) ? "page" : null;
  }
  const hasDial = ["overview", "scenes", "scene", "picks"].includes(view);
  byId("k-dial").hidden = !hasDial || of !== "overview";
  byId("strictness-dial").hidden = !hasDial || of !== "scenes";
  byId("k").value = byId("k-value").value = k;
  byId("strictness").value = strictness;
  byId("strictness-value").value = Number(strictness).toFixed(2);
  byId("by-day").hidden = view !== "overview" && view !== "scenes";
  byId("by-day").ariaPressed = order === "time";
  byId("download").href = addressOf("picks.zip", { of, k, strictness, about });
  if (document.activeElement !== byId("words")) byId("words").value = about;
}

export function drawBar({
  heading,
  about,
  query,
  up,
  previous,
  next,
  review,
  all,
  nearest,
  isScene,
} = {}) {
  byId("bar").hidden = !heading;
  byId("heading").textContent = heading;
  byId("about").textContent = about;
  byId("query").replaceChildren(query ? picture(query.thumbnail, { alt: query.name }) : "");
  byId("query").hidden = !query;
  const links = {
    back: up,
    review,
    "all-matches": all,
    nearest,
    "previous-group": previous,
    "next-group": next,
  };
  for (const [id, href] of Object.entries(links)) {
    linkTo(byId(id), href);
    byId(id).hidden = id.endsWith("group") ? !isScene : !href;
  }
  byId("accept").hidden = byId("open-compare").hidden = !isScene;
}

export function drawHealth({ state, title, photos, unread, skipped, words }) {
  byId("title").textContent = title || "Photos";
  document.title = `${title || "Photos"} · Exempla`;
  const [done, verb, left] = unread
    ? [photos, "read", unread]
    : [words?.searched, "searched", words?.waiting];
  byId("reading").textContent = left
    ? `${counted(done, "photo")} ${verb}, ${left.toLocaleString("en")} to go`
    : "";
  byId("download").hidden = !photos || state === "indexing";
  for (const id of ["undo", "redo", "find", "words"]) byId(id).disabled = !photos;
  byId("skipped").hidden = !skipped;
  byId("skipped").firstChild.textContent = `${counted(skipped, "file")} skipped`;
}

byId("skipped").addEventListener("toggle", async ({ target }) => {
  if (!target.open) return;
  const files = await api("skipped", { early: true }).catch((error) => toast(error.message));
  const line = ({ name, reason }) => element("li", {}, `${name} `, span("quiet", reason));
  target.lastChild.replaceChildren(...(files ?? []).map(line));
});
