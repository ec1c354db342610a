// What the user can do to a photo or a scene, by key or by button.
import { element } from "../../report/templates/dom.js";
import { toast } from "./chrome.js";

const MOST_COMPARED = 4;

// The picks that the user is making, against which the server judges a decision.
function viewOf(page) {
  const { view, of, k, strictness, about } = page.navigation.place;
  // A list of matches also has photos that are in no summary.
  return view === "found"
    ? undefined
    : { of, k, strictness, about: (view !== "like" && about) || null };
}

const decide = (page, action, id, other, settle) =>
  page.decisions.decide({ action, id, other, view: viewOf(page) }, settle);

function split(page, { id }) {
  const { content, navigation } = page;
  decide(page, "split", id, undefined, (isStored) => {
    // The scene on show is named by one of its photos, which must not be the one that leaves.
    const isPicture = ({ photo }) => photo.id !== id && !photo.duplicate_of;
    const stays = content.listing.items.find(isPicture);
    if (!isStored || !page.isSettled || navigation.place.id !== id || !stays) return;
    navigation.rename(navigation.address({ id: stays.id }));
    content.place.id = stays.id;
    content.key = page.key;
  });
}

function merge(page, photo) {
  const first = page.merging;
  page.merging = first ? null : photo;
  page.draw();
  if (first) decide(page, "merge", photo.id, first.id);
}

function select(page, { id }) {
  const { selected } = page;
  if (!selected.delete(id)) selected.add(id);
  if (selected.size > MOST_COMPARED) selected.delete(selected.values().next().value);
  page.draw();
}

function findLike({ navigation }, { id }) {
  navigation.down(navigation.address({ view: "like", id, path: "", photo: "", compare: "" }));
}

const toggling = (verdict) => (page, photo) => page.decisions.toggle(verdict, photo, viewOf(page));
const inScenes = (page) => page.navigation.place.of === "scenes";
const amongPhotos = (page) => page.content.view.layout !== "cards" && !page.comparison.isOpen;

// By key. Each `run` takes the page and a photo.
export const ACTIONS = {
  k: {
    label: "Keep",
    run: toggling("keep"),
    isOn: (page, id) => page.decisions.verdictOf(id) === "keep",
  },
  x: {
    label: "Reject",
    run: toggling("reject"),
    isOn: (page, id) => page.decisions.verdictOf(id) === "reject",
  },
  c: { label: "Cover", run: (page, { id }) => decide(page, "cover", id) },
  s: { label: "Split", run: split, isOffered: inScenes },
  m: { label: "Merge", run: merge, isOffered: (page) => inScenes(page) && !page.comparison.isOpen },
  t: {
    label: "Tick to compare",
    run: select,
    isOffered: amongPhotos,
    isOn: (page, id) => page.selected.has(id),
  },
  l: { label: "More like this", run: findLike, isOffered: (page) => !page.comparison.isOpen },
};

export const isOffered = (page, action) => Boolean(action) && (action.isOffered?.(page) ?? true);

// The buttons stay the same nodes, so that a press that is under way lands where it began.
export function drawButtons(page, node, photo) {
  const row = node.querySelector(".actions");
  if (!row) return;
  const offered = Object.entries(ACTIONS).filter(([, action]) => isOffered(page, action));
  if (row.children.length !== offered.length) {
    const button = ([key, { label }]) =>
      element("button", { className: "button", ariaKeyShortcuts: key }, label);
    row.replaceChildren(...offered.map(button));
  }
  offered.forEach(([, { run, isOn }], at) => {
    row.children[at].ariaPressed = isOn?.(page, photo.id) ?? null;
    // The second click of a double click would take back the first, or hit another photo.
    row.children[at].onclick = ({ detail }) => detail < 2 && page.isSettled && run(page, photo);
  });
}

// The ticked takes, or else the current one and the best of the others.
export function compare(page) {
  if (!page.isSettled || !amongPhotos(page)) return;
  const { navigation, selected, currentId, content } = page;
  const others = content.listing.items.slice(0, MOST_COMPARED).map(({ id }) => id);
  const ids = new Set(selected.size > 1 ? selected : [...selected, currentId, ...others]);
  if (ids.size < 2) return toast("There is no other take to compare it with");
  const address = navigation.address({
    photo: "",
    compare: [...ids].slice(0, MOST_COMPARED).join("."),
  });
  navigation[page.viewer.isOpen ? "across" : "down"](address);
}

// Accept the scene's picks as they are, and go on to the next that is not reviewed.
export function accept(page) {
  if (!page.isSettled || !page.content.view.isScene) return;
  const { place, view } = page.content;
  const { unreviewed, up } = view;
  const lead = view.items[0].id;
  decide(page, "accept", lead, undefined, (isStored) => {
    if (!isStored || page.navigation.place.id !== place.id) return;
    if (unreviewed) page.navigation.across(unreviewed);
    else page.navigation.up(up);
  });
}

// With a related scene, by default the likeliest.
export function mergeRelated(page, id = page.content?.view.related?.[0]?.photo.id) {
  if (!page.isSettled || !page.content.view.isScene) return;
  if (id) decide(page, "merge", id, page.content.place.id);
  else toast("This scene has no related one");
}
