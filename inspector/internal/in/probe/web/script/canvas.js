// Records the numbers passed to canvas 2D calls.

/**
 * @type {[string, number, number][]} Each entry is [method, index of its first numeric argument, how many numbers
 *   to record].
 */
const CANVAS_CALLS = [
  ["strokeRect", 0, 4], ["rect", 0, 4], ["roundRect", 0, 4],
  ["arc", 0, 5], ["ellipse", 0, 5], ["moveTo", 0, 2], ["lineTo", 0, 2],
  ["quadraticCurveTo", 0, 4], ["bezierCurveTo", 0, 6], ["arcTo", 0, 4],
  ["fillText", 1, 2], ["strokeText", 1, 2], ["putImageData", 1, 2],
  ["translate", 0, 2], ["rotate", 0, 1], ["scale", 0, 2], ["transform", 0, 6],
  ["createLinearGradient", 0, 4], ["createRadialGradient", 0, 6], ["createConicGradient", 0, 3],
];
const CANVAS_PROPERTIES = ["globalAlpha", "lineDashOffset", "lineWidth", "shadowOffsetX", "shadowOffsetY", "shadowBlur"];
// These properties have their numbers inside a string. Parsing that is too slow for a live page.
const CANVAS_TEXT_PROPERTIES = config.modelled ? ["font", "filter"] : [];
// Sprites are told apart by their size on the sprite sheet. The limit is for an image whose source size keeps
// changing.
const MOST_SPRITE_SIZES = 64;

const canvases = {
  /** @type {WeakMap<object, Surface>} */
  surfaces: new WeakMap(),
  count: 0,
  /** @type {WeakMap<object, { key: string, sprites: Map<number, string> }>} */
  sheets: new WeakMap(),

  /**
   * Returns a context's surface. Canvases on the page are numbered in the order in which they were first drawn on.
   * @param {any} context This may also be a Path2D.
   * @returns {Surface}
   */
  surfaceOf(context) {
    let surface = canvases.surfaces.get(context);
    if (surface === undefined && context.canvas?.isConnected) {
      canvases.count++;
      surface = new Surface(` on canvas ${canvases.count}`);
      canvases.surfaces.set(context, surface);
    }
    return surface ?? neverWiped;
  },

  /**
   * @param {any} context
   * @param {string} name
   * @returns {Block}
   */
  blockOf(context, name) {
    const surface = canvases.surfaceOf(context);
    surface.lastDrawn = series.samples;
    return surface.channel(name).block();
  },
};

/**
 * Records a clearRect or fillRect. A rectangle that covers the whole canvas counts as clearing it. The exception is
 * a fillRect on top of this frame's drawing, such as a fade.
 * @param {string} name
 * @param {any[]} args
 * @param {any} context
 */
function noteRectangle(name, args, context) {
  const surface = canvases.surfaceOf(context);
  const isBackground = name === "clearRect" || surface.lastDrawn !== series.samples;
  const coversCanvas = args[2] >= context.canvas.width && args[3] >= context.canvas.height;
  if (surface !== neverWiped && isBackground && coversCanvas) {
    series.wiped.add(surface);
  }
  if (name === "fillRect") {
    canvases.blockOf(context, name).add(args, 0, 4);
  } else if (config.modelled && !coversCanvas) {
    noteNumbers(name, args); // A cleared area that moves is visible motion too.
  } else {
    noteDrawing();
  }
}

/**
 * @param {any} image
 * @returns {string} A key for the image, which is the same in every run.
 */
function imageKey(image) {
  // A blob URL differs in each run, so it is not used. A data URL can be very long, so only its end is used.
  const hasAddress = typeof image.src === "string" && !image.src.startsWith("blob:");
  return hasAddress ? image.src.slice(-60) : `${image.width}x${image.height}`;
}

/**
 * Records a drawImage. Each sprite has its own block, so a sprite that appears or disappears does not shift the
 * others' indexes.
 * @param {any[]} args The arguments of drawImage.
 * @param {any} context
 */
function noteImage(args, context) {
  const image = args[0];
  if (typeof image !== "object" || image === null) {
    return;
  }
  const sheet = entry(canvases.sheets, image, () => ({ key: imageKey(image), sprites: new Map() }));
  const isCut = args.length === 9;
  let size = isCut ? Math.round(args[3]) * 65536 + Math.round(args[4]) : 0;
  if (!sheet.sprites.has(size)) {
    size = sheet.sprites.size < MOST_SPRITE_SIZES ? size : 0;
    sheet.sprites.set(size, `drawImage ${sheet.key} ${size}`);
  }
  const block = canvases.blockOf(context, /** @type {string} */ (sheet.sprites.get(size)));
  if (isCut) {
    block.add([args[1], args[2], args[5], args[6], args[7], args[8]], 0, 6);
  } else {
    block.add(args, 1, 4);
  }
}

/**
 * @param {any} matrix
 * @returns {number[]}
 */
function numbersOfMatrix(matrix) {
  return [matrix.a, matrix.b, matrix.c, matrix.d, matrix.e ?? matrix.m41, matrix.f ?? matrix.m42];
}

/** @param {Global} win */
function installCanvas(win) {
  const contexts = [win.CanvasRenderingContext2D?.prototype, win.OffscreenCanvasRenderingContext2D?.prototype];
  for (const owner of [...contexts, win.Path2D?.prototype]) {
    for (const [name, from, count] of CANVAS_CALLS) {
      observeMethod(owner, name, (args, context) => canvases.blockOf(context, name).add(args, from, count));
    }
  }
  for (const owner of [...contexts, win.CanvasPattern?.prototype]) {
    observeMethod(owner, "setTransform", (args, context) => {
      canvases.blockOf(context, "setTransform").add(args.length === 1 && args[0] ? numbersOfMatrix(args[0]) : args, 0, 6);
    });
  }
  for (const owner of contexts) {
    observeMethod(owner, "drawImage", noteImage);
    for (const name of ["clearRect", "fillRect"]) {
      observeMethod(owner, name, (args, context) => noteRectangle(name, args, context));
    }
    for (const name of CANVAS_PROPERTIES) {
      observeSetter(owner, name, (value, context) => canvases.blockOf(context, name).add([value], 0, 1));
    }
    for (const name of CANVAS_TEXT_PROPERTIES) {
      observeSetter(owner, name, (value) => noteNumbers(name, numbersInStyle(String(value))));
    }
    for (const name of ["fill", "stroke"]) {
      observeMethod(owner, name, noteDrawing);
    }
  }
  observeMethod(win.Path2D?.prototype, "addPath", (args) => noteNumbers("addPath", numbersOfMatrix(args[1] ?? {})));
  observeConstructor(win, "Path2D", (args) => {
    if (typeof args[0] === "string" && config.modelled) {
      noteNumbers("Path2D", numbersIn(args[0]));
    }
  });
}

/**
 * Records numbers that belong to no canvas.
 * @param {string} name
 * @param {ArrayLike<any>} numbers
 */
function noteNumbers(name, numbers) {
  neverWiped.channel(name).block().add(numbers, 0, numbers.length);
}

/** Notes a call that draws, but has no numbers of its own. */
function noteDrawing() {
  series.drawn = true;
}
