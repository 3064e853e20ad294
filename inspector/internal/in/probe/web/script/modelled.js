// Plays a page on a modelled display, as fast as possible. The Go side calls these methods, and sends input between
// the calls.

// Each call returns within about this much real time, so that the Go side can tell a slow page from one that hangs.
const SLICE_MS = 250;
// How long to wait for a message from a worker. A worker that drives the game's clock sends at least one in this
// time.
const WORKER_WAIT_MS = 300;
// The most numbers in a snapshot. This many take a fraction of a second to transfer.
const MOST_IN_SNAPSHOT = 1 << 21;
// A page that changes classes this many times may be animating with them. The Go side needs as many values to call
// a number moving.
const LEAST_CHANGES = 6;
// A recorded input has exactly its frame's time. This margin makes sure that the frame is played first, despite
// rounding.
const ROUNDING_MS = 1e-6;
// Recorded frames that are closer together than this are skipped. It allows for a 1000 Hz display.
const SHORTEST_FRAME_MS = 1;

const modelled = {
  watching: false,
  /** The time of the switch to the display under test. */
  changeTime: 0,
  searchEnd: Infinity,
  /** @type {{ time: number, drawn: boolean, values: Float32Array }[]} */
  rows: [],
  /** @type {number[]} A snapshot is still to be taken at each of these times. */
  snapshotTimes: [],
  /** @type {Record<string, string>[]} */
  snapshots: [],
  workerMessagesAtChange: 0,
  /**
   * @type {Map<string, { first: number, most: number }>} For each block, its calls per frame between the switch and
   *   countEnd: in the first frame, and at most.
   */
  calls: new Map(),
  countEnd: -Infinity,

  /** Set if the page is navigating away, or tried to while it was watched. */
  leaving: false,
  isRetired: false,
  isFollowing: false,
  /** @type {number[]} The times of a recording's remaining refreshes, in reverse order. */
  recorded: [],

  /** @param {any} win */
  install(win) {
    if (win !== window) {
      return;
    }
    // Block these events once the page is retired. Games save on them, and would write to storage after we have
    // cleared it.
    for (const type of ["beforeunload", "pagehide", "unload", "visibilitychange", "blur"]) {
      win.addEventListener(type, (/** @type {Event} */ event) => modelled.isRetired && event.stopImmediatePropagation(), { capture: true });
    }
    win.navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
      if (event.destination.sameDocument || event.downloadRequest !== null) {
        return;
      }
      modelled.leaving = true;
      if (modelled.watching) {
        event.preventDefault(); // Stay on the page. The run ends here, and keeps its data.
      }
    });
  },

  /**
   * Waits a moment for the document, and then for all else that the page is loading.
   * @param {News} news
   * @returns {Promise<"loading" | "waiting" | "leaving" | "ready">}
   */
  async ready(news) {
    if (modelled.isRetired) {
      return "leaving";
    }
    loading.hear(news);
    if (document.readyState !== "complete") {
      const loaded = new native.Promise((resolve) => window.addEventListener("load", resolve, { once: true }));
      await native.Promise.race([loaded, realWait(SLICE_MS)]);
      // Return even if the document has loaded. The next call brings news of the page's scripts, so one wait of
      // QUIET_MS covers them all.
      return /** @type {string} */ (document.readyState) === "complete" ? "waiting" : "loading";
    }
    if (!await loading.finish(native.now() + SLICE_MS)) {
      return "waiting";
    }
    await realFrame();
    return modelled.leaving ? "leaving" : "ready";
  },

  /**
   * Plays until untilMs after the page loaded, or for SLICE_MS of real time, whichever comes first.
   * @param {{ untilMs: number, loadedAtMs: number, isForInput: boolean, oneFrame: boolean, paints: boolean, news: News }} order
   * @returns {Promise<{ playedMs: number, done: boolean, leaving: boolean, error: string | undefined }>}
   */
  async play({ untilMs, loadedAtMs, isForInput, oneFrame, paints, news }) {
    loading.hear(news);
    painting.isForPicture = paints;
    const deadline = native.now() + SLICE_MS;
    const reached = () => {
      modelled.followRecording();
      state.setNextFrame(isForInput ? untilMs : Infinity, loadedAtMs);
      return display.nextRefresh() > MODELLED_START_MS + untilMs + ROUNDING_MS;
    };
    while (!reached() && !modelled.leaving && errors.inLoop === undefined && await loading.finish(deadline)) {
      await display.playRefresh();
      modelled.noteRefresh();
      if (oneFrame || native.now() >= deadline) {
        break;
      }
    }
    return { playedMs: display.lastRefresh - MODELLED_START_MS, done: reached(), leaving: modelled.leaving, error: errors.inLoop };
  },

  /** @param {number[]} timesMs These are the times of a recording's frames, from the page's loading. */
  follow(timesMs) {
    modelled.recorded = timesMs.map((ms) => MODELLED_START_MS + ms).reverse();
    modelled.isFollowing = true;
  },

  /**
   * Schedules the next refresh at the recording's next frame time. After the recording ends, the refreshes return
   * to the times that a run without a recording has.
   */
  followRecording() {
    if (!modelled.isFollowing) {
      return;
    }
    while ((modelled.recorded.at(-1) ?? Infinity) <= Math.max(display.lastRefresh + SHORTEST_FRAME_MS, clock.peek())) {
      modelled.recorded.pop();
    }
    const usual = referenceRefreshBy(display.lastRefresh + 1.5 * REFERENCE_PERIOD_MS);
    display.periodMs = (modelled.recorded.at(-1) ?? usual) - display.lastRefresh;
    modelled.isFollowing = modelled.recorded.length > 0 || Math.abs(display.periodMs - REFERENCE_PERIOD_MS) > 1e-6;
  },

  noteRefresh() {
    const time = display.lastRefresh;
    series.searching &&= time < modelled.searchEnd;
    // Take each snapshot at the refresh nearest to its time.
    const isSnapshotDue = () => modelled.snapshotTimes[0] < time + display.periodMs / 2;
    dom.read(series.searching || isSnapshotDue());
    if (time <= modelled.countEnd) {
      for (const block of series.touched) {
        const calls = entry(modelled.calls, block.key, () => ({ first: block.calls, most: 0 }));
        calls.most = Math.max(calls.most, block.calls);
      }
    }
    state.endFrame();
    const drawn = series.sample();
    if (modelled.watching) {
      modelled.rows.push({ time, drawn, values: Float32Array.from(series.tracked, (s) => s.value) });
      trial.noteRefresh();
    }
    while (isSnapshotDue()) {
      modelled.snapshotTimes.shift();
      modelled.takeSnapshot();
    }
  },

  takeSnapshot() {
    /** @type {Record<string, string>} */
    const snapshot = {};
    let room = MOST_IN_SNAPSHOT;
    for (const [key, block] of series.blocksByKey) {
      const length = Math.min(block.length, room);
      series.hasOverflowed ||= length < block.length;
      room -= length;
      if (length > 0) {
        snapshot[key] = toBase64(new Uint8Array(block.values.buffer, 0, length * Float32Array.BYTES_PER_ELEMENT));
      }
    }
    modelled.snapshots.push(snapshot);
  },

  /**
   * Starts to record the values of each frame.
   * @param {{ key: string, index: number }[] | null} follow The series to record. With null, it searches for series
   *   that move.
   */
  watch(follow) {
    modelled.watching = true;
    series.searching = follow === null;
    // Forget any overflow so far. An engine uploads its largest buffers at start-up, which is not judged.
    series.hasOverflowed = false;
    for (const { key, index } of follow ?? []) {
      series.track(key, index);
    }
    if (follow?.length !== 0) {
      dom.read(true);
    }
  },

  /** @param {{ refresh: number, cap: number, stallMs: number, reseed: boolean, searchMs: number, countMs: number, snapshotsMs: number[] }} change */
  change(change) {
    modelled.changeTime = display.lastRefresh;
    modelled.searchEnd = modelled.changeTime + change.searchMs;
    modelled.countEnd = modelled.changeTime + change.countMs;
    modelled.snapshotTimes = change.snapshotsMs.map((ms) => modelled.changeTime + ms);
    modelled.isFollowing = false;
    modelled.workerMessagesAtChange = loading.workerMessages;
    display.setRate(change.refresh);
    display.setCap(change.cap);
    clock.moveTo(clock.peek() + change.stallMs);
    if (change.reseed) {
      random.branch();
    }
  },

  /** @returns {number} The HTTP status of the document, or 0 if the browser does not tell. */
  status() {
    const [navigation] = /** @type {any[]} */ (performance.getEntriesByType("navigation"));
    return navigation?.responseStatus ?? 0;
  },

  findStage,

  /** @returns {number} */
  randomState() {
    return random.state;
  },

  /** @returns {number} */
  seriesFound() {
    return series.tracked.length;
  },

  /**
   * @param {string} selector
   * @returns {{ x: number, y: number } | null} The centre of the first visible element that matches, or null.
   */
  locate(selector) {
    for (const element of document.querySelectorAll(selector)) {
      if (element.getClientRects().length > 0) {
        element.scrollIntoView({ block: "nearest", behavior: "instant" });
        const box = element.getBoundingClientRect();
        return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
      }
    }
    return null;
  },

  /** @returns {Promise<object>} */
  async collect() {
    if (loading.workers > 0) {
      await realWait(WORKER_WAIT_MS);
    }
    const rows = modelled.rows;
    const values = new Float32Array(rows.length * series.tracked.length).fill(NaN);
    rows.forEach((row, i) => row.values.forEach((value, s) => {
      values[s * rows.length + i] = value;
    }));
    /** @type {Map<string, number>} */
    const stacks = new Map();
    const stackIndex = (/** @type {Site[] | undefined} */ stack) => entry(stacks, native.stringify(stack ?? []), () => stacks.size);
    return {
      times: rows.map((row) => (row.time - modelled.changeTime) / 1000),
      drawn: rows.map((row) => row.drawn),
      series: series.tracked.map((s) => ({ key: s.key, index: s.index, name: s.block?.name, stack: stackIndex(s.stack) })),
      stacks: [...stacks.keys()].map((stack) => JSON.parse(stack)),
      texts: texts.collect(),
      changedAt: (modelled.changeTime - MODELLED_START_MS) / 1000,
      state: config.state && state.collect(),
      activity: config.state && activity.collect(),
      trial: config.trial && trial.collect(),
      values: toBase64(new Uint8Array(values.buffer)),
      usesWorker: modelled.usesWorker(),
      addedCalls: Object.fromEntries(Array.from(modelled.calls, ([key, calls]) => [key, calls.most - calls.first])),
      snapshots: modelled.snapshots,
      failedScripts: [...errors.failedScripts],
      unseen: modelled.unseen(),
      hints: modelled.hints(),
    };
  },

  /**
   * Keeps the page from storing anything more, so that its tab can be cleared for another run.
   * @returns {boolean} False if the tab cannot be reused, because part of the page may keep running.
   */
  retire() {
    modelled.isRetired = true;
    sessionStorage.clear();
    window.name = "";
    history.scrollRestoration = "manual";
    // A URL with a fragment prevents reuse too. Navigating to it would only scroll, and not reload.
    return window.length === 0 && location.hash === "" && !loading.maySurviveReload && loading.workers === 0 && loading.givenUp === undefined && loading.pending.size === 0;
  },

  /** @returns {boolean} Whether a worker draws, or sent a message after the switch of display. */
  usesWorker() {
    return loading.drawsInWorker || loading.workerMessages > modelled.workerMessagesAtChange;
  },

  /** @returns {string[]} A sentence for each part of the page that did not run, or that we cannot watch. */
  unseen() {
    const thrown = errors.first === undefined ? [] : [`It throws ${errors.first.replace(/\.$/, "")}.`];
    return [...thrown, ...pixels.unseen()];
  },

  /** @returns {string[]} A sentence for each less serious gap in what we watched. */
  hints() {
    const hasForeignFrame = [...document.querySelectorAll("iframe")].some((frame) => !frame.contentDocument);
    /** @type {[unknown, string][]} */
    const all = [
      [errors.refusal, `The browser refused it something: ${errors.refusal?.replace(/\.$/, "")}.`],
      [errors.foreign, `A script from another site throws ${errors.foreign?.replace(/\.$/, "")}.`],
      [loading.givenUp, `The check gave up waiting for ${loading.givenUp}, and played on.`],
      [hasForeignFrame, "It has a sandboxed iframe, or one from another site, which is not seen; check that iframe's address."],
      [pixels.asksForWebGPU && !pixels.usesWebGPU, "It asks for WebGPU, which is not watched, and which this browser may not have."],
      [loading.workers > 0 && !modelled.usesWorker(), "It has a worker, which keeps real time, and is not seen."],
      [animations.held.size > 0, "It has CSS animations, which keep their speed on any display, and are not judged."],
      [dom.classChanges >= LEAST_CHANGES, "It keeps changing the classes of its elements. What that moves or shows is not judged."],
      [series.hasOverflowed, "It draws over a million numbers in a frame, and the last of those are not judged."],
    ];
    return all.filter(([holds]) => holds).map(([, sentence]) => sentence);
  },
};
