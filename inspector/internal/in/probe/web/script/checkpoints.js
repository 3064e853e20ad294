// A browser runs all of a callback's promises before it runs the next callback. A live page
// must draw before the browser paints, so it cannot wait for a new task to get that. We ask
// for spare animation frame callbacks, and go on in the next one of those.

// A modelled display runs the page's timers in the browser's frame too. This is enough for eight that are nested without end.
const SPARES_FOR_TIMERS = 32;
// Work that a timer awaits is counted as its own for this many turns of the microtask queue.
const MICROTASK_TURNS = 8;

const checkpoints = {
  /** So many spares are asked for in the browser's next frame, and so many are left in its present one. */
  asked: 0,
  left: 0,
  /** @type {(() => void) | undefined} */
  waiter: undefined,

  /** Call it in the browser's frame, once our own callback for the next one has been asked for. */
  beginFrame() {
    checkpoints.left = checkpoints.asked;
    checkpoints.asked = 0;
  },

  /** Asks for a spare for each callback that the next frame may run. */
  provide() {
    const wanted = display.requests.size + (live.inRealTime() ? 0 : SPARES_FOR_TIMERS);
    while (checkpoints.asked < wanted) {
      checkpoints.asked++;
      native.requestAnimationFrame(checkpoints.onSpare);
    }
  },

  onSpare() {
    const waiter = checkpoints.waiter;
    checkpoints.left--;
    checkpoints.waiter = undefined;
    waiter?.();
  },

  /** @returns {Promise<void>} */
  async settle() {
    if (checkpoints.left > 0) {
      await new native.Promise((resolve) => {
        checkpoints.waiter = () => resolve(undefined);
      });
    } else if (live.inRealTime()) {
      // Each timer has a task of its own, at whose end the browser runs the rest.
      for (let turn = 0; turn < MICROTASK_TURNS; turn++) {
        await undefined;
      }
    } else {
      await nextTask();
    }
  },
};
