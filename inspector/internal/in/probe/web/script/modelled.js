// Plays a page on a modelled display, as fast as it goes. The Go side calls these
// methods, and gives the input between the calls.

// Each call returns within about this much real time, so that the Go side can tell a slow page from one that hangs.
const SLICE_MS = 250;
// A worker that keeps time speaks at least once in this long.
const WORKER_WAIT_MS = 300;

const modelled = {
  watching: false,
  /** The display changed at this time. */
  changeTime: 0,
  searchEnd: Infinity,
  /** @type {{ time: number, drawn: boolean, values: Float32Array }[]} */
  rows: [],
  workerMessagesAtChange: 0,
  /** @type {Map<string, { first: number, most: number }>} It has each block's calls in a frame, from the change until countEnd. */
  calls: new Map(),
  countEnd: -Infinity,

  /** The page is on its way to another document, or has tried to go while it was watched. */
  leaving: false,
  /** @type {string | undefined} This was thrown outside the page's timers and frames. */
  otherError: undefined,

  /** @param {any} win */
  install(win) {
    win.addEventListener("error", (/** @type {ErrorEvent} */ event) => {
      modelled.otherError ??= describeError(event.error ?? event.message);
    });
    win.addEventListener("unhandledrejection", (/** @type {PromiseRejectionEvent} */ event) => {
      modelled.otherError ??= describeError(event.reason);
    });
    if (win !== window) {
      return;
    }
    win.navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
      if (event.destination.sameDocument || event.downloadRequest !== null) {
        return;
      }
      modelled.leaving = true;
      if (modelled.watching) {
        event.preventDefault(); // The run ends here, and keeps what it has seen.
      }
    });
  },

  /** @returns {Promise<boolean>} It is false if this document is on its way out. */
  async ready() {
    if (document.readyState !== "complete") {
      await new native.Promise((resolve) => window.addEventListener("load", resolve));
    }
    await loading.finish();
    await realFrame();
    return !modelled.leaving;
  },

  /**
   * Plays towards a time, in ms from the page's loading.
   * @param {number} untilMs
   * @returns {Promise<{ playedMs: number, done: boolean, leaving: boolean, error: string | undefined }>}
   */
  async play(untilMs) {
    const began = native.now();
    const reached = () => display.nextRefresh() > MODELLED_START_MS + untilMs;
    while (!reached() && !modelled.leaving && callbacks.firstError === undefined && native.now() - began < SLICE_MS) {
      await loading.finish();
      await display.playRefresh();
      modelled.noteRefresh();
    }
    return { playedMs: display.lastRefresh - MODELLED_START_MS, done: reached(), leaving: modelled.leaving, error: callbacks.firstError };
  },

  noteRefresh() {
    series.searching &&= display.lastRefresh < modelled.searchEnd;
    if (display.lastRefresh <= modelled.countEnd) {
      for (const block of series.touched) {
        const calls = entry(modelled.calls, block.key, () => ({ first: block.calls, most: 0 }));
        calls.most = Math.max(calls.most, block.calls);
      }
    }
    const drawn = series.sample();
    if (modelled.watching) {
      modelled.rows.push({ time: display.lastRefresh, drawn, values: Float32Array.from(series.tracked, (s) => s.value) });
    }
  },

  /**
   * Starts to keep each frame's values.
   * @param {{ key: string, index: number }[] | null} follow With null, it finds the series that move.
   */
  watch(follow) {
    modelled.watching = true;
    series.searching = follow === null;
    for (const { key, index } of follow ?? []) {
      series.track(key, index);
    }
  },

  /** @param {{ refresh: number, cap: number, stallMs: number, reseed: boolean, searchMs: number, countMs: number }} change */
  change(change) {
    modelled.changeTime = display.lastRefresh;
    modelled.searchEnd = modelled.changeTime + change.searchMs;
    modelled.countEnd = modelled.changeTime + change.countMs;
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

  /** @returns {number} */
  seriesFound() {
    return series.tracked.length;
  },

  /**
   * @param {string} selector
   * @returns {{ x: number, y: number } | null} The middle of the first such element that can be seen.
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
    return {
      times: rows.map((row) => (row.time - modelled.changeTime) / 1000),
      drawn: rows.map((row) => row.drawn),
      series: series.tracked.map((s) => ({ key: s.key, index: s.index, name: s.block?.name, ...s.site })),
      values: toBase64(new Uint8Array(values.buffer)),
      usesWorker: loading.drawsInWorker || loading.workerMessages > modelled.workerMessagesAtChange,
      foreignFrames: [...document.querySelectorAll("iframe")].filter((frame) => !frame.contentDocument).length,
      addedCalls: Object.fromEntries(Array.from(modelled.calls, ([key, calls]) => [key, calls.most - calls.first])),
      animatesByCSS: animations.held.size > 0,
      otherError: modelled.otherError,
    };
  },
};
