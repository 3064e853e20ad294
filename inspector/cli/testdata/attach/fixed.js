// A box that moves in steps of 50 Hz. It knows nothing of loopscope.

const STEP_MS = 20;
const PIXELS_PER_STEP = 6.3;

const canvas = document.querySelector("canvas");
const context = canvas.getContext("2d");
let x = 0;
let previousX = 0;
let accumulator = 0;
let lastTime;

function frame(time) {
  requestAnimationFrame(frame);
  accumulator += time - (lastTime ?? time);
  lastTime = time;

  performance.mark("physics begins");
  while (accumulator >= STEP_MS) {
    previousX = x;
    x += PIXELS_PER_STEP;
    accumulator -= STEP_MS;
  }
  performance.measure("physics", "physics begins");

  const alpha = "interpolates" in canvas.dataset ? accumulator / STEP_MS : 1;
  context.clearRect(0, 0, canvas.width, canvas.height);
  context.fillRect((previousX + (x - previousX) * alpha) % canvas.width, 40, 20, 20);
}

requestAnimationFrame(frame);
