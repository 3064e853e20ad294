// Drives a live page. The page's time starts once it has loaded. By default, it then runs on the real display in
// real time. With fps, slow or refresh set, or while stepping, it runs on a modelled display. Each reload starts a
// new run in the inspector.

// The real refresh rate is measured over this many frame intervals.
const RATE_SAMPLES = 61;
// A page's first frames are late because it is loading. Until there are this many intervals, USUAL_RATE is assumed.
const FEWEST_RATE_SAMPLES = 8;
const USUAL_RATE = 60;
// The largest backlog of real time. A page that cannot keep up with its modelled display runs in slow motion
// instead, so that the browser can still paint.
const MOST_OWED_MS = 50;
// A step command plays at most this many refreshes per real frame, and continues in the next real frame.
const MOST_REFRESHES_IN_STEP = 16;
// The browser may wake us this much before a timer is due. We run the timer anyway, because waiting again would
// take 4 ms.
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
  /** The page time that the modelled display still has to play. */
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
    // A busy machine misses many refreshes, so use the lower quartile as the display's interval.
    const quartile = sorted[sorted.length >> 2];
    // Timestamps are rounded, so average the intervals near the quartile for a more exact value.
    const usual = sorted.filter((ms) => Math.abs(ms - quartile) < quartile / 10);
    return Math.max(Math.round((1000 * usual.length) / usual.reduce((a, b) => a + b)), 1);
  },

  /** Applies a change of the settings, or a pause or resume. */
  adjust() {
    if (live.busy) {
      return; // runPage calls adjust again when the page's callbacks are done.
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

  /** Sets a real timer for when the page's next timer is due. */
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
      // Use a message task. Our real timers are nested, so the browser would delay a setTimeout by 4 ms.
      void nextTask().then(live.onTimer);
    } else if (due < Infinity) {
      live.timerHandle = native.setTimeout(live.onTimer, Math.ceil(due - clock.peek()));
    }
  },

  onTimer() {
    live.timerDue = Infinity;
    // Run only one timer, so that the browser runs all of its promises before the next timer.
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
    // Skip a frame in which the page's clock has barely moved, which can happen just after a pause.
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
    // If the modelled display is faster than the real one, play in slow motion, so that every frame is shown.
    const speed = Math.min(live.realRate() / (control.refresh || 1), 1) / control.slow;
    live.owedMs = Math.min(live.owedMs + realMs * speed, display.periodMs + MOST_OWED_MS * speed);
    const began = native.now();
    // Allow half a real frame of slack, so that timestamp jitter does not skip a refresh.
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
   * Keeps time in a hidden tab from being reported as a stall. The inspector shows a hidden tab as paused, and the
   * watch hidden_s adds up that time. The page's own clocks still run, as they would without the probe.
   * @param {number} time
   */
  leaveOutHiddenTime(time) {
    if (!live.wasHidden) {
      return;
    }
    live.wasHidden = document.hidden; // A last frame can come just after the tab is hidden.
    timeline.flush();
    // Drop the timer work done while hidden, which belongs to no frame. Keep the input, such as a key release.
    timeline.current = { ...newSlice(), events: timeline.current.events, entries: timeline.current.entries };
    timeline.lastPageTime = time - 1000 / (control.refresh || live.realRate());
    timeline.nextFlags |= FLAG_CHANGED;
  },
};
