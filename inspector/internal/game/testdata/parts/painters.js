// Each painter sets the page up, and returns how to begin a frame, draw a box at a place, and end it.

function add(tag, parent = document.body) {
  return parent.appendChild(document.createElement(tag));
}

function addCanvas() {
  return Object.assign(add("canvas"), { width: 640, height: 360 });
}

function onCanvas(drawBox, canvas = addCanvas()) {
  const pen = canvas.getContext("2d");
  return { begin: () => pen.clearRect(0, 0, 640, 360), box: (_, x, y) => drawBox(pen, x, y) };
}

/** Keeps an element for each box, and removes those whose boxes have gone. */
function withElements(make, place) {
  const elements = new Map();
  const drawn = new Set();
  return {
    box(id, x, y) {
      if (!elements.has(id)) {
        elements.set(id, make(elements.size));
      }
      drawn.add(id);
      place(elements.get(id), x, y);
    },
    end() {
      for (const [id, element] of elements) {
        if (!drawn.delete(id)) {
          element.remove?.();
        }
      }
    },
  };
}

function placeByLeft(box, x, y) {
  box.style.left = `${x}px`;
  box.style.top = `${y}px`;
}

function newBox(parent = document.body) {
  const box = add("div", parent);
  box.style.cssText = "position: absolute; width: 8px; height: 8px; background: black";
  return box;
}

function newShape(tag, parent) {
  return parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
}

function withProgram(declarations, place) {
  const gl = addCanvas().getContext("webgl");
  const program = gl.createProgram();
  const sources = [
    [gl.VERTEX_SHADER, `${declarations} void main() { gl_Position = vec4(${place} / 320.0 - 1.0, 0, 1); gl_PointSize = 8.0; }`],
    [gl.FRAGMENT_SHADER, "void main() { gl_FragColor = vec4(0, 0, 0, 1); }"],
  ];
  for (const [kind, source] of sources) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  return { gl, program };
}

window.painters = {
  fillRect: () => onCanvas((pen, x, y) => pen.fillRect(x, y, 8, 8)),
  wholePixels: () => onCanvas((pen, x, y) => pen.fillRect(Math.round(x), Math.round(y), 8, 8)),
  fillText: () => onCanvas((pen, x, y) => pen.fillText("o", x, y)),
  pathText: () => onCanvas((pen, x, y) => pen.fill(new Path2D(`M${x} ${y}h8v8z`))),

  arc: () => onCanvas((pen, x, y) => {
    pen.beginPath();
    pen.arc(x, y, 4, 0, 2 * Math.PI);
    pen.fill();
  }),

  translate: () => onCanvas((pen, x, y) => {
    pen.save();
    pen.translate(x, y);
    pen.fillRect(0, 0, 8, 8);
    pen.restore();
  }),

  sprite() {
    const sheet = new OffscreenCanvas(16, 8);
    sheet.getContext("2d").fillRect(0, 0, 16, 8);
    return onCanvas((pen, x, y) => pen.drawImage(sheet, 8, 0, 8, 8, x, y, 8, 8));
  },

  backBuffer() {
    const hidden = Object.assign(document.createElement("canvas"), { width: 640, height: 360 });
    const shown = addCanvas().getContext("2d");
    return { ...onCanvas((pen, x, y) => pen.fillRect(x, y, 8, 8), hidden), end: () => shown.drawImage(hidden, 0, 0) };
  },

  left: () => withElements(() => newBox(), placeByLeft),

  /** Its nth element shows whichever box is nth, as a list with no keys does. */
  pooled() {
    const elements = [];
    let count = 0;
    return {
      box(_, x, y) {
        elements[count] ??= newBox();
        placeByLeft(elements[count++], x, y);
      },
      end() {
        elements.splice(count).forEach((element) => element.remove());
        count = 0;
      },
    };
  },

  variables: () => withElements(() => newBox(), (box, x, y) => {
    box.style.setProperty("--x", x);
    box.style.setProperty("--y", y);
  }),

  shadow() {
    const root = add("div").attachShadow({ mode: "closed" });
    return withElements(() => newBox(root), (box, x, y) => {
      box.style.transform = `translate(${x}px, ${y}px)`;
    });
  },

  rules() {
    const sheet = add("style").sheet;
    const newStyle = (n) => sheet.cssRules[sheet.insertRule(`.box${n} { position: absolute }`, sheet.cssRules.length)].style;
    return withElements(newStyle, (style, x, y) => {
      style.translate = `${x}px ${y}px`;
    });
  },

  innerHTML() {
    const stage = add("div");
    const boxes = [];
    return {
      box: (_, x, y) => boxes.push(`<i style="position: absolute; left: ${x}px; top: ${y}px">o</i>`),
      end() {
        stage.innerHTML = boxes.splice(0).join("");
      },
    };
  },

  svgCircle() {
    const svg = newShape("svg", document.body);
    return withElements(() => newShape("circle", svg), (circle, x, y) => {
      circle.setAttribute("cx", x);
      circle.setAttribute("cy", y);
    });
  },

  svgBaseVal() {
    const svg = newShape("svg", document.body);
    return withElements(() => newShape("rect", svg), (rect, x, y) => {
      rect.x.baseVal.value = x;
      rect.y.baseVal.value = y;
    });
  },

  svgPath() {
    const path = newShape("path", newShape("svg", document.body));
    const boxes = [];
    return { box: (_, x, y) => boxes.push(`M${x},${y}h8v8z`), end: () => path.setAttribute("d", boxes.splice(0).join("")) };
  },

  uniform() {
    const { gl, program } = withProgram("uniform vec2 place;", "place");
    const place = gl.getUniformLocation(program, "place");
    return {
      box(_, x, y) {
        gl.uniform2f(place, x, y);
        gl.drawArrays(gl.POINTS, 0, 1);
      },
    };
  },

  vertexBuffer() {
    const { gl } = withProgram("attribute vec2 place;", "place");
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.enableVertexAttribArray(0);
    gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
    const places = [];
    return {
      box: (_, x, y) => places.push(x, y),
      end() {
        gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(places), gl.DYNAMIC_DRAW);
        gl.drawArrays(gl.POINTS, 0, places.splice(0).length / 2);
      },
    };
  },
};
