// Notes all that reaches a live page from outside, in its order, so that replay.js can play the page again.

/**
 * An entry is one turn of the page's code, with what caused it.
 * @typedef {object} Entry
 * @property {"start" | "refresh" | "timer" | "event" | "arrival" | "other"} kind The cause of an "other" is not known, as for import().
 * @property {number} at The page's clock showed this as it began.
 * @property {number} [frame] This is the number of the inspector's frame, once that has been sent.
 * @property {Record<string, any[]>} [reads] For each source, such as the clock, it has each value that was read, and then how many times.
 * @property {string} [key] It names a timer's kind of callback, or what has arrived.
 * @property {number} [due] A timer was due at this time.
 * @property {NotedEvent} [event]
 * @property {Refresh} [refresh]
 */

/**
 * @typedef {object} Refresh
 * @property {number} time The page's callbacks were given this.
 * @property {number} callbacks So many were waiting for it.
 * @property {number} checksum
 * @property {number} wiped It has a bit for each canvas whose picture was started afresh.
 * @property {number} reportedMs
 * @property {number} tick
 */

/**
 * A record is all that it takes to play a page again.
 * @typedef {object} PlayRecord
 * @property {{ address: string, time: number, dateAtZero: number, storage: StoredData }} origin
 * @property {Entry[]} entries
 * @property {string[]} kinds These are the keys of all the page's kinds of callback.
 * @property {string[]} loads These are the names of all the loads that were begun.
 * @property {string[]} unrepeatable The page uses these, and they cannot be played again.
 * @property {string[]} databases The page has made these.
 * @property {number} readCanvases It has a bit for each canvas whose picture the page reads or copies.
 * @property {boolean} hasNewCode A file has been saved since it was played.
 */

// A journal ends at either of these. The time is that of the longest play, and the size is about 100 MB of numbers.
const LONGEST_JOURNAL_MS = 10 * 60 * 1000;
const LARGEST_JOURNAL = 12e6;
// An entry without its reads takes about as much memory as so many numbers.
const ENTRY_SIZE = 48;
// A page's time starts once it has loaded, as what comes before that comes in another order each time.
// A slow picture or advert may hold it up for this long.
const LOAD_WAIT_MS = 1000;
// Random bytes are noted up to this many in a call, which is more than a seed or an ID takes.
const MOST_RANDOM_BYTES = 256;

const journal = {
  isOn: config.keepsJournal,
  /** @type {PlayRecord["origin"] | undefined} */
  origin: undefined,
  /** @type {Entry[]} */
  entries: [],
  /** @type {Entry | undefined} Its turn is under way. */
  open: undefined,
  /** @type {Refresh | undefined} This is the last that has begun. */
  refresh: undefined,
  size: 0,
  /** @type {Set<string>} */
  unrepeatable: new Set(),
  /** The page draws in a way that gives no checksum. */
  isUnseen: false,
  /** @type {Promise<unknown>} */
  loaded: native.Promise.resolve(),

  /** @returns {boolean} */
  isNoting() {
    return journal.isOn && !replay.isActive;
  },

  /**
   * Starts a turn, which lasts until close is called, or else until the browser's task ends.
   * @param {Omit<Entry, "at">} cause
   * @returns {Entry | undefined}
   */
  begin(cause) {
    journal.open = undefined;
    if (!journal.isNoting()) {
      return undefined;
    }
    const begun = { ...cause, at: clock.peek() };
    journal.size += ENTRY_SIZE;
    if (journal.size > LARGEST_JOURNAL || begun.at - (journal.origin?.time ?? 0) > LONGEST_JOURNAL_MS) {
      journal.isOn = false;
      return undefined;
    }
    journal.entries.push(begun);
    timeline.current.entries.push(begun);
    journal.open = begun;
    if (cause.kind !== "refresh" && cause.kind !== "timer") {
      void nextTask().then(() => journal.open === begun && journal.close());
    }
    return begun;
  },

  close() {
    journal.open = undefined;
  },

  /**
   * Notes a value that the page reads. While the page is played again, it returns the one that was noted.
   * @template T
   * @param {string} source
   * @param {T} value JSON must be able to hold it.
   * @returns {T}
   */
  read(source, value) {
    if (replay.isActive) {
      return replay.read(source, value);
    }
    const turn = journal.isOn && journal.size <= LARGEST_JOURNAL && (journal.open ?? journal.begin({ kind: "other" }));
    if (turn) {
      turn.reads ??= {};
      turn.reads[source] ??= [];
      const reads = turn.reads[source];
      if (reads.length > 0 && reads[reads.length - 2] === value) {
        reads[reads.length - 1]++;
      } else {
        reads.push(value, 1);
        journal.size += 2;
      }
    }
    return value;
  },

  /** @param {number} time */
  beginRefresh(time) {
    const refresh = { time, callbacks: display.requests.size, checksum: 0, wiped: 0, reportedMs: timeline.reportedMs, tick: 0 };
    journal.refresh = journal.begin({ kind: "refresh", refresh })?.refresh;
  },

  /** Call it before the series are sampled. */
  endRefresh() {
    const refresh = journal.refresh;
    if (refresh) {
      refresh.checksum = checksum.take();
      refresh.wiped = hurry.takeWiped();
      refresh.tick = control.updatesSoFar;
    }
  },

  /**
   * @param {Slice[]} slices These have been sent as one frame.
   * @param {number} frame
   */
  noteFrame(slices, frame) {
    replay.record = undefined; // This frame replaces what followed the one that the page went back to.
    for (const each of slices.flatMap((slice) => slice.entries)) {
      each.frame = frame;
    }
  },

  /** @returns {PlayRecord} */
  record() {
    return replay.record ?? {
      origin: /** @type {PlayRecord["origin"]} */ (journal.origin),
      entries: journal.entries,
      kinds: Array.from(callbacks.kinds.values(), (kind) => kind.key),
      loads: [...arrivals.counts.keys()],
      unrepeatable: [...journal.unrepeatable],
      databases: [...stored.madeDatabases],
      readCanvases: hurry.read,
      hasNewCode: replay.hasNewCode,
    };
  },

  /**
   * Stops the page, and readies it for a reload. The Go side calls this, and gives the record to the next page.
   * @param {number} wanted With 0, it is the moment that the user last went back to, or has paused at since.
   * @returns {{ frame: number, record?: string }} It has no record if that does not reach the frame.
   */
  handOver(wanted) {
    const frame = wanted || (replay.target > 0 && control.paused ? timeline.index : replay.target);
    if (!replay.isActive) {
      timeline.flush();
    }
    const record = journal.record();
    if (!record.entries.some((each) => each.refresh && each.frame === frame)) {
      return { frame };
    }
    control.obey({ op: "pause" });
    history.scrollRestoration = "manual";
    history.replaceState(null, "", record.origin.address);
    return { frame, record: native.stringify(record) };
  },

  install() {
    journal.origin = { address: location.href, time: clock.peek(), dateAtZero: clock.dateAtZero, storage: stored.copy() };
    journal.loaded = new native.Promise((resolve) => {
      window.addEventListener("load", () => resolve(nextTask()));
      document.addEventListener("DOMContentLoaded", () => native.setTimeout(resolve, LOAD_WAIT_MS));
    });
  },
};

/**
 * Call it before installInput, which must not see the real input while the page is played again.
 * @param {Global} win
 */
function installJournal(win) {
  installEvents(win);
  installArrivals(win);
  installChecksum(win);
  installDatabases(win);
  installOtherReads(win);
  installUnrepeatable(win);
}

/** @param {Global} win */
function installOtherReads(win) {
  for (const name of ["alert", "confirm", "prompt"]) {
    replaceMethod(win, name, (original) => (...args) => journal.read(name, replay.isActive ? null : original.apply(win, args) ?? null));
  }
  replaceMethod(win.Crypto.prototype, "randomUUID", (original) => function () {
    return journal.read("uuid", original.call(this));
  });
  observeResult(win.Crypto.prototype, "getRandomValues", (array) => {
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    if (bytes.length <= MOST_RANDOM_BYTES) {
      bytes.set(journal.read("random bytes", Array.from(bytes)).slice(0, bytes.length));
    }
  });
  replaceAccessor(win.Performance.prototype, "timeOrigin", "get", (original) => function () {
    return journal.read("time origin", original.call(this));
  });
  replaceAccessor(win.BaseAudioContext?.prototype, "state", "get", (original) => function () {
    return journal.read("audio state", original.call(this));
  });
}

/**
 * Notes what may explain why the page goes another way.
 * @param {any} win
 */
function installUnrepeatable(win) {
  for (const [name, what] of [["Worker", "a worker"], ["WebSocket", "a WebSocket"], ["RTCPeerConnection", "WebRTC"], ["EventSource", "an EventSource"]]) {
    observeConstructor(win, name, () => journal.unrepeatable.add(what));
  }
  win.addEventListener("gamepadconnected", () => journal.unrepeatable.add("a gamepad"));
  win.addEventListener("resize", () => live.started && win === window && journal.unrepeatable.add("a change of its window's size"));
  for (const [owner, name] of [[win.HTMLCanvasElement.prototype, "transferControlToOffscreen"], [win.GPUCanvasContext?.prototype, "configure"]]) {
    observeMethod(owner, name, () => {
      journal.isUnseen = true;
    });
  }
}
