// Counts how many frames each part of the page ran in, per time slot. probe/activity.go defines slots and parts.

const SLOT_MS = 250;
// Searching for things to click forces a layout, which costs more than many frames. So it is done only every few
// slots.
const SLOTS_PER_OFFER_SEARCH = 2;
// Bounds the memory for a page that gives every drawn object a new name.
const MOST_DRAWINGS = 2000;
// A count is sent as one byte.
const MOST_FRAMES_IN_SLOT = 255;

/** @typedef {{ frame: number, frames: number[], hash: number }} Part */

const activity = {
  frame: 0,
  slot: 0,
  /** @type {Part[]} Indexed by site ID. */
  sites: [],
  /** @type {Map<string, Part>} */
  drawings: new Map(),
  /** @type {number[]} */
  scenes: [],

  /** @param {number} site */
  noteSite(site) {
    const part = (activity.sites[site] ??= newPart());
    if (part.frame !== activity.frame) {
      activity.count(part);
    }
  },

  /**
   * @param {string} key
   * @param {number} hash The hash of what is drawn under this key now.
   */
  noteDrawing(key, hash) {
    const part = activity.drawings.size < MOST_DRAWINGS ? entry(activity.drawings, key, newPart) : activity.drawings.get(key);
    if (part && part.hash !== hash && part.frame !== activity.frame) {
      part.hash = hash;
      activity.count(part);
    }
  },

  /** @param {Part} part */
  count(part) {
    part.frame = activity.frame;
    part.frames[activity.slot] = Math.min((part.frames[activity.slot] ?? 0) + 1, MOST_FRAMES_IN_SLOT);
  },

  /** @param {number} hash The hash of everything that the frame shows. */
  endFrame(hash) {
    activity.frame++;
    activity.scenes[activity.slot] = ((activity.scenes[activity.slot] ?? 0) + hash) >>> 0;
    // Use the next frame's time. An input is sent before the first frame after its time, so the input and its
    // effects then share a slot.
    const slot = Math.floor((display.lastRefresh + display.periodMs - MODELLED_START_MS) / SLOT_MS);
    if (slot > activity.slot && activity.slot % SLOTS_PER_OFFER_SEARCH === 0 && config.state?.wantsOffers) {
      offers.look(activity.slot);
    }
    activity.slot = Math.max(slot, activity.slot);
  },

  /** @returns {object} */
  collect() {
    const framesOf = (/** @type {Part} */ part) => toBase64(Uint8Array.from(part.frames));
    const sites = activity.sites.flatMap((part, site) => [{ site, frames: framesOf(part) }]);
    const drawings = Array.from(activity.drawings, ([drawing, part]) => ({ drawing, frames: framesOf(part) }));
    return {
      parts: [...sites, ...drawings],
      scenes: Array.from(activity.scenes, (hash) => hash ?? 0),
      offers: config.state?.wantsOffers ? offers.collect() : null,
    };
  },
};

/** @returns {Part} */
function newPart() {
  return { frame: -1, frames: [], hash: NaN };
}
