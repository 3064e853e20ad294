// Sends a small picture of the page's largest canvas. This is for a browser that loopscope did not start, where it
// cannot take screenshots. After a pause, the picture can be up to config.pictureIntervalMs old.

const PICTURE_QUALITY = 0.6;

// Saved before the probe replaces them, so that our own picture does not count as the page's drawing.
const { drawImage: nativeDrawImage, fillRect: nativeFillRect } = window.OffscreenCanvasRenderingContext2D?.prototype ?? {};

const picture = {
  lastTaken: -Infinity,
  lastIndex: -1,
  /** Pictures are numbered, so that a slow one is never sent after a newer one. */
  begun: 0,
  lastSent: 0,

  /** Call it just after the page has drawn, as WebGL clears its canvas once that is shown. */
  takeIfDue() {
    const isNewStep = control.paused && control.steps.length === 0 && timeline.index !== picture.lastIndex;
    const isDue = !control.paused && native.now() - picture.lastTaken >= config.pictureIntervalMs;
    if (!config.sendsPictures || !(isNewStep || isDue)) {
      return;
    }
    picture.lastTaken = native.now();
    picture.lastIndex = timeline.index;
    const area = (/** @type {HTMLCanvasElement} */ canvas) => canvas.clientWidth * canvas.clientHeight;
    const canvas = [...document.querySelectorAll("canvas")].sort((a, b) => area(b) - area(a))[0];
    if (canvas && area(canvas) > 0) {
      // A canvas with another site's image on it cannot be read, and then there is no picture.
      picture.send(canvas).catch(() => {});
    }
  },

  /**
   * @param {HTMLCanvasElement} canvas
   * @returns {Promise<void>}
   */
  async send(canvas) {
    picture.begun++;
    const number = picture.begun;
    const scale = Math.min(config.pictureSize / Math.max(canvas.clientWidth, canvas.clientHeight), 1);
    const resizeWidth = Math.ceil(canvas.clientWidth * scale);
    const resizeHeight = Math.ceil(canvas.clientHeight * scale);
    const bitmap = await createImageBitmap(canvas, { resizeWidth, resizeHeight, resizeQuality: "medium" });
    const small = new OffscreenCanvas(resizeWidth, resizeHeight);
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (small.getContext("2d"));
    // A JPEG has no transparency, and would be black wherever the canvas is clear.
    for (const color of colorsBehind(canvas)) {
      context.fillStyle = color;
      nativeFillRect.call(context, 0, 0, resizeWidth, resizeHeight);
    }
    Reflect.apply(nativeDrawImage, context, [bitmap, 0, 0]);
    bitmap.close();
    const blob = await small.convertToBlob({ type: "image/jpeg", quality: PICTURE_QUALITY });
    const bytes = new Uint8Array(await blob.arrayBuffer());
    if (number > picture.lastSent) {
      picture.lastSent = number;
      link.send({ type: "picture", image: toBase64(bytes) });
    }
  },
};

/**
 * @param {Element} element
 * @returns {string[]} The background colours of the element and its ancestors, outermost first.
 */
function colorsBehind(element) {
  const farther = element.parentElement ? colorsBehind(element.parentElement) : ["white"];
  return [...farther, getComputedStyle(element).backgroundColor];
}

/**
 * @param {Uint8Array} bytes
 * @returns {string}
 */
function toBase64(bytes) {
  // Convert in pieces, because a call has a limit on its number of arguments.
  const piece = 1 << 14;
  let text = "";
  for (let from = 0; from < bytes.length; from += piece) {
    text += String.fromCharCode(...bytes.subarray(from, from + piece));
  }
  return btoa(text);
}
