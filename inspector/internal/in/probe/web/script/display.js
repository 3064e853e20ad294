// requestAnimationFrame, a modelled display, and a cap on its frames.

// A perfect 60 Hz display would sit exactly on the threshold of a 60 Hz accumulator,
// where rounding alone makes judder. No real one does, so ours is a little slow.
const PERIOD_STRETCH = 1.00001;
// A live page is taken to have a usual display, until its own has been measured.
const FIRST_PERIOD_MS = 1000 / (config.modelled ? config.firstRefresh : 60);
const REFERENCE_PERIOD_MS = (1000 / 60) * PERIOD_STRETCH;

/**
 * @param {number} time
 * @returns {number} The last refresh up to then, in a modelled run that has always been at 60 Hz.
 */
function referenceRefreshBy(time) {
  const first = MODELLED_START_MS - 1000 / 120;
  return first + Math.floor((time - first) / REFERENCE_PERIOD_MS) * REFERENCE_PERIOD_MS;
}

const display = {
  /** @type {Map<number, Callback>} */
  requests: new Map(),
  lastId: 0,
  /** @type {() => void} A live page's driver hears of each new request here. */
  onRequested: () => {},

  periodMs: FIRST_PERIOD_MS * PERIOD_STRETCH,
  /** The page loads halfway between two refreshes, which keeps it off that threshold too. */
  lastRefresh: clock.peek() - FIRST_PERIOD_MS / 2,

  /** With 0, there is no cap. */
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

  /** @returns {number} The first refresh that the page's work has not missed. */
  nextRefresh() {
    const periods = Math.ceil((clock.peek() - display.lastRefresh) / display.periodMs - 1e-6);
    return display.lastRefresh + Math.max(periods, 1) * display.periodMs;
  },

  /**
   * The cap keeps its remainder, and does not hurry after a stall.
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
   * @param {(callback: Callback) => boolean} [mayRun] A callback that it refuses waits for the next frame.
   * @returns {Promise<void>}
   */
  async runFrame(time, mayRun) {
    display.lastRefresh = time;
    timeline.beginRefresh(time);
    // A callback may cancel a later one, and what it requests is for the next frame.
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
        return original.call(win, run); // It throws as the page expects.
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
