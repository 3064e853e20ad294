// The API that a page can call: window.loopscope, and performance.measure. docs/browser.md describes it.

/** @typedef {{ name: string, own: number, min: number, max: number }} Param */

// The protocol allows 64 watches, and three are ours.
const MOST_WATCHES = 61;
const MOST_PARAMS = 256;
// A longer name would not fit in any panel, and would be sent again in each frame.
const LONGEST_NAME = 80;
// These are the bounds of the step setting, in seconds.
const SHORTEST_STEP = 1e-4;
const LONGEST_STEP = 1;

const marks = {
  marksUpdates: false,
  /** @type {number | undefined} The step that the page passed to loopscope.step, in seconds. */
  ownStep: undefined,
  /** @type {number | undefined} The step that the user chose, in seconds. */
  givenStep: undefined,
  /** @type {Map<string, number>} */
  watches: new Map(),
  /** @type {Map<string, Param>} The page's parameters, by their names in presets. */
  params: new Map(),
  /** @type {Map<string, number>} The parameter values that the user chose. */
  givenParams: new Map(),

  /** @returns {number | undefined} */
  knownStep() {
    return marks.ownStep === undefined ? undefined : marks.givenStep ?? marks.ownStep;
  },

  /** @returns {{ name: string, value: number }[]} */
  watchList() {
    return Array.from(marks.watches, ([name, value]) => ({ name, value }));
  },

  /**
   * @param {string} key
   * @param {Param} param
   * @returns {number}
   */
  valueOf(key, param) {
    return marks.givenParams.get(key) ?? param.own;
  },
};

/**
 * @param {unknown} name
 * @returns {string}
 */
function shortName(name) {
  return String(name).slice(0, LONGEST_NAME);
}

const pageAPI = {
  /**
   * Wraps the game's update function, so that it is counted, timed and stepped.
   * @param {Method} update
   * @returns {Method}
   */
  updates(update) {
    marks.marksUpdates = true;
    control.announceSoon();
    return function (...args) {
      if (!control.allowsUpdate()) {
        return undefined;
      }
      const began = native.now();
      try {
        return update.apply(this, args);
      } finally {
        timeline.addZone("update", began, native.now());
        timeline.current.updateMs += native.now() - began;
        timeline.current.updates++;
        control.afterUpdate();
      }
    };
  },

  /**
   * Returns the step to use, in seconds: the slider's, or else the game's own.
   * @param {number} own
   * @returns {number}
   */
  step(own) {
    if (!(own >= SHORTEST_STEP && own <= LONGEST_STEP)) {
      control.complain(`loopscope.step takes seconds, from ${SHORTEST_STEP} to ${LONGEST_STEP}, and was given ${own}`);
      return own;
    }
    if (own !== marks.ownStep) {
      marks.ownStep = own;
      control.announceSoon();
    }
    return journal.read("step", marks.givenStep ?? null) ?? own;
  },

  /**
   * Wraps a function, so that each call is a zone.
   * @param {string} name
   * @param {Method} work
   * @returns {Method}
   */
  zone(name, work) {
    return function (...args) {
      const began = native.now();
      try {
        return work.apply(this, args);
      } finally {
        timeline.addZone(shortName(name), began, native.now());
      }
    };
  },

  /**
   * @param {string} name
   * @param {unknown} value
   */
  watch(name, value) {
    if (marks.watches.size < MOST_WATCHES || marks.watches.has(shortName(name))) {
      marks.watches.set(shortName(name), Number(value));
    }
  },

  /**
   * Returns a parameter's value: the slider's, or else the game's own.
   * @param {string} name
   * @param {number} own
   * @param {number} [min]
   * @param {number} [max]
   * @returns {number}
   */
  param(name, own, min = 0, max = 0) {
    const key = String(name).trim().toLowerCase().replaceAll("-", "_");
    if (!marks.params.has(key) && marks.params.size < MOST_PARAMS && [own, min, max].every(Number.isFinite)) {
      marks.params.set(key, { name: String(name), own, min, max });
      control.announceSoon();
    }
    return journal.read("param " + key, marks.givenParams.get(key) ?? null) ?? own;
  },
};

/** @param {Global} win */
function installMarks(win) {
  Object.defineProperty(win, "loopscope", { value: pageAPI, configurable: true, writable: true });
  replaceMethod(win.Performance.prototype, "measure", (original) => function (name, options, ...rest) {
    const measure = original.call(this, name, inRealTime(options), ...rest);
    const began = measure.startTime + (win.performance.timeOrigin - performance.timeOrigin);
    // A measure that began before this frame, such as one of loading, does not become a zone.
    if (toWholeMicroseconds(began) >= toWholeMicroseconds(control.frameBeganAt)) {
      timeline.addZone(shortName(measure.name), began, began + measure.duration);
    }
    return measure;
  });
}

/**
 * Converts the start and end of performance.measure from the page's time to real time, which the browser's marks
 * use.
 * @param {any} options
 * @returns {any}
 */
function inRealTime(options) {
  if (typeof options !== "object" || options === null) {
    return options;
  }
  const moved = { ...options };
  for (const side of ["start", "end"]) {
    if (typeof moved[side] === "number") {
      moved[side] = Math.max(moved[side] - clock.drift(), 0);
    }
  }
  return moved;
}
