// Finds the part of a page that the game takes up, so that a film leaves out the empty page around it.

// An element that covers less of the window than this is an icon or a meter, not the game.
const LEAST_STAGE_SHARE = 0.05;

/** @typedef {{ x: number, y: number, width: number, height: number }} Area It is in px, from the document's corner. */

/**
 * @param {{ left: number, top: number, right: number, bottom: number }} box
 * @returns {Area} The part of the box that is inside the window.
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
 * @returns {Area | undefined} The bounding box of the elements that are visible and large enough to be a game.
 */
function areaAround(elements) {
  const isLarge = (/** @type {Area} */ area) => area.width * area.height >= LEAST_STAGE_SHARE * innerWidth * innerHeight;
  const boxes = elements.filter((element) => element.checkVisibility()).map((element) => element.getBoundingClientRect());
  const large = boxes.filter((box) => isLarge(areaInView(box)));
  if (large.length === 0) {
    return undefined;
  }
  return areaInView({
    left: Math.min(...large.map((box) => box.left)),
    top: Math.min(...large.map((box) => box.top)),
    right: Math.max(...large.map((box) => box.right)),
    bottom: Math.max(...large.map((box) => box.bottom)),
  });
}

/**
 * @returns {Area} The game's area. It is that of the canvases and iframes. If there are none, it is that of the
 *   boxes with hidden overflow, which DOM games use. Otherwise it is the whole window.
 */
function findStage() {
  const clips = (/** @type {Element} */ element) => ["hidden", "clip"].includes(getComputedStyle(element).overflow);
  return areaAround([...document.querySelectorAll("canvas, iframe")])
    ?? areaAround([...document.querySelectorAll("body *")].filter(clips))
    ?? areaInView({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });
}
