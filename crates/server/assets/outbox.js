// One session's events and drafts on their way to the server.
//
// Events are numbered, and the server stores each number once, so a batch can be sent any number
// of times. Nothing leaves the backup before the server has said that it is on the disk.

/** @import { Batch, Draft, Logged, Task } from "./api.js" */
/** @import { Backup, Kept } from "./backup.js" */
import { persist, Refusal, request } from "./api.js";

const UPLOAD_DELAY_MS = 1000;

/** In characters of JSON. The server takes 1 MB, and a closing page may send 64 kB. */
const BATCH_SIZE = 200_000;
const LAST_BATCH_SIZE = 20_000;
const EVENTS_LEFT_BEHIND = 200;

/** The status with which the server says that it does not know a session. */
const GONE = 410;

/**
 * @typedef {object} Watcher
 * @property {(state: "saved" | "saving" | "stuck") => void} onState
 * @property {(refusal: Refusal | null) => void} onEnd Null if another session has taken over.
 */

export class Outbox {
  /** The number of the first event in `#events`. */
  #first = 0;
  /** @type {Logged[]} */
  #events = [];
  /** @type {Map<string, Draft>} */
  #drafts = new Map();
  /** @type {Promise<void> | null} */
  #sending = null;
  #timer = 0;
  #isStuck = false;

  /** @param {Backup} backup @param {string} session @param {Watcher} watcher */
  constructor(backup, session, watcher) {
    this.backup = backup;
    this.session = session;
    this.watcher = watcher;
  }

  /**
   * Sends what earlier pages left unsent.
   * @param {Backup} backup
   * @param {Watcher["onState"]} onState
   */
  static async recover(backup, onState) {
    const kept = await backup.all();
    for (const session of new Set(kept.map((it) => it.session))) {
      const outbox = new Outbox(backup, session, { onState, onEnd: () => {} });
      outbox.#restore(kept.filter((it) => it.session === session));
      await outbox.flush().catch((error) => {
        if (!(error instanceof Refusal && error.status === GONE)) throw error;
      });
      backup.forget(session);
    }
  }

  /** @param {Kept[]} records */
  #restore(records) {
    /** @type {Map<number, Logged>} */
    const events = new Map();
    for (const { place, value } of records) {
      if (typeof place === "number") events.set(place, /** @type {Logged} */ (value));
      else this.#drafts.set(place, /** @type {Draft} */ (value));
    }
    const numbered = [...events].sort(([a], [b]) => a - b);
    this.#first = numbered[0]?.[0] ?? 0;
    this.#events = numbered.map(([, event]) => event);
  }

  /** @param {Logged} event */
  add(event) {
    const place = this.#first + this.#events.length;
    this.#events.push(event);
    this.backup.put({ session: this.session, place, value: event });
    this.#sendSoon();
  }

  /** @param {Task} task @param {string} text */
  draft(task, text) {
    const draft = { task, text, t: performance.now() };
    this.#drafts.set(String(task), draft);
    this.backup.put({ session: this.session, place: String(task), value: draft });
    this.#sendSoon();
    this.#tellState();
  }

  /** Sends all that is waiting, or else tells the server that this page is still open. */
  flush() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#tellState();
    this.#sending ??= this.#sendAll();
    return this.#sending;
  }

  /** The same, for a caller that need not wait: the watcher hears of any refusal. */
  send() {
    this.flush().catch(() => {});
  }

  /** For a page that is closing, and can wait for nothing. */
  leave() {
    const numbered = this.#events.map((value, index) => ({ place: this.#first + index, value }));
    const drafts = [...this.#drafts].map(([place, value]) => ({ place, value }));
    const last = [...numbered.slice(-EVENTS_LEFT_BEHIND), ...drafts];
    if (last.length === 0) return;
    this.backup.leaveBehind(
      this.session,
      last.map((it) => ({ session: this.session, ...it })),
    );
    request(`${this.backup.path}/events`, this.#batch(LAST_BATCH_SIZE), true).catch(() => {});
  }

  #sendSoon() {
    this.#timer ||= setTimeout(() => this.send(), UPLOAD_DELAY_MS);
  }

  async #sendAll() {
    try {
      do {
        const batch = this.#batch(BATCH_SIZE);
        const { next, current } = await persist(`${this.backup.path}/events`, batch, (isStuck) => {
          this.#isStuck = isStuck;
          this.#tellState();
        });
        this.#settle(batch, next);
        if (!current) this.watcher.onEnd(null);
        // While someone types there is always more, and that goes with the next upload.
      } while (this.#timer === 0 && this.#events.length + this.#drafts.size > 0);
    } catch (error) {
      if (error instanceof Refusal) this.watcher.onEnd(error);
      throw error;
    } finally {
      this.#sending = null;
    }
  }

  /** @param {number} size @returns {Batch} */
  #batch(size) {
    let room = size;
    /** @template {object} Item @param {Item[]} items */
    const whatFits = (items) => {
      const end = items.findIndex((item) => {
        const isFull = room <= 0;
        room -= JSON.stringify(item).length;
        return isFull;
      });
      return end < 0 ? items.slice() : items.slice(0, end);
    };
    const drafts = whatFits([...this.#drafts.values()]);
    return { session: this.session, first: this.#first, events: whatFits(this.#events), drafts };
  }

  /** @param {Batch} batch @param {number} next The first number that the server has not stored. */
  #settle(batch, next) {
    if (next < batch.first) {
      // The server has lost what it once had, as after a restore. Go on from where it stands.
      this.backup.forget(this.session);
      this.#first = next;
      for (const event of this.#events.splice(0)) this.add(event);
      return;
    }
    const stored = this.#events.splice(0, next - this.#first).map((_, it) => this.#first + it);
    this.#first += stored.length;
    const sent = batch.drafts.filter((it) => this.#drafts.get(String(it.task)) === it);
    const names = sent.map((it) => String(it.task));
    for (const name of names) this.#drafts.delete(name);
    this.backup.remove(this.session, [...stored, ...names]);
    this.#tellState();
  }

  #tellState() {
    const hasUnsavedText = this.#drafts.size > 0 || this.#events.some((it) => it.type === "close");
    this.watcher.onState(this.#isStuck ? "stuck" : hasUnsavedText ? "saving" : "saved");
  }
}
