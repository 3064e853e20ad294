// Every line here uses the frame time. But the speed changes before the move, so a long frame makes a lower jump.
const context = document.querySelector("canvas").getContext("2d");
const GROUND = 300;
let coins = 500;
let lastTime;

class Player {
  x = 0;
  y = GROUND;
  fall = 0;

  update(dt) {
    this.x += 30 * dt;
    this.fall += 2400 * dt;
    this.y = Math.min(GROUND, this.y + this.fall * dt);
  }
}

const player = new Player();

addEventListener("keydown", () => {
  player.fall = -600;
});

function frame(now) {
  const dt = (now - (lastTime ?? now)) / 1000;
  lastTime = now;
  player.update(Math.min(dt, 0.1));
  coins -= 20 * dt;
  context.clearRect(0, 0, 640, 360);
  context.fillRect(player.x, player.y, 10, 10);
  context.fillText(`${Math.floor(coins)} coins`, 10, 10);
  requestAnimationFrame(frame);
}

requestAnimationFrame(frame);
