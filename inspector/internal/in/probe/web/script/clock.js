// The page's time, in ms, and every clock through which the page can read it.

// A page that busy-waits on the clock would hang while the clock is stopped. No normal frame reads the clock this
// often. So after this many reads, each read advances the clock by CREEP_MS.
const READS_BEFORE_CREEP = 20000;
const CREEP_MS = 0.001;

// A modelled page always loads at this time and date, so that each run is the same.
const MODELLED_START_MS = 100;
const MODELLED_DATE = Date.UTC(2026, 0, 1, 12);

// How many starts, stops and jumps of the clock are remembered, to convert the timeStamp of an old event. It covers
// over ten seconds of a modelled display.
const KEPT_CLOCK_CHANGES = 4096;

const clock = {
  running: false,
  /** The clock's time while it is held (stopped). */
  heldAt: config.modelled ? MODELLED_START_MS : native.now(),
  /** While the clock runs, it is this far ahead of real time. */
  lead: 0,
  readsWhileHeld: 0,
  dateAtZero: config.modelled ? MODELLED_DATE : Date.now() - native.now(),
  /**
   * @type {{ from: number, running: boolean, time: number }[]} The clock's history. At the real time "from", it
   *   showed "time".
   */
  changes: [],

  /** @returns {number} The time, for our own use. */
  peek() {
    return clock.running ? native.now() + clock.lead : clock.heldAt;
  },

  /** @returns {number} The time, for the page. */
  read() {
    if (!clock.running) {
      clock.readsWhileHeld++;
      if (clock.readsWhileHeld > READS_BEFORE_CREEP) {
        clock.heldAt += CREEP_MS;
      }
    }
    return clock.note();
  },

  /**
   * @returns {number} The time, for any use that affects what the page does. It is recorded in the journal, except
   *   before the page starts, when the clock is stopped.
   */
  note() {
    return config.keepsJournal && live.started ? journal.read("clock", clock.peek()) : clock.peek();
  },

  /** @returns {number} How far the page's time is ahead of real time. */
  drift() {
    return clock.running ? clock.lead : clock.heldAt - native.now();
  },

  /**
   * @param {number} realTime
   * @returns {number} What the clock showed at that real time.
   */
  at(realTime) {
    let i = clock.changes.length - 1;
    while (i > 0 && clock.changes[i].from > realTime) {
      i--;
    }
    const { from, running, time } = clock.changes[i];
    return running ? time + realTime - from : time;
  },

  noteChange() {
    if (clock.changes.length >= 2 * KEPT_CLOCK_CHANGES) {
      clock.changes.splice(0, KEPT_CLOCK_CHANGES);
    }
    clock.changes.push({ from: native.now(), running: clock.running, time: clock.peek() });
  },

  run() {
    if (!clock.running) {
      clock.lead = clock.drift();
      clock.running = true;
      clock.noteChange();
    }
  },

  hold() {
    if (clock.running) {
      clock.heldAt = clock.peek();
      clock.running = false;
      clock.noteChange();
    }
  },

  /**
   * Stops the clock, and moves it forward to a time. It never moves back.
   * @param {number} time
   */
  moveTo(time) {
    clock.hold();
    clock.heldAt = Math.max(clock.heldAt, time);
    clock.readsWhileHeld = 0;
    clock.noteChange();
  },
};
clock.noteChange();

/** @returns {number} */
function pageDate() {
  return Math.floor(clock.dateAtZero + clock.read());
}

/** @param {Global} win */
function installClocks(win) {
  replaceMethod(win.Performance.prototype, "now", () => clock.read);
  replaceAccessor(win.AnimationTimeline?.prototype, "currentTime", "get", () => () => display.lastRefresh);
  if (config.modelled) {
    replaceAccessor(win.Performance.prototype, "timeOrigin", "get", () => () => clock.dateAtZero);
  }
  installDate(win);
  installEventTimes(win);
  installTemporal(win);
  installAudioClock(win);
}

/** @param {Global} win */
function installDate(win) {
  const RealDate = win.Date;
  RealDate.now = pageDate;
  win.Date = new Proxy(RealDate, {
    apply: () => new RealDate(pageDate()).toString(),
    construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [pageDate()], newTarget),
  });
  RealDate.prototype.constructor = win.Date;
}

/** @param {Global} win */
function installEventTimes(win) {
  /** @type {WeakMap<Event, number>} */
  const stamps = new WeakMap();
  // An iframe's performance.now() starts later than the top page's.
  const startedAt = win === window ? 0 : native.timeOrigin.call(win.performance) - native.timeOrigin.call(performance);
  replaceAccessor(win.Event.prototype, "timeStamp", "get", (original) => function () {
    return entry(stamps, this, () => clock.at(startedAt + original.call(this)));
  });
}

/** @param {any} win */
function installTemporal(win) {
  const now = win.Temporal?.Now;
  const instant = () => win.Temporal.Instant.fromEpochMilliseconds(pageDate());
  const zoned = (/** @type {string | undefined} */ zone) => instant().toZonedDateTimeISO(zone ?? now.timeZoneId());
  replaceMethod(now, "instant", () => instant);
  replaceMethod(now, "zonedDateTimeISO", () => zoned);
  replaceMethod(now, "plainDateTimeISO", () => (zone) => zoned(zone).toPlainDateTime());
  replaceMethod(now, "plainDateISO", () => (zone) => zoned(zone).toPlainDate());
  replaceMethod(now, "plainTimeISO", () => (zone) => zoned(zone).toPlainTime());
}

/**
 * Makes AudioContext.currentTime follow the page's clock. Sound still plays in real time, so the times at which the
 * page schedules sounds are converted back.
 * @param {Global} win
 */
function installAudioClock(win) {
  /** @type {WeakMap<object, { time: number, drift: number }>} */
  const firstReads = new WeakMap();
  let shiftS = 0;
  replaceAccessor(win.BaseAudioContext?.prototype, "currentTime", "get", (original) => function () {
    const real = original.call(this);
    if (!(this instanceof win.AudioContext)) {
      return real;
    }
    const first = firstReads.get(this) ?? { time: clock.peek(), drift: clock.drift() };
    firstReads.set(this, first);
    const seconds = config.modelled ? (clock.read() - first.time) / 1000 : real + (clock.drift() - first.drift) / 1000;
    shiftS = seconds - real;
    return journal.read("audio clock", seconds);
  });
  replaceMethod(win.AudioContext?.prototype, "getOutputTimestamp", (original) => function () {
    // A live page keeps the real audio latency, which it may need. A modelled page gets none, so that every run is
    // the same.
    const contextTime = this.currentTime;
    return { contextTime: config.modelled ? contextTime : original.call(this).contextTime + shiftS, performanceTime: clock.read() };
  });

  /** @type {[object | undefined, string[], number][]} Each entry is [prototype, methods, index of the time argument]. */
  const schedulers = [
    [win.AudioScheduledSourceNode?.prototype, ["start", "stop"], 0],
    [win.AudioBufferSourceNode?.prototype, ["start"], 0],
    [win.AudioParam?.prototype, ["cancelScheduledValues", "cancelAndHoldAtTime"], 0],
    [win.AudioParam?.prototype, ["setValueAtTime", "setTargetAtTime", "setValueCurveAtTime"], 1],
    [win.AudioParam?.prototype, ["linearRampToValueAtTime", "exponentialRampToValueAtTime"], 1],
  ];
  for (const [owner, names, place] of schedulers) {
    for (const name of names) {
      observeMethod(owner, name, (args) => {
        if (args[place] > 0) {
          args[place] = Math.max(args[place] - shiftS, 0);
        }
      });
    }
  }
}
