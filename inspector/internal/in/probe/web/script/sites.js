// Finds the line of the page that called us.

/** @typedef {{ caller: string, file: string, line: string }} Site */

// Chromium writes "at caller (address:line:column)", and other browsers "caller@address:line:column".
const STACK_LINE = /^\s*(?:at (?:async |new )?(?:(.*?) \()?|(.*?)@)(.*?):(\d+):\d+\)?$/;
const PROBE_FILE = "loopscope-probe.js";
const LIBRARY_FILE = /node_modules|\.min\.js|\/(phaser|pixi|three|p5)[\w.-]*\.m?js/i;
// An engine's draw call lies about this many calls below the game's own code.
const STACK_DEPTH = 24;

/** @returns {string} */
function takeStack() {
  const errors = /** @type {{ stackTraceLimit?: number }} */ (Error);
  const limit = errors.stackTraceLimit;
  errors.stackTraceLimit = STACK_DEPTH;
  const stack = String(new Error().stack);
  errors.stackTraceLimit = limit;
  return stack;
}

/**
 * Returns the nearest call in the game's own code, or else in a library.
 * @returns {Site | undefined}
 */
function callingSite() {
  /** @type {Site | undefined} */
  let inLibrary;
  for (const line of takeStack().split("\n")) {
    const match = STACK_LINE.exec(line);
    if (!match || match[3].includes(PROBE_FILE)) {
      continue;
    }
    const site = { caller: match[1] ?? match[2] ?? "", file: fileName(match[3]), line: match[4] };
    if (!LIBRARY_FILE.test(match[3])) {
      return site;
    }
    inLibrary ??= { ...site, caller: "" }; // A library's names tell nothing of the game.
  }
  return inLibrary;
}

/**
 * Returns the file of the nearest call, even if that is a library's.
 * @returns {string | undefined}
 */
function callingFile() {
  const calls = takeStack().split("\n").map((line) => STACK_LINE.exec(line));
  const nearest = calls.find((match) => match && !match[3].includes(PROBE_FILE));
  return nearest ? fileName(nearest[3]) : undefined;
}

/**
 * Shortens an address to its path from the root of its server.
 * @param {string} address
 * @returns {string}
 */
function fileName(address) {
  const path = address.replace(/[?#].*$/, "").replace(/^.*?\/\/[^/]*\/?/, "");
  return path === "" || path.endsWith("/") ? path + "index.html" : path;
}
