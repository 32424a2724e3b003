// Changes to params on their way to whatever keeps the list of them.

/** @typedef {string | null} Change A value, or null for the script's own. */
/** @typedef {(changes: Map<string, Change>) => Promise<number>} Deliver Gives the first version that has them. */

export class Changes {
  /** @type {Map<string, Change>} */
  #waiting = new Map();
  /**
   * Each with the first version of the state that is sure to have it.
   * @type {Map<string, { change: Change, version: number }>}
   */
  #sent = new Map();
  #isSending = false;

  /**
   * @param {Deliver} deliver
   * @param {() => void} onAnswer
   */
  constructor(deliver, onAnswer) {
    this.deliver = deliver;
    this.onAnswer = onAnswer;
  }

  /** @type {(name: string, change: Change) => void} */
  send(name, change) {
    this.#waiting.set(name, change);
    if (!this.#isSending) this.#sendWaiting();
  }

  /**
   * The changes that a state is too old to have. Showing its values instead would pull a slider back.
   * @param {number} version
   */
  after(version) {
    for (const [name, sent] of this.#sent) if (sent.version <= version) this.#sent.delete(name);
    /** @type {[string, Change][]} */
    const sent = [...this.#sent].map(([name, { change }]) => [name, change]);
    return new Map([...sent, ...this.#waiting]);
  }

  /** One request after another, so that the last value is the one that stays. */
  async #sendWaiting() {
    this.#isSending = true;
    while (this.#waiting.size > 0) {
      const batch = this.#waiting;
      this.#waiting = new Map();
      batch.forEach((change, name) => this.#sent.set(name, { change, version: Infinity }));
      // A change that did not arrive is forgotten, so that the page goes back to what the server has.
      const version = await this.deliver(batch).catch(() => 0);
      batch.forEach((change, name) => this.#sent.set(name, { change, version }));
      this.onAnswer();
    }
    this.#isSending = false;
  }
}
