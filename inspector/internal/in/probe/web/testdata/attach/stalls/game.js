// A game that stalls in turn for each of the functions in window.causes.
const STALL_MS = 100;
const FRAMES_BETWEEN_STALLS = 6;
const pen = document.getElementById("flat").getContext("2d");
const gl = document.getElementById("deep").getContext("webgl2");
let frameCount = 0;

function rebuildNavmesh() {
  window.engine.repeatFor(STALL_MS, window.engine.search);
}

const saved = ["a".repeat(1e6), "b".repeat(1e6)];
function autosave() {
  for (const end = performance.now() + STALL_MS; performance.now() < end; ) {
    saved.reverse();
    localStorage.setItem("save", saved[0]);
  }
}

function askServer() {
  const request = new XMLHttpRequest();
  request.open("GET", window.slowAddress, false);
  request.send();
}

// Each of these outlives several collections, so the collector has much to move.
function spawnParticles() {
  let particles = null;
  for (let i = 0; i < 2e6; i++) {
    particles = { next: particles, age: i };
  }
  window.particles = particles;
}

function newMaterial() {
  const steps = Array.from({ length: 600 }, (_, i) => `x = sin(x + ${i + frameCount}.0);`).join("");
  const sources = {
    [gl.VERTEX_SHADER]: "void main() { gl_Position = vec4(0.0, 0.0, 0.0, 1.0); gl_PointSize = 4.0; }",
    [gl.FRAGMENT_SHADER]: `precision highp float; void main() { float x = gl_FragCoord.x; ${steps} gl_FragColor = vec4(x); }`,
  };
  const program = gl.createProgram();
  for (const [kind, source] of Object.entries(sources)) {
    const shader = gl.createShader(Number(kind));
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.drawArrays(gl.POINTS, 0, 1);
}

const pixels = new Uint8Array(4 * 1024 * 1024);
function newTexture() {
  gl.bindTexture(gl.TEXTURE_2D, (window.texture ??= gl.createTexture()));
  for (const end = performance.now() + STALL_MS; performance.now() < end; ) {
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 1024, 1024, 0, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  }
}

const stalls = { rebuildNavmesh, autosave, askServer, spawnParticles, newMaterial, newTexture };
window.causes = [];
window.engine.start(function update() {
  frameCount++;
  pen.clearRect(0, 0, 100, 50);
  pen.fillRect(frameCount % 100, 10, 5, 5);
  gl.clear(gl.COLOR_BUFFER_BIT);
  if (frameCount % FRAMES_BETWEEN_STALLS === 0 && window.causes.length > 0) {
    stalls[window.causes[(frameCount / FRAMES_BETWEEN_STALLS) % window.causes.length]]();
  }
});
