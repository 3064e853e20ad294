// Records everything that reaches a live page from outside, in order, so that replay.js can play the page again.

/**
 * An entry is one turn: an uninterrupted run of the page's code, with what caused it.
 * @typedef {object} Entry
 * @property {"start" | "refresh" | "timer" | "event" | "arrival" | "other"} kind "other" is a turn with an unknown
 *   cause, such as an import().
 * @property {number} at The page's time when the turn began.
 * @property {number} [frame] The inspector's frame number. It is set when that frame is sent.
 * @property {Record<string, any[]>} [reads] What the turn read from each source, such as the clock. Each list holds
 *   pairs: a value, and how many times in a row it was read.
 * @property {string} [key] For a timer, the key of its callback's kind. For an arrival, what arrived.
 * @property {number} [due] A timer was due at this time.
 * @property {NotedEvent} [event]
 * @property {Refresh} [refresh]
 */

/**
 * @typedef {object} Refresh
 * @property {number} time The timestamp passed to the requestAnimationFrame callbacks.
 * @property {number} callbacks How many callbacks were waiting.
 * @property {number} checksum
 * @property {number} wiped A mask of the canvases that were fully cleared. See hurry.js.
 * @property {number} reportedMs
 * @property {number} tick
 */

/**
 * A record is everything that a replay needs.
 * @typedef {object} PlayRecord
 * @property {{ address: string, time: number, dateAtZero: number, storage: StoredData }} origin
 * @property {Entry[]} entries
 * @property {string[]} kinds The key of each CallbackKind that the page used.
 * @property {string[]} loads These are the names of all the loads that were begun.
 * @property {string[]} unrepeatable Features that the page uses and a replay cannot reproduce, such as "a
 *   WebSocket".
 * @property {string[]} databases The IndexedDB databases that the page created.
 * @property {number} readCanvases A mask of the canvases that the page reads or copies.
 * @property {boolean} hasNewCode Whether a file was saved after the journal was recorded.
 */

// Recording stops at either limit. The time is that of the longest play. The size counts numbers, and comes to
// about 100 MB.
const LONGEST_JOURNAL_MS = 10 * 60 * 1000;
const LARGEST_JOURNAL = 12e6;
// An entry without its reads takes about as much memory as this many numbers.
const ENTRY_SIZE = 48;
// The page's time starts only after the load event, because things load in a different order each time. This is the
// longest wait for that event, in case of a slow image or advert.
const LOAD_WAIT_MS = 1000;
// A getRandomValues call is recorded only up to this size, which is more than a seed or an ID needs.
const MOST_RANDOM_BYTES = 256;

const journal = {
  isOn: config.keepsJournal,
  /** @type {PlayRecord["origin"] | undefined} */
  origin: undefined,
  /** @type {Entry[]} */
  entries: [],
  /** @type {Entry | undefined} The entry of the turn that is running. */
  open: undefined,
  /** @type {Refresh | undefined} The most recent refresh. */
  refresh: undefined,
  size: 0,
  /** @type {Set<string>} */
  unrepeatable: new Set(),
  /** Set if the page draws in a way that the checksum cannot see: in a worker, or with WebGPU. */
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
   * Records a value that the page reads, and returns it. During a replay, it returns the recorded value instead.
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
   * @param {Slice[]} slices The slices that were sent as this frame.
   * @param {number} frame
   */
  noteFrame(slices, frame) {
    replay.record = undefined; // The page has played on after going back, so the old record's later frames are discarded.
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
   * Pauses the page before a reload, and returns its record. The Go side passes the record to the reloaded page.
   * @param {number} wanted The frame to go back to. 0 means the frame that the user last went back to, or a later
   *   frame where they paused.
   * @returns {{ frame: number, record?: string }} record is missing if the journal does not reach that frame.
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
 * Records the use of features that a replay cannot reproduce, to explain why a replay may differ.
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
