// Runs the page's callbacks, each as a named zone.

/**
 * A source stands for one function of the page, even if the page makes a new closure of it for each frame.
 * Several loops can share one, as all bound functions and all objects of one class do. So each callback
 * that is waiting has a lane of its source, and a loop keeps its lane from frame to frame.
 * @typedef {{ key: string, label: string, taken: Set<number>, lowestFree: number }} Source
 */
/** @typedef {{ win: Global, document: Document, run: Function, source: Source, lane: number }} Callback */

// A page that writes its functions at run time must not fill the memory with them.
const MOST_SOURCES = 1000;

const callbacks = {
  /** @type {WeakMap<Function, { source: Source, lane: number }>} This has how each function was last scheduled. */
  known: new WeakMap(),
  /** @type {Map<string, Source>} */
  sources: new Map(),
  /** A new function goes on in the lane of the callback that schedules it. */
  runningLane: 0,
  /** @type {() => Promise<void>} It waits until a callback's promises have run. A live page's driver has its own. */
  settle: nextTask,

  /**
   * Call it while the page is scheduling the function, so that the stack tells the file.
   * Call release once the callback no longer waits.
   * @param {Global} win
   * @param {Function} run
   * @returns {Callback}
   */
  schedule(win, run) {
    const known = callbacks.known.get(run);
    const source = known?.source ?? callbacks.sourceOf(run);
    let lane = known?.lane ?? callbacks.runningLane;
    if (source.taken.has(lane)) {
      while (source.taken.has(source.lowestFree)) {
        source.lowestFree++;
      }
      lane = source.lowestFree;
    }
    source.taken.add(lane);
    callbacks.known.set(run, { source, lane });
    return { win, document: win.document, run, source, lane };
  },

  /** @param {Callback} callback */
  release({ source, lane }) {
    source.taken.delete(lane);
    source.lowestFree = Math.min(source.lowestFree, lane);
  },

  /**
   * @param {Function} run
   * @returns {Source}
   */
  sourceOf(run) {
    const name = String(run.name).replace(/^(bound )+/, "") || "anonymous";
    const text = name + Function.prototype.toString.call(run);
    let source = callbacks.sources.get(text);
    source ??= { key: `${name}:${hashOf(text)}`, label: `${name} (${callingFile()})`, taken: new Set(), lowestFree: 0 };
    if (callbacks.sources.size < MOST_SOURCES) {
      callbacks.sources.set(text, source);
    }
    return source;
  },

  /**
   * A browser drops the callbacks of an iframe that has been removed, or has moved on.
   * @param {Callback} callback
   * @returns {boolean}
   */
  isOrphan(callback) {
    return !callback.document.defaultView;
  },

  /**
   * Runs a callback, and then the promises that it settled.
   * @param {Callback} callback
   * @param {unknown[]} args
   * @returns {Promise<void>}
   */
  async run(callback, args) {
    const wasRunning = clock.running;
    if (!config.modelled) {
      clock.run(); // Its work takes the time that it really takes.
    }
    series.beginPass(`${callback.source.key}#${callback.lane}`);
    callbacks.runningLane = callback.lane;
    const began = native.now();
    try {
      callback.run.apply(callback.win, args);
    } catch (error) {
      errors.inLoop ??= describeError(error);
      callback.win.reportError(error);
    }
    await callbacks.settle();
    callbacks.runningLane = 0;
    timeline.addWork(callback.source.label, began, native.now());
    if (!wasRunning) {
      clock.hold();
    }
  },
};

/**
 * This is the 32-bit FNV-1a hash, with its constants.
 * @param {string} text
 * @returns {number}
 */
function hashOf(text) {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) {
    hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  }
  return hash >>> 0;
}

const taskChannel = new MessageChannel();
/** @type {(() => void)[]} */
const taskWaiters = [];
taskChannel.port1.onmessage = () => taskWaiters.shift()?.();

/** @returns {Promise<void>} */
function nextTask() {
  return new native.Promise((resolve) => {
    taskWaiters.push(resolve);
    taskChannel.port2.postMessage(null);
  });
}
