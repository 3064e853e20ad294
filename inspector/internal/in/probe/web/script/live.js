// Drives a live page. Left alone, it runs on the real display in real time. With
// fps, slow or refresh set, or while it is stepped, it runs on a modelled display.

// The real display's rate is taken from this many of its intervals.
const RATE_SAMPLES = 61;
// A page's first frames are late because it is loading. Until there are this many, its display is taken to be a usual one.
const FEWEST_RATE_SAMPLES = 8;
const USUAL_RATE = 60;
// A page that cannot keep up with its modelled display plays slowly. It is never
// owed more than this much real time, so the browser still gets to paint.
const MOST_OWED_MS = 50;
// A step gives up after so many refreshes in one real frame, and goes on in the next.
const MOST_REFRESHES_IN_STEP = 16;
// A browser may wake us this much before a timer is due. Waiting again would take 4 ms.
const EARLY_WAKE_MS = 1;

const live = {
  /** The page waits until the inspector has sent its settings. */
  started: false,
  busy: false,
  /** @type {number | undefined} */
  timerHandle: undefined,
  timerDue: Infinity,

  /** @type {number[]} */
  realIntervals: [],
  /** @type {number | undefined} */
  lastRealStamp: undefined,
  /** The modelled display is owed this much of the page's time. */
  owedMs: 0,

  /** @type {number | undefined} The tab was hidden at this real time. */
  hiddenSince: undefined,
  hiddenMs: 0,
  /** The tab has been hidden since the last frame. */
  wasHidden: false,

  install() {
    timers.onAdded = live.planTimers;
    display.onRequested = checkpoints.provide;
    callbacks.settle = checkpoints.settle;
    document.addEventListener("visibilitychange", live.onVisibility);
    native.requestAnimationFrame(live.onRealFrame);
  },

  start() {
    if (live.started || replay.isActive) {
      return;
    }
    journal.begin({ kind: "start" });
    journal.close();
    live.started = true;
    live.adjust();
  },

  /** @returns {boolean} */
  inRealTime() {
    const untouched = control.fps === 0 && control.slow === 1 && control.refresh === 0;
    return live.started && untouched && !control.paused && !replay.isActive;
  },

  /** @returns {number} */
  realRate() {
    if (live.realIntervals.length < FEWEST_RATE_SAMPLES) {
      return USUAL_RATE;
    }
    const sorted = [...live.realIntervals].sort((a, b) => a - b);
    // A busy machine misses many refreshes, so the display's own interval is among the shorter ones.
    const quartile = sorted[sorted.length >> 2];
    // Time stamps are rounded, so the mean of the intervals near that one is closer still.
    const usual = sorted.filter((ms) => Math.abs(ms - quartile) < quartile / 10);
    return Math.max(Math.round((1000 * usual.length) / usual.reduce((a, b) => a + b)), 1);
  },

  /** Follows a change of the settings, or of the pause. */
  adjust() {
    if (live.busy) {
      return; // It is called again when the page's callbacks are done.
    }
    if (control.paused && control.steps.length === 0) {
      timeline.flush();
    }
    if (display.capFps !== control.fps) {
      display.setCap(control.fps);
    }
    if (live.inRealTime()) {
      clock.run();
      animations.release();
    } else if (clock.running) {
      clock.hold();
      animations.hold();
    }
    live.planTimers();
  },

  /**
   * @param {() => Promise<void>} work
   * @returns {Promise<void>}
   */
  async runPage(work) {
    if (live.busy) {
      return;
    }
    live.busy = true;
    try {
      await work();
    } finally {
      live.busy = false;
      live.adjust();
    }
  },

  /** Has the browser wake us for the page's next timer. */
  planTimers() {
    if (live.busy) {
      return;
    }
    const due = live.inRealTime() ? timers.earliest()?.due ?? Infinity : Infinity;
    if (due === live.timerDue) {
      return;
    }
    native.clearTimeout(live.timerHandle);
    live.timerDue = due;
    if (due <= clock.peek() + EARLY_WAKE_MS) {
      // A timer of the browser's would wait 4 ms, as ours are nested.
      void nextTask().then(live.onTimer);
    } else if (due < Infinity) {
      live.timerHandle = native.setTimeout(live.onTimer, Math.ceil(due - clock.peek()));
    }
  },

  onTimer() {
    live.timerDue = Infinity;
    // Only one is run, as the browser must run all its promises before the next.
    void live.runPage(async () => {
      const timer = timers.earliest();
      if (timer && timer.due <= clock.peek() + EARLY_WAKE_MS && live.inRealTime()) {
        await timers.runOne(timer);
      }
    });
  },

  /** @param {number} stamp */
  onRealFrame(stamp) {
    native.requestAnimationFrame(live.onRealFrame);
    checkpoints.beginFrame();
    checkpoints.provide();
    const elapsed = stamp - (live.lastRealStamp ?? stamp);
    live.lastRealStamp = stamp;
    if (elapsed > 0) {
      live.realIntervals = [...live.realIntervals.slice(1 - RATE_SAMPLES), elapsed];
    }
    control.frameBeganAt = native.now();
    if (live.inRealTime()) {
      void live.runPage(() => live.playRealFrame(stamp));
    } else if (live.started) {
      display.setRate(control.refresh || live.realRate());
      void live.runPage(() => (control.paused ? live.playStep() : live.playModelled(elapsed)));
    }
  },

  /**
   * @param {number} stamp
   * @returns {Promise<void>}
   */
  async playRealFrame(stamp) {
    const time = stamp + clock.drift();
    // Just after a pause, the browser's next frame can come with no time of the page's passed.
    if (time - display.lastRefresh < 1) {
      return;
    }
    live.leaveOutHiddenTime(time);
    await display.runFrame(time);
    control.afterRefresh(timeline.endRefresh());
    picture.takeIfDue();
  },

  /** @returns {Promise<void>} */
  async playRefresh() {
    if (await display.playRefresh()) {
      control.afterRefresh(timeline.endRefresh());
      picture.takeIfDue();
    }
  },

  /**
   * @param {number} realMs
   * @returns {Promise<void>}
   */
  async playModelled(realMs) {
    live.leaveOutHiddenTime(display.nextRefresh());
    // A display that is faster than the real one is slowed down, so that each of its frames is seen.
    const speed = Math.min(live.realRate() / (control.refresh || 1), 1) / control.slow;
    live.owedMs = Math.min(live.owedMs + realMs * speed, display.periodMs + MOST_OWED_MS * speed);
    const began = native.now();
    // Half a real frame of slack keeps noise in its times from skipping a refresh.
    const slack = Math.min(realMs * speed, display.periodMs) / 2;
    while (live.owedMs + slack >= display.periodMs && !control.paused && native.now() - began < MOST_OWED_MS) {
      live.owedMs -= display.periodMs;
      await live.playRefresh();
    }
  },

  /** @returns {Promise<void>} */
  async playStep() {
    animations.hold();
    const steps = control.steps.length;
    for (let i = 0; i < MOST_REFRESHES_IN_STEP && steps > 0 && control.steps.length === steps; i++) {
      await live.playRefresh();
    }
  },

  onVisibility() {
    if (replay.isActive) {
      return;
    }
    if (document.hidden) {
      timeline.flush();
      live.hiddenSince ??= native.now();
      live.wasHidden = true;
    } else if (live.hiddenSince !== undefined) {
      live.hiddenMs += native.now() - live.hiddenSince;
      live.hiddenSince = undefined;
      marks.watches.set("hidden_s", live.hiddenMs / 1000);
    }
    control.announceSoon();
    link.flush();
  },

  /**
   * The page's clocks run on while its tab is hidden, as they would without us.
   * That time is no frame's, so it is no hitch.
   * @param {number} time
   */
  leaveOutHiddenTime(time) {
    if (!live.wasHidden) {
      return;
    }
    live.wasHidden = document.hidden; // A last frame can come just after the tab is hidden.
    timeline.flush();
    // The timers that ran meanwhile belong to no frame. A key that was let go still counts.
    timeline.current = { ...newSlice(), events: timeline.current.events, entries: timeline.current.entries };
    timeline.lastPageTime = time - 1000 / (control.refresh || live.realRate());
    timeline.nextFlags |= FLAG_CHANGED;
  },
};
