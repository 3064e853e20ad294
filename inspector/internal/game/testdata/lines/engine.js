// The engine moves the ball, and is told to take one step in each frame.
const context = document.querySelector("canvas").getContext("2d");
const ball = { x: 0 };

function draw() {
  context.clearRect(0, 0, 640, 360);
  context.fillRect(ball.x, 10, 10, 10);
}

window.runEngine({ ball, draw, step: 1 / 60 }); // want add
