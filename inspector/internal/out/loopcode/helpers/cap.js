/**
 * Caps the frame rate by skipping refreshes. It carries leftover time over, but does not catch up after a stall.
 * @param {number} fps
 * @param {number} last
 */
function createCap(fps, last) {
  let deadline = last + 1 / fps;
  let lastInterval = Infinity;
  let wasSkipped = false;
  return {
    /** @param {number} now */
    skips(now) {
      const refresh = Math.min(now - last, lastInterval); // The minimum ignores a single stall.
      lastInterval = now - last;
      last = now;
      const late = now - deadline;
      const hasStalled = late > refresh * (wasSkipped ? 1.5 : 0.95);
      wasSkipped = late < -refresh / 2;
      if (!wasSkipped) {
        deadline = (hasStalled ? now : deadline) + 1 / fps;
      }
      return wasSkipped;
    },
  };
}
