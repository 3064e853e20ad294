// Runs the page's callbacks, each as a named zone.

/**
 * A kind identifies one function of the page by its source, even if the page makes a new closure for each frame.
 * Several loops can have the same kind: all bound functions do, and so do the methods of objects of one class. To
 * tell them apart, each waiting callback has a slot number within its kind. A loop keeps its slot from frame to
 * frame.
 * @typedef {{ key: string, zoneName: string, taken: Set<number>, lowestFree: number }} CallbackKind
 */
/** @typedef {{ win: Global, document: Document, run: Function, kind: CallbackKind, slot: number, origin: number[] }} Callback */

// Bounds the memory for a page that generates functions at run time.
const MOST_KINDS = 1000;

const callbacks = {
  /**
   * @type {WeakMap<Function, { kind: CallbackKind, slot: number }>} The kind and slot with which each function was
   *   first scheduled.
   */
  known: new WeakMap(),
  /** @type {Map<string, CallbackKind>} */
  kinds: new Map(),
  /** @type {[string, string][]} The zone labels that have not been sent to the inspector yet, as [zone name, label]. */
  newLabels: [],
  /** The slot of the callback that is running. A new function that it schedules inherits this slot. */
  runningSlot: 0,
  /** @type {() => Promise<void>} Waits until a callback's promises have run. live.js replaces it. */
  settle: nextTask,

  /**
   * Registers a callback. Call it while the page is scheduling the function, so that the stack trace shows the
   * page's file. Call release when the callback runs or is cancelled.
   * @param {Global} win
   * @param {Function} run
   * @returns {Callback}
   */
  schedule(win, run) {
    const known = callbacks.known.get(run);
    const kind = known?.kind ?? callbacks.kindOf(run);
    let slot = known?.slot ?? callbacks.runningSlot;
    if (kind.taken.has(slot)) {
      while (kind.taken.has(kind.lowestFree)) {
        kind.lowestFree++;
      }
      slot = kind.lowestFree;
    }
    kind.taken.add(slot);
    callbacks.known.set(run, known ?? { kind, slot });
    return { win, document: win.document, run, kind, slot, origin: state.originOfCallback() };
  },

  /** @param {Callback} callback */
  release({ kind, slot }) {
    kind.taken.delete(slot);
    kind.lowestFree = Math.min(kind.lowestFree, slot);
  },

  /**
   * @param {Function} run
   * @returns {CallbackKind}
   */
  kindOf(run) {
    const name = String(run.name).replace(/^(bound )+/, "") || "anonymous";
    const text = name + Function.prototype.toString.call(run);
    const known = callbacks.kinds.get(text);
    if (known) {
      return known;
    }
    const key = `${name}:${hashOf(text)}`;
    const isKept = callbacks.kinds.size < MOST_KINDS;
    const kind = { key, zoneName: isKept ? key : name, taken: new Set(), lowestFree: 0 };
    if (isKept) {
      callbacks.kinds.set(text, kind);
    }
    if (isKept && !config.modelled) {
      callbacks.newLabels.push([key, placeholder(takeStackTrace(), name)]);
    }
    return kind;
  },

  /**
   * Whether the callback's iframe was removed or has navigated. A browser drops such callbacks.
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
    if (!config.modelled && !replay.isActive) {
      clock.run(); // In a live page, the clock advances while the callback works.
    }
    series.beginPass(`${callback.kind.key}#${callback.slot}`);
    callbacks.runningSlot = callback.slot;
    state.beginCallback(callback.origin);
    const began = native.now();
    try {
      callback.run.apply(callback.win, args);
    } catch (error) {
      errors.inLoop ??= describeError(error);
      callback.win.reportError(error);
    }
    await callbacks.settle();
    callbacks.runningSlot = 0;
    state.beginCallback([]);
    timeline.addWork(callback.kind.zoneName, began, native.now());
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
