// Sends a small picture of the page's largest canvas, from a browser that the
// inspector did not start and so cannot photograph.

const PICTURE_QUALITY = 0.6;

const picture = {
  lastTaken: -Infinity,
  lastIndex: -1,
  taking: false,

  /** Call it just after the page has drawn, as WebGL clears its canvas once that is shown. */
  takeIfDue() {
    const isNewStep = control.paused && timeline.index !== picture.lastIndex;
    const isDue = !control.paused && native.now() - picture.lastTaken >= config.pictureIntervalMs;
    if (!config.sendsPictures || picture.taking || !(isNewStep || isDue)) {
      return;
    }
    picture.lastTaken = native.now();
    picture.lastIndex = timeline.index;
    const area = (/** @type {HTMLCanvasElement} */ canvas) => canvas.clientWidth * canvas.clientHeight;
    const canvas = [...document.querySelectorAll("canvas")].sort((a, b) => area(b) - area(a))[0];
    if (canvas && area(canvas) > 0) {
      picture.taking = true;
      // A canvas with another site's image on it cannot be read, and then there is no picture.
      picture.send(canvas).catch(() => {}).finally(() => {
        picture.taking = false;
      });
    }
  },

  /**
   * @param {HTMLCanvasElement} canvas
   * @returns {Promise<void>}
   */
  async send(canvas) {
    const scale = Math.min(config.pictureSize / Math.max(canvas.clientWidth, canvas.clientHeight), 1);
    const resizeWidth = Math.ceil(canvas.clientWidth * scale);
    const resizeHeight = Math.ceil(canvas.clientHeight * scale);
    const bitmap = await createImageBitmap(canvas, { resizeWidth, resizeHeight, resizeQuality: "medium" });
    const small = new OffscreenCanvas(resizeWidth, resizeHeight);
    small.getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
    const blob = await small.convertToBlob({ type: "image/jpeg", quality: PICTURE_QUALITY });
    link.send({ type: "picture", image: toBase64(new Uint8Array(await blob.arrayBuffer())) });
  },
};

/**
 * @param {Uint8Array} bytes
 * @returns {string}
 */
function toBase64(bytes) {
  // A call can take only so many arguments.
  const piece = 1 << 14;
  let text = "";
  for (let from = 0; from < bytes.length; from += piece) {
    text += String.fromCharCode(...bytes.subarray(from, from + piece));
  }
  return btoa(text);
}
