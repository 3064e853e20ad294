// Finds the line of the page that called us.

/** @typedef {{ url: string, line: number, column: number, caller: string, calls?: Site[] }} Site */

// Chromium writes "at caller (address:line:column)", and other browsers "caller@address:line:column".
const STACK_LINE = /^\s*(?:at (?:async |new )?(?:(.*?) \()?|(.*?)@)(.*?):(\d+):(\d+)\)?$/;
const PROBE_FILE = "loopscope-probe.js";
const LIBRARY_FILE = /node_modules|\.min\.js|\/(phaser|pixi|three|p5)[\w.-]*\.m?js/i;
// An engine's draw call lies about this many calls below the game's own code.
const STACK_DEPTH = 24;

/**
 * Returns the calls in a stack, the nearest first, without the probe's own.
 * @param {string} stack
 * @returns {Site[]}
 */
function parseCalls(stack) {
  const calls = [];
  for (const line of stack.split("\n")) {
    const match = STACK_LINE.exec(line);
    if (match && !match[3].includes(PROBE_FILE)) {
      calls.push({ url: match[3], line: Number(match[4]), column: Number(match[5]), caller: match[1] ?? match[2] ?? "" });
    }
  }
  return calls;
}

/** @returns {Site[]} The calls that led here. */
function takeCalls() {
  const settings = /** @type {{ stackTraceLimit?: number }} */ (Error);
  const limit = settings.stackTraceLimit;
  settings.stackTraceLimit = STACK_DEPTH;
  const stack = String(new Error().stack);
  settings.stackTraceLimit = limit;
  return parseCalls(stack);
}

/**
 * Returns the nearest call in the game's own code, or else in a library. It has the whole stack
 * too, as only a source map can tell those apart in a bundle.
 * @returns {Site | undefined}
 */
function callingSite() {
  const calls = takeCalls();
  const own = calls.find((call) => !LIBRARY_FILE.test(call.url));
  if (own) {
    return { ...own, calls };
  }
  // A library's names tell nothing of the game.
  return calls.length > 0 ? { ...calls[0], caller: "", calls } : undefined;
}

/** @returns {string} The file of the nearest call, even if that is a library's. */
function callingFile() {
  const call = takeCalls().at(0);
  return call ? fileName(call.url) : "unknown file";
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
