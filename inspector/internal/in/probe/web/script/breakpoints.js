// Breakpoints: the conditions on which a live page pauses itself.

const breakpoints = {
  /** @type {{ slower_ns?: number, updates?: number, tick?: number, watch?: string, level?: number, not_finite?: boolean }} */
  points: {},
  /** @type {Map<string, number>} */
  lastWatches: new Map(),
  /** After slow work, the next frame's interval is long too. That is the same stall, and must not pause the page again. */
  lastWorkWasSlow: false,

  /** @param {object} points */
  set(points) {
    breakpoints.points = points;
    breakpoints.lastWatches = new Map(marks.watches);
  },

  /**
   * @param {number} tick
   * @returns {string | undefined} A description of the breakpoint that was hit, if any.
   */
  afterUpdate(tick) {
    return tick === breakpoints.points.tick ? `reached tick ${tick}` : breakpoints.checkWatches();
  },

  /**
   * @param {Slice} slice
   * @returns {((frame: number) => string) | undefined} If a breakpoint was hit, a function that describes it.
   */
  afterRefresh(slice) {
    const limitMs = (breakpoints.points.slower_ns || Infinity) / NS_PER_MS;
    const tookMs = Math.max(slice.workMs, breakpoints.lastWorkWasSlow ? 0 : timeline.refreshIntervalMs);
    breakpoints.lastWorkWasSlow = slice.workMs > limitMs;
    if (tookMs > limitMs) {
      // A long interval means that the previous frame was slow, so name that frame.
      const back = tookMs > slice.workMs ? 1 : 0;
      return (frame) => `frame ${Math.max(frame - back, 1)} took ${tookMs.toFixed(1)} ms`;
    }
    if (slice.updates > (breakpoints.points.updates || Infinity)) {
      return (frame) => `frame ${frame} ran ${slice.updates} updates`;
    }
    const hit = breakpoints.checkWatches();
    return hit === undefined ? undefined : () => hit;
  },

  /** @returns {string | undefined} */
  checkWatches() {
    const { watch, level = 0, not_finite: notFinite } = breakpoints.points;
    let hit;
    for (const [name, value] of marks.watches) {
      const was = breakpoints.lastWatches.get(name);
      breakpoints.lastWatches.set(name, value);
      if (notFinite && !Number.isFinite(value) && Number.isFinite(was ?? 0)) {
        hit = `${name} became ${value}`;
      }
      if (name === watch && was !== undefined && crosses(was, value, level)) {
        hit = `${name} crossed ${level}, at ${Number(value.toPrecision(6))}`;
      }
    }
    return hit;
  },
};

/**
 * @param {number} from
 * @param {number} to
 * @param {number} level
 * @returns {boolean}
 */
function crosses(from, to, level) {
  return (from < level && to >= level) || (from > level && to <= level);
}
