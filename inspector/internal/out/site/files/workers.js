// Runs a student's loop in workers, where it cannot freeze the page.

// A worker answers after each frame, so even on a slow phone this much silence is a loop that never ends.
const SILENCE_MS = 3000;
// A worker that has not spoken yet may still be loading its scripts.
const FIRST_SILENCE_MS = 20000;

/** This failure is no fault of the loop's. */
export const NOT_LOADED = "a part of this site did not load";

const HANGS = "it hangs. Look for a while loop whose condition never turns false";

/**
 * @param {{ loop: string, firstRefresh: number, plan?: Plan, canvas?: OffscreenCanvas }} order
 * @param {(message: any) => void} onMessage It does not hear of a null, which is only a sign of life.
 * @param {(why: string) => void} onFailure
 */
function startWorker(order, onMessage, onFailure) {
  const worker = new Worker(new URL("player.js", import.meta.url));
  let timer = setTimeout(() => fail(NOT_LOADED), FIRST_SILENCE_MS);
  const stop = () => {
    clearTimeout(timer);
    worker.onmessage = null;
    worker.terminate();
  };
  const fail = (/** @type {string} */ why) => {
    stop();
    onFailure(why);
  };
  const expectAnswer = () => {
    clearTimeout(timer);
    timer = setTimeout(() => fail(HANGS), SILENCE_MS);
  };
  worker.onmessage = (event) => {
    if (event.data === null) {
      expectAnswer();
    } else {
      clearTimeout(timer);
      onMessage(event.data);
    }
  };
  worker.onerror = () => fail(NOT_LOADED);
  worker.postMessage({ ...order, modelled: true }, order.canvas ? [order.canvas] : []);
  return { stop, expectAnswer, send: (/** @type {object} */ message) => worker.postMessage(message) };
}

/**
 * @param {string} loop
 * @param {Plan} plan
 * @returns {Promise<Played>}
 */
export function playPlan(loop, plan) {
  return new Promise((resolve) => {
    const hear = (/** @type {Played} */ played) => {
      worker.stop();
      resolve(played);
    };
    const worker = startWorker({ loop, plan, firstRefresh: plan.firstRefresh }, hear, (failure) => resolve({ failure }));
  });
}

/**
 * Shows a loop on a modelled display.
 * @param {string} loop
 * @param {number} rate
 * @param {HTMLCanvasElement} canvas
 * @param {(clocks: string[]) => void} onClocks
 * @param {(why: string) => void} onFailure
 */
export function startPreview(loop, rate, canvas, onClocks, onFailure) {
  let isBusy = true;
  const hear = (/** @type {{ error: string, clocks: string[] }} */ { error, clocks }) => {
    isBusy = false;
    onClocks(clocks);
    if (error) {
      onFailure(`it throws ${error}`);
    }
  };
  const worker = startWorker({ loop, firstRefresh: rate, canvas: canvas.transferControlToOffscreen() }, hear, onFailure);

  /** @param {{ elapsedMs: number, stallMs: number }} time */
  function advance(time) {
    isBusy = true;
    worker.send(time);
    worker.expectAnswer();
  }
  return { advance, isBusy: () => isBusy, stop: worker.stop };
}
