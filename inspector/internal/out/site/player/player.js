// Plays a student's loop on the probe's modelled display. This file comes after the probe's clock.js, timers.js and
// display.js.

/** @typedef {{ run: Function, kind: { key: string } }} Callback */

// The probe's scripts call these other parts of the probe. A worker needs none of them, so they are stubs.
const live = { started: false };
const timeline = { beginRefresh: (/** @type {number} */ _time) => {} };
const animations = { advance: (/** @type {number} */ _elapsed) => {} };
const journal = {
  begin: (/** @type {object} */ _turn) => {},
  close: doNothing,
  read: (/** @type {string} */ _name, /** @type {number} */ value) => value,
};

const LOOP_FILE = "loop.js";

const thrown = {
  /** An error thrown while the loop was loaded. */
  loading: "",
  /** An error thrown in a frame or a timer. */
  inLoop: "",
};

/**
 * @param {any} error
 * @param {number} [knownLine]
 * @returns {string}
 */
function describeError(error, knownLine) {
  // WebKit leaves the loop's line out of the stack trace. But error.line has it, unless the error names another
  // file.
  const lineInWebKit = error?.sourceURL ? undefined : error?.line;
  const line = /loop\.js:(\d+)/.exec(String(error?.stack))?.[1] ?? knownLine ?? lineInWebKit;
  return line ? `${error} at ${LOOP_FILE}:${line}` : String(error);
}

const tasks = new MessageChannel();

/** @returns {Promise<void>} Resolves after the loop's pending promise callbacks have run. */
function settle() {
  return new native.Promise((resolve) => {
    tasks.port1.onmessage = () => resolve();
    tasks.port2.postMessage(null);
  });
}

const callbacks = {
  schedule: (/** @type {Global} */ _win, /** @type {Function} */ run) => ({ run, kind: { key: "" } }),
  isOrphan: (/** @type {Callback} */ _callback) => false,
  release: (/** @type {Callback} */ _callback) => {},

  /**
   * @param {Callback} callback
   * @param {unknown[]} args
   */
  async run(callback, args) {
    try {
      callback.run.apply(worker, args);
    } catch (error) {
      thrown.inLoop ||= describeError(error);
    }
    await settle();
  },
};

/** @returns {unknown} The loop's syntax error, or undefined if it has none. */
function findSyntaxError() {
  try {
    new Function(order.loop);
  } catch (error) {
    return error;
  }
  return undefined;
}

function runLoop() {
  const source = `${order.loop}\n//# sourceURL=${LOOP_FILE}`;
  const syntaxError = findSyntaxError();
  // Only an uncaught syntax error comes with a line number. WebKit gives a line of this file instead.
  worker.addEventListener("error", (/** @type {ErrorEvent} */ event) => {
    event.preventDefault();
    // Firefox names this file in the event, but has the loop's line in error.lineNumber.
    const line = event.filename === location.href ? event.error?.lineNumber : event.lineno;
    thrown.loading ||= describeError(syntaxError ?? event.error ?? event.message, line);
  });
  if (syntaxError) {
    worker.eval(source);
    return;
  }
  try {
    worker.eval(source);
  } catch (error) {
    thrown.loading = describeError(error);
  }
}

async function loadLoop() {
  worker.addEventListener("unhandledrejection", (/** @type {PromiseRejectionEvent} */ event) => {
    event.preventDefault();
    thrown.loading ||= describeError(event.reason);
  });
  installClocks(worker);
  installTimers(worker);
  installDisplay(worker);
  worker.importScripts("game.js", ...order.plan ? ["recorder.js"] : []);
  worker.postMessage(null); // The first heartbeat. From here on, a timeout is the loop's fault.
  native.setTimeout(runLoop);
  await realWait(0);
  worker.document.readyState = "complete";
  worker.document.dispatchEvent(new Event("DOMContentLoaded"));
  worker.dispatchEvent(new Event("DOMContentLoaded"));
  // A worker does not call its onload property by itself.
  worker.addEventListener("load", worker.onload);
  worker.dispatchEvent(new Event("load"));
}

/**
 * @param {number} untilMs Milliseconds since the loop was loaded.
 * @param {() => void} [afterRefresh]
 */
async function playUntil(untilMs, afterRefresh) {
  while (display.nextRefresh() <= MODELLED_START_MS + untilMs && !thrown.inLoop) {
    await display.playRefresh();
    afterRefresh?.();
  }
}

/** @param {Plan} plan */
async function playPlan(plan) {
  /** @type {number[]} */
  const times = [];
  /** @type {number[][]} */
  const rows = [];
  const keep = () => {
    times.push(display.lastRefresh);
    rows.push(readings);
    worker.postMessage(null); // A heartbeat, so that the page does not mistake a slow loop for a hang.
  };
  await playUntil(plan.keepFromMs);
  await playUntil(plan.changeMs, keep);
  const changeTime = display.lastRefresh;
  display.setRate(plan.refresh);
  clock.moveTo(clock.peek() + plan.stallMs);
  await playUntil(plan.endMs, keep);
  worker.postMessage({
    failure: thrown.inLoop && `it throws ${thrown.inLoop}`,
    thrown: thrown.loading,
    times: times.map((time) => (time - changeTime) / 1000),
    rows: rows.filter((row) => row.every(Number.isFinite)),
  });
}

/** Plays as much time as each message asks for, and answers it with the clocks and any error. */
function playAsAsked() {
  let playedMs = 0;
  const answer = () => worker.postMessage({ error: thrown.loading || thrown.inLoop, clocks: [...clockTexts.values()] });
  worker.addEventListener("message", async (/** @type {MessageEvent<{ elapsedMs: number, stallMs: number }>} */ { data }) => {
    clock.moveTo(clock.peek() + data.stallMs);
    playedMs += data.stallMs + data.elapsedMs;
    await playUntil(playedMs);
    answer();
  });
  answer();
}

loadLoop().then(() => (order.plan ? playPlan(order.plan) : playAsAsked()));
