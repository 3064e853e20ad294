// Tells the Go side when the next step of a script is due in a live page. It goes by the page's
// own time, so a script keeps in step with a pause and with slow motion.

const scripted = {
  /** @type {number | undefined} */
  loadedAt: undefined,
  /** @type {(() => void)[]} */
  waiters: [],

  install() {
    window.addEventListener("load", () => {
      scripted.loadedAt = clock.peek();
    });
  },

  afterRefresh() {
    for (const wake of scripted.waiters.splice(0)) {
      wake();
    }
  },

  /**
   * Waits for at least one refresh, so that a game which polls sees each press.
   * @param {number} ms It counts from the page's loading.
   * @returns {Promise<{ ms: number, width: number, height: number }>}
   */
  async until(ms) {
    const played = () => display.lastRefresh - (scripted.loadedAt ?? Infinity);
    do {
      await new native.Promise((resolve) => scripted.waiters.push(() => resolve(undefined)));
    } while (played() < ms);
    return { ms: played(), width: innerWidth, height: innerHeight };
  },
};
