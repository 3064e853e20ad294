// The title moves at the right speed. It wants a name, and then a click on a text of its canvas.
const canvas = document.querySelector("canvas");
const pen = canvas.getContext("2d");
const field = document.body.appendChild(document.createElement("input"));
const held = new Set();
let isPlaying = false;
let logo = 0;
let player = 0;
let last = 0;

onkeydown = (event) => held.add(event.code);
onkeyup = (event) => held.delete(event.code);
canvas.onclick = (event) => {
  isPlaying ||= field.value !== "" && Math.abs(event.offsetX - 110) < 20 && Math.abs(event.offsetY - 300) < 10;
  field.hidden = isPlaying;
};

function drawLevel() {
  if (held.has("KeyL")) {
    player += 3; // want add
  }
  pen.fillRect(player, 200, 20, 20);
}

function frame(now) {
  logo += 40 * Math.min((now - last) / 1000, 0.1);
  last = now;
  pen.clearRect(0, 0, 640, 360);
  pen.fillRect(logo, 20, 60, 20);
  if (isPlaying) {
    drawLevel();
  } else {
    pen.fillText("Start", 100, 303);
  }
  requestAnimationFrame(frame);
}
requestAnimationFrame(frame);
