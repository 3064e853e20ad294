// Knows what a modelled page is waiting for. Its time stands still until that has
// come, so a run does not depend on how fast the machine loads.

// What takes longer than this is a stream or a long poll, and is not waited for.
const LOAD_LIMIT_MS = 3000;
// A worker need not answer a message, so its answer is not waited for long.
const WORKER_LIMIT_MS = 200;
// A browser may load only the start of a sound, and never say that it can play.
const MEDIA_LIMIT_MS = 1000;
// One load often leads to the next by a way that we cannot see, such as import().
const QUIET_MS = 30;
// A limit is waited out in parts, so that one stall of the whole machine cannot use it up.
const LIMIT_PARTS = 4;

/**
 * @param {number} limitMs
 * @returns {Promise<void>}
 */
async function waitOut(limitMs) {
  for (let part = 0; part < LIMIT_PARTS; part++) {
    await realWait(limitMs / LIMIT_PARTS);
  }
}

const loading = {
  /** @type {Set<Promise<unknown>>} */
  pending: new Set(),
  /** Something has been loaded since the last quiet spell. */
  stirred: true,

  workers: 0,
  workerMessages: 0,
  drawsInWorker: false,

  /**
   * @param {PromiseLike<unknown>} done
   * @param {number} limitMs
   */
  expect(done, limitMs) {
    const ended = new native.Promise((resolve) => {
      done.then(resolve, resolve);
      void waitOut(limitMs).then(resolve);
    });
    loading.pending.add(ended);
    void ended.then(() => loading.pending.delete(ended));
  },

  /**
   * @param {EventTarget} target
   * @param {string[]} types
   * @param {number} limitMs
   */
  expectEvent(target, types, limitMs) {
    loading.expect(new native.Promise((resolve) => {
      for (const type of types) {
        target.addEventListener(type, resolve, { once: true });
      }
    }), limitMs);
  },

  /** @returns {Promise<void>} */
  async finish() {
    // A page that loads without end must still get its frames.
    const deadline = native.now() + LOAD_LIMIT_MS;
    while ((loading.pending.size > 0 || loading.stirred) && native.now() < deadline) {
      await native.Promise.all(loading.pending);
      const wasStirred = loading.stirred;
      loading.stirred = false;
      await (wasStirred ? realWait(QUIET_MS) : nextTask());
    }
  },
};

/** @param {Global} win */
function installLoading(win) {
  new win.PerformanceObserver(() => {
    loading.stirred = true;
  }).observe({ type: "resource" });

  /** @type {[object | undefined, string[]][]} */
  const promising = [
    [win, ["fetch", "createImageBitmap"]],
    [win.Response.prototype, ["arrayBuffer", "blob", "json", "text"]],
    [win.Blob.prototype, ["arrayBuffer", "text"]],
    [win.HTMLImageElement.prototype, ["decode"]],
    [win.BaseAudioContext?.prototype, ["decodeAudioData"]],
    [win.FontFace?.prototype, ["load"]],
    [win.WebAssembly, ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]],
  ];
  for (const [owner, names] of promising) {
    for (const name of names) {
      replaceMethod(owner, name, (original) => function (...args) {
        const result = original.apply(this, args);
        loading.expect(result, LOAD_LIMIT_MS);
        return result;
      });
    }
  }
  observeMethod(win.XMLHttpRequest.prototype, "send", (_, request) => loading.expectEvent(request, ["loadend"], LOAD_LIMIT_MS));
  for (const name of ["readAsArrayBuffer", "readAsDataURL", "readAsText"]) {
    observeMethod(win.FileReader.prototype, name, (_, reader) => loading.expectEvent(reader, ["loadend"], LOAD_LIMIT_MS));
  }
  installSources(win);
  installWorkers(win);
}

/**
 * Waits for what an element's src loads. Many games start only once their sounds can play.
 * @param {Global} win
 */
function installSources(win) {
  const expectSource = (/** @type {any} */ element) => {
    if (element instanceof win.HTMLMediaElement) {
      if (element.src !== "" && element.preload !== "none" && !modelled.watching) {
        loading.expectEvent(element, ["canplaythrough", "error"], MEDIA_LIMIT_MS);
      }
    } else if (!element.complete && element.loading !== "lazy") {
      loading.expectEvent(element, ["load", "error"], LOAD_LIMIT_MS);
    }
  };
  const kinds = [win.HTMLImageElement, win.HTMLScriptElement, win.HTMLMediaElement];
  for (const kind of kinds) {
    replaceAccessor(kind.prototype, "src", "set", (original) => function (address) {
      original.call(this, address);
      expectSource(this);
    });
  }
  replaceMethod(win.Element.prototype, "setAttribute", (original) => function (...args) {
    original.apply(this, args);
    if (args[0] === "src" && kinds.some((kind) => this instanceof kind)) {
      expectSource(this);
    }
  });
  win.Audio = new Proxy(win.Audio, {
    construct(target, args, newTarget) {
      const audio = Reflect.construct(target, args, newTarget);
      expectSource(audio);
      return audio;
    },
  });
}

/**
 * A worker has clocks of its own, which we cannot move.
 * @param {Global} win
 */
function installWorkers(win) {
  win.Worker = new Proxy(win.Worker, {
    construct(target, args, newTarget) {
      const worker = Reflect.construct(target, args, newTarget);
      loading.workers++;
      worker.addEventListener("message", () => loading.workerMessages++);
      loading.expectEvent(worker, ["message", "error"], WORKER_LIMIT_MS);
      return worker;
    },
  });
  observeMethod(win.Worker.prototype, "postMessage", (_, worker) => {
    // Once the page is watched, its workers are no longer loading.
    if (!modelled.watching) {
      loading.expectEvent(worker, ["message", "error"], WORKER_LIMIT_MS);
    }
  });
  observeMethod(win.HTMLCanvasElement.prototype, "transferControlToOffscreen", () => {
    loading.drawsInWorker = true;
  });
}
