// This game has no frame time at all.
const context = document.querySelector("canvas").getContext("2d");
const ball = { x: 20, y: 100, fall: 0 };
let score = 0;

function update() {
  ball.x = (ball.x + 2) % 640; // want add
  let { y, fall } = ball;
  fall += 0.5; // want add
  y += fall; // want add
  ball.y = y;
  ball.fall = y > 300 ? -14 : fall;
  score++; // want add
}

function draw() {
  context.clearRect(0, 0, 640, 360);
  context.fillRect(ball.x, ball.y, 10, 10);
  context.fillText(`Score ${score}`, 10, 10);
}

function frame() {
  update();
  draw();
  requestAnimationFrame(frame);
}

frame();
