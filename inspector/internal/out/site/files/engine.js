// Loads and calls the Go program, which holds all the rules, scenes and lessons.

/** @type {Record<string, (...args: any[]) => any>} */
let methods = {};

/** The shapes of the last frame are here. */
let shapes = new ArrayBuffer(0);

/** @param {number} bytes */
function roomForShapes(bytes) {
  if (shapes.byteLength < bytes) {
    shapes = new ArrayBuffer(2 * bytes);
  }
  return new Uint8Array(shapes, 0, bytes);
}

export function lastShapes() {
  return new DataView(shapes);
}

/** @param {string} lessons The teacher's own lessons, as JSON. */
export async function startEngine(lessons) {
  const response = await fetch(new URL("course.wasm.gzip", import.meta.url));
  if (!response.ok || !response.body) {
    throw new Error(`The server answered ${response.status} for ${response.url}`);
  }
  const go = new Go();
  const program = new Response(response.body.pipeThrough(new DecompressionStream("gzip")), { headers: { "Content-Type": "application/wasm" } });
  const { instance } = await WebAssembly.instantiateStreaming(program, go.importObject);
  methods = await new Promise((started, failed) => {
    Object.assign(globalThis, { loopscopeHost: { lessons, started, roomForShapes } });
    go.run(instance).then(() => failed(new Error("Its program ended as it started")), failed);
  });
}

/** @param {string} json */
function valueOf(json) {
  const { value, error } = JSON.parse(json);
  if (error) {
    throw new Error(error);
  }
  return value;
}

/**
 * @template {keyof Methods} Name
 * @param {Name} name
 * @param {Methods[Name][0]} argument
 * @returns {Methods[Name][1]}
 */
export function call(name, argument) {
  return valueOf(methods[name](JSON.stringify(argument)));
}

/**
 * Marks a loop with the code of "loopscope check".
 * @param {(plan: Plan) => Promise<Played>} play
 * @returns {Promise<Marked>}
 */
export async function mark(play) {
  const playForGo = async (/** @type {string} */ plan, /** @type {(played: string) => void} */ hear) => hear(JSON.stringify(await play(valueOf(plan))));
  return valueOf(await new Promise((finish) => methods.mark(playForGo, finish)));
}
