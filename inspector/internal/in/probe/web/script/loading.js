// Tracks what a modelled page is loading. The page's time stops until each load finishes, so a run does not depend
// on the speed of the machine or the network.

// A request that is silent for longer than this is a stream or a long poll, and is not waited for.
const NETWORK_LIMIT_MS = 3000;
// A worker may never answer a message, so the wait for its answer is short.
const WORKER_LIMIT_MS = 200;
// A new worker gets longer, because starting it is slow on a busy machine.
const WORKER_START_LIMIT_MS = 1000;
// The wait for a sound is short. A browser may load only its start, and never fire canplaythrough.
const MEDIA_LIMIT_MS = 1000;
// How long to wait after a script arrives. It must still be compiled, and we cannot see when that ends.
const QUIET_MS = 30;
// Timeouts are counted in parts of this length, so that one freeze of the whole machine cannot use up a timeout.
const WAIT_PART_MS = 50;
// We stop waiting for a page that starts this many loads in a row, for longer than config.timeoutMs. It is retrying
// or polling.
const MOST_LOADS_IN_A_ROW = 400;

/** @typedef {{ ended: Promise<unknown>, limitMs: number, waitedMs: number, what: string }} Expected */

const loading = {
  /** @type {Set<Expected>} */
  pending: new Set(),
  /** Whether something has loaded since the last wait of QUIET_MS. */
  loadedSinceQuiet: true,
  /** @type {string | undefined} What we stopped waiting for, if anything. */
  givenUp: undefined,
  /** rounds counts the rounds of loading since the page was last idle. lastIdle is the real time of that moment. */
  rounds: 0,
  lastIdle: native.now(),
  isEndless: false,

  workers: 0,
  workerMessages: 0,
  drawsInWorker: false,
  /**
   * Set if the page started something that may survive a reload, such as a WebSocket or a service worker. Its tab
   * is then not reused.
   */
  maySurviveReload: false,

  /**
   * @param {PromiseLike<unknown>} done
   * @param {number} limitMs
   * @param {string} what Named in a hint if the wait times out. Pass "" for something that often times out
   *   harmlessly.
   */
  expect(done, limitMs, what) {
    const ended = new native.Promise((resolve) => done.then(resolve, resolve));
    const expected = { ended, limitMs, waitedMs: 0, what };
    loading.pending.add(expected);
    void ended.then(() => loading.pending.delete(expected));
  },

  /**
   * @param {EventTarget} target
   * @param {string[]} types
   * @param {number} limitMs
   * @param {string} what
   */
  expectEvent(target, types, limitMs, what) {
    loading.expect(new native.Promise((resolve) => {
      for (const type of types) {
        target.addEventListener(type, resolve, { once: true });
      }
    }), limitMs, what);
  },

  /** @param {News} news */
  hear(news) {
    loading.loadedSinceQuiet ||= news.newCode;
    for (const expected of news.downloading ? loading.pending : []) {
      expected.waitedMs = 0;
    }
  },

  /**
   * Waits for a newly added image or iframe to load. The Go side waits for scripts.
   * @param {any} element
   */
  noteElement(element) {
    if (element.localName === "img" && !element.complete && element.loading !== "lazy") {
      loading.expectEvent(element, ["load", "error"], NETWORK_LIMIT_MS, "an image");
    }
    const isLateFrame = element.localName === "iframe" && element.ownerDocument.readyState === "complete";
    if (isLateFrame && (element.src || element.srcdoc) && element.loading !== "lazy") {
      loading.expectEvent(element, ["load"], NETWORK_LIMIT_MS, "an iframe");
    }
  },

  /**
   * @param {number} deadline In real time.
   * @returns {Promise<boolean>} False if the page is still loading at the deadline.
   */
  async finish(deadline) {
    while (!loading.isEndless && (loading.pending.size > 0 || loading.loadedSinceQuiet)) {
      if (native.now() >= deadline) {
        return false;
      }
      if (loading.pending.size > 0) {
        await loading.waitOnePart();
      } else {
        loading.loadedSinceQuiet = false;
        await realWait(QUIET_MS);
        loading.noteRound();
      }
    }
    loading.rounds = 0;
    loading.lastIdle = native.now();
    return true;
  },

  noteRound() {
    loading.rounds++;
    if (loading.rounds > MOST_LOADS_IN_A_ROW && native.now() - loading.lastIdle > config.timeoutMs) {
      loading.isEndless = true;
      loading.givenUp = "requests that never end";
    }
  },

  /** @returns {Promise<void>} */
  async waitOnePart() {
    const awaited = [...loading.pending];
    await native.Promise.race([native.Promise.all(awaited.map((expected) => expected.ended)), realWait(WAIT_PART_MS)]);
    await nextTask(); // Let the page handle the result, which may start another load.
    const left = awaited.filter((each) => loading.pending.has(each));
    if (left.length === 0) {
      loading.noteRound();
    }
    for (const expected of left) {
      expected.waitedMs += WAIT_PART_MS;
      if (expected.waitedMs >= expected.limitMs) {
        loading.pending.delete(expected);
        loading.givenUp ||= expected.what;
      }
    }
  },
};

/**
 * @param {any} win
 * @returns {[object | undefined, string[], number][]} The methods that load something and return a promise, as
 *   [owner, names, timeout].
 */
function loadingMethods(win) {
  // Local work such as decoding always finishes, even on a busy machine. So it gets the full timeout.
  const ownWork = config.timeoutMs;
  return [
    [win, ["fetch"], NETWORK_LIMIT_MS],
    [win.Response.prototype, ["arrayBuffer", "blob", "bytes", "json", "text"], NETWORK_LIMIT_MS],
    [win.FontFace?.prototype, ["load"], NETWORK_LIMIT_MS],
    [win.FontFaceSet?.prototype, ["load"], NETWORK_LIMIT_MS],
    [win.ServiceWorkerContainer?.prototype, ["register"], NETWORK_LIMIT_MS],
    [win.AudioContext?.prototype, ["resume"], MEDIA_LIMIT_MS],
    [win.HTMLMediaElement.prototype, ["play"], MEDIA_LIMIT_MS],
    [win, ["createImageBitmap"], ownWork],
    [win.Blob.prototype, ["arrayBuffer", "bytes", "text"], ownWork],
    [win.HTMLImageElement.prototype, ["decode"], ownWork],
    [win.OffscreenCanvas?.prototype, ["convertToBlob"], ownWork],
    [win.BaseAudioContext?.prototype, ["decodeAudioData"], ownWork],
    [win.OfflineAudioContext?.prototype, ["startRendering"], ownWork],
    [win.Worklet?.prototype, ["addModule"], ownWork],
    [win.WebAssembly, ["compile", "compileStreaming", "instantiate", "instantiateStreaming"], ownWork],
    [win.CacheStorage?.prototype, ["open", "match", "has", "keys", "delete"], ownWork],
    [win.Cache?.prototype, ["match", "matchAll", "add", "addAll", "put", "keys", "delete"], ownWork],
    [win.StorageManager?.prototype, ["estimate", "persist", "persisted", "getDirectory"], ownWork],
    [win.FileSystemDirectoryHandle?.prototype, ["getFileHandle", "getDirectoryHandle"], ownWork],
    [win.FileSystemFileHandle?.prototype, ["getFile"], ownWork],
    [win.SubtleCrypto?.prototype, ["digest", "importKey", "generateKey", "encrypt", "decrypt"], ownWork],
    [win.IDBFactory?.prototype, ["databases"], ownWork],
    [win.GPU?.prototype, ["requestAdapter"], ownWork],
  ];
}

/** @param {any} win */
function installLoading(win) {
  new win.PerformanceObserver(() => {
    loading.loadedSinceQuiet = true;
  }).observe({ type: "resource" });

  const ownWork = config.timeoutMs;
  for (const [owner, names, limitMs] of loadingMethods(win)) {
    for (const name of names) {
      observeResult(owner, name, (result) => loading.expect(result, limitMs, limitMs === MEDIA_LIMIT_MS ? "" : `a call of ${name}`));
    }
  }
  /**
   * @type {[object | undefined, string[], string[], number][]} Methods that signal their end with an event, as
   *   [owner, names, events, timeout]. The event fires on the result, or on "this" if there is no result.
   */
  const announcing = [
    [win.XMLHttpRequest.prototype, ["send"], ["loadend"], NETWORK_LIMIT_MS],
    [win.FileReader.prototype, ["readAsArrayBuffer", "readAsDataURL", "readAsText"], ["loadend"], ownWork],
    [win.IDBFactory?.prototype, ["open", "deleteDatabase"], ["success", "error", "blocked"], ownWork],
    [win.IDBDatabase?.prototype, ["transaction"], ["complete", "abort"], ownWork],
  ];
  for (const [owner, names, types, limitMs] of announcing) {
    for (const name of names) {
      observeResult(owner, name, (result, receiver) => {
        // A synchronous request has already finished.
        if (result || receiver.readyState !== receiver.DONE) {
          loading.expectEvent(result ?? receiver, types, limitMs, `a call of ${name}`);
        }
      });
    }
  }
  /** @type {[object | undefined, string][]} */
  const outlasting = [
    [win, "open"], [win.IDBFactory?.prototype, "open"], [win.ServiceWorkerContainer?.prototype, "register"],
    [win.History.prototype, "pushState"], [win.History.prototype, "replaceState"], [win.Element.prototype, "requestFullscreen"],
  ];
  const noteSurvivor = () => {
    loading.maySurviveReload = true;
  };
  for (const [owner, name] of outlasting) {
    observeMethod(owner, name, noteSurvivor);
  }
  for (const name of ["SharedWorker", "WebSocket", "EventSource"]) {
    observeConstructor(win, name, noteSurvivor);
  }
  installDownloads(win);
  installSources(win);
  installWorkers(win);
}

/**
 * Waits for a download that the page reads as a stream, as engines do to show progress. We read a clone of the
 * response, to learn when it is complete.
 * @param {Global} win
 */
function installDownloads(win) {
  /** @type {WeakSet<Response>} */
  const copied = new WeakSet();
  replaceAccessor(win.Response.prototype, "body", "get", (original) => function () {
    const hasEnd = this.headers.has("Content-Length") || this.headers.has("Content-Encoding");
    if (hasEnd && !copied.has(this) && !this.bodyUsed && !original.call(this)?.locked) {
      copied.add(this);
      this.clone().blob().catch(() => {}); // Ignore a failure: the page gets it from its own copy.
    }
    return original.call(this);
  });
}

/**
 * Waits for what an element's src loads. Many games start only once their sounds can play.
 * @param {Global} win
 */
function installSources(win) {
  const expectSource = (/** @type {any} */ element) => {
    if (element instanceof win.HTMLMediaElement) {
      if (element.src !== "" && element.preload !== "none" && !modelled.watching) {
        loading.expectEvent(element, ["canplaythrough", "error"], MEDIA_LIMIT_MS, "");
      }
    } else if (!element.complete && element.loading !== "lazy") {
      loading.expectEvent(element, ["load", "error"], NETWORK_LIMIT_MS, "an image");
    }
  };
  const kinds = [win.HTMLImageElement, win.HTMLMediaElement];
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
  observeConstructor(win, "Audio", (_, audio) => expectSource(audio));
}

/**
 * A worker has clocks of its own, which we cannot move.
 * @param {Global} win
 */
function installWorkers(win) {
  observeConstructor(win, "Worker", (_, worker) => {
    loading.workers++;
    worker.addEventListener("message", () => loading.workerMessages++);
    loading.expectEvent(worker, ["message", "error"], WORKER_START_LIMIT_MS, "");
  });
  observeMethod(win.Worker.prototype, "postMessage", (_, worker) => {
    // Wait for a worker's answer only during start-up, when it may be loading something for the page.
    if (!modelled.watching) {
      loading.expectEvent(worker, ["message", "error"], WORKER_LIMIT_MS, "");
    }
  });
  observeMethod(win.HTMLCanvasElement.prototype, "transferControlToOffscreen", () => {
    loading.drawsInWorker = true;
  });
}
