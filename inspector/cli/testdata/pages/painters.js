// Each painter sets the page up, and returns a function that draws a box at an x.

window.painters = {
  canvas() {
    const context = addCanvas().getContext("2d");
    return function drawBox(x) {
      context.clearRect(0, 0, 2000, 200);
      context.fillRect(x, 80, 40, 40);
    };
  },

  webgl() {
    const gl = addCanvas().getContext("webgl");
    const program = gl.createProgram();
    addShader(gl, program, gl.VERTEX_SHADER,
      "uniform float x; void main() { gl_Position = vec4(x / 1000.0 - 1.0, 0, 0, 1); gl_PointSize = 40.0; }");
    addShader(gl, program, gl.FRAGMENT_SHADER, "void main() { gl_FragColor = vec4(0, 0, 0, 1); }");
    gl.linkProgram(program);
    gl.useProgram(program);
    const place = gl.getUniformLocation(program, "x");
    return function drawBox(x) {
      gl.uniform1f(place, x);
      gl.drawArrays(gl.POINTS, 0, 1);
    };
  },

  dom() {
    const box = document.createElement("div");
    box.id = "box";
    box.style.cssText = "width: 40px; height: 40px; background: black";
    document.body.append(box);
    return function drawBox(x) {
      box.style.transform = `translate3d(${x}px, 80px, 0)`;
    };
  },
};

function addCanvas() {
  const canvas = document.createElement("canvas");
  canvas.width = 2000;
  canvas.height = 200;
  document.body.append(canvas);
  return canvas;
}

function addShader(gl, program, kind, source) {
  const shader = gl.createShader(kind);
  gl.shaderSource(shader, source);
  gl.compileShader(shader);
  gl.attachShader(program, shader);
}
