// A thousand things, each at its own speed. Half are sprites, and half are boxes.
// The canvas shows only a corner of them, as painting with no graphics card would hide the probe's cost.

const THINGS = 1000;

const context = document.querySelector("canvas").getContext("2d");
const sheet = new OffscreenCanvas(16, 4);
sheet.getContext("2d").fillRect(0, 0, 16, 4);
const sprites = sheet.transferToImageBitmap();
window.framesDrawn = 0;

function frame(time) {
  requestAnimationFrame(frame);
  window.framesDrawn++;
  context.clearRect(0, 0, 640, 360);
  for (let i = 0; i < THINGS; i++) {
    const x = (time * (0.05 + i / 5000)) % 640;
    const y = (i + time * (0.02 + i / 9000)) % 360;
    if (i % 2 === 0) {
      context.drawImage(sprites, 4 * (i % 3), 0, 4, 4, x, y, 4, 4);
    } else {
      context.fillRect(x, y, 4, 4);
    }
  }
}

requestAnimationFrame(frame);
