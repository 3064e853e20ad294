// Takes the numbers of canvas 2D calls.

/** @type {[string, number, number][]} Each has a method, its first number's place, and how many numbers it has. */
const CANVAS_CALLS = [
  ["fillRect", 0, 4], ["strokeRect", 0, 4], ["rect", 0, 4], ["roundRect", 0, 4],
  ["arc", 0, 5], ["ellipse", 0, 5], ["moveTo", 0, 2], ["lineTo", 0, 2],
  ["quadraticCurveTo", 0, 4], ["bezierCurveTo", 0, 6], ["arcTo", 0, 4],
  ["fillText", 1, 2], ["strokeText", 1, 2], ["putImageData", 1, 2],
  ["translate", 0, 2], ["rotate", 0, 1], ["scale", 0, 2], ["transform", 0, 6],
];
// Sprites are told apart by their size on the sheet, unless that changes all the time.
const MOST_SPRITE_SIZES = 64;
// One scene draws with far fewer images and uniforms. A page that keeps making new ones must not fill the memory with them.
const MOST_CHANNELS = 2048;

/** @type {Map<string, Channel>} All windows share these. */
const channels = new Map();

/**
 * @param {string} key
 * @returns {Channel}
 */
function channelFor(key) {
  // An image or a uniform that is still in use holds its own channel. A modelled run is short, and needs each key to stay.
  if (channels.size >= MOST_CHANNELS && !config.modelled) {
    channels.clear();
  }
  return entry(channels, key, () => new Channel(key));
}

/** @type {WeakMap<object, { key: string, sprites: Map<number, Channel> }>} */
const sheets = new WeakMap();

/**
 * Each sprite is counted apart, so that one which comes or goes does not move the others' places.
 * @param {any[]} args The arguments of drawImage.
 */
function noteImage(args) {
  const image = args[0];
  if (typeof image !== "object" || image === null) {
    return;
  }
  let sheet = sheets.get(image);
  if (!sheet) {
    // The end of an address tells images apart, and a data address can be very long.
    const key = typeof image.src === "string" ? image.src.slice(-60) : `${image.width}x${image.height}`;
    sheet = { key, sprites: new Map() };
    sheets.set(image, sheet);
  }
  const isCut = args.length === 9;
  let size = isCut ? Math.round(args[3]) * 65536 + Math.round(args[4]) : 0;
  if (!sheet.sprites.has(size)) {
    size = sheet.sprites.size < MOST_SPRITE_SIZES ? size : 0;
    sheet.sprites.set(size, channelFor(`drawImage ${sheet.key} ${size}`));
  }
  const block = /** @type {Channel} */ (sheet.sprites.get(size)).block();
  block.add(args, 1, 2);
  if (isCut) {
    block.add(args, 5, 2);
  }
}

/** @param {Global} win */
function installCanvas(win) {
  const contexts = [win.CanvasRenderingContext2D?.prototype, win.OffscreenCanvasRenderingContext2D?.prototype];
  for (const owner of [...contexts, win.Path2D?.prototype]) {
    for (const [name, from, count] of CANVAS_CALLS) {
      const channel = channelFor(name);
      observeMethod(owner, name, (args) => channel.block().add(args, from, count));
    }
  }
  const transforms = channelFor("setTransform");
  const opacities = channelFor("globalAlpha");
  for (const owner of contexts) {
    observeMethod(owner, "drawImage", noteImage);
    observeMethod(owner, "setTransform", (args) => {
      const m = args[0];
      transforms.block().add(args.length === 1 && m ? [m.a, m.b, m.c, m.d, m.e, m.f] : args, 0, 6);
    });
    replaceAccessor(owner, "globalAlpha", "set", (original) => function (value) {
      opacities.block().add([value], 0, 1);
      original.call(this, value);
    });
    for (const name of ["clearRect", "fill", "stroke"]) {
      observeMethod(owner, name, noteDrawing);
    }
  }
}

/** Notes a call that draws, but has no numbers of its own. */
function noteDrawing() {
  series.drawn = true;
}
