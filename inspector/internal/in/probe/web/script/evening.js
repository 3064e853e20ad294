// What an accepted line reads, once the Go side's package code has evened it out.

// A stall counts as this many frames at most, so that an evened line makes nothing leap.
const MOST_EVENED_FRAMES = 6;

/**
 * A recorded frame counts as one at 60 Hz, so that the play goes as it went.
 * @param {number} [own] The game's own measure of this frame.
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
  // No refresh of a usual display falls on this phase, where rounding would decide.
  const phase = 0.0137;
  const end = (display.lastRefresh - MODELLED_START_MS) / REFERENCE_PERIOD_MS + phase;
  return Math.floor(end) - Math.floor(end - framesAt60());
}

/** @param {Global} win */
function installEvening(win) {
  Object.defineProperties(win, { $loopscopeFrames: { value: framesAt60 }, $loopscopeUpdates: { value: updatesAt60 } });
}
