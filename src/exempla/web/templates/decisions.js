import { api, post } from "./api.js";

const DONE = {
  keep: "Kept",
  reject: "Rejected",
  clear: "Cleared",
  cover: "Made the cover",
  split: "Split off",
  merge: "Merged",
  accept: "Accepted",
};

// The user's decisions. They go to the server one at a time, so that quick keys keep their order.
// A verdict shows at once, and is withdrawn if the server does not store it.
export class Decisions {
  #stored = {};
  #pending = [];
  #queue = Promise.resolve();
  #changes = 0;
  #listener;
  #author = sessionStorage.getItem("author") ?? `${Math.random()}`.slice(2);

  // The listener is told of new verdicts (`redraw`), of other changes (`reload`), and what to `tell`.
  constructor(listener) {
    this.#listener = listener;
    // It is stored only for a reload, or a duplicated tab would inherit it.
    sessionStorage.removeItem("author");
    addEventListener("pagehide", () => sessionStorage.setItem("author", this.#author));
  }

  verdictOf(id) {
    const last = this.#pending.findLast((each) => each.id === id);
    return last ? last.verdict : this.#stored[id];
  }

  async loadVerdicts() {
    const before = ++this.#changes;
    const found = await api("verdicts");
    if (before === this.#changes) this.#stored = found;
  }

  toggle(verdict, photo, view) {
    const action = this.verdictOf(photo.id) === verdict ? "clear" : verdict;
    const pending = { id: photo.id, verdict: action === "clear" ? undefined : verdict };
    this.#pending.push(pending);
    this.#listener.redraw();
    return this.decide({ action, id: photo.id, view }, (isStored) => {
      if (isStored) this.#stored[photo.id] = pending.verdict;
      this.#pending.splice(this.#pending.indexOf(pending), 1);
    });
  }

  // `settle` hears whether it was stored, before the page is drawn again.
  decide(decision, settle = () => {}) {
    return this.#inTurn(async () => {
      let answer;
      try {
        answer = await post("decisions", { author: this.#author }, decision);
      } finally {
        settle(answer?.is_stored);
      }
      const { action, name, note } = answer;
      if (!answer.is_stored) return `Nothing changed for ${name}: ${note}.`;
      return `${DONE[action]}: ${name}${note && `. Note: ${note}`}`;
    });
  }

  // `way` is "undo" or "redo".
  revise(way) {
    return this.#inTurn(async () => {
      const { undone, redone } = await post(`decisions/${way}`, { author: this.#author });
      const { action, name } = undone ?? redone ?? {};
      if (!action) return `Nothing to ${way} in this tab`;
      return `${undone ? "Undone" : "Redone"}: ${DONE[action].toLowerCase()} ${name}`;
    });
  }

  #inTurn(request) {
    this.#queue = this.#queue.then(async () => {
      const told = await request().catch((error) => `Not saved: ${error.message}`);
      this.#changes++;
      this.#listener.tell(told);
      this.#listener.redraw();
      this.#listener.reload();
    });
    return this.#queue;
  }
}
