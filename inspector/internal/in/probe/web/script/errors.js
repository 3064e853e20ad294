// Notes what goes wrong in the page: errors that nothing catches, and scripts that do not load.

// An error's text can quote a whole minified script.
const LONGEST_ERROR = 160;
// Browsers report these as errors, but they stop no code. They mean an extra layout pass, or no network.
const HARMLESS_ERROR = /^ResizeObserver loop|^TypeError: (Failed to fetch|NetworkError when attempting to fetch resource\.)$/;
// The errors with which a browser refuses sound, full screen or storage. Any other DOMException is the page's own
// mistake.
const REFUSALS = ["NotAllowedError", "AbortError", "NotSupportedError", "SecurityError", "WrongDocumentError"];

const errors = {
  /** @type {string | undefined} This is the first error that stopped some of the page's code. */
  first: undefined,
  /** @type {string | undefined} The first error thrown by a frame's or a timer's callback. */
  inLoop: undefined,
  /**
   * @type {string | undefined} The first thing that the browser refused, such as playing a sound. This is often
   *   harmless.
   */
  refusal: undefined,
  /** @type {string | undefined} The first error thrown by another site's script, such as an advert. */
  foreign: undefined,
  /** @type {Set<string>} */
  failedScripts: new Set(),
  /** @type {() => void} Called after each error is recorded. link.js sets it. */
  onNoted: () => {},

  /**
   * @param {unknown} error
   * @param {(string | undefined)[]} addresses The URLs of the scripts involved. With none, the error counts as the
   *   page's own.
   * @param {Site[]} calls The error's stack trace.
   */
  note(error, addresses, calls = callsIn(error)) {
    if (HARMLESS_ERROR.test(textOf(error))) {
      return;
    }
    const isForeign = (/** @type {string | undefined} */ address) => /^https?:/.test(address ?? "") && !address?.startsWith(location.origin + "/");
    if (addresses.length > 0 && addresses.every(isForeign)) {
      errors.foreign ??= describeError(error, calls);
    } else {
      errors.first ??= describeError(error, calls);
    }
    errors.onNoted();
  },
};

/**
 * @param {unknown} error
 * @returns {string}
 */
function textOf(error) {
  try {
    return String(error).slice(0, LONGEST_ERROR);
  } catch {
    return "an object that has no text";
  }
}

/**
 * @param {any} error
 * @returns {Site[]}
 */
function callsIn(error) {
  return parseCalls(String(error?.stack));
}

/**
 * @param {unknown} error
 * @param {Site[]} calls
 * @returns {string}
 */
function describeError(error, calls = callsIn(error)) {
  return calls.length > 0 ? `${textOf(error)} at ${placeholder(calls)}` : textOf(error);
}

/**
 * @param {any} error
 * @returns {string[]}
 */
function addressesIn(error) {
  return callsIn(error).map((call) => call.url);
}

/** @param {Global} win */
function installErrors(win) {
  // Listen in the capture phase, because an element's error event does not bubble.
  win.addEventListener("error", (event) => {
    if (event.target instanceof win.HTMLScriptElement) {
      errors.failedScripts.add(event.target.src || win.location.href);
      errors.onNoted();
    } else if (event instanceof win.ErrorEvent) {
      // A syntax error has no stack trace, so use the event's location. A cross-origin error has neither. Blame the
      // script that is running, which may have called an engine from another site.
      const stack = addressesIn(event.error);
      const running = /** @type {HTMLScriptElement | null} */ (win.document.currentScript);
      const error = event.error ?? event.message;
      if (stack.length > 0) {
        errors.note(error, stack);
      } else if (event.filename) {
        errors.note(error, [event.filename], [{ url: event.filename, line: event.lineno, column: event.colno, caller: "" }]);
      } else {
        errors.note(error, running ? [running.src] : []);
      }
    }
  }, { capture: true });
  win.addEventListener("unhandledrejection", (event) => {
    if (event.reason instanceof win.DOMException && REFUSALS.includes(event.reason.name)) {
      errors.refusal ??= describeError(event.reason);
    } else {
      errors.note(event.reason, addressesIn(event.reason));
    }
  });
}
