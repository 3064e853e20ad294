// Stands in for the homework's page, in a worker. A worker has no document, but it can be ended when a loop hangs.

/**
 * @typedef {{ firstRefresh: number, refresh: number, keepFromMs: number, changeMs: number, stallMs: number, endMs: number }} Plan
 * With a plan, the loop is played as fast as it goes, to be marked. With a canvas, it is played as the page asks.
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
      // The probe keeps 32 bits of each number, so the marks rest on the same digits.
      readings = style.split(" ").slice(1).map((number) => Math.fround(Number(number)));
    },
  };
}

const canvas = order.canvas ?? new OffscreenCanvas(1, 1);

/** @type {Map<number, string>} The game writes its two clocks at these heights. The page shows them, larger, as real text. */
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
