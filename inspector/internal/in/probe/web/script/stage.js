// Finds the part of a page that the game takes up, so that a film leaves out the empty page around it.

// A smaller share of the window is an icon or a meter.
const LEAST_STAGE_SHARE = 0.05;

/** @typedef {{ x: number, y: number, width: number, height: number }} Area It is in px, from the document's corner. */

/**
 * @param {{ left: number, top: number, right: number, bottom: number }} box
 * @returns {Area} The part of it that is in the window.
 */
function areaInView(box) {
  const left = Math.ceil(Math.max(box.left, 0));
  const top = Math.ceil(Math.max(box.top, 0));
  const width = Math.max(Math.floor(Math.min(box.right, innerWidth)) - left, 0);
  const height = Math.max(Math.floor(Math.min(box.bottom, innerHeight)) - top, 0);
  return { x: left + scrollX, y: top + scrollY, width, height };
}

/**
 * @param {Element[]} elements
 * @returns {Area | undefined} That of the largest which can be seen, if it is large enough for a game.
 */
function largestAreaOf(elements) {
  const sizeOf = (/** @type {Area} */ area) => area.width * area.height;
  const areas = elements.filter((element) => element.checkVisibility()).map((element) => areaInView(element.getBoundingClientRect()));
  return areas.filter((area) => sizeOf(area) >= LEAST_STAGE_SHARE * innerWidth * innerHeight).sort((a, b) => sizeOf(b) - sizeOf(a))[0];
}

/** @returns {Area} A game of elements has them in a box that clips them. With no such box, it has the whole window. */
function findStage() {
  const clips = (/** @type {Element} */ element) => ["hidden", "clip"].includes(getComputedStyle(element).overflow);
  return largestAreaOf([...document.querySelectorAll("canvas, iframe")])
    ?? largestAreaOf([...document.querySelectorAll("body *")].filter(clips))
    ?? areaInView({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });
}
