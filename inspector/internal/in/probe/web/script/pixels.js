// Detects drawing that the probe cannot follow: raw pixels and WebGPU. A modelled page that animates in these ways
// must not pass the check.

// Pixels that change this many times are an animation. The check uses the same count to decide that a drawn number moves.
const LEAST_PIXEL_CHANGES = 6;

const pixels = {
  /**
   * @type {Map<string, { sum: number, changes: number, place: string }>} Each canvas area or texture that the page
   *   fills with raw pixels.
   */
  areas: new Map(),
  usesWebGPU: false,
  asksForWebGPU: false,

  /**
   * @param {string} area
   * @param {Uint8Array | Uint8ClampedArray} bytes
   */
  note(area, bytes) {
    // Check only in the run that searches for series. One run is enough, and hashing a picture in each frame is
    // slow.
    if (!series.searching) {
      return;
    }
    const known = pixels.areas.get(area);
    if (known && known.changes >= LEAST_PIXEL_CHANGES) {
      return;
    }
    let sum = 0;
    for (let i = 0; i < bytes.length; i++) {
      sum = (Math.imul(sum, 31) + bytes[i]) | 0;
    }
    if (!known) {
      const calls = takeStackTrace();
      pixels.areas.set(area, { sum, changes: 0, place: calls.length > 0 ? `, at ${placeholder(calls)}` : "" });
    } else if (sum !== known.sum) {
      known.sum = sum;
      known.changes++;
    }
  },

  /** @returns {string[]} */
  unseen() {
    const sentences = [];
    const animated = [...pixels.areas.values()].find((area) => area.changes >= LEAST_PIXEL_CHANGES);
    if (animated) {
      sentences.push(`It writes its own pixels${animated.place}, and what moves in those cannot be followed.`);
    }
    if (pixels.usesWebGPU) {
      sentences.push("It draws with WebGPU, which is not watched.");
    }
    return sentences;
  },
};

/**
 * @param {string} name
 * @param {any[]} args The arguments of texImage2D or texSubImage2D.
 * @param {WebGL2RenderingContext} gl
 */
function noteTexture(name, args, gl) {
  const texture = () => `texture ${webgl.numbers.get(gl.getParameter(gl.TEXTURE_BINDING_2D))}`;
  const image = args.at(-1);
  if (image?.[Symbol.toStringTag] === "ImageData") {
    pixels.note(texture(), image.data);
  }
  const [data, offset = 0] = args.slice(8);
  if (!ArrayBuffer.isView(data)) {
    return;
  }
  const [width, height] = name === "texImage2D" ? args.slice(3, 5) : args.slice(4, 6);
  const area = `${texture()} ${args.slice(1, 6)}`;
  // Read only the texture's own data, at four channels per pixel at most. An engine may pass its whole memory as
  // the array.
  const end = offset + 4 * width * height;
  if (args[7] === gl.FLOAT) {
    // A float texture holds positions, such as those of bones, so record its numbers.
    noteNumbers(area, /** @type {Float32Array} */ (data).subarray(offset, end));
  } else {
    const used = /** @type {Uint8Array} */ (data).subarray(offset, end);
    pixels.note(area, used);
  }
}

/** @param {any} win */
function installPixels(win) {
  for (const owner of [win.CanvasRenderingContext2D.prototype, win.OffscreenCanvasRenderingContext2D?.prototype]) {
    observeMethod(owner, "putImageData", ([image, x, y]) => pixels.note(`canvas ${[x, y, image?.width, image?.height]}`, image?.data ?? []));
  }
  observeMethod(win, "createImageBitmap", ([image]) => {
    if (image instanceof win.ImageData) {
      pixels.note(`bitmap ${image.width}x${image.height}`, image.data);
    }
  });
  for (const gl of [win.WebGLRenderingContext?.prototype, win.WebGL2RenderingContext?.prototype]) {
    for (const name of ["texImage2D", "texSubImage2D"]) {
      observeMethod(gl, name, (args, context) => noteTexture(name, args, context));
    }
  }
  observeMethod(win.GPU?.prototype, "requestAdapter", () => {
    pixels.asksForWebGPU = true;
  });
  observeMethod(win.GPUCanvasContext?.prototype, "configure", () => {
    pixels.usesWebGPU = true;
  });
}
