// Records WebGL uniforms and vertex data.

// A live page records only the start of a long uniform array. Measuring judder needs only a few numbers.
const MOST_UNIFORM_NUMBERS = config.modelled ? Infinity : 64;
// Copying more floats than this per upload would noticeably lengthen a live page's frames.
const MOST_COPIED_FLOATS = config.modelled ? Infinity : 1 << 15;
// A buffer that is filled a piece at a time has a channel for each piece, up to this many.
const MOST_BUFFER_PIECES = 256;

// These calls can position an object without a uniform or a buffer.
const WEBGL_PLACINGS = ["viewport", "scissor", ...[1, 2, 3, 4].flatMap((count) => [`vertexAttrib${count}f`, `vertexAttrib${count}fv`])];
const WEBGL_DRAWS = ["clear", "drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced", "drawRangeElements"];

const webgl = {
  /**
   * Whether draw calls really run. Painting is most of a modelled run's cost, so it is skipped until the page reads
   * pixels back.
   */
  paints: !config.modelled,
  /** @type {WeakMap<object, number>} Programs, buffers and textures are numbered in the order of their creation. */
  numbers: new WeakMap(),
  made: 0,
  /** @type {WeakMap<object, Channel>} */
  uniforms: new WeakMap(),
  /** @type {WeakMap<object, Map<number, Channel>>} */
  buffers: new WeakMap(),

  /**
   * @param {any} location
   * @param {ArrayLike<number>} numbers
   * @param {number} from
   * @param {number} count
   */
  noteUniform(location, numbers, from, count) {
    webgl.uniforms.get(location)?.block().add(numbers, from, Math.min(count, MOST_UNIFORM_NUMBERS));
  },

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {number} target
   * @param {number} offset
   * @param {any[]} source The data, and perhaps its offset and length.
   */
  noteUpload(gl, target, offset, source) {
    const isUniforms = target === gl.UNIFORM_BUFFER;
    const numbers = target === gl.ARRAY_BUFFER || isUniforms ? asNumbers(source) : undefined;
    const buffer = numbers && gl.getParameter(isUniforms ? gl.UNIFORM_BUFFER_BINDING : gl.ARRAY_BUFFER_BINDING);
    if (!numbers || !buffer) {
      return;
    }
    const pieces = entry(webgl.buffers, buffer, () => /** @type {Map<number, Channel>} */ (new Map()));
    const piece = pieces.has(offset) || pieces.size < MOST_BUFFER_PIECES ? offset : 0;
    const block = entry(pieces, piece, () => new Channel(`buffer ${webgl.numbers.get(buffer)}+${piece}`)).block();
    if (numbers.length > MOST_COPIED_FLOATS && numbers instanceof Float32Array) {
      block.borrow(numbers);
    } else {
      block.add(numbers, 0, Math.min(numbers.length, MOST_COPIED_FLOATS));
    }
  },
};

/**
 * Returns uploaded data as a typed array. Bytes are read as 32-bit floats, because engines upload interleaved
 * vertices as bytes, with float positions.
 * @param {any[]} source
 * @returns {Float32Array | Int16Array | Int32Array | undefined}
 */
function asNumbers([data, offset = 0, length = 0]) {
  if (typeof data !== "object" || data === null) {
    return undefined;
  }
  const isView = ArrayBuffer.isView(data);
  const size = /** @type {any} */ (data).BYTES_PER_ELEMENT ?? 1;
  const buffer = isView ? data.buffer : data;
  const start = (isView ? data.byteOffset : 0) + offset * size;
  const bytes = Math.min(length * size || Infinity, data.byteLength - offset * size);
  const FourByteView = data[Symbol.toStringTag] === "Int32Array" ? Int32Array : Float32Array;
  const View = size === Int16Array.BYTES_PER_ELEMENT ? Int16Array : FourByteView;
  if (!(bytes > 0) || start % View.BYTES_PER_ELEMENT !== 0) {
    return undefined;
  }
  return new View(buffer, start, Math.floor(bytes / View.BYTES_PER_ELEMENT));
}

/** @param {Global} win */
function installWebGL(win) {
  for (const gl of [win.WebGLRenderingContext?.prototype, win.WebGL2RenderingContext?.prototype]) {
    installUniforms(gl);
    for (const name of ["createProgram", "createBuffer", "createTexture"]) {
      replaceMethod(gl, name, (original) => function () {
        const made = original.call(this);
        if (made) {
          webgl.made++;
          webgl.numbers.set(made, webgl.made);
        }
        return made;
      });
    }
    observeMethod(gl, "bufferData", (args, context) => webgl.noteUpload(context, args[0], 0, [args[1], args[3], args[4]]));
    observeMethod(gl, "bufferSubData", (args, context) => webgl.noteUpload(context, args[0], args[1], args.slice(2)));
    for (const name of WEBGL_PLACINGS) {
      observeMethod(gl, name, (args) => config.modelled && noteNumbers(name, name.endsWith("v") ? args[1] : args));
    }
    observeMethod(gl, "linkProgram", () => profiler.noteLink());
    observeMethod(gl, "readPixels", () => {
      webgl.paints = true;
    });
    for (const name of WEBGL_DRAWS) {
      replaceMethod(gl, name, (original) => function (...args) {
        noteDrawing();
        if (webgl.paints || painting.isForPicture) {
          original.apply(this, args);
        }
      });
    }
  }
}

/** @param {object | undefined} gl */
function installUniforms(gl) {
  replaceMethod(gl, "getUniformLocation", (original) => function (program, name) {
    const location = original.call(this, program, name);
    if (location) {
      webgl.uniforms.set(location, neverWiped.channel(`uniform ${webgl.numbers.get(program)} ${name}`));
    }
    return location;
  });
  for (const count of [1, 2, 3, 4]) {
    observeMethod(gl, `uniform${count}f`, (args) => webgl.noteUniform(args[0], args, 1, count));
    // Skip uniform1i, which is usually a texture unit or a frame number. Several integers may be a position.
    if (count > 1) {
      observeMethod(gl, `uniform${count}i`, (args) => webgl.noteUniform(args[0], args, 1, count));
    }
    observeMethod(gl, `uniform${count}fv`, (args) => webgl.noteUniform(args[0], args[1], args[2] ?? 0, args[3] || (args[1]?.length ?? 0)));
    observeMethod(gl, `uniformMatrix${count}fv`, (args) => webgl.noteUniform(args[0], args[2], args[3] ?? 0, args[4] || (args[2]?.length ?? 0)));
  }
}
