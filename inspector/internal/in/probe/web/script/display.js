// requestAnimationFrame, a modelled display, and a cap on its frames.

// A perfect 60 Hz display would sit exactly on the threshold of a 60 Hz accumulator, where rounding errors alone
// cause judder. No real display is that exact, so the modelled display is slightly slow.
const PERIOD_STRETCH = 1.00001;
// A live page's display is assumed to be 60 Hz until it has been measured.
const FIRST_PERIOD_MS = 1000 / (config.modelled ? config.firstRefresh : 60);
const REFERENCE_PERIOD_MS = (1000 / 60) * PERIOD_STRETCH;

/**
 * @param {number} time
 * @returns {number} The time of the last refresh up to that time, if the display had been at 60 Hz from the start.
 */
function referenceRefreshBy(time) {
  const first = MODELLED_START_MS - 1000 / 120;
  return first + Math.floor((time - first) / REFERENCE_PERIOD_MS) * REFERENCE_PERIOD_MS;
}

const display = {
  /** @type {Map<number, Callback>} */
  requests: new Map(),
  lastId: 0,
  /** @type {() => void} Called for each new request. live.js sets it. */
  onRequested: () => {},

  periodMs: FIRST_PERIOD_MS * PERIOD_STRETCH,
  /** The page loads halfway between two refreshes, which also keeps an accumulator away from its threshold. */
  lastRefresh: clock.peek() - FIRST_PERIOD_MS / 2,

  /** The frame rate cap, or 0 for none. */
  capFps: 0,
  capDeadline: 0,

  /** @param {number} rate */
  setRate(rate) {
    display.periodMs = (1000 / rate) * PERIOD_STRETCH;
  },

  /** @param {number} fps */
  setCap(fps) {
    display.capFps = fps;
    display.capDeadline = fps > 0 ? display.lastRefresh + 1000 / fps : 0;
  },

  /** @returns {number} The time of the next refresh. Refreshes that passed while the page was working are skipped. */
  nextRefresh() {
    const periods = Math.ceil((clock.peek() - display.lastRefresh) / display.periodMs - 1e-6);
    return display.lastRefresh + Math.max(periods, 1) * display.periodMs;
  },

  /**
   * Whether the frame rate cap allows a frame at this time. Leftover time carries over to the next frame, but the
   * cap does not catch up after a stall.
   * @param {number} time
   * @returns {boolean}
   */
  capAdmits(time) {
    if (display.capFps === 0) {
      return true;
    }
    if (time < display.capDeadline - display.periodMs / 2) {
      return false;
    }
    const stalled = time - display.capDeadline > display.periodMs;
    display.capDeadline = (stalled ? time : display.capDeadline) + 1000 / display.capFps;
    return true;
  },

  /**
   * Plays the modelled display's next refresh, and the timers before it.
   * @returns {Promise<boolean>} It is false if the cap skipped the refresh.
   */
  async playRefresh() {
    const time = display.nextRefresh();
    await timers.runUntil(time);
    clock.moveTo(time);
    const elapsed = time - display.lastRefresh;
    display.lastRefresh = time;
    await animations.advance(elapsed);
    if (!display.capAdmits(time)) {
      return false;
    }
    await display.runFrame(time);
    return true;
  },

  /**
   * @param {number} time
   * @param {(callback: Callback) => boolean} [mayRun] A filter. A callback that it rejects waits for the next
   *   frame.
   * @returns {Promise<void>}
   */
  async runFrame(time, mayRun) {
    display.lastRefresh = time;
    timeline.beginRefresh(time);
    // Iterate over a copy. A callback may cancel a later callback, and new requests belong to the next frame.
    for (const [id, callback] of [...display.requests]) {
      if ((!mayRun || mayRun(callback)) && display.takeRequest(id) && !callbacks.isOrphan(callback)) {
        await callbacks.run(callback, [time]);
      }
    }
    journal.close();
  },

  /**
   * @param {number} id
   * @returns {Callback | undefined}
   */
  takeRequest(id) {
    const callback = display.requests.get(id);
    if (callback) {
      display.requests.delete(id);
      callbacks.release(callback);
    }
    return callback;
  },
};

/** @param {Global} win */
function installDisplay(win) {
  for (const name of ["requestAnimationFrame", "webkitRequestAnimationFrame"]) {
    replaceMethod(win, name, (original) => (run) => {
      if (typeof run !== "function") {
        return original.call(win, run); // The browser throws its usual error.
      }
      display.lastId++;
      display.requests.set(display.lastId, callbacks.schedule(win, run));
      display.onRequested();
      return display.lastId;
    });
  }
  for (const name of ["cancelAnimationFrame", "webkitCancelAnimationFrame"]) {
    replaceMethod(win, name, () => (id) => void display.takeRequest(Number(id)));
  }
}
