// This game is right, and each of its parts looks like a fault.
const context = document.querySelector("canvas").getContext("2d");
const world = { time: 0, frames: 0, walker: 0, stepped: 0, owed: 0, pixels: 0, rest: 0, wrapped: 0 };
const crate = { y: 300, fall: 0 };
const puck = { x: 0, speed: 300 };
const bar = { width: 100, speed: 0 };
const rocks = [{ across: -300 }, { across: -200 }];
const stone = { y: 0, fallInFrame: 0 };

function smoothDamp(state, target, dt) {
  const rate = 5;
  const decay = Math.exp(-rate * dt);
  const gap = state.width - target;
  const push = (state.speed + rate * gap) * dt;
  state.speed = (state.speed - rate * push) * decay;
  state.width = target + (gap + push) * decay;
}

function update(dt) {
  world.time += dt;
  // The walker is drawn at the very number of this count.
  world.frames++;
  world.walker += 60 * dt;
  world.wrapped = (world.wrapped - 50 * dt + 640) % 640;
  for (world.owed += dt; world.owed >= 0.01; world.owed -= 0.01) {
    world.stepped += 1;
  }
  world.rest += 45 * dt;
  const whole = Math.floor(world.rest);
  world.rest -= whole;
  world.pixels += whole;
  crate.fall += 1200 * dt;
  crate.y += crate.fall * dt;
  const depth = crate.y - 300;
  if (depth > 0) {
    crate.y -= depth;
    crate.fall = 0;
  }
  puck.speed *= 0.95 ** (dt * 60);
  puck.x += puck.speed * dt;
  smoothDamp(bar, 40, dt);
  for (const rock of rocks) {
    rock.across += 20 * dt;
  }
  // This speed is kept in px a frame.
  stone.fallInFrame = 40 * world.time * dt;
  stone.y += stone.fallInFrame;
}

function draw() {
  const places = [Math.round(world.walker), world.wrapped, world.stepped, world.pixels, crate.y, puck.x, bar.width, stone.y];
  places.forEach((x, row) => context.fillRect(x, 20 * row, 10, 10));
  // What leaves by one edge is drawn a second time, at the other.
  for (const rock of rocks) {
    rock.across += 640;
    context.fillRect(rock.across, 200, 10, 10);
    rock.across -= 640;
  }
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
