// Has the browser's profiler sample a live page, and tells the Go side which frames were late.
//
// Starting that profiler takes tens of ms, and so does stopping it. But while one profile runs, another
// starts and ends in a fraction of a ms. So each profile begins just before the last one ends.

/** @typedef {[from: number, to: number]} Span In real time. */

// These four are as in base/stacks/late.go, which gives the reasons.
const SHORTEST_LATE_MS = 19;
const LATE_RATIO = 1.7;
const RECENT_FRAMES = 256;
const USUAL_FRAMES = 16;
// Start a new profile at least this often, because a longer profile takes longer to end.
const LONGEST_PROFILE_MS = 1000;
// A driver may compile a shader some frames after it was linked.
const SHADER_DELAY_MS = 100;

const profiler = {
  start: console.profile.bind(console),
  end: console.profileEnd.bind(console),
  /** The running profile's title, which is the real time at which it began. */
  title: "",
  /** @type {number[]} */
  lengths: [],
  /** @type {Span[]} The most recent frames that were on time. */
  usual: [],
  /** @type {object[]} The late frames that have not been sent to the Go side yet. */
  late: [],
  /** @type {{ at: number, calls: Site[] } | undefined} When and where the page last linked a shader program. */
  linked: undefined,

  install() {
    // Touch these prototypes now. The browser creates their functions on first use, and the profiler can name only
    // functions that exist when it starts.
    for (const owner of [Storage, window.WebGLRenderingContext, window.WebGL2RenderingContext]) {
      Object.getOwnPropertyDescriptors(owner?.prototype ?? {});
    }
    markSynchronousRequests();
    profiler.beginNext();
    window.addEventListener("pagehide", profiler.stop);
  },

  stop() {
    if (config.samples) {
      config.samples = false;
      profiler.end(profiler.title);
    }
  },

  /** @returns {string} The title of the profile that has ended. */
  beginNext() {
    const last = profiler.title;
    // A coarse clock may not have moved, and two profiles cannot share a title.
    profiler.title = String(Math.max(native.now(), Number(last) + 0.001));
    profiler.start(profiler.title);
    if (last !== "") {
      profiler.end(last);
    }
    return last;
  },

  noteLink() {
    if (config.samples) {
      profiler.linked = { at: native.now(), calls: takeStackTrace() };
    }
  },

  /**
   * @param {number} frame
   * @param {Span} span
   * @param {number} flags
   * @param {number} workMs
   */
  noteFrame(frame, span, flags, workMs) {
    if ((flags & FLAG_CHANGED) !== 0) {
      profiler.lengths = [];
    }
    const length = span[1] - span[0];
    const tripsBreakpoint = Math.max(workMs, length / control.slow) * NS_PER_MS > (breakpoints.points.slower_ns || Infinity);
    if (tripsBreakpoint || profiler.isLate(length)) {
      const linked = profiler.linked && profiler.linked.at > span[0] - SHADER_DELAY_MS ? profiler.linked : undefined;
      profiler.late.push({ frame, span, usual: [...profiler.usual], linked });
    } else {
      profiler.usual = [...profiler.usual.slice(1 - USUAL_FRAMES), span];
    }
    profiler.lengths.push(length);
    if (profiler.lengths.length > RECENT_FRAMES) {
      profiler.lengths.shift();
    }
  },

  /**
   * @param {number} length
   * @returns {boolean}
   */
  isLate(length) {
    if (length < SHORTEST_LATE_MS) {
      return false;
    }
    const sorted = Float64Array.from(profiler.lengths).sort();
    return length >= LATE_RATIO * sorted[sorted.length >> 2];
  },

  /** It is called just before frames are sent, and also when there are none. */
  flush() {
    const stopsAt = control.paused && link.frames.length > 0 ? timeline.index : 0;
    if (profiler.late.length > 0 || stopsAt > 0) {
      link.send({ type: "late", frames: profiler.late.splice(0), profile: profiler.beginNext(), stopsAt });
    } else if (native.now() - Number(profiler.title) > LONGEST_PROFILE_MS) {
      profiler.beginNext();
    }
  },
};

/**
 * Runs each synchronous request inside a function named waitForRequest. The Go side looks for that name in stack
 * traces.
 */
function markSynchronousRequests() {
  /** @type {WeakMap<XMLHttpRequest, boolean>} */
  const isSynchronous = new WeakMap();
  observeMethod(XMLHttpRequest.prototype, "open", (args, request) => isSynchronous.set(request, args.length > 2 && !args[2]));
  replaceMethod(XMLHttpRequest.prototype, "send", (original) => function (...args) {
    const waitForRequest = () => original.apply(this, args);
    return isSynchronous.get(this) ? waitForRequest() : original.apply(this, args);
  });
}
