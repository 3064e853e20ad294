// These faults lie behind helpers and results.
const context = document.querySelector("canvas").getContext("2d");

class Vector {
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }

  plus(other) {
    return new Vector(this.x + other.x, this.y + other.y);
  }
}

const oneIn = (count) => Math.floor(Math.random() * count) === 0;
const snap = (x) => Math.round(x);
const world = { ship: new Vector(0, 0), rock: new Vector(0, 20), ticks: 0, pipes: 0, stars: 0, bird: 0, y: 300, step: 0 };
let puffs = [];

function update(dt) {
  world.ship = world.ship.plus(new Vector(50 * dt, 0));
  world.rock = world.rock.plus(new Vector(1.5, 0)); // want add
  world.bird = snap(world.bird + 110 * dt); // want round
  world.ticks++; // want add
  if (world.ticks % 45 === 0) {
    world.pipes++;
  }
  if (oneIn(20)) { // want chance
    world.stars++;
  }
  // The step is kept in px a frame, so its pull needs the frame time twice.
  const wasOnFloor = world.y === 300;
  world.y = Math.min(300, world.y + world.step);
  if (wasOnFloor) {
    world.step = -1200 * dt;
  } else {
    world.step += 60 * dt; // want add
  }
  puffs.push({ age: 0 }); // want add
  for (const puff of puffs) {
    puff.age += dt;
  }
  puffs = puffs.filter((puff) => puff.age < 0.5);
}

function draw() {
  const places = [world.ship.x, world.rock.x, world.bird, world.pipes, world.stars, world.y];
  places.forEach((x, row) => context.fillRect(x, 20 * row, 10, 10));
  puffs.forEach((puff) => context.strokeRect(100 * puff.age, 340, 2, 2));
}

let lastTime;

function frame(now) {
  const dt = Math.min((now - (lastTime ?? now)) / 1000, 0.1);
  lastTime = now;
  update(dt);
  context.clearRect(0, 0, 640, 360);
  draw();
  requestAnimationFrame(frame);
}

requestAnimationFrame(frame);
