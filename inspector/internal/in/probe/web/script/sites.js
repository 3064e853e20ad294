// Takes and parses stack traces. The Go side has the source maps, so it finds the author's file and line in them.

/** @typedef {{ url: string, line: number, column: number, caller: string }} Site */

// Chromium writes "at caller (address:line:column)", and other browsers "caller@address:line:column".
const STACK_LINE = /^\s*(?:at (?:async |new )?(?:(.*?) \()?|(.*?)@)(.*?):(\d+):(\d+)\)?$/;
const PROBE_FILE = "loopscope-probe.js";
// Deep enough to reach from an engine's draw call up to the game's own code.
const STACK_DEPTH = 24;

/**
 * Parses a stack trace into calls, innermost first, without the probe's own calls.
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

/** @returns {Site[]} The current stack trace. */
function takeStackTrace() {
  const settings = /** @type {{ stackTraceLimit?: number }} */ (Error);
  const limit = settings.stackTraceLimit;
  settings.stackTraceLimit = STACK_DEPTH;
  const stack = String(new Error().stack);
  settings.stackTraceLimit = limit;
  return parseCalls(stack);
}

/**
 * Embeds a stack trace in a text. The Go side replaces it with a location such as "src/game.ts:12".
 * @param {Site[]} calls
 * @param {string} [zoneFunction] If given, the Go side prints the label of this function's zone instead.
 * @returns {string}
 */
function placeholder(calls, zoneFunction) {
  // JSON never contains raw control characters, so these two are safe delimiters.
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
