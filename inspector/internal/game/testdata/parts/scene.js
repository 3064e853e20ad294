// A scene is boxes that move by the time, perhaps one that moves by the frame, and perhaps some that come and go.

/** Each gives a box's place after it has gone so far. */
const paths = {
  straight: (far, row) => [far, row],
  wrapping: (far, row) => [far % 240, row],
  bouncing: (far, row) => [Math.abs((far % 400) - 200), row],
  circling: (far, row) => [300 + 80 * Math.cos(far / 80), row + 80 * Math.sin(far / 80)],
};

/** Each gives how far the faulty box goes in its nth frame, where a right one would go one step. */
const faults = {
  steady: (_, step) => step,
  hopping: (frame, step) => (frame % 20 === 0 ? 20 * step : 0),
  jittery: (_, step) => step * (0.8 + 0.4 * Math.random()),
  late: (_, step, seconds) => (seconds > 1.1 ? step : 0),
  halting: (_, step, seconds) => (seconds % 1 < 0.8 ? step : 0),
};

/** Each is called in each update, and may add a box that lives for a second. */
const extras = {
  none() {},

  shots(scene, dt) {
    if (Math.floor(scene.seconds / 0.13) > Math.floor((scene.seconds - dt) / 0.13)) {
      scene.passing.push({ born: 0.13 * Math.floor(scene.seconds / 0.13), speed: 300, row: 20 });
    }
  },

  /** Twenty drops start again in turn, each time with a random speed. */
  rain(scene) {
    while (scene.passing.length < 20) {
      const born = scene.frames === 0 ? scene.seconds - Math.random() : scene.seconds;
      scene.passing.push({ born, speed: 50 + 200 * Math.random(), row: 360 * Math.random() });
    }
  },

  sparks(scene, dt) {
    if (Math.random() < 12 * dt) {
      scene.passing.push({ born: scene.seconds, speed: 50 + 200 * Math.random(), row: 360 * Math.random() });
    }
  },
};

class Scene {
  seconds = 0;
  frames = 0;
  faultyFar = 0;
  passing = [];

  constructor(form) {
    this.form = form;
    this.painter = window.painters[form.painter]();
  }

  update(dt) {
    this.seconds += dt;
    this.passing = this.passing.filter((box) => this.seconds - box.born < 1);
    extras[this.form.extra](this, dt);
  }

  countFrame() {
    this.frames++;
    if (this.form.fault) {
      this.faultyFar += faults[this.form.fault](this.frames, this.speedOf(this.form.faultyBox) / 60, this.seconds);
    }
  }

  speedOf(n) {
    return this.form.speed * (this.form.moveAlike ? 1 : 1 + ((n * 0.618) % 1));
  }

  /** Draws one of some equal parts of the boxes. Those that come and go are drawn before all others. */
  drawPart(part, parts) {
    const { count, fault, faultyBox, path } = this.form;
    if (part === 0) {
      this.painter.begin?.();
      for (const box of this.passing) {
        this.painter.box(box, box.speed * (this.seconds - box.born), box.row);
      }
    }
    for (let n = Math.floor((part * count) / parts); n < Math.floor(((part + 1) * count) / parts); n++) {
      const far = fault && n === faultyBox ? this.faultyFar : this.speedOf(n) * this.seconds;
      this.painter.box(n, ...paths[path](far + 7.3 * n, 30 + ((n * 37) % 300)));
    }
    if (part === parts - 1) {
      this.painter.end?.();
    }
  }

  draw() {
    this.drawPart(0, 1);
  }
}

window.play = async (form) => {
  await window.loaders[form.loader]();
  window.loops[form.loop](new Scene(form));
};
