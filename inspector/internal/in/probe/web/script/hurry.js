// Speeds up a replay. It silences sounds, and skips painting any picture that a later frame replaces.

// Each canvas gets one bit in a mask. Canvases beyond this many are always painted.
const MOST_SKIPPED_CANVASES = 30;
// A sound longer than this counts as music, and keeps playing after a replay.
const LONGEST_SOUND_EFFECT_S = 10;

const hurry = {
  /**
   * @type {WeakMap<object, number>} The bit of each on-page canvas that has been wiped (fully cleared or covered)
   *   at least once.
   */
  bits: new WeakMap(),
  canvasCount: 0,
  /** A mask of the canvases wiped since the last refresh. */
  wiped: 0,
  /** A mask of the canvases that the page reads or copies. They must always be painted. */
  read: 0,
  /** A mask of the canvases not to paint now, because a later frame wipes them. */
  skipped: 0,
  /** @type {WeakSet<object>} These contexts may have a clip. */
  clipped: new WeakSet(),
  /** @type {WeakMap<object, boolean>} Whether each WebGL context has preserveDrawingBuffer. */
  keepsPicture: new WeakMap(),
  /**
   * @type {Map<HTMLMediaElement, boolean>} The media elements that we have muted, each with the value of "muted"
   *   that the page should see.
   */
  muted: new Map(),

  /** @returns {number} */
  takeWiped() {
    const wiped = hurry.wiped;
    hurry.wiped = 0;
    return wiped;
  },

  /** @param {any} canvas */
  noteWipe(canvas) {
    if (!hurry.bits.has(canvas) && canvas.isConnected && hurry.canvasCount < MOST_SKIPPED_CANVASES) {
      hurry.bits.set(canvas, 1 << hurry.canvasCount);
      hurry.canvasCount++;
    }
    hurry.wiped |= hurry.bits.get(canvas) ?? 0;
  },

  /** @param {any} source */
  noteRead(source) {
    hurry.read |= hurry.bits.get(source) ?? 0;
  },

  /**
   * @param {object} canvas
   * @returns {boolean}
   */
  skips(canvas) {
    return hurry.skipped !== 0 && (hurry.skipped & (hurry.bits.get(canvas) ?? 0)) !== 0;
  },

  end() {
    hurry.skipped = 0;
    for (const [media, isMuted] of hurry.muted) {
      hurry.muted.delete(media);
      media.muted = isMuted;
      if (!media.loop && media.duration < LONGEST_SOUND_EFFECT_S) {
        media.currentTime = media.duration;
      }
    }
  },
};

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number[]} rectangle
 * @returns {boolean}
 */
function fillsCanvas(context, [x, y, width, height]) {
  const { canvas } = context;
  // Reject small rectangles before the slower getTransform. We assume that no game scales its drawing up by more
  // than this.
  const mostScale = 8;
  if (!(width * mostScale >= canvas.width && height * mostScale >= canvas.height) || hurry.clipped.has(context)) {
    return false;
  }
  const { a, b, c, d, e, f } = context.getTransform();
  const isUpright = b === 0 && c === 0;
  return isUpright && a * x + e <= 0 && d * y + f <= 0 && a * (x + width) + e >= canvas.width && d * (y + height) + f >= canvas.height;
}

/**
 * Call it before installCanvas and installWebGL, which must still see each call.
 * @param {Global} win
 */
function installHurry(win) {
  const context = win.CanvasRenderingContext2D.prototype;
  for (const name of PAINTING_CALLS) {
    replaceMethod(context, name, (original) => function (...args) {
      if (!hurry.skips(this.canvas)) {
        original.apply(this, args);
      }
    });
  }
  observeMethod(context, "clearRect", (args, receiver) => fillsCanvas(receiver, args) && hurry.noteWipe(receiver.canvas));
  observeMethod(context, "fillRect", (args, receiver) => {
    // Only an opaque fill wipes the canvas. A browser returns fillStyle with "#" only for an opaque colour.
    if (fillsCanvas(receiver, args) && receiver.fillStyle[0] === "#" && receiver.globalAlpha === 1 && receiver.globalCompositeOperation === "source-over") {
      hurry.noteWipe(receiver.canvas);
    }
  });
  observeSetter(win.HTMLCanvasElement.prototype, "width", (_, canvas) => hurry.noteWipe(canvas));
  observeMethod(context, "clip", (_, receiver) => hurry.clipped.add(receiver));
  observeMethod(context, "restore", (_, receiver) => hurry.clipped.delete(receiver));

  observeMethod(context, "getImageData", (_, receiver) => hurry.noteRead(receiver.canvas));
  for (const [owner, name] of /** @type {const} */ ([[context, "drawImage"], [context, "createPattern"], [win, "createImageBitmap"]])) {
    observeMethod(owner, name, (args) => hurry.noteRead(args[0]));
  }
  for (const name of ["toDataURL", "toBlob"]) {
    observeMethod(win.HTMLCanvasElement.prototype, name, (_, canvas) => hurry.noteRead(canvas));
  }
  installHurriedWebGL(win.WebGLRenderingContext?.prototype);
  installHurriedWebGL(win.WebGL2RenderingContext?.prototype);
  installSilence(win);
}

/** @param {object | undefined} gl */
function installHurriedWebGL(gl) {
  // Skip only draws to the canvas itself. A draw to a texture may be shown in any later frame.
  const drawsOnCanvas = (/** @type {WebGL2RenderingContext} */ context) => context.getParameter(context.FRAMEBUFFER_BINDING) === null;
  for (const name of WEBGL_DRAWS) {
    replaceMethod(gl, name, (original) => function (...args) {
      const keepsPicture = entry(hurry.keepsPicture, this, () => this.getContextAttributes()?.preserveDrawingBuffer ?? false);
      if (!keepsPicture) {
        hurry.noteWipe(this.canvas);
      }
      if (keepsPicture || !hurry.skips(this.canvas) || !drawsOnCanvas(this)) {
        original.apply(this, args);
      }
    });
  }
  for (const name of ["readPixels", "copyTexImage2D", "copyTexSubImage2D"]) {
    observeMethod(gl, name, (_, context) => drawsOnCanvas(context) && hurry.noteRead(context.canvas));
  }
  for (const name of ["texImage2D", "texSubImage2D"]) {
    observeMethod(gl, name, (args) => hurry.noteRead(args.at(-1)));
  }
}

/** @param {Global} win */
function installSilence(win) {
  const isLive = (/** @type {AudioNode} */ node) => replay.isActive && node.context instanceof win.AudioContext;
  observeResult(win.AudioBufferSourceNode?.prototype, "start", (_, source) => {
    if (isLive(source) && !source.loop && source.buffer?.duration < LONGEST_SOUND_EFFECT_S) {
      source.stop();
    }
  });
  observeMethod(win.AudioScheduledSourceNode?.prototype, "stop", (args, source) => {
    if (isLive(source)) {
      args[0] = 0;
    }
  });
  const player = win.HTMLMediaElement.prototype;
  observeMethod(player, "play", (_, media) => {
    if (replay.isActive && !hurry.muted.has(media)) {
      const isMuted = media.muted;
      media.muted = true;
      hurry.muted.set(media, isMuted);
    }
  });
  replaceAccessor(player, "muted", "get", (original) => function () {
    return hurry.muted.get(this) ?? original.call(this);
  });
  replaceAccessor(player, "muted", "set", (original) => function (value) {
    if (hurry.muted.has(this)) {
      hurry.muted.set(this, Boolean(value));
    } else {
      original.call(this, value);
    }
  });
}
