// A game that uses all that window.loopscope offers. It also runs without it.

// Each frame's left half has the next of these colours, so that a picture tells its frame.
const COLORS = ["#f00", "#0f0", "#fff"];

const probe = window.loopscope;
const context = document.querySelector("canvas").getContext("2d");
const game = { x: 0, frames: 0, timerRuns: 0, onMenu: false, frameMs: 0 };
window.game = game;

function advance(step) {
  game.x += (probe?.param("Speed", 100, 0, 500) ?? 100) * step;
  probe?.watch("x", game.x);
}

function paint() {
  game.frames++;
  probe?.watch("frames", game.frames);
  context.fillStyle = COLORS[game.frames % COLORS.length];
  context.fillRect(0, 0, 160, 200);
}

const update = probe?.updates(advance) ?? advance;
const draw = probe?.zone("draw", paint) ?? paint;
let accumulator = 0;
let lastTime;

function frame(time) {
  requestAnimationFrame(frame);
  const step = probe?.step(1 / 200) ?? 1 / 200;
  game.frameMs = time - (lastTime ?? time);
  lastTime = time;
  accumulator += game.onMenu ? 0 : game.frameMs / 1000;
  while (accumulator >= step) {
    update(step);
    accumulator -= step;
  }
  draw();
}

requestAnimationFrame(frame);
setInterval(() => game.timerRuns++, 10);
