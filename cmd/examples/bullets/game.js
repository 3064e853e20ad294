// A gun fires at a thin wall. With too long a step, bullets pass through it. To find
// the steps that work, run
//
//   loopscope tune cmd/examples/bullets

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

// Times are in seconds, and distances in pixels.
const LONGEST_FRAME = 0.1;
const SHOT_INTERVAL = 0.25;
const BULLET_SPEED = 800;
const WALL_X = 540;
const WALL_WIDTH = 12;

/** @type {{ x: number, y: number, previousX: number }[]} */
let bullets = [];
let shots = 0;
let hits = 0;
let untilShot = 0;

/** @param {number} step */
function update(step) {
  untilShot -= step;
  if (untilShot <= 0) {
    untilShot += SHOT_INTERVAL;
    shots++;
    // Each shot starts from another place, so that none hits the wall by luck alone.
    const x = 40 + ((shots * 7) % 30);
    bullets.push({ x, y: 100 + ((shots * 50) % 250), previousX: x });
  }
  for (const bullet of bullets) {
    bullet.previousX = bullet.x;
    bullet.x += BULLET_SPEED * step;
  }
  const flying = bullets.filter((bullet) => bullet.x < WALL_X || bullet.x > WALL_X + WALL_WIDTH);
  hits += bullets.length - flying.length;
  bullets = flying.filter((bullet) => bullet.x < canvas.width);
}

/** @param {number} alpha */
function draw(alpha) {
  context.fillStyle = "#0e1621";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.fillStyle = "#69b3e7";
  context.fillRect(WALL_X, 60, WALL_WIDTH, 330);
  context.fillStyle = "#f0b030";
  for (const { x, y, previousX } of bullets) {
    context.fillRect(previousX + (x - previousX) * alpha - 12, y, 12, 4);
  }
  context.font = "20px sans-serif";
  context.fillText(`Hits: ${hits}`, 20, 36);
}

/** @type {number | undefined} */
let lastTime;
let accumulator = 0;

/** @param {number} now */
function frame(now) {
  // This line lets loopscope choose the step. Without loopscope, it is 1/60 s.
  const step = window.loopscope?.step(1 / 60) ?? 1 / 60;
  accumulator += Math.min((now - (lastTime ?? now)) / 1000, LONGEST_FRAME);
  lastTime = now;
  while (accumulator >= step) {
    update(step);
    accumulator -= step;
  }
  draw(accumulator / step);
  requestAnimationFrame(frame);
}

requestAnimationFrame(frame);
