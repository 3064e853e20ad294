// Each loader waits for something, as a game does before it starts.

const EMPTY_WASM = new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]);

function eventOf(target, type) {
  return new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));
}

function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

window.loaders = {
  nothing: async () => {},
  load: () => eventOf(window, "load"),
  timer: () => sleep(150),
  fetch: () => fetch("level.json").then((response) => response.json()),
  module: () => import("./level.js"),
  lateModule: () => sleep(100).then(() => import("./level.js")),
  wasm: () => WebAssembly.instantiate(EMPTY_WASM),
  cache: () => caches.open("game").then((cache) => cache.add("level.json")),

  async stream() {
    const reader = (await fetch("level.json")).body.getReader();
    while (!(await reader.read()).done) {
      // A game would show its progress here.
    }
  },

  request() {
    const request = new XMLHttpRequest();
    request.open("GET", "level.json");
    request.send();
    return eventOf(request, "load");
  },

  async lateScript() {
    await sleep(50);
    await eventOf(document.body.appendChild(Object.assign(document.createElement("script"), { src: "level.js" })), "load");
  },

  async image() {
    const canvas = new OffscreenCanvas(8, 8);
    canvas.getContext("2d");
    await eventOf(Object.assign(new Image(), { src: URL.createObjectURL(await canvas.convertToBlob()) }), "load");
  },

  async database() {
    const opening = indexedDB.open("saves", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("slots");
    await eventOf(opening, "success");
    await eventOf(opening.result.transaction("slots").objectStore("slots").getAllKeys(), "success");
  },
};
