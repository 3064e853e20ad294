/* global inlineSize */

// Each way in which the outside reaches a page moves the box, so a replay that misses one draws another picture.
const game = { frames: 0, x: 0, y: 0, speed: 0, isHeld: false, name: "", isStarted: false, size: 20, drift: 0 };
window.game = game;
game.y = Number(localStorage.visits ?? 0);
localStorage.visits = game.y + 7;

const context = document.querySelector("canvas").getContext("2d");
addEventListener("keydown", (event) => (game.isHeld ||= event.code === "ArrowRight"));
addEventListener("keyup", (event) => (game.isHeld &&= event.code !== "ArrowRight"));
addEventListener("mousemove", (event) => (game.y += event.movementX + event.timeStamp / 1000));
document.querySelector("#name").addEventListener("input", (event) => (game.name = event.target.value));
document.querySelector("#start").addEventListener("click", async () => {
  await (await fetch("index.html")).text();
  const request = new XMLHttpRequest();
  request.open("GET", "game.js");
  request.onload = () => {
    const image = new Image();
    image.onload = () => (game.isStarted = true);
    image.src = document.querySelector("canvas").toDataURL();
  };
  request.send();
});
setInterval(() => (game.speed = Math.random() + (Date.now() % 10)), 30);

let last = performance.now();
function frame(time) {
  const now = performance.now();
  game.frames++;
  game.x += ((now - last) * game.speed) / 1000 + Number(game.isHeld) + Number(game.isStarted) + Math.sin(time) + game.drift;
  last = now;
  context.clearRect(0, 0, 200, 100);
  context.fillRect(game.x % 200, game.y % 100, game.size, inlineSize);
  context.fillText(game.name, 0, 90);
  requestAnimationFrame(frame);
}
requestAnimationFrame(frame);
