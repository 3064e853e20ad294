// Records how the game's own variables change, using the hooks in hooks.js. probe/state.go defines a track: the
// record of one line of code, under one chain of calls.

// The most values remembered for one line in one frame. It bounds the cost of a line that updates many objects.
// Values are compared as 32-bit floats.
const MOST_VALUES_KEPT = 64;
// A value is followed through at most this many other updates in a frame. For example, a velocity passes through
// gravity, thrust and drag.
const LONGEST_CHAIN = 6;
// Beyond these limits, a call or a site gets no track of its own. They bound recursion and memory.
const DEEPEST_CALL = 12;
const MOST_TRACKS = 50000;
const MOST_TRACK_FRAMES = 1 << 24;
// A call may be a spawner, such as enemies.push(...). Its track is sent if the call skips frames at least
// LEAST_PAUSES times, or if it returns a list length of at least SHORTEST_SPAWN_LIST.
const LEAST_PAUSES = 2;
const SHORTEST_SPAWN_LIST = 8;
// Calls that draw are sent only down to this depth, which covers a game's main loop. A patch needs to know which
// statements draw, to keep them outside a fixed step.
const DEEPEST_LOOP = 3;

/** Recent keeps the values recorded in the current frame, and in the last earlier frame that had any. */
class Recent {
  constructor() {
    this.frame = -1;
    /** @type {Map<number, number>} */
    this.present = new Map();
    /** @type {Map<number, number>} */
    this.last = new Map();
  }

  /** @returns {Recent} */
  updated() {
    if (this.frame !== state.frames.length) {
      this.frame = state.frames.length;
      this.last = this.present;
      this.present = new Map();
    }
    return this;
  }
}

class Track {
  /**
   * @param {number} site
   * @param {Track} [caller]
   */
  constructor(site, caller) {
    this.site = site;
    this.caller = caller;
    this.depth = depthUnder(caller);
    this.origin = state.origin;
    /** @type {Map<number, Track> | undefined} For a call: the tracks of the sites that ran inside it. */
    this.inner = undefined;
    /** @type {number[]} */
    this.rows = [];
    this.frame = -1;
    this.pauses = 0;
    /** @type {Recent | undefined} */
    this.results = undefined;
    this.carried = 0;
    this.carriedFrame = -1;
    this.isCall = false;
    /**
     * Whether to send this track. An update is sent only if its value carries over between frames, is rounded, or
     * changes while the mouse moves.
     */
    this.isWanted = true;
    this.isWhole = true;
    this.draws = false;
    this.largestResult = 0;
    this.vector = "";
  }

  /**
   * @param {number} amount
   * @param {number} before
   * @param {number} after
   */
  note(amount, before, after) {
    const frame = state.frames.length;
    if (this.frame !== frame) {
      this.pauses += Number(this.frame < frame - 1);
      this.frame = frame;
      this.origin = state.origin;
      this.rows.push(frame, 0, 0, before, after);
    }
    const row = this.rows.length - 5;
    this.rows[row + 1]++;
    this.rows[row + 2] += amount;
    this.isWhole &&= Number.isInteger(amount);
  }

  /** @param {number} result The call's return value. For a push, that is the list's length. */
  noteResult(result) {
    this.rows[this.rows.length - 1] = result;
    this.largestResult = Math.max(this.largestResult, result);
  }

  /**
   * Checks whether the old value carries over: whether this track produced it in an earlier frame, directly or
   * through other updates.
   * @param {number} before
   * @param {number} after
   * @param {Recent} sources Maps each new value to its old value, for all variables with the same name.
   */
  noteCarrying(before, after, sources) {
    const results = (this.results ??= new Recent()).updated();
    if (results.present.size >= MOST_VALUES_KEPT) {
      return;
    }
    /** @type {number | undefined} */
    let value = before;
    for (let links = 0; links < LONGEST_CHAIN && value !== undefined && !results.present.has(value) && this.carriedFrame !== this.frame; links++) {
      if (results.last.has(value)) {
        this.carried++;
        this.carriedFrame = this.frame;
      }
      value = sources.present.get(value) ?? sources.last.get(value);
    }
    results.present.set(after, before);
    sources.present.set(after, before);
  }
}

/**
 * @typedef {{ before: number, operand: number, terms: number[], amounts: number[], isRounded: boolean }} Update What
 *   the hooks have seen so far of the statement that is running.
 */

const state = {
  isWatching: false,
  /** @type {{ time: number, length: number, scene: number, mouseMoved: boolean }[]} */
  frames: [],
  frameStart: 0,
  mouseMoved: false,
  exaggerated: new Set(config.state?.exaggerated),
  /** @type {Set<string>} */
  unwatched: new Set(),

  /** @type {Track[]} */
  tracks: [],
  /** @type {Track | undefined} The track of the call that is running. */
  call: undefined,
  /** @type {Map<number, Track>} The tracks of sites that ran outside any hooked call. */
  outermost: new Map(),
  /** @type {{ site: number, outer: Track | undefined, wasDrawn: boolean }[]} */
  stack: [],
  /** @type {number[]} */
  origin: [],
  /** @type {Map<number, Update>} */
  updates: new Map(),
  /** @type {Map<string, Recent>} */
  sources: new Map(),

  /**
   * @returns {number[]} The call sites that are scheduling a callback. If there are none, as in an engine's own
   *   loop, the callback inherits the sites that started the loop.
   */
  originOfCallback() {
    return state.stack.length > 0 ? state.stack.slice(-DEEPEST_CALL).map((call) => call.site) : state.origin;
  },

  /** @param {number[]} origin */
  beginCallback(origin) {
    state.origin = origin;
    state.stack.length = 0;
    state.call = undefined;
  },

  /**
   * @param {number} site
   * @returns {Track | undefined}
   */
  trackOf(site) {
    const call = state.call;
    const tracks = call ? (call.inner ??= new Map()) : state.outermost;
    let track = tracks.get(site);
    if (track === undefined && state.isWatching && state.tracks.length < MOST_TRACKS) {
      track = new Track(site, call);
      tracks.set(site, track);
      state.tracks.push(track);
    }
    return track;
  },

  /**
   * @param {number} id
   * @returns {Update}
   */
  updateOf(id) {
    return entry(state.updates, id, newUpdate);
  },

  /**
   * @param {Update} update
   * @param {number} before
   * @param {number} after
   * @param {string} name
   */
  noteUpdate(update, before, after, name) {
    for (let i = 0; i < update.terms.length && Number.isFinite(before + after); i++) {
      // Count the line as active even if its amount was rounded away. It changed nothing, but that is a fault too.
      if (before !== after || update.amounts[i] > 0 || update.isRounded) {
        activity.noteSite(update.terms[i]);
      }
      const track = state.trackOf(update.terms[i]);
      // A scale or a lerp has no effect on a value that has reached its target.
      const amount = update.amounts[i] < 0 && before === after ? 0 : Math.abs(update.amounts[i]);
      if (track && Number.isFinite(amount)) {
        const wasWanted = track.isWanted && track.frame >= 0;
        track.note(amount, before, after);
        if (amount > 0) {
          track.noteCarrying(Math.fround(before), Math.fround(after), entry(state.sources, name, newRecent).updated());
        }
        track.isWanted = wasWanted || track.carried > 0 || update.isRounded || amount > 0 && state.mouseMoved;
      }
    }
    update.terms.length = 0;
    update.amounts.length = 0;
  },

  /**
   * Sets the length of the next frame. On a steady display, the one or two frames before an input are shortened, so
   * that the input comes at the same time as at 60 Hz. Otherwise a key would be held longer on one display than on
   * another.
   * @param {number} inputMs
   * @param {number} loadedAtMs When this document was loaded, in ms from the start of the play.
   */
  setNextFrame(inputMs, loadedAtMs) {
    if (!config.state || config.state.isSurvey) {
      return;
    }
    if (!state.isWatching && display.nextRefresh() >= MODELLED_START_MS + config.state.fromMs - loadedAtMs) {
      state.isWatching = true;
      state.frameStart = display.lastRefresh;
    }
    const rates = config.state.rates;
    const rate = rates[Math.floor(state.frames.length / config.state.blockFrames) % rates.length];
    if (!state.isWatching) {
      return;
    }
    display.setRate(rate);
    const left = referenceRefreshBy(MODELLED_START_MS + inputMs) - display.lastRefresh;
    if (rates.length > 1 || rate === 60 || !(left < 1.5 * display.periodMs)) {
      return;
    }
    if (left < 0.01) {
      display.periodMs = REFERENCE_PERIOD_MS; // The input is due now. Do not let a short frame run before it.
    } else {
      // Split the remaining time rather than play one longer frame, which would exaggerate the game's own errors.
      display.periodMs = left > 1.001 * display.periodMs ? left / 2 : left;
    }
  },

  endFrame() {
    if (!config.state) {
      return;
    }
    const frame = {
      time: (display.lastRefresh - MODELLED_START_MS) / 1000, length: (display.lastRefresh - state.frameStart) / 1000,
      scene: scene.take(), mouseMoved: state.mouseMoved,
    };
    if (state.isWatching) {
      state.frames.push(frame);
    }
    activity.endFrame(frame.scene);
    state.frameStart = display.lastRefresh;
    state.mouseMoved = false;
  },

  /** @returns {object} */
  collect() {
    /** @type {Set<Track>} */
    const wanted = new Set();
    for (const track of state.tracks) {
      const mayMake = track.pauses >= LEAST_PAUSES || Number.isInteger(track.largestResult) && track.largestResult >= SHORTEST_SPAWN_LIST;
      const isWorthSending = track.isCall ? mayMake || track.draws && track.depth <= DEEPEST_LOOP : track.isWanted;
      for (let each = isWorthSending ? track : undefined; each; each = each.caller) {
        wanted.add(each);
      }
    }
    const room = Math.floor(MOST_TRACK_FRAMES / Math.max(state.frames.length, 1));
    if (wanted.size > room || state.tracks.length >= MOST_TRACKS) {
      state.unwatched.add("It has more state than can be watched, so a part of that is judged only by what it draws.");
    }
    const sent = [...wanted].sort((a, b) => Number(a.isCall) - Number(b.isCall)).slice(0, room);
    return { frames: state.frames, tracks: sent.map(describeTrack), unwatched: [...state.unwatched] };
  },
};

/**
 * @param {Track | undefined} caller
 * @returns {number}
 */
function depthUnder(caller) {
  return caller ? caller.depth + 1 : 0;
}

/** @returns {Update} */
function newUpdate() {
  return { before: NaN, operand: NaN, terms: [], amounts: [], isRounded: false };
}

/** @returns {Recent} */
function newRecent() {
  return new Recent();
}

/**
 * @param {Track} track
 * @returns {object}
 */
function describeTrack(track) {
  const calls = [];
  for (let call = track.caller; call; call = call.caller) {
    calls.unshift(call.site);
  }
  // Drop the last row if it was recorded after the last refresh. It belongs to no frame.
  const rows = Float32Array.from(track.frame === state.frames.length ? track.rows.slice(0, -5) : track.rows);
  const { site, origin, carried, isWhole, draws, vector } = track;
  return { site, calls, origin, carried, isWhole, draws, vector, rows: toBase64(new Uint8Array(rows.buffer)) };
}
