// Planets circle a sun. The game has one fault, on purpose: every two seconds it
// does a long job in one frame, so it stutters. To see that, run
//
//   loopscope attach cmd/examples/stutter

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

// These are in seconds.
const LONGEST_FRAME = 0.1;
const ROUTE_INTERVAL = 2;
// Comparing every pair of this many stations takes about a tenth of a second.
const STATION_COUNT = 1700;

// A speed is in radians a second.
const planets = [
  { orbit: 70, speed: 2.0, size: 10, colour: "#e4572e" },
  { orbit: 130, speed: 1.2, size: 16, colour: "#69b3e7" },
  { orbit: 195, speed: 0.7, size: 13, colour: "#6fb577" },
];
const stations = Array.from({ length: STATION_COUNT }, () => ({ x: Math.random(), y: Math.random(), nearest: Infinity }));

let time = 0;
let nextRoutesAt = ROUTE_INTERVAL;

// This is the fault. The cure is to do a few stations in each frame.
function rebuildRoutes() {
  for (const from of stations) {
    from.nearest = Infinity;
    for (const to of stations) {
      const distance = Math.hypot(to.x - from.x, to.y - from.y);
      if (to !== from && distance < from.nearest) {
        from.nearest = distance;
      }
    }
  }
}

/** @param {number} dt */
function update(dt) {
  time += dt;
  if (time >= nextRoutesAt) {
    nextRoutesAt += ROUTE_INTERVAL;
    rebuildRoutes();
  }
}

/**
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 * @param {string} colour
 */
function drawDisc(x, y, radius, colour) {
  context.fillStyle = colour;
  context.beginPath();
  context.arc(canvas.width / 2 + x, canvas.height / 2 + y, radius, 0, 2 * Math.PI);
  context.fill();
}

function draw() {
  context.fillStyle = "#0e1621";
  context.fillRect(0, 0, canvas.width, canvas.height);
  drawDisc(0, 0, 32, "#f0b030");
  for (const { orbit, speed, size, colour } of planets) {
    drawDisc(orbit * Math.cos(speed * time), orbit * Math.sin(speed * time), size, colour);
  }
}

/** @type {number | undefined} */
let lastTime;

/** @param {number} now */
function frame(now) {
  const dt = (now - (lastTime ?? now)) / 1000;
  lastTime = now;
  update(Math.min(dt, LONGEST_FRAME));
  draw();
  requestAnimationFrame(frame);
}

requestAnimationFrame(frame);
