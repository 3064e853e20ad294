// Notes what goes wrong in the page: errors that nothing catches, and scripts that do not load.

// An error's text can quote a whole minified script.
const LONGEST_ERROR = 160;
// Browsers report these as errors, but no code has stopped: a layout took another round, or the network is away.
const HARMLESS_ERROR = /^ResizeObserver loop|^TypeError: (Failed to fetch|NetworkError when attempting to fetch resource\.)$/;

const errors = {
  /** @type {string | undefined} This is the first error that stopped some of the page's code. */
  first: undefined,
  /** @type {string | undefined} This is the first that a frame's or a timer's callback threw. */
  inLoop: undefined,
  /** @type {string | undefined} The browser refused this, as it may refuse to play a sound. The page need not care. */
  refusal: undefined,
  /** @type {Set<string>} */
  failedScripts: new Set(),
  /** @type {() => void} A live page's link hears of each here. */
  onNoted: () => {},

  /** @param {unknown} error */
  note(error) {
    if (!HARMLESS_ERROR.test(textOf(error))) {
      errors.first ??= describeError(error);
      errors.onNoted();
    }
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
 * @returns {string}
 */
function describeError(error) {
  const place = parseCalls(String(error?.stack))[0];
  return place ? `${textOf(error)} at ${fileName(place.url)}:${place.line}` : textOf(error);
}

/** @param {Global} win */
function installErrors(win) {
  // An element's error does not bubble, so it is heard on its way down.
  win.addEventListener("error", (event) => {
    if (event.target instanceof win.HTMLScriptElement) {
      errors.failedScripts.add(event.target.src || win.location.href);
      errors.onNoted();
    } else if (event instanceof win.ErrorEvent) {
      // A syntax error has no stack, so the event's place stands in for it.
      const hasPlace = parseCalls(String(event.error?.stack)).length > 0 || !event.filename;
      const error = event.error ?? event.message;
      errors.note(hasPlace ? error : `${textOf(error)} at ${fileName(event.filename)}:${event.lineno}`);
    }
  }, { capture: true });
  win.addEventListener("unhandledrejection", (event) => {
    if (event.reason instanceof win.DOMException) {
      errors.refusal ??= describeError(event.reason);
    } else {
      errors.note(event.reason);
    }
  });
}
