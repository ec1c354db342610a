// The user's decisions, by key or by button. The page changes only once the server has stored one.
const DONE = { keep: "Kept", reject: "Rejected", clear: "Cleared", cover: "Made the cover", split: "Split off", merge: "Merged" };
let merging = null;
let toastTimer = 0;
let decisions = Promise.resolve();

function toast(text) {
  (viewer.open ? viewer : document.querySelector("main")).append(byId("toast"));
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").textContent = ""), 4000);
}

// One after another, so that quick keys keep their order.
function inTurn(change) {
  decisions = decisions.then(change).catch((error) => toast(`Not saved: ${error.message}`));
}

async function decide(action, photo, other) {
  const body = JSON.stringify({ action, id: photo.id, other });
  await api("decisions", { method: "POST", headers: { "Content-Type": "application/json" }, body });
  // The scene on show is named by one of its photos, which must not be the one that leaves.
  const stays = shown.photos?.find(({ id }) => id !== photo.id);
  if (action === "split" && place().id === photo.id && stays) history.replaceState(history.state, "", address({ id: stays.id }));
  await refresh();
  toast(`${DONE[action]}: ${photo.name}`);
}

async function undo() {
  const { undone } = await api("decisions/undo", { method: "POST" });
  await refresh();
  nodeOf(undone?.id)?.focus();
  toast(undone ? `Undone: ${DONE[undone.action].toLowerCase()}` : "Nothing to undo");
}

function markMerging() {
  for (const node of byId("view").querySelectorAll("[data-id]")) node.toggleAttribute("data-merging", node.dataset.id === merging?.id);
}

async function merge(photo) {
  const first = merging;
  merging = first ? null : photo;
  markMerging();
  if (!first) toast("Now go to the other scene, and merge there too");
  else if (first.id === photo.id) toast("Not merged");
  else await decide("merge", photo, first.id);
}

const toggling = (verdict) => (photo) => decide(photo.verdict === verdict ? "clear" : verdict, photo);
const ACTIONS = {
  k: { label: "Keep", verdict: "keep", run: toggling("keep") },
  x: { label: "Reject", verdict: "reject", run: toggling("reject") },
  c: { label: "Cover", run: (photo) => decide("cover", photo) },
  s: { label: "Split", inScenes: true, run: (photo) => decide("split", photo) },
  m: { label: "Merge", inScenes: true, run: merge },
  l: { label: "More like this", run: ({ id }) => (location.hash = address({ view: "like", id, photo: "" })) },
};
const isOffered = (action) => action && (!action.inScenes || place().view.startsWith("scene"));

function actionButtons(photo) {
  return Object.entries(ACTIONS)
    .filter(([, action]) => isOffered(action))
    .map(([key, { label, verdict, run }]) =>
      element("button", {
        className: "button",
        textContent: label,
        ariaKeyShortcuts: key,
        ariaPressed: verdict && String(photo.verdict === verdict),
        onclick: () => inTurn(() => run(photo)),
      }),
    );
}

function currentNode() {
  const node = document.activeElement;
  return node.closest("[data-id]") ?? node.closest("figure")?.querySelector("[data-id]");
}

const currentPhoto = () => (viewer.open ? shown.photos[place().photo - 1] : currentNode()?.photo);

function moveFocus(key) {
  const nodes = [...byId("view").querySelectorAll("[data-id]")];
  const at = nodes.indexOf(currentNode());
  if (at < 0) return nodes[0]?.focus();
  const by = key === "ArrowLeft" || key === "ArrowUp" ? -1 : 1;
  if (key === "ArrowLeft" || key === "ArrowRight") return nodes[at + by]?.focus();
  const from = nodes[at].getBoundingClientRect();
  for (let other = at + by; nodes[other]; other += by) {
    const box = nodes[other].getBoundingClientRect();
    if (box.left <= from.left + 8 && box.right > from.left + 8) return nodes[other].focus();
  }
}

addEventListener("keydown", (event) => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const withCommand = event.ctrlKey || event.metaKey;
  if (byId("help").open || event.altKey || (withCommand && key !== "z")) return;
  if (key.startsWith("Arrow")) {
    if (event.target.type === "range") return;
    if (viewer.open) step({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0);
    else moveFocus(key);
  } else if (key === "u" || (withCommand && key === "z")) {
    inTurn(undo);
  } else if (isOffered(ACTIONS[key])) {
    // The photo is the one seen at the key press, with its verdict as of its turn.
    const photo = currentPhoto();
    const now = () => (currentPhoto()?.id === photo.id ? currentPhoto() : photo);
    if (photo) inTurn(() => ACTIONS[key].run(now()));
  } else {
    const target = { "?": "keys", "[": "previous-group", "]": "next-group", Escape: "back" }[key];
    if (!target || viewer.open) return;
    byId(target).click();
  }
  event.preventDefault();
});
