// Tells the Go side when the next scripted input is due in a live page. It uses the page's own time, so the script
// follows pauses and slow motion.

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
   * Waits until a time. It always waits for at least one refresh, so that a game that polls its input sees each
   * press.
   * @param {number} ms Milliseconds since the page loaded.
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
