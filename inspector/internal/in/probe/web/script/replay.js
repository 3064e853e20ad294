// Plays a freshly loaded page to a frame of an earlier load, from that one's journal, and compares what it draws.

// A file that has been asked for is waited for this long, which allows for a slow server.
const ARRIVAL_LIMIT_MS = 10000;
// Whatever else the journal expects, such as the code of an import(), may never come.
const OTHER_LIMIT_MS = 2000;
// After one wait in vain, a file gets only this long, and nothing else is waited for.
const IMPATIENT_LIMIT_MS = 100;
const WAIT_POLL_MS = 2;
// Code that runs with no known cause gets the values that such code read up to this much later.
const EARLIEST_OTHER_MS = 2000;
// The last refreshes are each painted and shown, as new code may draw in others than the old did.
const SHOWN_REFRESHES = 3;
const PROGRESS_INTERVAL_MS = 100;

/** @typedef {Map<string, any[]>} Unread It has what is left of an entry's reads, with the next one last. */

const replay = {
  isActive: false,
  /** This is the frame that the page has gone back to, or is on its way to, or else 0. */
  target: 0,
  /** @type {PlayRecord | undefined} It is kept until the page goes on, so that the user can pick a later frame too. */
  record: undefined,
  hasNewCode: false,

  /** @type {Set<string>} */
  knownKinds: new Set(),
  /** @type {Set<string>} */
  knownLoads: new Set(),
  /** @type {Map<number | undefined, Entry>} A timer that is due at one of these times has a turn to come, even if that is late. */
  lastTurnByDue: new Map(),
  /** @type {Set<string>} These arrivals are in the record. */
  expected: new Set(),
  /** @type {Set<string>} */
  begunLoads: new Set(),
  /** @type {Set<string>} New code has begun these, and they have not arrived. */
  newLoads: new Set(),
  /** @type {Map<string, () => void>} Each gives the page an arrival. */
  held: new Map(),
  isPatient: true,

  /** @type {Unread | undefined} This is of the turn that is under way. */
  unread: undefined,
  /** @type {{ entry: Entry, unread: Unread }[]} These are the entries with no known cause that are still to come, with the next one last. */
  others: [],
  /** @type {Entry | undefined} */
  nextEntry: undefined,

  /** The page is not as it was, so it gets all its timers and frames as they fall due. */
  isOff: false,
  outcome: { firstDifferent: 0, differentFrames: 0, endsDifferent: false, comparedFrames: 0 },
  lastDifferent: 0,
  lastProgress: 0,

  /**
   * The Go side has this called after the probe is in, and before any script of the page's.
   * @param {string} text
   * @param {number} frame
   * @param {boolean} hasNewCode
   */
  begin(text, frame, hasNewCode) {
    /** @type {PlayRecord} */
    const record = JSON.parse(text);
    record.hasNewCode ||= hasNewCode;
    const entries = entriesUpTo(record.entries, frame);
    replay.isActive = true;
    replay.target = frame;
    replay.record = record;
    replay.hasNewCode = record.hasNewCode;
    replay.knownKinds = new Set(record.kinds);
    replay.knownLoads = new Set(record.loads);
    replay.lastTurnByDue = new Map(record.entries.map((each) => [each.due, each]));
    replay.expected = new Set(record.entries.filter((each) => each.kind === "arrival").map((each) => String(each.key)));
    replay.begunLoads.add(arrivals.targets.get(document)?.load ?? "");
    replay.others = entries.filter((each) => each.kind === "other").map((each) => ({ entry: each, unread: unreadOf(each) })).reverse();

    journal.origin = record.origin;
    journal.unrepeatable = new Set(record.unrepeatable);
    stored.restore(record.origin.storage, record.databases);
    clock.heldAt = record.origin.time;
    clock.dateAtZero = record.origin.dateAtZero;
    clock.noteChange();
    display.lastRefresh = clock.heldAt;
    series.searching = false;
    control.paused = true;
    timeline.index = frame;
    void live.runPage(() => replay.run(entries, record.readCanvases));
  },

  /**
   * @param {Entry[]} entries
   * @param {number} readCanvases
   * @returns {Promise<void>}
   */
  async run(entries, readCanvases) {
    const refreshes = entries.flatMap((each) => each.refresh ?? []);
    const skipped = replacedCanvases(refreshes).map((bits) => bits & ~readCanvases);
    let played = 0;
    try {
      await new native.Promise((resolve) => document.addEventListener("DOMContentLoaded", () => resolve(nextTask())));
      for (const [index, each] of entries.entries()) {
        if (each.refresh && refreshes.length - played <= SHOWN_REFRESHES) {
          await realFrame();
        }
        hurry.skipped = skipped[played] ?? 0;
        replay.nextEntry = entries[index + 1];
        await replay.play(each);
        played += Number(each.kind === "refresh");
        replay.tellProgress(each.frame ?? 0);
      }
    } catch (error) {
      replay.finish(entries, textOf(error));
      return;
    }
    replay.finish(entries, "");
  },

  /**
   * @param {Entry} turn
   * @returns {Promise<void>}
   */
  async play(turn) {
    if (replay.newLoads.size > 0) {
      await replay.waitFor(() => replay.newLoads.size === 0, true);
      replay.newLoads.clear();
    }
    switch (turn.kind) {
      case "start":
        live.started = true;
        break;
      case "refresh":
        await replay.playRefresh(turn, /** @type {Refresh} */ (turn.refresh));
        break;
      case "timer":
        await replay.playTimer(turn);
        break;
      case "event":
        await replay.inTurn(turn, () => {
          events.send(/** @type {NotedEvent} */ (turn.event), false);
          return nextTask();
        });
        break;
      case "arrival":
        await replay.playArrival(turn, String(turn.key));
        break;
      case "other":
        await replay.awaitOther(turn);
        break;
    }
  },

  /**
   * @param {Entry} turn
   * @param {() => Promise<void>} work
   * @returns {Promise<void>}
   */
  async inTurn(turn, work) {
    clock.moveTo(turn.at);
    replay.unread = unreadOf(turn);
    await work();
    replay.unread = undefined;
  },

  /**
   * @param {Callback} callback
   * @returns {boolean} It is true for code that the record does not know.
   */
  isNew(callback) {
    return !replay.knownKinds.has(callback.kind.key) && replay.knownKinds.size < MOST_KINDS;
  },

  /**
   * @param {Entry} turn
   * @param {Refresh} refresh
   * @returns {Promise<void>}
   */
  async playRefresh(turn, refresh) {
    await replay.waitFor(() => refresh.callbacks === 0 || display.requests.size > 0, false);
    await timers.runUntil(turn.at, (timer) => !replay.lastTurnByDue.has(timer.due) && (replay.isOff || replay.isNew(timer.callback)));
    await animations.advance(refresh.time - display.lastRefresh);
    // Code that came late the first time may have asked for its first frame already.
    const mayRun = (/** @type {Callback} */ callback) => refresh.callbacks > 0 || replay.isOff || replay.isNew(callback);
    await replay.inTurn(turn, () => display.runFrame(refresh.time, mayRun));
    dom.read(true);
    replay.compare(turn.frame ?? 0, refresh.checksum, checksum.take());
    series.sample();
  },

  /**
   * @param {number} frame
   * @param {number} before
   * @param {number} now
   */
  compare(frame, before, now) {
    const outcome = replay.outcome;
    if (before === 0 && now === 0) {
      return;
    }
    outcome.comparedFrames++;
    outcome.endsDifferent = before !== now || replay.lastDifferent === frame;
    replay.isOff = outcome.endsDifferent;
    if (before !== now && replay.lastDifferent !== frame) {
      outcome.firstDifferent ||= frame;
      outcome.differentFrames++;
      replay.lastDifferent = frame;
    }
  },

  /**
   * @param {Entry} turn
   * @returns {Promise<void>}
   */
  async playTimer(turn) {
    // An edited function has another key.
    const find = () => timers.earliest((timer) => timer.callback.kind.key === turn.key) ?? timers.earliest((timer) => replay.isNew(timer.callback));
    await replay.waitFor(() => find() !== undefined, false);
    const timer = find();
    if (timer && timer.due <= turn.at + EARLY_WAKE_MS) {
      await replay.inTurn(turn, () => timers.runOne(timer));
    } else {
      replay.isOff = true;
    }
    // Timers that are set together are due together. Any that is left after their turns would never run.
    if (replay.lastTurnByDue.get(turn.due) === turn) {
      replay.lastTurnByDue.delete(turn.due);
    }
  },

  /**
   * @param {Entry} turn
   * @param {string} key
   * @returns {Promise<void>}
   */
  async playArrival(turn, key) {
    await replay.waitFor(() => replay.held.has(key), replay.begunLoads.has(key.slice(0, key.lastIndexOf("\n"))));
    const give = replay.held.get(key);
    replay.held.delete(key);
    replay.expected.delete(key);
    await replay.inTurn(turn, () => {
      give?.();
      return nextTask();
    });
  },

  /**
   * @param {Entry} turn
   * @returns {Promise<void>}
   */
  async awaitOther(turn) {
    const isPast = () => replay.others.at(-1)?.entry !== turn;
    clock.moveTo(turn.at);
    await replay.waitFor(isPast, false);
    if (!isPast()) {
      replay.others.pop();
    }
  },

  /**
   * @param {() => boolean} hasCome
   * @param {boolean} isOnItsWay
   * @returns {Promise<void>}
   */
  async waitFor(hasCome, isOnItsWay) {
    if (hasCome() || (!isOnItsWay && (replay.isOff || !replay.isPatient))) {
      return;
    }
    const patientMs = isOnItsWay ? ARRIVAL_LIMIT_MS : OTHER_LIMIT_MS;
    const deadline = native.now() + (replay.isPatient ? patientMs : IMPATIENT_LIMIT_MS);
    while (!hasCome() && native.now() < deadline) {
      await realWait(WAIT_POLL_MS);
    }
    replay.isPatient &&= hasCome();
  },

  /**
   * @template T
   * @param {string} source
   * @param {T} value It is returned if the record has no more.
   * @returns {T}
   */
  read(source, value) {
    if (replay.unread?.has(source)) {
      const noted = takeRead(replay.unread, source);
      if (source === "clock") {
        clock.heldAt = Math.max(clock.heldAt, noted);
      }
      return noted;
    }
    // A turn's long chain of promises may have outlasted it, the first time.
    const other = replay.others.at(-1);
    const isNear = other && (replay.unread ? other.entry === replay.nextEntry : other.entry.at < clock.peek() + EARLIEST_OTHER_MS);
    if (!isNear || !other.unread.has(source)) {
      return value;
    }
    const noted = takeRead(other.unread, source);
    if (other.unread.size === 0) {
      replay.others.pop();
    }
    return noted;
  },

  /**
   * @param {string} load
   * @param {string} name
   */
  noteLoad(load, name) {
    if (!replay.isActive) {
      return;
    }
    replay.begunLoads.add(load);
    if (!replay.knownLoads.has(name)) {
      replay.newLoads.add(load);
    }
  },

  /**
   * @param {string} load
   * @param {string} type
   * @param {() => void} give
   * @returns {boolean} It is false if the page is to have it now.
   */
  hold(load, type, give) {
    const key = keyOfArrival(load, type);
    replay.newLoads.delete(load);
    if (replay.isActive && replay.expected.has(key)) {
      replay.held.set(key, give);
    }
    return replay.held.has(key);
  },

  /** @param {number} frame */
  tellProgress(frame) {
    if (native.now() - replay.lastProgress >= PROGRESS_INTERVAL_MS) {
      replay.lastProgress = native.now();
      link.send({ type: "replay", reached: frame });
    }
  },

  /**
   * Leaves the page as if it had been paused at the frame.
   * @param {Entry[]} entries
   * @param {string} failure
   */
  finish(entries, failure) {
    const last = /** @type {Refresh} */ (entries.findLast((each) => each.refresh)?.refresh);
    replay.isActive = false;
    replay.unread = undefined;
    hurry.end();
    journal.entries = entries;
    journal.size = entries.reduce((size, each) => size + ENTRY_SIZE + Object.values(each.reads ?? {}).flat().length, 0);
    timeline.standAt(last);
    series.searching = true;
    live.started = true;
    const unrepeatable = [...journal.unrepeatable];
    link.sendOnceOpen({ type: "replay", isDone: true, ...replay.outcome, failure, unrepeatable, hasNewCode: replay.hasNewCode, isUnseen: journal.isUnseen });
    control.announceSoon();
    if (!control.paused) {
      events.letGo();
    }
    void replay.giveHeld();
  },

  /** @returns {Promise<void>} These were still on their way at the frame. */
  async giveHeld() {
    for (const [key, give] of replay.held) {
      replay.held.delete(key);
      journal.begin({ kind: "arrival", key });
      give();
      await nextTask();
    }
  },
};

/**
 * A frame starts with the refresh that draws it. The inspector has the input that followed in
 * the same frame, so that is played too. Its timers are not, as those may draw the next frame.
 * @param {Entry[]} entries
 * @param {number} frame
 * @returns {Entry[]}
 */
function entriesUpTo(entries, frame) {
  const end = entries.findIndex((each) => each.refresh && each.frame === frame) + 1;
  return entries.filter((each, index) => index < end || (each.event && each.frame === frame));
}

/**
 * @param {Refresh[]} refreshes
 * @returns {number[]} For each, it has the bits of the canvases that a later one wipes.
 */
function replacedCanvases(refreshes) {
  const replaced = [];
  let later = 0;
  for (let i = refreshes.length - 1; i >= 0; i--) {
    replaced.push(refreshes.length - i > SHOWN_REFRESHES ? later : 0);
    later |= refreshes[i].wiped;
  }
  return replaced.reverse();
}

/**
 * @param {Entry} turn
 * @returns {Unread}
 */
function unreadOf(turn) {
  return new Map(Object.entries(turn.reads ?? {}).map(([source, reads]) => [source, reads.toReversed()]));
}

/**
 * @param {Unread} unread
 * @param {string} source
 * @returns {any}
 */
function takeRead(unread, source) {
  const reads = /** @type {any[]} */ (unread.get(source));
  const value = reads[reads.length - 1];
  reads[reads.length - 2]--;
  if (reads[reads.length - 2] === 0) {
    reads.length -= 2;
  }
  if (reads.length === 0) {
    unread.delete(source);
  }
  return value;
}
