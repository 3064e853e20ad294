// Each kind of fault is here once, among lines that are right and lines that do no harm.
const context = document.querySelector("canvas").getContext("2d");

class Vector {
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }

  add(other) {
    this.x += other.x;
    this.y += other.y;
  }
}

const walker = new Vector(0, 10);
const runner = new Vector(0, 30);
const puck = { x: 0, speed: 300 };
const world = { time: 0, camera: 0, cloud: 0, comet: 0, aim: 300, cooldown: 0, unusedFrames: 0 };
const shots = [];
const sparks = [];
let mouseMove = 0;

addEventListener("mousemove", (event) => {
  mouseMove += event.movementX;
});

function update(dt) {
  world.time += dt;
  world.unusedFrames++;
  walker.add({ x: 40 * dt, y: 0 });
  runner.add({ x: 1.5, y: 0 }); // want add
  puck.speed *= 0.95; // want scale
  puck.x += puck.speed * dt;
  world.camera += (100 * Math.sin(world.time) - world.camera) * 0.1; // want smooth
  world.cloud += Math.round(70 * dt); // want round
  const cometStep = 50 * dt;
  world.comet += cometStep * dt * 60; // want dt-twice
  world.aim += mouseMove * dt * 60; // want input
  mouseMove = 0;
  world.cooldown -= 1 / 60; // want add
  if (world.cooldown <= 0) {
    world.cooldown += 0.3;
    shots.push({ x: 0 });
  }
  if (Math.random() < 0.05) { // want chance
    sparks.push({ x: 0 });
  }
  for (const thing of [...shots, ...sparks]) {
    thing.x += 100 * dt;
  }
}

let counted = 0;
let countedSince = 0;
let shownRate = 0;

function draw(now) {
  counted++;
  if (now - countedSince >= 1000) {
    shownRate = counted;
    counted = 0;
    countedSince = now;
  }
  context.clearRect(0, 0, 640, 360);
  context.fillText(`${shownRate} per second`, 500, 10);
  const row = { y: 50 };
  for (const x of [walker.x, runner.x, puck.x, world.camera, world.cloud, world.comet, world.aim]) {
    row.y += 20;
    context.fillRect(x, row.y, 10, 10);
  }
  shots.forEach((shot) => context.strokeRect(shot.x, 300, 4, 4));
  sparks.forEach((spark) => context.rect(spark.x, 320, 2, 2));
}

let lastTime;

function frame(now) {
  const dt = Math.min((now - (lastTime ?? now)) / 1000, 0.1);
  lastTime = now;
  update(dt);
  draw(now);
  requestAnimationFrame(frame);
}

requestAnimationFrame(frame);
