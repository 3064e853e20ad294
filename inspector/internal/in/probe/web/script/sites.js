// Finds the line of the page that called us.

/** @typedef {{ caller: string, file: string, line: string }} Site */

// Chromium writes "at caller (address:line:column)", and other browsers "caller@address:line:column".
const STACK_LINE = /^\s*(?:at (?:async |new )?(?:(.*?) \()?|(.*?)@)(.*?):(\d+):\d+\)?$/;
const PROBE_FILE = "loopscope-probe.js";
const LIBRARY_FILE = /node_modules|\.min\.js|\/(phaser|pixi|three|p5)[\w.-]*\.m?js/i;
// An engine's draw call lies about this many calls below the game's own code.
const STACK_DEPTH = 24;

/**
 * Returns the calls that led here, the nearest first, without the probe's own.
 * @returns {{ site: Site, isLibrary: boolean }[]}
 */
function takeCalls() {
  const errors = /** @type {{ stackTraceLimit?: number }} */ (Error);
  const limit = errors.stackTraceLimit;
  errors.stackTraceLimit = STACK_DEPTH;
  const stack = String(new Error().stack);
  errors.stackTraceLimit = limit;

  const calls = [];
  for (const line of stack.split("\n")) {
    const match = STACK_LINE.exec(line);
    if (match && !match[3].includes(PROBE_FILE)) {
      const site = { caller: match[1] ?? match[2] ?? "", file: fileName(match[3]), line: match[4] };
      calls.push({ site, isLibrary: LIBRARY_FILE.test(match[3]) });
    }
  }
  return calls;
}

/**
 * Returns the nearest call in the game's own code, or else in a library.
 * @returns {Site | undefined}
 */
function callingSite() {
  const calls = takeCalls();
  const own = calls.find((call) => !call.isLibrary);
  if (own) {
    return own.site;
  }
  // A library's names tell nothing of the game.
  return calls.length > 0 ? { ...calls[0].site, caller: "" } : undefined;
}

/**
 * Returns the file of the nearest call, even if that is a library's.
 * @returns {string | undefined}
 */
function callingFile() {
  return takeCalls().at(0)?.site.file;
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
