// Each loop is right. It gives a scene its time in seconds, and has it drawn. A scene's faulty
// thing moves whenever scene.countFrame is called, which each loop does once for each refresh.

/** Calls a function at each refresh, with the seconds since the last one. */
function eachFrame(work) {
  let last;
  requestAnimationFrame(function frame(now) {
    work((now - (last ?? now)) / 1000);
    last = now;
    requestAnimationFrame(frame);
  });
}

/** Returns a function that gives the seconds since it was last called. */
function stopwatch(now = () => performance.now()) {
  let last = now();
  return () => {
    const before = last;
    last = now();
    return Math.min((last - before) / 1000, 0.1);
  };
}

function playFrame(scene, dt) {
  scene.update(Math.min(dt, 0.1));
  scene.countFrame();
  scene.draw();
}

function fixedSteps(scene, step) {
  let owed = 0;
  eachFrame((dt) => {
    for (owed += Math.min(dt, 0.1); owed >= step; owed -= step) {
      scene.update(step);
    }
    scene.countFrame();
    scene.draw();
  });
}

function meanOfLast(scene, frames) {
  const history = [];
  eachFrame((dt) => {
    if (dt > 0) {
      history.push(Math.min(dt, 0.1));
      history.splice(0, history.length - frames);
      playFrame(scene, history.reduce((sum, each) => sum + each) / history.length);
    }
  });
}

/** Splits a frame's work into jobs that run in order: the update, and each third of the drawing. */
function jobsOf(scene) {
  const elapsed = stopwatch();
  const begin = () => {
    scene.update(elapsed());
    scene.countFrame();
  };
  return [begin, ...[0, 1, 2].map((part) => () => scene.drawPart(part, 3))];
}

window.loops = {
  timestamp: (scene) => eachFrame((dt) => playFrame(scene, dt)),
  fixed50: (scene) => fixedSteps(scene, 1 / 50),
  fixed120: (scene) => fixedSteps(scene, 1 / 120),
  meanOf10: (scene) => meanOfLast(scene, 10),
  meanOf60: (scene) => meanOfLast(scene, 60),

  date(scene) {
    const elapsed = stopwatch(() => Date.now());
    eachFrame(() => playFrame(scene, elapsed()));
  },

  interval(scene) {
    setInterval(() => scene.update(0.016), 16);
    eachFrame(() => {
      scene.countFrame();
      scene.draw();
    });
  },

  timeout(scene) {
    const elapsed = stopwatch();
    (function tick() {
      scene.update(elapsed());
      scene.draw();
      setTimeout(tick, 10);
    })();
    eachFrame(() => scene.countFrame());
  },

  timeoutThenFrame(scene) {
    const elapsed = stopwatch();
    (function tick() {
      playFrame(scene, elapsed());
      setTimeout(() => requestAnimationFrame(tick), 0);
    })();
  },

  postTask(scene) {
    (function tick() {
      scene.update(0.01);
      window.scheduler.postTask(tick, { delay: 10 });
    })();
    eachFrame(() => {
      scene.countFrame();
      scene.draw();
    });
  },

  async awaited(scene) {
    const elapsed = stopwatch();
    for (;;) {
      await new Promise(requestAnimationFrame);
      playFrame(scene, elapsed());
    }
  },

  /** It draws in a later task, as a UI library does. */
  message(scene) {
    const channel = new MessageChannel();
    channel.port1.onmessage = () => scene.draw();
    eachFrame((dt) => {
      scene.update(Math.min(dt, 0.1));
      scene.countFrame();
      channel.port2.postMessage(null);
    });
  },

  bound(scene) {
    class Job {
      constructor(work) {
        this.work = work;
        this.run = this.run.bind(this);
        requestAnimationFrame(this.run);
      }

      run() {
        this.work();
        requestAnimationFrame(this.run);
      }
    }
    jobsOf(scene).forEach((work) => new Job(work));
  },

  closures(scene) {
    const repeat = (work) => requestAnimationFrame(() => {
      repeat(work);
      work();
    });
    jobsOf(scene).forEach(repeat);
  },
};
