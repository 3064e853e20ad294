// The cap starts its wait afresh in each frame, so 144 Hz gets 48 updates a second.
const context = document.querySelector("canvas").getContext("2d");
let x = 0;
let lastTime = 0;

function frame(now) {
  requestAnimationFrame(frame);
  if (now - lastTime < 16) { // want add
    return;
  }
  lastTime = now;
  x += 2;
  context.clearRect(0, 0, 640, 360);
  context.fillRect(x, 10, 10, 10);
}

requestAnimationFrame(frame);
