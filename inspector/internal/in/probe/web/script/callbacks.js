// Runs the page's callbacks, each as a named zone.

/**
 * An owner stands for one function of the page, even if the page makes a new
 * closure of it for each frame.
 * @typedef {{ key: string, label: string }} Owner
 */
/** @typedef {{ win: Global, run: Function, owner: Owner }} Callback */

// A page that writes its functions at run time must not fill the memory with them.
const MOST_OWNERS = 1000;

const callbacks = {
  /** @type {WeakMap<Function, Owner>} */
  ownersByFunction: new WeakMap(),
  /** @type {Map<string, Owner>} */
  ownersBySource: new Map(),
  /** @type {string | undefined} The first error that a callback threw. */
  firstError: undefined,

  /**
   * Call it while the page is scheduling the function, so that the stack tells the file.
   * @param {Global} win
   * @param {Function} run
   * @returns {Callback}
   */
  describe(win, run) {
    let owner = callbacks.ownersByFunction.get(run);
    if (!owner) {
      const name = String(run.name).replace(/^(bound )+/, "") || "anonymous";
      const source = name + Function.prototype.toString.call(run);
      owner = callbacks.ownersBySource.get(source);
      owner ??= { key: `${name}:${source.length}`, label: `${name} (${callingFile() ?? "unknown file"})` };
      if (callbacks.ownersBySource.size < MOST_OWNERS) {
        callbacks.ownersBySource.set(source, owner);
      }
      callbacks.ownersByFunction.set(run, owner);
    }
    return { win, run, owner };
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
    series.beginPass(callback.owner.key);
    const began = native.now();
    try {
      callback.run.apply(callback.win, args);
    } catch (error) {
      callbacks.firstError ??= describeError(error);
      callback.win.reportError(error);
    }
    await (config.modelled ? nextTask() : nextMicrotasks());
    timeline.addWork(callback.owner.label, began, native.now());
    if (!wasRunning) {
      clock.hold();
    }
  },
};

// An error's text can quote a whole minified script.
const LONGEST_ERROR = 160;

/**
 * @param {any} error
 * @returns {string}
 */
function describeError(error) {
  const place = /(https?:\S+?):(\d+):\d+/.exec(String(error?.stack));
  const text = String(error).slice(0, LONGEST_ERROR);
  return place ? `${text} at ${fileName(place[1])}:${place[2]}` : text;
}

// A loop that awaits each frame goes on within this many turns of the microtask queue.
const MICROTASK_TURNS = 8;

/**
 * A live page must draw before the browser paints, so it cannot wait for a new task.
 * @returns {Promise<void>}
 */
async function nextMicrotasks() {
  for (let turn = 0; turn < MICROTASK_TURNS; turn++) {
    await undefined;
  }
}

const taskChannel = new MessageChannel();

/** @returns {Promise<void>} */
function nextTask() {
  return new native.Promise((resolve) => {
    taskChannel.port1.onmessage = () => resolve();
    taskChannel.port2.postMessage(null);
  });
}
