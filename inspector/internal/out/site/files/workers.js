// Runs a student's loop in workers, where it cannot freeze the page.

// A worker sends a message after each frame. Even on a slow phone, this long without one means that the loop hangs.
const SILENCE_MS = 3000;
// The first message gets longer, because the worker may still be loading its scripts.
const FIRST_SILENCE_MS = 20000;

/** This failure is the site's, not the student's. */
export const NOT_LOADED = "a part of this site did not load";

const HANGS = "it hangs. Look for a while loop whose condition never turns false";

/**
 * @param {{ loop: string, firstRefresh: number, plan?: Plan, canvas?: OffscreenCanvas }} order
 * @param {(message: any) => void} onMessage Called for each message except null, which is only a heartbeat.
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
