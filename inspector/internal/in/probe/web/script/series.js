// Finds and tracks the drawn numbers that move. Judder and speed are measured from them. The numbers come from
// canvas 2D calls, WebGL uniforms and vertex data, inline styles, and the attributes that place SVG shapes.
//
// A series is one number followed from frame to frame, such as the x of the third drawImage of one sprite. A series
// is tracked once it changes, and the Go side judges it. probe/series.go states the rules that this tracker must
// follow.

/**
 * @typedef {object} Series
 * @property {number} id
 * @property {string} key The block's key, which is the same in every run.
 * @property {number} index
 * @property {Block | undefined} block
 * @property {number} value
 * @property {number} lastChange The sample in which it last changed.
 * @property {Site[] | undefined} stack The stack trace of the call that drew it.
 * @property {Site[] | string} [told] The stack trace or name that was last sent to the inspector.
 */

// A live page gets low limits. The search adds to each of its frames, and measuring judder needs only a few series.
const LIMITS = config.modelled
  ? { series: 4000, seriesInBlock: 600, searchWindow: 1 << 20, fromEnd: true }
  : { series: 64, seriesInBlock: 24, searchWindow: 1 << 14, fromEnd: false };
// Track at most this many numbers that move by the same amount. A thousand scrolling tiles tell us no more than a
// few do, and must leave room for the player's numbers.
const MOST_WITH_SAME_MOVE = 6;
// The most numbers in a block: 65,536 draws of 16 numbers each.
const MOST_IN_BLOCK = 1 << 20;
// For this many numbers or more, a bulk copy is faster than a loop.
const LEAST_FOR_COPY = 64;
// A larger value, or a smaller change, is probably a packed colour or an index, and not a position.
const LARGEST_VALUE = 1e7;
const SMALLEST_MOVE = 1e-6;

/** Block holds the numbers of one kind of call, in the order of the calls. */
class Block {
  /**
   * @param {string} key
   * @param {Surface} [surface] The surface that is drawn on. Without one, the block holds state, and keeps its
   *   numbers until they are set again.
   */
  constructor(key, surface) {
    this.key = key;
    this.surface = surface;
    /** The name of the drawn object, if the call reveals it. */
    this.name = "";
    /** @type {Float32Array} */
    this.values = new Float32Array(16);
    this.borrowed = false;
    this.length = 0;
    /** This was its length when it was last drawn. */
    this.lastLength = 0;
    this.hasResized = false;
    this.calls = 0;
    this.pass = -1;
    this.touched = false;

    /** The values from searchFrom on, as they were the previous time that the block was drawn. */
    this.previous = new Float32Array(0);
    this.searchFrom = 0;
    /** @type {Map<number, Series>} */
    this.tracked = new Map();
    /** @type {Map<number, Series>} Series that need a stack trace. It is taken the next time they are drawn. */
    this.needsStack = new Map();
    /** @type {Series[]} Series that are indexed from the block's end, and got a stack trace in this frame. */
    this.placedFromEnd = [];
    this.trackedFromEnd = 0;
    if (config.modelled) {
      series.adopt(this);
    }
  }

  /** Forgets the calls so far. */
  restart() {
    if (this.borrowed) {
      this.values = new Float32Array(16);
      this.borrowed = false;
    }
    this.length = 0;
    this.calls = 0;
    this.pass = series.pass;
    if (!this.touched) {
      this.touched = true;
      series.touched.push(this);
      this.surface?.shown.add(this);
    }
  }

  /**
   * Adds the numbers of one call, which is being made now.
   * @param {ArrayLike<any>} numbers
   * @param {number} from
   * @param {number} count
   */
  add(numbers, from, count) {
    if (this.pass !== series.pass || this.borrowed) {
      this.restart();
    }
    series.drawn = true;
    const start = this.length;
    this.append(numbers, from, count);
    this.place(start);
  }

  /**
   * @param {ArrayLike<any>} numbers
   * @param {number} from
   * @param {number} count
   */
  append(numbers, from, count) {
    const start = this.length;
    const kept = Math.min(count, MOST_IN_BLOCK - start);
    series.hasOverflowed ||= kept < count;
    if (start + kept > this.values.length) {
      const larger = new Float32Array(2 * (start + kept));
      larger.set(this.values);
      this.values = larger;
    }
    const values = this.values;
    if (kept >= LEAST_FOR_COPY && numbers instanceof Float32Array) {
      values.set(numbers.subarray(from, from + kept), start);
    } else {
      for (let i = 0; i < kept; i++) {
        values[start + i] = numbers[from + i];
      }
    }
    this.length = start + kept;
    this.calls++;
  }

  /**
   * Refers to an array without copying it. This is for an array that is too large to copy in each live frame. It is
   * read at the end of the frame.
   * @param {Float32Array} numbers
   */
  borrow(numbers) {
    this.restart();
    series.drawn = true;
    this.values = numbers;
    this.borrowed = true;
    this.length = numbers.length;
    this.place(0);
  }

  /**
   * Gives the current stack trace to the series that the last call drew, if they need one.
   * @param {number} start
   */
  place(start) {
    if (this.needsStack.size === 0) {
      return;
    }
    let stack;
    for (const s of this.needingStackFrom(start)) {
      stack ??= takeStackTrace();
      s.stack = stack;
      this.needsStack.delete(s.index);
      if (s.index < 0) {
        this.placedFromEnd.push(s);
      }
    }
  }

  /**
   * The block's final length is not known yet, so a series indexed from the end is located by the previous length.
   * @param {number} start
   * @returns {Series[]} The series from index start on that need a stack trace. It scans either the series or the
   *   indexes, whichever are fewer.
   */
  needingStackFrom(start) {
    if (this.needsStack.size <= this.length - start) {
      const indexOf = (/** @type {Series} */ s) => (s.index < 0 ? this.lastLength + s.index : s.index);
      return [...this.needsStack.values()].filter((s) => indexOf(s) >= start && indexOf(s) < this.length);
    }
    const found = [];
    for (let i = start; i < this.length; i++) {
      found.push(this.needsStack.get(i), i < this.lastLength ? this.needsStack.get(i - this.lastLength) : undefined);
    }
    return found.filter((s) => s !== undefined);
  }

  /**
   * Records the block's length at the end of a frame. If the length changed, the series indexed from the end may
   * have got the wrong stack trace, so they get a new one.
   */
  noteLength() {
    const isResized = this.lastLength > 0 && this.length !== this.lastLength;
    for (const s of this.placedFromEnd.splice(0)) {
      if (isResized) {
        this.needsStack.set(s.index, s);
      }
    }
    this.hasResized ||= isResized;
    this.lastLength = this.length;
  }

  /** @param {Series} s */
  take(s) {
    s.block = this;
    this.tracked.set(s.index, s);
    this.trackedFromEnd += Number(s.index < 0);
    this.needsStack.set(s.index, s);
  }

  /**
   * @param {number} index
   * @returns {number} The value, or NaN if it is missing or too large for a position. A negative index counts from
   *   the end.
   */
  valueAt(index) {
    const place = index < 0 ? this.length + index : index;
    return place < this.length && Math.abs(this.values[place]) < LARGEST_VALUE ? this.values[place] : NaN;
  }

  /**
   * @param {number} index
   * @returns {number | undefined} A key for how far the value moved, or undefined if it did not move. It is
   *   rounded, so that equal moves get the same key despite 32-bit float errors.
   */
  moveAt(index) {
    const before = this.previous[index < 0 ? this.previous.length + index : index - this.searchFrom];
    const move = this.valueAt(index) - before;
    if (!(Math.abs(move) > SMALLEST_MOVE && Math.abs(before) < LARGEST_VALUE)) {
      return undefined;
    }
    return Math.abs(move) < 0.1 ? Math.floor(move * 1e5 + 0.5) + 0.5 : Math.floor(move * 100 + 0.5);
  }

  /**
   * @param {boolean} fromEnd
   * @returns {number[]} The indexes of untracked values that have moved, highest first.
   */
  changedPlaces(fromEnd) {
    /** @type {Map<number, number>} */
    const moves = new Map();
    const places = [];
    const shared = Math.min(this.length - this.searchFrom, this.previous.length);
    const first = fromEnd ? -shared : this.searchFrom;
    for (let i = first; i < first + shared; i++) {
      const size = this.moveAt(i);
      if (size !== undefined && this.tracked.has(i)) {
        moves.set(size, (moves.get(size) ?? 0) + 1);
      } else if (size !== undefined) {
        places.push(i);
      }
    }
    const kept = [];
    for (let n = 0; n < places.length; n++) {
      const i = places[n % 2 === 0 ? places.length - 1 - n / 2 : (n - 1) / 2];
      const size = /** @type {number} */ (this.moveAt(i));
      const count = moves.get(size) ?? 0;
      if (count < MOST_WITH_SAME_MOVE) {
        moves.set(size, count + 1);
        kept.push(i);
      }
    }
    return kept.sort((a, b) => b - a);
  }

  /** Keeps the values for the next search. A large block is searched a window at a time. */
  remember() {
    this.searchFrom += LIMITS.searchWindow;
    if (this.searchFrom >= this.length) {
      this.searchFrom = 0;
    }
    const window = this.values.subarray(this.searchFrom, Math.min(this.length, this.searchFrom + LIMITS.searchWindow));
    if (this.previous.length === window.length) {
      this.previous.set(window);
    } else {
      this.previous = window.slice();
    }
  }
}

/** Channel is one kind of draw call. It has a separate block for each callback that makes that call. */
class Channel {
  /**
   * @param {string} key
   * @param {Surface} [surface]
   */
  constructor(key, surface) {
    this.key = key;
    this.surface = surface;
    /** @type {Map<string, Block>} */
    this.blocks = new Map();
    this.owner = "";
    /** @type {Block | undefined} */
    this.current = undefined;
  }

  /** @returns {Block} */
  block() {
    if (this.current === undefined || this.owner !== series.owner) {
      this.owner = series.owner;
      this.current = entry(this.blocks, this.owner, () => new Block(`${this.key}|${this.owner}`, this.surface));
    }
    return this.current;
  }
}

// Bounds the memory for a page that keeps creating images or uniforms. One scene uses far fewer.
const MOST_CHANNELS = 2048;

/** Surface is a picture that can be wiped, such as a canvas. */
class Surface {
  /** @param {string} key */
  constructor(key) {
    this.key = key;
    /** @type {Map<string, Channel>} */
    this.channels = new Map();
    /** @type {Set<Block>} The blocks drawn since the surface was last wiped. */
    this.shown = new Set();
    /** The sample in which the surface was last drawn on. */
    this.lastDrawn = -1;
  }

  /**
   * @param {string} name
   * @returns {Channel}
   */
  channel(name) {
    let channel = this.channels.get(name);
    if (channel === undefined) {
      // Never drop channels in a modelled run. It is short, and its keys must stay valid.
      if (this.channels.size >= MOST_CHANNELS && !config.modelled) {
        this.channels.clear();
        this.shown.clear();
      }
      channel = new Channel(name + this.key, this);
      this.channels.set(name, channel);
    }
    return channel;
  }

  /** Empties the blocks that the last frame has not drawn. */
  forgetUndrawn() {
    for (const block of this.shown) {
      if (!block.touched) {
        block.length = 0;
        this.shown.delete(block);
      }
    }
  }
}

/** A surface that is never wiped. It holds state such as uniforms, and the canvases that are not on the page. */
const neverWiped = new Surface("");

const series = {
  /** A pass is one run of a callback. Each block starts again at index 0 in each pass. */
  pass: 0,
  owner: "",
  /** Something was drawn since the last sample. */
  drawn: false,
  /** @type {Block[]} */
  touched: [],
  /** @type {Set<Surface>} */
  wiped: new Set(),
  /** @type {Map<string, Block>} A modelled page has all its blocks here. */
  blocksByKey: new Map(),
  /** Set if a block was full, and numbers were dropped. */
  hasOverflowed: false,

  /** @type {Series[]} */
  tracked: [],
  /** @type {Map<string, Series[]>} Tracked series whose block has not been drawn yet, by the block's key. */
  awaited: new Map(),
  lastId: 0,
  samples: 0,
  searching: !config.modelled,

  /** @param {string} owner */
  beginPass(owner) {
    series.pass++;
    series.owner = owner;
  },

  /** @param {Block} block */
  adopt(block) {
    series.blocksByKey.set(block.key, block);
    for (const s of series.awaited.get(block.key) ?? []) {
      block.take(s);
    }
    series.awaited.delete(block.key);
  },

  /**
   * Starts to follow a series, which need not have been drawn yet.
   * @param {string} key
   * @param {number} index
   * @param {Block | undefined} block
   */
  track(key, index, block = series.blocksByKey.get(key)) {
    series.lastId++;
    const value = block?.valueAt(index) ?? NaN;
    const s = { id: series.lastId, key, index, block, value, lastChange: series.samples, stack: undefined };
    series.tracked.push(s);
    if (block) {
      block.take(s);
    } else {
      entry(series.awaited, key, () => /** @type {Series[]} */ ([])).push(s);
    }
  },

  /**
   * Ends a frame, and brings the value of each tracked series up to date.
   * @returns {boolean} Whether anything was drawn in the frame.
   */
  sample() {
    series.samples++;
    for (const surface of series.wiped) {
      surface.forgetUndrawn();
    }
    series.wiped.clear();
    for (const s of series.tracked) {
      series.update(s);
    }
    for (const block of series.touched.reverse()) {
      block.touched = false;
      block.noteLength();
      if (series.searching) {
        series.search(block);
      }
    }
    series.touched = [];
    series.beginPass("");
    const drawn = series.drawn;
    series.drawn = false;
    return drawn;
  },

  /** @param {Series} s */
  update(s) {
    const value = s.block?.valueAt(s.index) ?? NaN;
    if (Math.abs(value - s.value) > 0) {
      s.lastChange = series.samples;
    }
    s.value = value;
  },

  /** @param {Block} block */
  search(block) {
    series.searchSide(block, false);
    if (LIMITS.fromEnd && block.hasResized) {
      series.searchSide(block, true);
    }
    block.remember();
  },

  /**
   * @param {Block} block
   * @param {boolean} fromEnd
   */
  searchSide(block, fromEnd) {
    const taken = fromEnd ? block.trackedFromEnd : block.tracked.size - block.trackedFromEnd;
    const room = Math.min(LIMITS.series - series.tracked.length, LIMITS.seriesInBlock - taken);
    const places = room > 0 ? block.changedPlaces(fromEnd) : [];
    const stride = Math.ceil(places.length / room);
    for (let i = 0; i < places.length; i += stride) {
      series.track(block.key, places[i], block);
    }
  },

  /**
   * Makes room for new series, by dropping those that have not changed for this many samples.
   * @param {number} samples
   */
  dropStill(samples) {
    series.tracked = series.tracked.filter((s) => {
      const isStill = series.samples - s.lastChange > samples;
      if (isStill) {
        s.block?.tracked.delete(s.index);
        s.block?.needsStack.delete(s.index);
      }
      return !isStill;
    });
  },

  /** @returns {Record<number, string>} The names that the inspector has not been told yet, by the ids of their series. */
  takeNewNames() {
    /** @type {Record<number, string>} */
    const names = {};
    for (const s of series.tracked) {
      const origin = s.stack?.length ? s.stack : s.block?.name;
      if (origin && origin !== s.told) {
        s.told = origin;
        names[s.id] = typeof origin === "string" ? origin : placeholder(origin);
      }
    }
    return names;
  },
};
