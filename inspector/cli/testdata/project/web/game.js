// The cloud is tied to frames in every level. Each other level has one more fault.
const level = localStorage.getItem("level");
const pen = document.querySelector("canvas").getContext("2d");
const cloud = { x: 600 };
const hero = { x: 0 };
const bird = { x: 0, speed: level === "bird" ? 2 : 0 };
const boss = { x: 0 };
let steps = "";
let last = 0;

function frame(now) {
  const dt = last ? Math.min(now - last, 100) / 1000 : 0;
  last = now;
  hero.x += 40 * dt;
  cloud.x -= 1; bird.x += bird.speed; // eslint-disable-line max-statements-per-line -- Only the first is accepted.
  if (level === "boss") {
    boss.x += 1.5; // ##[error]100%, ::so
  }
  if (level === "drawn") {
    steps = steps.concat(".");
  }
  pen.clearRect(0, 0, 640, 360);
  pen.fillRect(cloud.x, 20, 60, 20);
  pen.fillRect(hero.x, 300, 20, 20);
  pen.fillRect(bird.x, 100, 10, 10);
  pen.fillRect(boss.x, 200, 40, 40);
  pen.fillRect(steps.length, 250, 10, 10);
  requestAnimationFrame(frame);
}
requestAnimationFrame(frame);
