// Replays a journal in a freshly loaded page, up to a chosen frame. It compares each frame's drawing with the
// original.

// The timeout for a file that the page has requested. It allows for a slow server.
const ARRIVAL_LIMIT_MS = 10000;
// The timeout for anything else that the journal expects, such as the code of an import(). That may never come.
const OTHER_LIMIT_MS = 2000;
// After one timeout, a file gets only this long, and nothing else is waited for.
const IMPATIENT_LIMIT_MS = 100;
const WAIT_POLL_MS = 2;
// Code with an unknown cause may run earlier in a replay than it did originally. It still gets its recorded values,
// if it is at most this early.
const OTHER_LOOKAHEAD_MS = 2000;
// This many final refreshes are really painted and shown, because edited code may draw in different refreshes than
// the old code did.
const SHOWN_REFRESHES = 3;
const PROGRESS_INTERVAL_MS = 100;

/** @typedef {Map<string, any[]>} Unread An entry's reads that have not been replayed yet, in reverse order. */

const replay = {
  isActive: false,
  /** The frame that the page has gone back to, or is replaying to. It is 0 if there is none. */
  target: 0,
  /**
   * @type {PlayRecord | undefined} The whole record. It is kept until the page plays on, so that the user can also
   *   pick a later frame.
   */
  record: undefined,
  hasNewCode: false,

  /** @type {Set<string>} */
  knownKinds: new Set(),
  /** @type {Set<string>} */
  knownLoads: new Set(),
  /**
   * @type {Map<number | undefined, Entry>} The last recorded turn for each timer due time. A timer with one of
   *   these due times waits for its turn, even if it is overdue.
   */
  lastTurnByDue: new Map(),
  /** @type {Set<string>} The recorded arrivals that have not been replayed yet. */
  expected: new Set(),
  /** @type {Set<string>} */
  begunLoads: new Set(),
  /** @type {Set<string>} Unfinished loads that edited code has started, and that are not in the record. */
  newLoads: new Set(),
  /** @type {Map<string, () => void>} Arrivals that are being held back, each with the function that delivers it. */
  held: new Map(),
  isPatient: true,

  /** @type {Unread | undefined} The remaining reads of the current turn. */
  unread: undefined,
  /** @type {{ entry: Entry, unread: Unread }[]} The remaining entries of kind "other", in reverse order. */
  others: [],
  /** @type {Entry | undefined} */
  nextEntry: undefined,

  /**
   * Set while the replay differs from the original. The page then gets its timers and frames when they are due, and
   * not only as recorded.
   */
  hasDiverged: false,
  outcome: { firstDifferent: 0, differentFrames: 0, endsDifferent: false, comparedFrames: 0 },
  lastDifferent: 0,
  lastProgress: 0,

  /**
   * Starts a replay. The Go side calls it after the probe is installed, and before the page's own scripts run.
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
   * @returns {boolean} Whether the callback's code is not in the record, as after an edit.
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
    await timers.runUntil(turn.at, (timer) => !replay.lastTurnByDue.has(timer.due) && (replay.hasDiverged || replay.isNew(timer.callback)));
    await animations.advance(refresh.time - display.lastRefresh);
    // If no callback ran in this refresh originally, hold callbacks back. A script that loaded late then may have
    // loaded earlier now, and already requested a frame.
    const mayRun = (/** @type {Callback} */ callback) => refresh.callbacks > 0 || replay.hasDiverged || replay.isNew(callback);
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
    replay.hasDiverged = outcome.endsDifferent;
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
    // An edited function has a different key, so fall back to a timer with new code.
    const find = () => timers.earliest((timer) => timer.callback.kind.key === turn.key) ?? timers.earliest((timer) => replay.isNew(timer.callback));
    await replay.waitFor(() => find() !== undefined, false);
    const timer = find();
    if (timer && timer.due <= turn.at + EARLY_WAKE_MS) {
      await replay.inTurn(turn, () => timers.runOne(timer));
    } else {
      replay.hasDiverged = true;
    }
    // Several timers can have the same due time. After the last recorded turn for that time, release the rest, or
    // they would never run.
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
    if (hasCome() || (!isOnItsWay && (replay.hasDiverged || !replay.isPatient))) {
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
   * @param {T} value The real value, which is returned if the record has none left.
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
    // Try the next "other" entry. In the original, a long chain of promises may have run past the end of its turn,
    // and been recorded there.
    const other = replay.others.at(-1);
    const isNear = other && (replay.unread ? other.entry === replay.nextEntry : other.entry.at < clock.peek() + OTHER_LOOKAHEAD_MS);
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
   * @returns {boolean} True if the arrival is held back. False if the page should get it now.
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
      events.releaseHeldInput();
    }
    void replay.giveHeld();
  },

  /** @returns {Promise<void>} Delivers the arrivals that originally came after the target frame. */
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
 * Returns the entries to replay for a frame. They end with the refresh that draws the frame. Input that came after
 * that refresh is added, because the inspector shows it in the same frame. Later timers are not added, because they
 * may draw the next frame.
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
 * @returns {number[]} For each refresh, a mask of the canvases that a later refresh wipes.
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
