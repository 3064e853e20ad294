// setTimeout, setInterval, requestIdleCallback and the other ways to wait, on the page's time.

/**
 * @typedef {object} Timer
 * @property {number} id
 * @property {Callback} callback
 * @property {unknown[]} args
 * @property {number} due
 * @property {number} delay
 * @property {number} nesting How many timers in a chain scheduled each other, up to this one.
 * @property {boolean} repeats
 */

// HTML makes a timer that is nested more than five deep wait at least 4 ms.
const FREE_NESTING = 5;
const LEAST_NESTED_DELAY_MS = 4;
// An idle callback is told that it has this long, which fits in a frame at 240 Hz.
const IDLE_MS = 4;
// A setTimeout delay wraps around above this 32-bit limit. The delays of postTask and AbortSignal.timeout must not,
// so they are clamped.
const LONGEST_DELAY_MS = 2 ** 31 - 1;

const timers = {
  /** @type {Map<number, Timer>} */
  waiting: new Map(),
  lastId: 0,
  nesting: 0,
  /** @type {() => void} Called for each new timer. live.js sets it. */
  onAdded: () => {},

  /**
   * @param {Global} win
   * @param {unknown} handler
   * @param {unknown} delay
   * @param {unknown[]} args
   * @param {boolean} repeats
   * @returns {number}
   */
  add(win, handler, delay, args, repeats) {
    const run = typeof handler === "function" ? handler : () => win.eval(String(handler));
    timers.lastId++;
    const timer = {
      id: timers.lastId,
      callback: callbacks.schedule(win, run),
      args,
      due: clock.note(),
      // Browsers cut a delay to whole ms, so 1000 / 60 is 16.
      delay: Math.max(Number(delay) | 0, repeats ? 1 : 0),
      nesting: timers.nesting + 1,
      repeats,
    };
    timer.due += timers.delayOf(timer);
    timers.waiting.set(timer.id, timer);
    timers.onAdded();
    return timer.id;
  },

  /**
   * @param {Timer} timer
   * @returns {number}
   */
  delayOf(timer) {
    return timer.nesting > FREE_NESTING ? Math.max(timer.delay, LEAST_NESTED_DELAY_MS) : timer.delay;
  },

  /**
   * @param {(timer: Timer) => boolean} [isWanted]
   * @returns {Timer | undefined}
   */
  earliest(isWanted) {
    let earliest;
    for (const timer of timers.waiting.values()) {
      if ((!earliest || timer.due < earliest.due) && (!isWanted || isWanted(timer))) {
        earliest = timer;
      }
    }
    return earliest;
  },

  /**
   * Runs the timers that are due by a time. If the clock is stopped, it is moved to each timer's due time.
   * @param {number} time
   * @param {(timer: Timer) => boolean} [isWanted]
   * @returns {Promise<void>}
   */
  async runUntil(time, isWanted) {
    for (let timer = timers.earliest(isWanted); timer && timer.due <= time; timer = timers.earliest(isWanted)) {
      await timers.runOne(timer);
    }
  },

  /**
   * @param {Timer} timer
   * @returns {Promise<void>}
   */
  async runOne(timer) {
    if (callbacks.isOrphan(timer.callback)) {
      timers.remove(timer.id);
      return;
    }
    if (!clock.running) {
      clock.moveTo(timer.due);
    }
    journal.begin({ kind: "timer", key: timer.callback.kind.key, due: timer.due });
    timers.nesting = timer.nesting;
    timers.reschedule(timer);
    await callbacks.run(timer.callback, timer.args);
    timers.nesting = 0;
    journal.close();
  },

  /** @param {number} id */
  remove(id) {
    const timer = timers.waiting.get(id);
    if (timer) {
      timers.waiting.delete(id);
      callbacks.release(timer.callback);
    }
  },

  /** @param {Timer} timer */
  reschedule(timer) {
    if (!timer.repeats) {
      timers.remove(timer.id);
      return;
    }
    // An interval stays on its original schedule, and skips the runs that it missed.
    timer.nesting++;
    const delay = timers.delayOf(timer);
    timer.due += delay * (Math.floor(Math.max(clock.note() - timer.due, 0) / delay) + 1);
  },
};

/** @param {Global} win */
function installTimers(win) {
  replaceMethod(win, "setTimeout", () => (handler, delay, ...args) => timers.add(win, handler, delay, args, false));
  replaceMethod(win, "setInterval", () => (handler, delay, ...args) => timers.add(win, handler, delay, args, true));
  replaceMethod(win, "requestIdleCallback", () => (handler) => {
    const end = clock.note() + 2 * IDLE_MS;
    const deadline = { didTimeout: false, timeRemaining: () => Math.max(end - clock.read(), 0) };
    return timers.add(win, handler, IDLE_MS, [deadline], false);
  });
  for (const name of ["clearTimeout", "clearInterval", "cancelIdleCallback"]) {
    replaceMethod(win, name, () => (id) => timers.remove(Number(id)));
  }
  installOtherWaits(win);
}

/** @param {any} win */
function installOtherWaits(win) {
  replaceMethod(win.Scheduler?.prototype, "postTask", (original) => function (run, options) {
    if (typeof run !== "function" || !(options?.delay > 0) || options.signal?.aborted) {
      return original.call(this, run, options);
    }
    return new win.Promise((/** @type {Method} */ resolve, /** @type {Method} */ reject) => {
      // An error in a task rejects its promise, and is not thrown.
      const task = () => {
        options.signal?.removeEventListener("abort", abort);
        resolve(new win.Promise((/** @type {Method} */ settle) => settle(run())));
      };
      const id = timers.add(win, task, Math.min(options.delay, LONGEST_DELAY_MS), [], false);
      const abort = () => {
        timers.remove(id);
        reject(options.signal.reason);
      };
      options.signal?.addEventListener("abort", abort);
    });
  });
  replaceMethod(win.AbortSignal, "timeout", () => (delay) => {
    const controller = new win.AbortController();
    const abort = () => controller.abort(new win.DOMException("signal timed out", "TimeoutError"));
    timers.add(win, abort, Math.min(delay, LONGEST_DELAY_MS), [], false);
    return controller.signal;
  });
}
