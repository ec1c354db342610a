import { byId } from "../../report/templates/dom.js";
import { ACTIONS, accept, compare, isOffered, mergeRelated } from "./actions.js";

function moveFocus(page, key) {
  const nodes = [...byId("view").querySelectorAll("[data-id]")];
  const at = nodes.findIndex((node) => node.dataset.id === page.currentId);
  const by = key === "ArrowLeft" || key === "ArrowUp" ? -1 : 1;
  const ahead = by < 0 ? nodes.slice(0, at).reverse() : nodes.slice(at + 1);
  const column = (nodes[at]?.getBoundingClientRect().left ?? 0) + 8;
  const isInColumn = (node) => {
    const { left, right } = node.getBoundingClientRect();
    return left <= column && column < right;
  };
  const next = key === "ArrowLeft" || key === "ArrowRight" ? ahead[0] : ahead.find(isInColumn);
  if (next) page.focus(next.dataset.id);
}

function move(page, key) {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (page.comparison.isOpen) page.comparison.activate(page.comparison.active + by);
  else if (!page.viewer.isOpen) moveFocus(page, key);
  else if (by) page.step(by);
}

function leave(page) {
  if (page.viewer.isOpen || page.comparison.isOpen) page.closeOverlay();
  else if (page.isSettled) byId("back").click();
  else if (history.state?.from) page.navigation.up(history.state.from);
}

function turnScene(page, id) {
  if (page.isSettled) byId(id).click();
}

const COMMANDS = {
  u: (page) => page.decisions.revise("undo"),
  r: (page) => page.decisions.revise("redo"),
  a: accept,
  j: (page) => mergeRelated(page),
  v: compare,
  z: ({ comparison, viewer }) =>
    [comparison, viewer].find(({ isOpen }) => isOpen)?.pane.toggleZoom(),
  f: ({ comparison }) => comparison.isOpen && comparison.flip(true),
  "[": (page) => turnScene(page, "previous-group"),
  "]": (page) => turnScene(page, "next-group"),
  "/": () => byId("words").select(),
  "?": () => byId("help").showModal(),
  Escape: (page) => {
    page.merging = null;
    page.draw();
    leave(page);
  },
};

// The key as this page knows it, or nothing if it is the browser's.
function keyOf({ key, ctrlKey, metaKey, shiftKey, altKey }) {
  const plain = key.length === 1 ? key.toLowerCase() : key;
  if ("[]".includes(plain) && !metaKey) return plain; // Many keyboards need AltGr for these.
  if (altKey) return undefined;
  return ctrlKey || metaKey ? { z: shiftKey ? "r" : "u", y: "r" }[plain] : plain;
}

export function onKey(page, event) {
  const key = keyOf(event);
  if (!key || byId("help").open || event.target === byId("words")) return;
  if (key.startsWith("Arrow")) {
    if (event.target.type === "range") return;
    move(page, key);
  } else if (!(key in COMMANDS || key in ACTIONS)) {
    return;
  } else if (!event.repeat) {
    // A key that is held down acts once.
    const photo = page.currentPhoto;
    COMMANDS[key]?.(page);
    if (photo && isOffered(page, ACTIONS[key])) ACTIONS[key].run(page, photo);
  }
  event.preventDefault();
}
