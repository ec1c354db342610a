// What lies around the photos: the tabs, the sliders, the bar, and messages.
import { byId, counted, element, linkTo, picture, span } from "../../report/templates/dom.js";
import { api } from "./api.js";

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
export function waitingMessage({ state, error, activity, done, total }) {
  if (state === "failed") return message("There is nothing to show", error);
  if (state === "empty") {
    const docs = element("a", { className: "button", href: "/docs" }, "See the API");
    return message("No photos here", "To browse a folder, start with: exempla serve FOLDER", docs);
  }
  const bar = element("progress", {
    ariaLabel: "Progress",
    ...(total && { max: total, value: done }),
  });
  const heading = state === "finding scenes" ? "Finding scenes" : "Reading your photos";
  return message(heading, activity || "Starting", bar);
}

export function drawControls(navigation) {
  const { view, of, k, strictness, order } = navigation.place;
  for (const tab of document.querySelectorAll("nav a")) {
    const own = tab.dataset.view;
    const source = own === "overview" || own === "scenes" ? own : of;
    tab.href = navigation.address({
      view: own,
      of: source,
      path: "",
      id: "",
      photo: "",
      compare: "",
    });
    tab.ariaCurrent = own === (view === "scene" ? "scenes" : view) ? "page" : null;
  }
  const hasDial = ["overview", "scenes", "scene", "picks"].includes(view);
  byId("k-dial").hidden = !hasDial || of !== "overview";
  byId("strictness-dial").hidden = !hasDial || of !== "scenes";
  byId("k").value = byId("k-value").value = k;
  byId("strictness").value = strictness;
  byId("strictness-value").value = Number(strictness).toFixed(2);
  byId("by-day").hidden = view !== "overview" && view !== "scenes";
  byId("by-day").ariaPressed = order === "time";
  byId("download").href = `/api/picks.zip?${new URLSearchParams({ of, k, strictness })}`;
}

export function drawBar({ heading, about, query, up, previous, next, review, isScene } = {}) {
  byId("bar").hidden = !heading;
  byId("heading").textContent = heading;
  byId("about").textContent = about;
  byId("query").replaceChildren(query ? picture(query.thumbnail, { alt: query.name }) : "");
  byId("query").hidden = !query;
  const links = { back: up, review, "previous-group": previous, "next-group": next };
  for (const [id, href] of Object.entries(links)) {
    linkTo(byId(id), href);
    byId(id).hidden = id.endsWith("group") ? !isScene : !href;
  }
  byId("accept").hidden = byId("open-compare").hidden = !isScene;
}

export function drawHealth({ state, title, photos, unread, skipped }) {
  byId("title").textContent = title || "Photos";
  document.title = `${title || "Photos"} · Exempla`;
  byId("reading").textContent = unread
    ? `${counted(photos, "photo")} read, ${unread.toLocaleString("en")} to go`
    : "";
  byId("download").hidden = !photos || state === "indexing";
  for (const id of ["undo", "redo", "find"]) byId(id).disabled = !photos;
  byId("skipped").hidden = !skipped;
  byId("skipped").firstChild.textContent = `${counted(skipped, "file")} skipped`;
}

byId("skipped").addEventListener("toggle", async ({ target }) => {
  if (!target.open) return;
  const files = await api("skipped", { early: true }).catch((error) => toast(error.message));
  const line = ({ name, reason }) => element("li", {}, `${name} `, span("quiet", reason));
  target.lastChild.replaceChildren(...(files ?? []).map(line));
});
