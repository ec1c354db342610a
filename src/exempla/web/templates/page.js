import { byId, element, onNearing, relatedScenes, span, tile } from "../../report/templates/dom.js";
import { Navigation } from "../../report/templates/navigation.js";
import { Viewer } from "../../report/templates/viewer.js";
import { api } from "./api.js";
import {
  downloadMessage,
  drawBar,
  drawControls,
  drawHealth,
  message,
  toast,
  waitingMessage,
} from "./chrome.js";
import { Comparison } from "./compare.js";
import { Content } from "./content.js";
import { Decisions } from "./decisions.js";

// `of` says whose picks are being made, and `about` narrows those to some words.
// `photo` and `compare` lie over the place that the rest name.
const DEFAULTS = {
  view: "overview",
  of: "overview",
  k: "20",
  strictness: "0.5",
  order: "size",
  about: "",
  path: "",
  id: "",
  photo: "",
  compare: "",
};
const CLOSED = { photo: "", compare: "" };
const NOT_YET = 409;
const RETRY_MILLISECONDS = 300;

// The page's state, and the one way from it to the screen. Photos go by their ids throughout.
export class Page {
  navigation = new Navigation({
    defaults: DEFAULTS,
    show: () => this.show(),
    remember: () => this.#memory(),
  });
  viewer = new Viewer(
    (by) => this.step(by),
    () => this.closeOverlay(),
  );
  comparison = new Comparison(() => this.closeOverlay());
  decisions = new Decisions({
    redraw: () => this.draw(),
    reload: () => this.reload(),
    tell: toast,
  });
  content = null; // What is on show. Null under a message.
  health = null;
  currentId = null; // The item that keys act on.
  selected = new Set(); // To be compared.
  merging = null; // The photo whose scene waits for another.
  dropped = null;
  isDragging = false;
  isTouched = false; // Whether the user has done anything in this place.
  decorate = () => {}; // Draws a node's buttons.
  #mayDownload = false;
  #turn = 0;
  #countTurn = 0;
  #isWaiting = false; // For the server to have this place's data.
  #keptGone = false; // Whether items that are gone were kept for the viewer's sake.

  get key() {
    return this.navigation.address(CLOSED);
  }

  // False while the content on show is that of the last place.
  get isSettled() {
    return this.content?.key === this.key;
  }

  get currentPhoto() {
    if (!this.isSettled) return undefined;
    if (this.comparison.isOpen) return this.comparison.photos[this.comparison.active];
    const { listing } = this.content;
    return listing.items[listing.indexOf(this.currentId)]?.photo;
  }

  // Bring the page to the place in the address.
  async show({ again = false } = {}) {
    const { navigation, key } = this;
    const turn = ++this.#turn;
    drawControls(navigation);
    if (this.isSettled && !again) return this.#showOverlay();
    const place = { ...navigation.place, ...CLOSED };
    if (this.#mustAsk()) return this.#askToDownload();
    const link = (changes) => navigation.address(changes, place);
    const isSearching = () => this.health?.words?.waiting > 0;
    const ask = { link, isDraft: this.isDragging, dropped: this.dropped, isSearching };
    const memory = again ? {} : navigation.recall(key);
    byId("view").ariaBusy = String(!this.#isWaiting);
    const outcome = await new Content(place, key, ask)
      .load(navigation.signal, memory.count)
      .catch((error) => error);
    if (turn !== this.#turn) return;
    this.#isWaiting =
      outcome.status === NOT_YET && (this.health?.state !== "ready" || Boolean(place.about));
    if (outcome instanceof Content) this.#enter(outcome, memory);
    else this.#showFailure(outcome);
    if (this.#isWaiting) setTimeout(() => turn === this.#turn && this.show(), RETRY_MILLISECONDS);
  }

  // After a decision, or once files have changed. Nothing on show moves.
  async reload({ filesChanged = false } = {}) {
    const { content } = this;
    const isKept = (view) => this.#hasOverlay() || (view.isSticky && !filesChanged);
    try {
      await Promise.all([this.decisions.loadVerdicts(), this.isSettled && content.reload(isKept)]);
    } catch (error) {
      if (content && content === this.content) toast(error.message);
    }
    this.#keptGone = this.#hasOverlay();
    this.draw();
    this.#countPicks();
  }

  // From the server, every moment.
  heard(health) {
    const before = this.health;
    this.health = health;
    drawHealth(health);
    const filesOf = (told) => told?.revision.split(".")[0];
    // The photos that were read or searched by now are more than those on show.
    const isRefined =
      (before?.state === "indexing" && filesOf(health) !== filesOf(before)) ||
      Boolean(
        this.navigation.place.about &&
          before?.words?.searched &&
          health.words.searched > before.words.searched,
      );
    const isNews =
      health.revision !== before?.revision || health.state !== before.state || isRefined;
    if (this.#isWaiting) byId("view").replaceChildren(waitingMessage(health));
    if (!isNews || this.isDragging) return;
    // What failed may work now, and words wait for the first news.
    if (!this.content && !this.#isWaiting && (before || this.navigation.place.about)) this.show();
    if (!isRefined || !this.content) {
      this.reload({ filesChanged: Boolean(before) && filesOf(health) !== filesOf(before) });
    } else if ((this.isTouched && this.content.listing.items.length) || this.#hasOverlay()) {
      byId("update").hidden = false;
    } else {
      this.reload({ filesChanged: true });
    }
  }

  // Whatever was on show stays in its place, so this may be called at any time.
  draw() {
    if (!this.content) return;
    const { view, listing } = this.content;
    const hadFocus = document.activeElement.closest("#view [data-id]");
    const ids = [...listing.node.querySelectorAll("[data-id]")].map((node) => node.dataset.id);
    if (listing.indexOf(this.currentId) < 0) {
      const at = Math.min(Math.max(ids.indexOf(this.currentId), 0), listing.items.length - 1);
      this.currentId = listing.items[at]?.id;
    }
    drawBar(view);
    listing.draw((node, item) => this.#mark(node, item));
    if (!listing.node.isConnected) byId("view").replaceChildren(listing.node);
    this.#drawRelated(view.related ?? []);
    byId("merging").hidden = !this.merging;
    byId("merging-name").textContent = this.merging?.name;
    if (hadFocus && !hadFocus.isConnected) this.focus(this.currentId, { preventScroll: true });
    this.#drawOverlay();
  }

  choose(id) {
    this.content?.listing.nodeOf(this.currentId)?.classList.remove("current");
    this.currentId = id;
    this.content?.listing.nodeOf(id)?.classList.add("current");
  }

  focus(id, options) {
    this.choose(id);
    (this.content?.listing.nodeOf(id)?.querySelector("a") ?? byId("heading")).focus(options);
  }

  async step(by) {
    const { content, navigation } = this;
    const next = () => content.listing.items[content.listing.indexOf(navigation.place.photo) + by];
    if (!next() && by > 0) await this.#grow();
    if (next() && this.viewer.isOpen) navigation.across(navigation.address({ photo: next().id }));
  }

  closeOverlay() {
    this.navigation.up(this.key);
  }

  #enter(content, { scroll = 0, id = null }) {
    this.content = content;
    this.currentId = id;
    this.isTouched = this.#keptGone = false;
    this.selected.clear();
    byId("update").hidden = true;
    byId("view").ariaBusy = "false";
    this.draw();
    scrollTo(0, scroll);
    if (!document.activeElement.matches("input") && !this.#hasOverlay()) {
      this.focus(this.currentId, { preventScroll: true });
    }
    onNearing(byId("rest"), () => this.#grow());
    if (!this.isDragging) this.#countPicks();
  }

  #showFailure(error) {
    const retry = element(
      "button",
      { className: "button", onclick: () => this.show() },
      "Try again",
    );
    const failure = message("That did not work", error.message, retry);
    this.#showMessage(this.#isWaiting ? waitingMessage(this.health ?? {}) : failure);
  }

  // A request with words starts a download, so none is sent before the user has agreed.
  #mustAsk() {
    const lacksModel = !this.health || this.health.words?.download;
    return this.navigation.place.about && lacksModel && !this.#mayDownload;
  }

  #askToDownload() {
    const agree = () => {
      this.#mayDownload = true;
      this.show();
    };
    this.#isWaiting = false;
    this.#showMessage(this.health ? downloadMessage(this.health.words.download, agree) : "");
  }

  #showMessage(node) {
    this.content = null;
    this.viewer.close();
    this.comparison.close();
    drawBar();
    this.#drawRelated([]);
    byId("view").ariaBusy = "false";
    byId("view").replaceChildren(node);
  }

  async #grow() {
    const hasGrown = await this.content?.grow().catch((error) => toast(error.message));
    if (hasGrown) this.draw();
    return hasGrown;
  }

  #hasOverlay() {
    return this.viewer.isOpen || this.comparison.isOpen;
  }

  #showOverlay() {
    const hadOverlay = this.#hasOverlay();
    byId("view").ariaBusy = "false";
    this.#drawOverlay();
    if (!hadOverlay || this.#hasOverlay()) return;
    document.body.append(byId("toast"));
    const { listing } = this.content;
    listing.drawn = Math.max(listing.drawn, listing.indexOf(this.currentId) + 1);
    this.draw();
    this.focus(this.currentId);
    if (this.#keptGone) this.reload();
  }

  #drawOverlay() {
    const { listing, view } = this.content;
    const { photo, compare } = this.isSettled ? this.navigation.place : CLOSED;
    const at = listing.indexOf(photo);
    if (at >= 0) {
      this.choose(photo);
      this.viewer.show(
        listing.items[at].photo,
        at + 1,
        Math.max(view.total ?? 0, listing.items.length),
      );
      this.#mark(this.viewer.dialog, { ...listing.items[at], isPhoto: false });
    } else {
      this.viewer.close();
    }
    const compared = compare
      .split(".")
      .flatMap((id) => listing.items[listing.indexOf(id)]?.photo ?? []);
    if (compared.length > 1) this.comparison.show(compared, (node, item) => this.#mark(node, item));
    else this.comparison.close();
  }

  #mark(node, { id, photo, isPhoto }) {
    const verdict = this.decisions.verdictOf(id);
    const frame = node.querySelector(".frame, #stage");
    for (const old of frame.querySelectorAll(":scope > :is(.verdict, .badge)")) old.remove();
    if (verdict) frame.append(span(`verdict ${verdict}`, verdict === "keep" ? "Kept" : "Rejected"));
    if (isPhoto && photo.badge) frame.append(span("badge", photo.badge));
    node.classList.toggle("current", id === this.currentId);
    node.classList.toggle("selected", this.selected.has(id));
    node.classList.toggle("merging", id === this.merging?.id);
    this.decorate(node, photo);
  }

  #drawRelated(related) {
    const look = related.map(({ href }) => href).join();
    if (look === byId("related").look) return;
    const entries = related.map(({ photo, href }) => {
      const link = tile(photo, href);
      const merge = element("button", { className: "button" }, "Merge");
      link.dataset.way = "across";
      merge.dataset.related = photo.id;
      return element("div", {}, link, merge);
    });
    byId("related").look = look;
    byId("related").replaceChildren(relatedScenes(entries));
  }

  async #countPicks() {
    const { of, k, strictness, about } = this.navigation.place;
    const turn = ++this.#countTurn;
    if (this.#mustAsk()) return;
    const found = await api("picks", { of, k, strictness, about, limit: 0 }).catch(() => null);
    if (turn === this.#countTurn)
      byId("pick-count").textContent = found?.count.toLocaleString("en");
  }

  #memory() {
    const { content } = this;
    return (
      content && {
        key: content.key,
        scroll: scrollY,
        count: content.listing.drawn,
        id: this.currentId,
      }
    );
  }
}
