// Skips painting a modelled page's canvas, which is most of a run's cost. Painting resumes once the game reads the
// canvas's pixels. So a game that first reads them late gets a stale picture once.

const PAINTING_CALLS = ["clearRect", "drawImage", "fill", "fillRect", "fillText", "stroke", "strokeRect", "strokeText"];
// A canvas that is drawn in this many frames without being read is assumed never to be read.
const FRAMES_BEFORE_SKIPPING = 10;

const painting = {
  /** Set from shortly before a picture is taken. Everything is then painted. */
  isForPicture: false,
  /** @type {WeakMap<object, { frames: number, lastSample: number }>} */
  drawn: new WeakMap(),
  /** @type {WeakSet<object>} */
  read: new WeakSet(),
  /**
   * Whether the page has read any canvas. If so, off-page canvases are painted too, because they may be copied to
   * the canvas that is read.
   */
  readsAny: false,

  /**
   * @param {HTMLCanvasElement} canvas
   * @returns {boolean}
   */
  isNeeded(canvas) {
    const drawn = entry(painting.drawn, canvas, () => ({ frames: 0, lastSample: -1 }));
    if (drawn.lastSample !== series.samples) {
      drawn.lastSample = series.samples;
      drawn.frames++;
    }
    const isRead = painting.read.has(canvas) || (painting.readsAny && !canvas.isConnected);
    return drawn.frames <= FRAMES_BEFORE_SKIPPING || isRead || painting.isForPicture;
  },

  /** @param {object} canvas */
  noteRead(canvas) {
    painting.read.add(canvas);
    painting.readsAny = true;
  },
};

/**
 * Call it before installCanvas, which must still see each call.
 * @param {Global} win
 */
function installPainting(win) {
  const context = win.CanvasRenderingContext2D.prototype;
  for (const name of PAINTING_CALLS) {
    replaceMethod(context, name, (original) => function (...args) {
      if (painting.isNeeded(this.canvas)) {
        original.apply(this, args);
      }
    });
  }
  observeMethod(context, "getImageData", (_, receiver) => painting.noteRead(receiver.canvas));
  for (const name of ["toDataURL", "toBlob"]) {
    observeMethod(win.HTMLCanvasElement.prototype, name, (_, canvas) => painting.noteRead(canvas));
  }
}
