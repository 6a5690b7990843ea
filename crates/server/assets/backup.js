// Keeps what has not reached the server in the browser, so that a reload or a crash loses nothing.
//
// Records live in IndexedDB under [link, session, place], where the place is an event's number or
// a draft's name. A closing page cannot wait for IndexedDB, so it also leaves its last records in
// localStorage.

/** @import { Draft, Logged } from "./api.js" */
/** @typedef {{session: string, place: number | string, value: Logged | Draft}} Kept */

const STORE = "outbox";

export class Backup {
  /** @param {string} path @param {IDBDatabase | null} database */
  constructor(path, database) {
    this.path = path;
    this.database = database;
  }

  /**
   * A browser that allows no storage gets a backup that keeps nothing.
   * @param {string} path
   */
  static async open(path) {
    try {
      const opening = indexedDB.open("postedit", 1);
      opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
      return new Backup(path, await finished(opening));
    } catch {
      return new Backup(path, null);
    }
  }

  /** @param {Kept} record */
  put(record) {
    this.#change((store) => store.put(record, [this.path, record.session, record.place]));
  }

  /** @param {string} session @param {(number | string)[]} places */
  remove(session, places) {
    this.#change((store) => {
      for (const place of places) store.delete([this.path, session, place]);
    });
  }

  /** @param {string} session @param {Kept[]} records */
  leaveBehind(session, records) {
    try {
      localStorage.setItem(`${this.path} ${session}`, JSON.stringify(records));
    } catch {
      // Storage is full or forbidden, and IndexedDB has all but the last moments.
    }
  }

  /** All that earlier pages left for this link. @returns {Promise<Kept[]>} */
  async all() {
    const store = this.database?.transaction(STORE).objectStore(STORE);
    const kept = store ? await finished(store.getAll(this.#range())) : [];
    return [...kept, ...this.#leftBehind().flatMap((key) => JSON.parse(localStorage[key]))];
  }

  /** Forgets one session, or all of this link's. @param {string} [session] */
  forget(session = "") {
    this.#change((store) => store.delete(this.#range(session)));
    for (const key of this.#leftBehind(session)) localStorage.removeItem(key);
  }

  #range(session = "") {
    const prefix = session ? [this.path, session] : [this.path];
    // An array sorts after every number and string.
    return IDBKeyRange.bound(prefix, [...prefix, []]);
  }

  #leftBehind(session = "") {
    try {
      return Object.keys(localStorage).filter((key) => key.startsWith(`${this.path} ${session}`));
    } catch {
      return [];
    }
  }

  /** @param {(store: IDBObjectStore) => unknown} change */
  #change(change) {
    try {
      if (this.database) change(this.database.transaction(STORE, "readwrite").objectStore(STORE));
    } catch {
      // The browser has closed the database. The outbox still has everything in memory.
    }
  }
}

/**
 * @template Result
 * @param {IDBRequest<Result>} asked
 * @returns {Promise<Result>}
 */
function finished(asked) {
  return new Promise((resolve, reject) => {
    asked.onsuccess = () => resolve(asked.result);
    asked.onerror = () => reject(asked.error);
  });
}
