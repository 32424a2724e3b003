// The user's scripts, which the browser keeps. Nothing here replaces a text that this tab has not seen.

/** @import { Script } from "./types.js" */

const PREFIX = "vxs/script/";
/** The key for what was open last, which is one of a script's or an example's. */
const LAST = "vxs/last";

/**
 * A browser may refuse storage altogether.
 * @template T
 * @param {(storage: Storage) => T} work
 */
function attempt(work) {
  try {
    return work(localStorage);
  } catch {
    return null;
  }
}

export const shelf = {
  names: () =>
    (attempt(Object.keys) ?? [])
      .filter((key) => key.startsWith(PREFIX))
      .map((key) => key.slice(PREFIX.length))
      .sort(),

  /** @param {string} name */
  read: (name) => attempt((storage) => storage.getItem(PREFIX + name)),

  /** @param {string} name */
  remove: (name) => attempt((storage) => storage.removeItem(PREFIX + name)),

  /**
   * Returns the name that it is kept under, or null if there is no room. `known` is what this tab last had under its name.
   * If that has changed, or the script is new here, it takes a name that is free.
   * @type {(script: Script, known: string | null) => string | null}
   */
  keep({ name, text }, known) {
    const stem = name.replace(/(-\d+)?\.vxs$/, "");
    const isFree = (/** @type {string} */ own) => [null, own === name ? known : null, text].includes(shelf.read(own));
    let free = name;
    for (let number = 2; !isFree(free); number++) free = `${stem}-${number}.vxs`;
    return attempt((storage) => (storage.setItem(PREFIX + free, text), free));
  },

  last: () => attempt((storage) => sessionStorage.getItem(LAST) ?? storage.getItem(LAST)),

  /** @param {string} key */
  remember: (key) => attempt((storage) => [sessionStorage, storage].forEach((each) => each.setItem(LAST, key))),
};
