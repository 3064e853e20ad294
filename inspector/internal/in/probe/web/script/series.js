// The numbers that the page draws with. Each place in each kind of draw call is
// a series, such as the x of the third drawImage of one sprite. A series is
// tracked once it changes, and the Go side judges it.

/**
 * @typedef {object} Series
 * @property {number} id
 * @property {string} key It names the block, and is the same in every run.
 * @property {number} index
 * @property {Block | undefined} block
 * @property {number} value
 * @property {number} lastChange The sample in which it last changed.
 * @property {Site | undefined} site
 * @property {string} [toldName] The inspector has been told this name for it.
 */

// A live page pays for the search in each frame, and needs few series for its judder.
const LIMITS = config.modelled
  ? { series: 4000, seriesInBlock: 600, searchWindow: 1 << 20 }
  : { series: 64, seriesInBlock: 24, searchWindow: 1 << 14 };
// A thousand tiles that scroll together say no more than a few, and must leave room for the player.
const MOST_WITH_ONE_MOVE = 6;
// A block may grow to so many numbers: 65,536 draws of 16 each.
const MOST_IN_BLOCK = 1 << 20;
// Past these, a float is a packed colour or an index, and no position.
const LARGEST_VALUE = 1e7;
const SMALLEST_MOVE = 1e-6;

/** Block holds the numbers of one kind of call, in the order of the calls. */
class Block {
  /** @param {string} key */
  constructor(key) {
    this.key = key;
    /** It names the thing drawn, where the call itself tells. */
    this.name = "";
    /** @type {Float32Array} */
    this.values = new Float32Array(16);
    this.borrowed = false;
    this.length = 0;
    this.calls = 0;
    this.pass = -1;
    this.touched = false;

    /** These are the values from searchFrom on, as they were in the last sample. */
    this.previous = new Float32Array(0);
    this.searchFrom = 0;
    /** @type {Map<number, Series>} */
    this.tracked = new Map();
    /** @type {Series[]} The stack of their next draw is wanted. */
    this.unplaced = [];
    /**
     * It counts the series that made each move in this sample. Two kinds of thing
     * may move alike at 60 Hz alone, so a modelled page counts each block apart.
     * @type {Map<number, number>}
     */
    this.moves = config.modelled ? new Map() : series.moves;
    if (config.modelled) {
      series.blocksByKey.set(key, this);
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
    series.drawn = true;
    if (!this.touched) {
      this.touched = true;
      series.touched.push(this);
    }
  }

  /**
   * Adds the numbers of one call.
   * @param {ArrayLike<any>} numbers
   * @param {number} from
   * @param {number} count
   */
  add(numbers, from, count) {
    if (this.pass !== series.pass || this.borrowed) {
      this.restart();
    }
    const start = this.length;
    if (start + count > this.values.length && !this.grow(start + count)) {
      return;
    }
    const values = this.values;
    for (let i = 0; i < count; i++) {
      values[start + i] = numbers[from + i];
    }
    this.length = start + count;
    this.calls++;
    this.place(start);
  }

  /**
   * Takes an array that is too large to copy in each frame. It is read at the frame's end.
   * @param {Float32Array} numbers
   */
  borrow(numbers) {
    this.restart();
    this.values = numbers;
    this.borrowed = true;
    this.length = numbers.length;
    this.place(0);
  }

  /**
   * @param {number} length
   * @returns {boolean}
   */
  grow(length) {
    if (length > MOST_IN_BLOCK) {
      return false;
    }
    const larger = new Float32Array(2 * length);
    larger.set(this.values);
    this.values = larger;
    return true;
  }

  /**
   * Gives the present stack to the series that the last call drew.
   * @param {number} start
   */
  place(start) {
    if (this.unplaced.length === 0) {
      return;
    }
    const inCall = (/** @type {Series} */ s) => s.index >= start && s.index < this.length;
    if (this.unplaced.some(inCall)) {
      const site = callingSite();
      for (const s of this.unplaced.filter(inCall)) {
        s.site = site;
      }
      this.unplaced = this.unplaced.filter((s) => !inCall(s));
    }
  }

  /** @returns {number[]} The untracked places that have changed since the last sample. */
  changedPlaces() {
    const { values, previous, searchFrom } = this;
    const places = [];
    const end = Math.min(this.length, searchFrom + previous.length);
    for (let i = searchFrom; i < end; i++) {
      if (values[i] === previous[i - searchFrom]) {
        continue;
      }
      const move = values[i] - previous[i - searchFrom];
      const isPosition = Math.abs(values[i]) < LARGEST_VALUE && Math.abs(move) > SMALLEST_MOVE;
      if (isPosition && !this.tracked.has(i)) {
        places.push(i);
      }
    }
    // The background is drawn first and the player last, so both ends are looked at first.
    const kept = [];
    for (let n = 0; n < places.length; n++) {
      const i = places[n % 2 === 0 ? places.length - 1 - n / 2 : (n - 1) / 2];
      if (this.countMove(values[i] - previous[i - searchFrom]) <= MOST_WITH_ONE_MOVE) {
        kept.push(i);
      }
    }
    return kept.sort((a, b) => a - b);
  }

  /**
   * @param {number} move
   * @returns {number} How many series have made this move in this sample.
   */
  countMove(move) {
    // Rounding in a 32-bit float must not make one move look like many.
    const size = Math.abs(move) < 0.1 ? Math.round(move * 1e5) + 0.5 : Math.round(move * 100);
    const count = (this.moves.get(size) ?? 0) + 1;
    this.moves.set(size, count);
    return count;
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

/** Channel is one kind of call. Each callback that makes it has a block of its own. */
class Channel {
  /** @param {string} key */
  constructor(key) {
    this.key = key;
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
      this.current = entry(this.blocks, this.owner, () => new Block(`${this.key}|${this.owner}`));
    }
    return this.current;
  }
}

/**
 * Returns a map's value, and makes it if it is missing.
 * @template K, V
 * @param {{ get(key: K): V | undefined, set(key: K, value: V): unknown }} map
 * @param {K} key
 * @param {() => V} make
 * @returns {V}
 */
function entry(map, key, make) {
  let value = map.get(key);
  if (value === undefined) {
    value = make();
    map.set(key, value);
  }
  return value;
}

const series = {
  /** Calls are counted from the start of a pass, which is one callback. */
  pass: 0,
  owner: "",
  /** Something was drawn since the last sample. */
  drawn: false,
  /** @type {Block[]} */
  touched: [],
  /** @type {Map<string, Block>} */
  blocksByKey: new Map(),

  /** @type {Series[]} */
  tracked: [],
  lastId: 0,
  samples: 0,
  searching: !config.modelled,
  /** @type {Map<number, number>} The blocks of a live page share this count of moves. */
  moves: new Map(),

  /** @param {string} owner */
  beginPass(owner) {
    series.pass++;
    series.owner = owner;
  },

  /**
   * @param {string} key
   * @param {number} index
   * @returns {Series}
   */
  track(key, index) {
    series.lastId++;
    const s = { id: series.lastId, key, index, block: undefined, value: NaN, lastChange: series.samples, site: undefined };
    series.tracked.push(s);
    return s;
  },

  /**
   * Ends a frame, and brings the value of each tracked series up to date.
   * @returns {boolean} Whether anything was drawn in the frame.
   */
  sample() {
    dom.read();
    series.samples++;
    for (const block of series.touched) {
      block.moves.clear();
    }
    for (const s of series.tracked) {
      series.update(s);
    }
    for (const block of series.touched) {
      block.touched = false;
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
    s.block ??= series.blocksByKey.get(s.key);
    const value = s.block && s.index < s.block.length ? s.block.values[s.index] : NaN;
    if (Math.abs(value - s.value) > 0) {
      s.lastChange = series.samples;
      s.block?.countMove(value - s.value);
    }
    s.value = value;
  },

  /** @param {Block} block */
  search(block) {
    const room = Math.min(LIMITS.series - series.tracked.length, LIMITS.seriesInBlock - block.tracked.size);
    if (room <= 0) {
      block.previous = block.previous.subarray(0, 0);
      return;
    }
    // With too many to track, take them evenly. Start from the last, as the player is often drawn there.
    const places = block.changedPlaces();
    const stride = Math.ceil(places.length / room);
    for (let i = places.length - 1; i >= 0; i -= stride) {
      const s = series.track(block.key, places[i]);
      s.block = block;
      s.value = block.values[s.index];
      block.tracked.set(s.index, s);
      block.unplaced.push(s);
    }
    block.remember();
  },

  /**
   * Makes room, by dropping the series that have stood still for so many samples.
   * @param {number} samples
   */
  dropStill(samples) {
    series.tracked = series.tracked.filter((s) => {
      const isStill = series.samples - s.lastChange > samples;
      if (isStill && s.block) {
        s.block.tracked.delete(s.index);
        s.block.unplaced = s.block.unplaced.filter((other) => other !== s);
      }
      return !isStill;
    });
  },

  /** @returns {Record<number, string>} The names that the inspector has not been told yet, by the ids of their series. */
  takeNewNames() {
    /** @type {Record<number, string>} */
    const names = {};
    for (const s of series.tracked) {
      const name = s.site ? `${s.site.file}:${s.site.line}` : s.block?.name;
      if (name && name !== s.toldName) {
        s.toldName = name;
        names[s.id] = name;
      }
    }
    return names;
  },
};
