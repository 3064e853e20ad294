// Leaves out what nobody needs while a page is played again: its sounds, and the pictures that later ones replace.

// Each canvas is known by a bit. Any after so many are always painted.
const MOST_SKIPPED_CANVASES = 30;
// A longer sound is taken for music, which goes on after the page has gone back.
const LONGEST_SOUND_EFFECT_S = 10;

const hurry = {
  /** @type {WeakMap<object, number>} It has the bit of each canvas on the page that has been wiped. */
  bits: new WeakMap(),
  canvasCount: 0,
  /** These canvases have been wiped since the last refresh. */
  wiped: 0,
  /** The page reads or copies these, so it needs each of their pictures. */
  read: 0,
  /** These are not painted now, as a later frame wipes them. */
  skipped: 0,
  /** @type {WeakSet<object>} These contexts may have a clip. */
  clipped: new WeakSet(),
  /** @type {WeakMap<object, boolean>} It says whether a WebGL context keeps its picture once that is shown. */
  keepsPicture: new WeakMap(),
  /** @type {Map<HTMLMediaElement, boolean>} We have muted these. Each has the value that the page knows of. */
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
  // No game scales its drawing up by more than this, and most rectangles are far smaller.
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
    // A browser spells a colour with "#" only if it is opaque.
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
  // What is drawn to a texture may be shown at any later time, so only the canvas itself is skipped.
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
