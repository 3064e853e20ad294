// A balloon drifts over hills. The game has one fault, on purpose: its clouds move
// by the frame, so they are too fast on a fast display. To see that, run
//
//   loopscope check cmd/examples/browser

const canvas = document.querySelector("canvas");
const context = canvas.getContext("2d");

// Speeds are in pixels a second.
const CLOUD_SPEED = 30;
const HILL_SPEED = 60;
const CLIMB_SPEED = 90;
const SINK_SPEED = 25;

// Heights are in pixels from the top.
const HIGHEST = 60;
const LOWEST = 270;

// A thing leaves by this much before it comes round again, so that nobody sees it jump.
const MARGIN = 200;
// After a longer frame, in seconds, the game goes on from where it was.
const LONGEST_FRAME = 0.1;

const clouds = [
  { x: 180, y: 80, size: 26 },
  { x: 470, y: 150, size: 20 },
  { x: 720, y: 70, size: 32 },
];
const hills = [
  { x: 100, height: 110, colour: "#6fb577" },
  { x: 500, height: 140, colour: "#6fb577" },
  { x: 900, height: 120, colour: "#6fb577" },
  { x: 300, height: 80, colour: "#4c9a5f" },
  { x: 700, height: 70, colour: "#4c9a5f" },
  { x: 1000, height: 60, colour: "#4c9a5f" },
];
const balloon = { x: 240, y: 120, climbing: false };

function moveLeft(thing, distance) {
  thing.x -= distance;
  if (thing.x < -MARGIN) {
    thing.x += canvas.width + 2 * MARGIN;
  }
}

function update(dt) {
  for (const cloud of clouds) {
    // This is the fault: it takes every frame to last 1/60 s. The cure is CLOUD_SPEED * dt.
    moveLeft(cloud, CLOUD_SPEED / 60);
  }
  for (const hill of hills) {
    moveLeft(hill, HILL_SPEED * dt);
  }
  const speed = balloon.climbing ? -CLIMB_SPEED : SINK_SPEED;
  balloon.y = Math.min(Math.max(balloon.y + speed * dt, HIGHEST), LOWEST);
}

function drawSky() {
  const sky = context.createLinearGradient(0, 0, 0, canvas.height);
  sky.addColorStop(0, "#69b3e7");
  sky.addColorStop(1, "#fdf0d5");
  context.fillStyle = sky;
  context.fillRect(0, 0, canvas.width, canvas.height);
}

function drawClouds() {
  context.fillStyle = "#ffffff";
  for (const { x, y, size } of clouds) {
    context.beginPath();
    context.roundRect(x - 2 * size, y, 4 * size, size, size / 2);
    context.roundRect(x - size, y - size, 2 * size, 2 * size, size);
    context.fill();
  }
}

function drawHills() {
  for (const { x, height, colour } of hills) {
    context.fillStyle = colour;
    context.beginPath();
    context.ellipse(x, canvas.height, MARGIN, height, 0, 0, 2 * Math.PI);
    context.fill();
  }
}

function drawBalloon() {
  context.save();
  context.translate(balloon.x, balloon.y);
  context.strokeStyle = "#7a5238";
  context.stroke(new Path2D("M-22 28 L-8 56 M22 28 L8 56"));
  context.fillStyle = "#7a5238";
  context.fillRect(-10, 56, 20, 14);
  for (const [halfWidth, colour] of [[36, "#e4572e"], [23, "#fff4e0"], [9, "#e4572e"]]) {
    context.fillStyle = colour;
    context.beginPath();
    context.ellipse(0, 0, halfWidth, 40, 0, 0, 2 * Math.PI);
    context.fill();
  }
  context.restore();
}

let lastTime;

function frame(time) {
  const dt = (time - (lastTime ?? time)) / 1000;
  lastTime = time;
  update(Math.min(dt, LONGEST_FRAME));
  drawSky();
  drawClouds();
  drawHills();
  drawBalloon();
  requestAnimationFrame(frame);
}

function onKey(event) {
  if (event.code === "Space") {
    balloon.climbing = event.type === "keydown";
    event.preventDefault();
  }
}

addEventListener("keydown", onKey);
addEventListener("keyup", onKey);
requestAnimationFrame(frame);
