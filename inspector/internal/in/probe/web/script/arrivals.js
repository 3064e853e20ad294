// Records when each file that a live page loads arrives. During a replay, it holds each file back until the same
// moment. A level that started one frame earlier would play differently from there on.

const ENDS_OF_REQUEST = ["readystatechange", "load", "error", "timeout", "loadend"];
const ENDS_OF_MEDIA = ["loadedmetadata", "loadeddata", "canplay", "canplaythrough", "error"];
// A load is named by this many characters from the end of its URL, which is enough to tell files apart.
const ADDRESS_IN_NAME = 100;

const arrivals = {
  /** @type {Map<string, number>} How many loads were started with each name. */
  counts: new Map(),
  /**
   * @type {WeakMap<object, { load: string, heard: Set<string> }>} For each element or request: its current load,
   *   and the events that the load has fired.
   */
  targets: new WeakMap(),
  /** Set during XMLHttpRequest.send. A synchronous request finishes inside that call, and cannot be held back. */
  isSending: false,

  /**
   * @param {string} what
   * @param {unknown} address
   * @returns {string} A name for the load, which is the same in a replay.
   */
  begin(what, address) {
    // Leave out URLs that may differ in a replay. A blob URL is random, and a data URL may hold what the page has
    // drawn.
    const isStable = typeof address === "string" && !/^(blob|data):/.test(address);
    const name = isStable ? `${what} ${address.slice(-ADDRESS_IN_NAME)}` : what;
    const count = (arrivals.counts.get(name) ?? 0) + 1;
    if (journal.isOn) {
      arrivals.counts.set(name, count);
    }
    const load = `${name} ${count}`;
    replay.noteLoad(load, name);
    return load;
  },

  /**
   * @param {object} target
   * @param {string} what
   * @param {unknown} address
   */
  beginFor(target, what, address) {
    arrivals.targets.set(target, { load: arrivals.begin(what, address), heard: new Set() });
  },

  /** @param {any} event */
  hear(event) {
    const { target, type } = event;
    const own = arrivals.targets.get(target);
    const isEarly = type === "readystatechange" && target.readyState !== (target.DONE ?? "complete");
    if (!event.isTrusted || !own || own.heard.has(type) || isEarly || arrivals.isSending) {
      return;
    }
    own.heard.add(type);
    // The document's load event goes to its window.
    const receiver = target.defaultView ? event.currentTarget : target;
    const isHeld = replay.hold(own.load, type, () => receiver.dispatchEvent(new event.constructor(type, event)));
    if (isHeld) {
      event.stopImmediatePropagation();
    } else {
      journal.begin({ kind: "arrival", key: keyOfArrival(own.load, type) });
    }
  },

  /**
   * @param {EventTarget} target
   * @param {string[]} types
   */
  listen(target, types) {
    for (const type of types) {
      target.addEventListener(type, arrivals.hear, { capture: true });
    }
  },

  /**
   * @param {Global} win
   * @param {string} load
   * @param {Promise<unknown>} promise
   * @returns {Promise<unknown>}
   */
  gate(win, load, promise) {
    return new win.Promise((resolve, reject) => {
      const arrive = (/** @type {() => void} */ settle) => {
        if (!replay.hold(load, "settled", settle)) {
          journal.begin({ kind: "arrival", key: keyOfArrival(load, "settled") });
          settle();
        }
      };
      promise.then((value) => arrive(() => resolve(value)), (error) => arrive(() => reject(error)));
    });
  },
};

/**
 * @param {string} load
 * @param {string} type
 * @returns {string}
 */
function keyOfArrival(load, type) {
  return `${load}\n${type}`;
}

/** @param {any} win */
function installArrivals(win) {
  for (const [owner, names, limitMs] of loadingMethods(win)) {
    // Do not hold back the promises that start audio. Whether a sound may play depends on a real click.
    for (const name of limitMs === MEDIA_LIMIT_MS ? [] : names) {
      replaceMethod(owner, name, (original) => function (...args) {
        const handlers = name === "decodeAudioData" ? args.splice(1) : [];
        const gated = arrivals.gate(win, arrivals.begin(name, args[0]), original.apply(this, args));
        if (handlers.length > 0) {
          gated.then(handlers[0], handlers[1]);
        }
        return gated;
      });
    }
  }
  installRequests(win);
  installElementLoads(win);
}

/** @param {any} win */
function installRequests(win) {
  // These objects have no capture phase, so our listeners must be added before the page's.
  for (const name of ["XMLHttpRequest", "FileReader"]) {
    observeConstructor(win, name, (_, request) => arrivals.listen(request, ENDS_OF_REQUEST));
  }
  /** @type {WeakMap<object, string>} */
  const addresses = new WeakMap();
  observeMethod(win.XMLHttpRequest.prototype, "open", (args, request) => addresses.set(request, String(args[1])));
  replaceMethod(win.XMLHttpRequest.prototype, "send", (original) => function (...args) {
    arrivals.isSending = true;
    try {
      original.apply(this, args);
    } finally {
      arrivals.isSending = false;
    }
    if (this.readyState !== this.DONE) {
      arrivals.beginFor(this, "request", addresses.get(this));
    }
  });
  for (const name of ["readAsArrayBuffer", "readAsDataURL", "readAsText"]) {
    observeMethod(win.FileReader.prototype, name, (_, reader) => arrivals.beginFor(reader, name, undefined));
  }
}

/** @param {any} win */
function installElementLoads(win) {
  const beginLoad = (/** @type {any} */ element, /** @type {unknown} */ address) => {
    arrivals.beginFor(element, element.localName, String(address));
    arrivals.listen(element, element instanceof win.HTMLMediaElement ? ENDS_OF_MEDIA : ["load", "error"]);
  };
  const kinds = [win.HTMLImageElement, win.HTMLMediaElement, win.HTMLScriptElement];
  for (const kind of kinds) {
    observeSetter(kind.prototype, "src", (address, element) => beginLoad(element, address));
  }
  observeMethod(win.Element.prototype, "setAttribute", (args, element) => {
    if (args[0] === "src" && kinds.some((kind) => element instanceof kind)) {
      beginLoad(element, args[1]);
    }
  });
  observeConstructor(win, "Audio", (args, audio) => args.length > 0 && beginLoad(audio, args[0]));
  if (win === window) {
    arrivals.beginFor(document, "the page", undefined);
    arrivals.listen(document, ["readystatechange"]);
    win.addEventListener("load", arrivals.hear, { capture: true });
  }
}
