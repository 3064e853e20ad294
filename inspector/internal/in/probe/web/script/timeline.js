// Turns a live page's refreshes into the protocol's frames.
//
// A frame is one drawing. A page that caps its own frame rate skips some refreshes, and each skipped refresh counts
// as part of the frame before it. A page that is not animating gets a frame for every refresh, so that it does not
// seem to hang.

/** @typedef {{ name: string, began: number, ended: number }} Zone Its times are in real time. */

/**
 * A slice is all that happens from one refresh to the next.
 * @typedef {object} Slice
 * @property {number | undefined} time The refresh's reported time, in ms. It is undefined until the refresh begins.
 * @property {Span} span The real times of this refresh and the next.
 * @property {number} flags
 * @property {Zone[]} zones
 * @property {number} workMs
 * @property {number} updateMs
 * @property {number} updates
 * @property {{ kind: number, name: string, value: number }[]} events
 * @property {{ name: string, value: number }[]} watches
 * @property {{ ids: number[], values: number[] }} sample
 * @property {Entry[]} entries The journal entries made during this slice.
 */

const FLAG_STEPPED = 1;
const FLAG_CHANGED = 2;
const FLAG_REWOUND = 8;
const EVENT_INPUT = 3;
const MOST_ZONES = 4096;
const NS_PER_MS = 1e6;
// A page that draws less than five times a second is not animating.
const LONGEST_FRAME_MS = 200;
// A series that has stood still for about two seconds makes room for one that moves.
const STILL_SAMPLES = 120;

/** @returns {Slice} */
function newSlice() {
  return {
    time: undefined, span: [0, 0], flags: 0, zones: [], workMs: 0, updateMs: 0, updates: 0,
    events: [], watches: [], sample: { ids: [], values: [] }, entries: [],
  };
}

const timeline = {
  current: newSlice(),
  /** @type {Slice[]} Finished slices that have not been sent yet. */
  held: [],
  animating: false,
  /** The page has drawn something, or has asked for a frame. */
  hasBegun: false,
  nextFlags: 0,

  /** Reported time leaves out pauses and a hidden tab, and is stretched by the slow factor. */
  reportedMs: 0,
  /** @type {number | undefined} */
  lastPageTime: undefined,
  /** In the page's time, so that slow motion does not look like a slow frame. */
  refreshIntervalMs: 0,
  lastDrawnMs: 0,

  index: 0,
  tick: 0,
  /** @type {number | undefined} */
  lastSentMs: undefined,
  /**
   * @type {number | undefined} The time of the first refresh that the page skipped after the last sent frame, if it
   *   skipped any.
   */
  waitingSince: undefined,

  /** @param {number} time */
  beginRefresh(time) {
    if (config.modelled || replay.isActive) {
      return;
    }
    timeline.refreshIntervalMs = time - (timeline.lastPageTime ?? time);
    timeline.reportedMs += timeline.refreshIntervalMs * control.slow;
    timeline.lastPageTime = time;
    // In real time, use the browser's frame timestamp. A frame's length then does not depend on how late its
    // callbacks start.
    const realTime = live.inRealTime() ? live.lastRealStamp ?? 0 : native.now();
    timeline.endSlice(realTime);
    timeline.current.time = timeline.reportedMs;
    timeline.current.span[0] = realTime;
    timeline.current.flags |= timeline.nextFlags;
    timeline.nextFlags = 0;
    journal.beginRefresh(time);
  },

  /**
   * Continues the timeline from a refresh that a replay has just reached.
   * @param {Refresh} refresh
   */
  standAt(refresh) {
    timeline.current = newSlice();
    timeline.reportedMs = refresh.reportedMs;
    timeline.lastSentMs = refresh.reportedMs;
    timeline.lastDrawnMs = refresh.reportedMs;
    timeline.lastPageTime = refresh.time;
    timeline.tick = refresh.tick;
    timeline.animating = refresh.checksum !== 0;
    timeline.nextFlags |= FLAG_REWOUND;
  },

  /** @returns {boolean} Whether the refresh starts a frame. */
  endRefresh() {
    dom.read(true);
    journal.endRefresh();
    scripted.afterRefresh();
    const drawn = series.sample();
    series.dropStill(STILL_SAMPLES);
    const finite = series.tracked.filter((s) => Number.isFinite(s.value));
    timeline.current.sample = { ids: finite.map((s) => s.id), values: finite.map((s) => s.value) };
    timeline.current.watches = marks.watchList();
    timeline.hasBegun ||= drawn || display.lastId > 0;
    if (!timeline.hasBegun) {
      timeline.current.watches.push({ name: "before_first_draw", value: 1 });
    }
    if (drawn) {
      timeline.send(timeline.held);
      timeline.held = [];
      timeline.animating = true;
      timeline.lastDrawnMs = timeline.reportedMs;
    } else if (timeline.reportedMs - timeline.lastDrawnMs > LONGEST_FRAME_MS * control.slow) {
      timeline.animating = false;
    }
    if (!timeline.animating) {
      for (const slice of timeline.held.splice(0)) {
        timeline.send([slice]);
      }
    }
    return drawn || !timeline.animating;
  },

  /** @param {number} realTime */
  endSlice(realTime) {
    if (timeline.current.time !== undefined) {
      timeline.current.span[1] = realTime;
      timeline.held.push(timeline.current);
      timeline.current = newSlice();
    }
  },

  /** Sends all unsent slices, for example before a pause. */
  flush() {
    timeline.endSlice(native.now());
    timeline.send(timeline.held.splice(0));
  },

  /**
   * @param {string} name
   * @param {number} began
   * @param {number} ended
   */
  addZone(name, began, ended) {
    if (!config.modelled && timeline.current.zones.length < MOST_ZONES) {
      timeline.current.zones.push({ name, began: toWholeMicroseconds(began), ended: toWholeMicroseconds(ended) });
    }
  },

  /**
   * Records one run of a page's callback, as a zone and as work time.
   * @param {string} name
   * @param {number} began
   * @param {number} ended
   */
  addWork(name, began, ended) {
    timeline.addZone(name, began, ended);
    timeline.current.workMs += ended - began;
  },

  /**
   * Sends some slices as one frame.
   * @param {Slice[]} slices
   */
  send(slices) {
    if (slices.length === 0) {
      return;
    }
    const sum = (/** @type {(slice: Slice) => number} */ part) => slices.reduce((total, slice) => total + part(slice), 0);
    const first = slices[0];
    const time = first.time ?? 0;
    const updates = sum((slice) => slice.updates);
    const updateMs = sum((slice) => slice.updateMs);
    timeline.index++;
    timeline.tick += updates;
    journal.noteFrame(slices, timeline.index);
    const frame = {
      frame: timeline.index,
      time_ns: time * NS_PER_MS,
      interval_ns: (time - (timeline.lastSentMs ?? time)) * NS_PER_MS,
      render_ns: Math.max(sum((slice) => slice.workMs) - updateMs, 0) * NS_PER_MS,
      fps: control.fps / control.slow, // The cap is on the page's time, and these times are real ones.
      slow: control.slow,
      flags: slices.reduce((flags, slice) => flags | slice.flags, 0),
      zones: nestZones(slices.flatMap((slice) => slice.zones).slice(0, MOST_ZONES)),
      events: slices.flatMap((slice) => slice.events),
      watches: [{ name: "waited_ms", value: time - (timeline.waitingSince ?? time) }, ...first.watches],
      ...(marks.marksUpdates && { updates, tick: timeline.tick, update_ns: updateMs * NS_PER_MS, step_s: marks.knownStep() }),
    };
    if (config.samples) {
      profiler.noteFrame(timeline.index, [first.span[0], slices[slices.length - 1].span[1]], frame.flags, sum((slice) => slice.workMs));
    }
    link.addFrame(frame, { frame: timeline.index, ...first.sample });
    timeline.lastSentMs = time;
    timeline.waitingSince = slices[1]?.time;
  },
};

/**
 * Rounds a time. The browser's clock is coarse, so a zone often starts or ends at the same time as its parent. A
 * floating-point error must not put it outside the parent.
 * @param {number} ms
 * @returns {number} In ms.
 */
function toWholeMicroseconds(ms) {
  return Math.round(ms * 1000) / 1000;
}

/**
 * Works out each zone's depth, and makes its start relative to the first zone's.
 * @param {Zone[]} zones
 * @returns {object[]}
 */
function nestZones(zones) {
  // Zones are added when they end. So if two have the same times, the later one is the parent.
  zones.reverse().sort((a, b) => a.began - b.began || b.ended - a.ended);
  /** @type {Zone[]} */
  const open = [];
  return zones.map((zone) => {
    while (open.length > 0 && zone.ended > open[open.length - 1].ended) {
      open.pop();
    }
    // Repeated calls that are too short for the clock all get the same times. They are siblings, and must not be
    // nested. Only a call that starts strictly inside another of the same name is recursion.
    const touches = (/** @type {Zone} */ outer) => outer.name === zone.name && (zone.began === outer.began || zone.began === outer.ended);
    const sameCall = zone.ended === zone.began ? open.findIndex(touches) : -1;
    if (sameCall >= 0) {
      open.length = sameCall + 1;
    } else {
      open.push(zone);
    }
    return {
      name: zone.name,
      start_ns: (zone.began - zones[0].began) * NS_PER_MS,
      length_ns: Math.max(zone.ended - zone.began, 0) * NS_PER_MS,
      depth: open.length - 1,
    };
  });
}
