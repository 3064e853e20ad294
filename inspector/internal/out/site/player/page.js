// Imitates the homework's page inside a web worker. A worker has no document, but unlike a page it can be ended
// when the loop hangs.

/**
 * @typedef {{ firstRefresh: number, refresh: number, keepFromMs: number, changeMs: number, stallMs: number, endMs: number }} Plan
 * The message that starts the worker. With a plan, the loop runs as fast as possible, to be marked. With a canvas,
 * it runs as a live preview.
 * @typedef {{ loop: string, plan?: Plan, canvas?: OffscreenCanvas }} Order
 */

const order = /** @type {Order} */ (/** @type {unknown} */ (config));
const worker = /** @type {any} */ (globalThis);

/** @type {number[]} These are the numbers that recorder.js last put in its element's style. */
let readings = [];

const doNothing = () => {};

function makeElement() {
  return {
    style: {},
    append: doNothing,
    appendChild: doNothing,
    addEventListener: doNothing,
    setAttribute(/** @type {string} */ _name, /** @type {string} */ style) {
      // Round to 32-bit floats, as the probe does, so that the site gives the same marks as "loopscope check".
      readings = style.split(" ").slice(1).map((number) => Math.fround(Number(number)));
    },
  };
}

const canvas = order.canvas ?? new OffscreenCanvas(1, 1);

/**
 * @type {Map<number, string>} The two clock texts that the game draws, by their y position. The page shows them as
 *   larger, real text.
 */
const clockTexts = new Map();
OffscreenCanvasRenderingContext2D.prototype.fillText = (text, _x, y) => void clockTexts.set(y, text);

worker.window = worker;
worker.onload = null;
worker.Animation = class {};
worker.alert = doNothing;
worker.confirm = () => false;
worker.prompt = () => null;
worker.document = Object.assign(new EventTarget(), {
  title: "",
  readyState: "loading",
  hidden: false,
  visibilityState: "visible",
  body: makeElement(),
  createElement: makeElement,
  getElementById: () => null,
  querySelector: (/** @type {string} */ selector) => (selector === "canvas" ? canvas : null),
});
