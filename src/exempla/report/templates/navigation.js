// The one owner of the address and of the history. The address holds the place, such as
// #view=scene&id=…, and whatever was asked for an earlier place is cancelled by its `signal`.
export class Navigation {
  #defaults;
  #show;
  #remember;
  #memories = new Map();
  #controller = new AbortController();
  #isGoingBack = false;

  // `show` draws a place. `remember` says where the user is in it, as { key, … }, to be `recall`ed.
  constructor({ defaults, show, remember }) {
    this.#defaults = defaults;
    this.#show = show;
    this.#remember = remember;
  }

  start() {
    history.scrollRestoration = "manual";
    this.#store(history.state?.memory);
    addEventListener("popstate", () => this.#arrive());
    addEventListener("beforeunload", () => {
      history.replaceState({ ...history.state, memory: this.#remember() }, "");
    });
    // A link goes deeper, unless its data-way is "up" or "across".
    addEventListener("click", (event) => {
      const link = event.target.closest('a[href^="#"]');
      if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this[link.dataset.way ?? "down"](link.getAttribute("href"));
    });
    this.#arrive();
  }

  get place() {
    const given = new URLSearchParams(location.hash.slice(1));
    const entries = Object.entries(this.#defaults);
    return Object.fromEntries(entries.map(([name, usual]) => [name, given.get(name) || usual]));
  }

  get signal() {
    return this.#controller.signal;
  }

  address(changes = {}, place = this.place) {
    const entries = Object.entries({ ...place, ...changes });
    const unusual = entries.filter(([name, value]) => value && `${value}` !== this.#defaults[name]);
    return `#${new URLSearchParams(unusual)}`;
  }

  recall(key) {
    return this.#memories.get(key) ?? {};
  }

  down(address) {
    if (address === this.address() || this.#isGoingBack) return;
    history.pushState({ from: this.address() }, "", address);
    this.#arrive();
  }

  across(address) {
    if (this.#isGoingBack) return;
    this.rename(address);
    this.#arrive();
  }

  // By the history where that leads there, so that what was closed is no step of the browser's Back.
  up(address) {
    if (history.state?.from !== address) return this.across(address);
    if (!this.#isGoingBack) history.back();
    this.#isGoingBack = true;
  }

  // Change the address, and leave it to the caller what is shown.
  rename(address) {
    history.replaceState({ from: history.state?.from }, "", address);
  }

  #arrive() {
    this.#isGoingBack = false;
    this.#store(this.#remember());
    this.#controller.abort();
    this.#controller = new AbortController();
    this.#show();
  }

  #store(memory) {
    if (memory) this.#memories.set(memory.key, memory);
  }
}
