// Helper functions for accepted lines. Package code rewrites an accepted line so that it behaves as at 60 Hz on
// every display (see evening.go there). The rewritten line calls these functions.

// A stall counts as this many frames at most, so that a rewritten line does not make an object jump.
const MOST_EVENED_FRAMES = 6;

/**
 * Returns this frame's length, in 60 Hz frames. While a recording's frame times are followed, it returns 1, so that
 * the game plays as recorded.
 * @param {number} [own] The game's own measurement of the same length, if it has one.
 * @returns {number}
 */
function framesAt60(own) {
  const frames = Math.max(display.periodMs, display.capFps > 0 ? 1000 / display.capFps : 0) / REFERENCE_PERIOD_MS;
  if (modelled.isFollowing || Math.abs(frames - 1) < 1e-6) {
    return 1;
  }
  return own !== undefined && own >= 0 ? Math.min(own, MOST_EVENED_FRAMES) : frames;
}

/** @returns {number} */
function updatesAt60() {
  // An offset that keeps the refreshes of common displays away from whole numbers, where rounding errors would
  // decide the result.
  const phase = 0.0137;
  const end = (display.lastRefresh - MODELLED_START_MS) / REFERENCE_PERIOD_MS + phase;
  return Math.floor(end) - Math.floor(end - framesAt60());
}

/** @param {Global} win */
function installEvening(win) {
  Object.defineProperties(win, { $loopscopeFrames: { value: framesAt60 }, $loopscopeUpdates: { value: updatesAt60 } });
}
