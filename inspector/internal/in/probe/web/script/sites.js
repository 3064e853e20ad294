// Gathers the calls that led to us. The Go side finds the author's own file and line among them, as it has the source maps.

/** @typedef {{ url: string, line: number, column: number, caller: string }} Site */

// Chromium writes "at caller (address:line:column)", and other browsers "caller@address:line:column".
const STACK_LINE = /^\s*(?:at (?:async |new )?(?:(.*?) \()?|(.*?)@)(.*?):(\d+):(\d+)\)?$/;
const PROBE_FILE = "loopscope-probe.js";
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
 * Returns a placeholder to put in a text. The Go side prints a place such as "src/game.ts:12" for it.
 * @param {Site[]} calls
 * @param {string} [zoneFunction] With this, it prints the label of that function's zone.
 * @returns {string}
 */
function placeholder(calls, zoneFunction) {
  // JSON has no control character in it, so these two cannot be mistaken.
  return `\u0002${native.stringify({ calls, zoneFunction })}\u0003`;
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
