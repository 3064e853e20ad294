// The second level is reached by a key, in one frame of the first. A run that has drifted never sees it.
const pen = document.querySelector("canvas").getContext("2d");
const frameTimes = [];
let isInSecondLevel = false;
let hill = 0;
let boss = 0;

onkeydown = () => {
  isInSecondLevel ||= frameTimes.length === window.framesToDoor;
};

function frame(now) {
  hill += 40 * Math.min((now - (frameTimes.at(-1) ?? now)) / 1000, 0.1);
  frameTimes.push(now);
  pen.clearRect(0, 0, 640, 360);
  pen.fillRect(hill, 20, 60, 20);
  if (isInSecondLevel) {
    boss += 2; // want add
    pen.fillRect(boss, 200, 20, 20);
  }
  requestAnimationFrame(frame);
}
requestAnimationFrame(frame);
