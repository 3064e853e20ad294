// Records what a loop asks of the game. It runs between game.js and loop.js, and only while a submission is marked.
// The probe reads the numbers in an element's style, so the readings go there, in the order that readings.go expects.

/* global game */
(() => {
  // Catching up on the whole stall takes under 1,500 updates, even with the shortest step. A frame with far more
  // updates is an endless loop.
  const MOST_UPDATES_AT_ONCE = 50000;

  // Rounding can put a correct alpha a little outside 0 to 1.
  const ALPHA_SLACK = 0.01;

  const element = document.createElement("div");
  element.id = "loopscope-readings";
  element.hidden = true;
  document.body.append(element);

  let gameTime = 0;
  let lastStep = 0;
  let shownTime = 0;
  let updates = 0;
  let renders = 0;
  let shortestStep = Infinity;
  let longestStep = 0;
  let badSteps = 0;
  let badAlphas = 0;
  let updatesAtOnce = 0;
  let isPublishDue = false;

  function publish() {
    isPublishDue = false;
    updatesAtOnce = 0;
    const readings = [gameTime, shownTime, updates, renders, Math.min(shortestStep, longestStep), longestStep, badSteps, badAlphas];
    element.setAttribute("style", `--readings: ${readings.join(" ")}`);
  }

  function publishSoon() {
    if (!isPublishDue) {
      isPublishDue = true;
      queueMicrotask(publish);
    }
  }

  const { update, render } = game;

  game.update = (dt) => {
    publishSoon();
    updates++;
    updatesAtOnce++;
    if (updatesAtOnce > MOST_UPDATES_AT_ONCE) {
      const error = new Error("one frame calls game.update without end; does each update take its step out of the accumulator?");
      error.stack = ""; // The stack would name recorder.js, which the student does not have.
      throw error;
    }
    if (Number.isFinite(dt)) {
      gameTime += dt;
      lastStep = dt;
      shortestStep = Math.min(shortestStep, dt);
      longestStep = Math.max(longestStep, dt);
    } else {
      badSteps++;
    }
    update(dt);
  };

  game.render = (alpha = 1) => {
    publishSoon();
    renders++;
    if (Number.isFinite(alpha)) {
      shownTime = gameTime - (1 - alpha) * lastStep;
    }
    const isInRange = alpha >= -ALPHA_SLACK && alpha <= 1 + ALPHA_SLACK;
    if (!Number.isFinite(alpha) || !isInRange) {
      badAlphas++;
    }
    render(alpha);
  };

  Object.freeze(game);
  publish();
})();
