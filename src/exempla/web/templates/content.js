import { api } from "./api.js";
import { AT_ONCE, Listing } from "./listing.js";
import { VIEWS } from "./views.js";

const MOST_AT_ONCE = 480;

// What the server has said of one place. It draws nothing, so an answer that comes too late goes
// nowhere. `ask` is what every request for it shares: see views.js.
export class Content {
  #ask;
  #fetched = 0; // Of a view that comes in pages.
  #turn = 0;

  constructor(place, key, ask) {
    this.place = place;
    this.key = key;
    this.#ask = ask;
  }

  // At least `count` items, if there are so many.
  async load(signal, count = 0) {
    const wanted = Math.max(count, AT_ONCE);
    this.#restart(await this.#fetch(0, wanted, signal));
    this.listing.drawn = wanted;
    this.#fetched = wanted;
    return this;
  }

  // Ask again, and keep the items where they are. `isKept` says whether those that are gone stay.
  async reload(isKept) {
    const turn = ++this.#turn;
    this.#ask = { ...this.#ask, isDraft: false };
    const view = await this.#fetch(0, this.#fetched);
    if (turn !== this.#turn) return;
    if (view.layout !== this.view.layout) return this.#restart(view);
    this.view = view;
    // Under headings, the order is the server's.
    if (view.items[0]?.day && !isKept(view)) this.listing.items = [];
    this.listing.merge(view.items, isKept(view));
  }

  // Returns whether there were more items to draw.
  async grow() {
    const { listing } = this;
    const from = this.#fetched;
    if (listing.drawn >= listing.items.length) {
      if (!(from < this.view.total)) return false;
      listing.append((await this.#fetch(from, AT_ONCE)).items);
      this.#fetched = from + AT_ONCE;
    }
    listing.drawn += AT_ONCE;
    return true;
  }

  #restart(view) {
    this.view = view;
    this.listing = new Listing(view.layout);
    this.listing.append(view.items);
  }

  async #fetch(offset, count, signal) {
    const get = (path, query, options) => api(path, query, { signal, ...options });
    const page = { offset, limit: Math.min(count, MOST_AT_ONCE) };
    const view = await (VIEWS[this.place.view] ?? VIEWS.overview)(this.place, {
      ...this.#ask,
      get,
      page,
    });
    if (count > page.limit && offset + page.limit < view.total) {
      view.items.push(
        ...(await this.#fetch(offset + page.limit, count - page.limit, signal)).items,
      );
    }
    return view;
  }
}
