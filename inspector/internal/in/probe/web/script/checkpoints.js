// Lets a callback's promises finish before the next callback runs, as a browser does. Waiting for a new task would
// do that, but a live page must draw before the browser paints. So we request spare animation frame callbacks. The
// browser runs pending promises between them, and we continue in the next spare.

// With a modelled display, the page's timers also run inside the browser's frame, and each needs a spare. This is
// enough for eight timers that reschedule themselves without delay.
const SPARES_FOR_TIMERS = 32;
// Work that a timer awaits is charged to that timer for this many rounds of the microtask queue.
const MICROTASK_TURNS = 8;

const checkpoints = {
  /** asked counts the spares requested for the browser's next frame. left counts the unused spares of the current frame. */
  asked: 0,
  left: 0,
  /** @type {(() => void) | undefined} */
  waiter: undefined,

  /** Call it at the start of a real frame, after our own callback for the next frame has been requested. */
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
      // In real time, each timer has its own task. The browser runs any remaining promises when that task ends.
      for (let turn = 0; turn < MICROTASK_TURNS; turn++) {
        await undefined;
      }
    } else {
      await nextTask();
    }
  },
};
