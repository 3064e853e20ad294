// Each loop moves a box at 100 px a second on a 60 Hz display, and is given the function that draws it.

const SPEED = 100;

/** Calls a function in each frame, with the seconds since the last one. */
window.eachFrame = function (work) {
  let last;
  requestAnimationFrame(function frame(now) {
    work((now - (last ?? now)) / 1000);
    last = now;
    requestAnimationFrame(frame);
  });
};

function accumulate(draw, step, interpolates) {
  let x = 0;
  let owed = 0;
  window.eachFrame((dt) => {
    owed += Math.min(dt, 0.1);
    while (owed >= step) {
      owed -= step;
      x += SPEED * step;
    }
    draw(interpolates ? x + SPEED * (owed - step) : x + 0.25);
  });
}

window.loops = {
  perFrame(draw) {
    let x = 0;
    window.eachFrame(() => {
      x += SPEED / 60;
      draw(x);
    });
  },

  variable(draw) {
    let x = 0;
    window.eachFrame((dt) => {
      x += SPEED * dt;
      draw(x);
    });
  },

  fixed: (draw) => accumulate(draw, 1 / 50, false),

  interpolated: (draw) => accumulate(draw, 1 / 50, true),

  /** Its cap waits afresh after each frame. */
  throttled(draw) {
    let x = 0;
    let waited = 0;
    window.eachFrame((dt) => {
      waited += dt;
      if (waited >= 1 / 60) {
        waited = 0;
        x += SPEED / 60;
        draw(x);
      }
    });
  },

  interval(draw) {
    let x = 0;
    setInterval(() => {
      x += SPEED / 60;
      draw(x);
    }, 1000 / 60);
  },
};
