// The address holds the place, and each history entry how far down it was.
const DEFAULTS = { view: "overview", k: "20", strictness: "0.5", path: "", id: "", photo: "" };
const viewer = photoViewer(step, () => location.replace(address({ photo: "" })));
let shown = {};
let turn = 0;
let health = null;
let dropped = null;
let isDragging = false; // The slider, which meanwhile shows quick drafts.

function place() {
  const found = { ...DEFAULTS, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
  if (!Object.hasOwn(views, found.view)) found.view = DEFAULTS.view;
  if (!/^(\w+)?$/.test(found.id)) found.id = "";
  return found;
}

function address(changes) {
  const entries = Object.entries({ ...place(), ...changes });
  return `#${new URLSearchParams(entries.filter(([name, value]) => value !== "" && String(value) !== DEFAULTS[name]))}`;
}

function step(by) {
  const photo = Number(place().photo) + by;
  if (shown.photos[photo - 1]) location.replace(address({ photo }));
}

function showControls({ view, k, strictness }) {
  const inScenes = view.startsWith("scene");
  const top = { path: "", id: "", photo: "" };
  byId("to-overview").href = address({ ...top, view: "" });
  byId("to-scenes").href = address({ ...top, view: "scenes" });
  byId("to-overview").ariaCurrent = view === "overview" ? "page" : null;
  byId("to-scenes").ariaCurrent = inScenes ? "page" : null;
  byId("k-dial").hidden = view !== "overview";
  byId("strictness-dial").hidden = !inScenes;
  byId("k").value = byId("k-value").value = k;
  byId("strictness").value = strictness;
  byId("strictness-value").value = Number(strictness).toFixed(2);
  byId("undo").disabled = byId("find").disabled = !health?.photos;
  linkTo(byId("download"), health?.photos && `/api/picks.zip?${new URLSearchParams({ of: inScenes ? "scenes" : "overview", k, strictness })}`);
}

function showPhoto() {
  const number = Number(place().photo);
  const photo = shown.photos?.[number - 1];
  if (photo) {
    byId("viewer-actions").replaceChildren(...actionButtons(photo));
    viewer.show(photo, number, shown.photos.length);
    if (!viewer.contains(document.activeElement)) byId("close").focus();
    viewer.lastId = photo.id;
  } else if (viewer.open) {
    viewer.close();
    nodeOf(viewer.lastId)?.focus();
  }
}

const nodeOf = (id) => id && byId("view").querySelector(`[data-id="${id}"]`);

// What to show in place of a view that the server cannot give yet.
async function waiting(view) {
  if (health?.state !== "ready") health = await api("health");
  if (health.photos) {
    byId("title").textContent = health.title;
    document.title = `${health.title} · Exempla`;
    byId("skipped").hidden = !health.skipped;
    byId("skipped").firstChild.textContent = `${counted(health.skipped, "file")} skipped`;
  }
  if (health.state === "ready" || (health.photos && !view.startsWith("scene"))) return null;
  if (health.state === "failed") return { content: message("There is nothing to show", health.error) };
  if (health.state === "empty") {
    const docs = element("a", { className: "button", href: "/docs" }, "See the API");
    return { content: message("No photos here", "To browse a folder, start with: exempla serve FOLDER", docs) };
  }
  const bar = element("progress", { ariaLabel: "Progress", ...(health.total && { max: health.total, value: health.done }) });
  return { content: message(health.photos ? "Finding scenes" : "Reading your photos", health.activity || "Starting", bar), again: true };
}

// Draws the place. `memory` says how many items to load, where to scroll, and what to focus.
async function draw(memory) {
  const here = place();
  const mine = ++turn;
  showControls(here);
  byId("view").ariaBusy = String(!shown.again);
  let next;
  try {
    next = (await waiting(here.view)) ?? (await views[here.view](here));
    while (next.content.children.length < memory.count && (await next.more?.()));
  } catch (error) {
    const retry = element("button", { className: "button", onclick: () => ((health = null), draw(memory)) }, "Try again");
    next = { content: message("That did not work", error.message, retry) };
  }
  if (mine !== turn) return;
  if (memory.isRefresh) memory = { ...memoryOfPlace(), isRefresh: true }; // The user may have moved on.
  shown = { ...next, key: address({ photo: "" }) };
  showControls(here);
  byId("view").ariaBusy = "false";
  byId("view").replaceChildren(relatedScenes(next.related ?? []), next.content);
  byId("bar").hidden = !next.heading;
  byId("heading").textContent = next.heading ?? "";
  byId("about").textContent = next.about ?? "";
  for (const [id, href] of [["back", next.back], ["previous-group", next.previous], ["next-group", next.next]]) {
    linkTo(byId(id), href);
    byId(id).hidden = id === "back" ? !href : here.view !== "scene";
  }
  scrollTo(0, memory.scroll ?? 0);
  if (document.activeElement.type !== "range") {
    const nodes = byId("view").querySelectorAll("[data-id]");
    (nodeOf(memory.id) || nodes[Math.min(memory.at, nodes.length - 1)] || byId("heading")).focus({ preventScroll: !memory.isRefresh || !memory.id });
  }
  markMerging();
  showPhoto();
  onNearing(byId("rest"), () => next.more?.().catch((error) => toast(error.message)));
  if (next.again) setTimeout(() => mine === turn && draw(memory), 400);
}

function memoryOfPlace() {
  const node = currentNode();
  const at = node ? [...byId("view").querySelectorAll("[data-id]")].indexOf(node) : undefined;
  return { count: shown.content?.children.length, scroll: scrollY, id: node?.dataset.id, at };
}

function remember() {
  if (shown.heading && shown.key === address({ photo: "" })) history.replaceState(memoryOfPlace(), "");
}

const refresh = () => draw({ ...memoryOfPlace(), isRefresh: true });

// One request at a time, so that a dragged slider shows its latest value as soon as it can.
let sliding = Promise.resolve();
function slide(changes) {
  history.replaceState(null, "", address(changes));
  showControls(place());
  sliding = sliding.then(() => shown.key !== address({ photo: "" }) && draw({}));
}

function lookFor(file) {
  if (!file || !health?.photos) return;
  dropped = file;
  shown.key = null;
  history.pushState(null, "", address({ view: "like", id: "dropped", photo: "" }));
  draw({});
}

byId("k").addEventListener("input", ({ target }) => {
  isDragging = true;
  slide({ k: target.value, path: "" });
});
// "change" alone would not do, as it stays away if the slider ends where it began.
for (const ending of ["change", "pointerup", "blur"]) {
  byId("k").addEventListener(ending, () => {
    if (!isDragging) return;
    isDragging = false;
    sliding = sliding.then(() => place().view === "overview" && draw({}));
  });
}
byId("strictness").addEventListener("input", ({ target }) => slide({ strictness: target.value }));
byId("undo").addEventListener("click", () => inTurn(undo));
byId("keys").addEventListener("click", () => byId("help").showModal());
byId("find").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", ({ target }) => (lookFor(target.files[0]), (target.value = "")));
byId("skipped").addEventListener("toggle", async ({ target }) => {
  const files = target.open ? await api("skipped") : [];
  target.lastChild.replaceChildren(...files.map(({ name, reason }) => element("li", {}, `${name} `, element("span", { className: "quiet" }, reason))));
});
addEventListener("dragover", (event) => (event.preventDefault(), document.body.classList.toggle("dropping", event.dataTransfer.types.includes("Files"))));
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  lookFor(event.dataTransfer.files[0]);
});
addEventListener("click", remember, { capture: true });
addEventListener("scrollend", remember);
addEventListener("hashchange", () => (shown.key === address({ photo: "" }) ? showPhoto() : draw(history.state ?? {})));
history.scrollRestoration = "manual";
draw(history.state ?? {});
