// Shows a student's loop on a slow and a fast display, side by side.

import { button, make, setText } from "./dom.js";
import { startPreview } from "./workers.js";

// The homework's own page has a canvas of this size.
const CANVAS_SIZE = { width: "800", height: "400" };
// The largest backlog of time to play. A device that cannot keep up plays in slow motion instead.
const MOST_OWED_MS = 100;
// This draws the game once, until the student's loop runs.
const STILL = "game.render(1);";

/**
 * @param {Assignment} assignment
 * @param {(why: string) => void} onFailure
 */
export function makePreviews({ rates, stallMs }, onFailure) {
  const places = rates.map(() => make("div", { class: "screen" }));
  const clocks = rates.map(() => make("span"));
  /** @type {ReturnType<typeof startPreview>[]} */
  let previews = [];
  let request = 0;
  /** @type {number | undefined} */
  let lastTime;
  /** The time that has not been played yet. */
  let owed = { elapsedMs: 0, stallMs: 0 };

  /** @param {number} time */
  function frame(time) {
    request = requestAnimationFrame(frame);
    owed.elapsedMs = Math.min(owed.elapsedMs + time - (lastTime ?? time), MOST_OWED_MS);
    lastTime = time;
    // Advance both previews together. Otherwise, on a slow device, the game would seem slower on the fast display.
    if (!previews.some((preview) => preview.isBusy())) {
      previews.forEach((preview) => preview.advance(owed));
      owed = { elapsedMs: 0, stallMs: 0 };
    }
  }

  /** @param {boolean} plays */
  function setPlaying(plays) {
    cancelAnimationFrame(request);
    lastTime = undefined;
    request = plays ? requestAnimationFrame(frame) : 0;
    setText(pause, plays || pause.disabled ? "Pause" : "Play");
    stall.disabled = !plays;
  }

  function addStall() {
    owed.stallMs = stallMs;
  }

  const pause = button("", () => setPlaying(request === 0));
  const stall = button("", addStall, `Make a ${stallMs / 1000} s stall`);

  function stop() {
    pause.disabled = true;
    setPlaying(false);
    previews.forEach((preview) => preview.stop());
  }

  /** @param {string} loop */
  function load(loop) {
    stop();
    const fail = (/** @type {string} */ why) => {
      pause.disabled = true;
      setPlaying(false);
      onFailure(why);
    };
    previews = rates.map((rate, i) => {
      const canvas = make("canvas", { ...CANVAS_SIZE, role: "img", "aria-label": `The game at ${rate} Hz` });
      places[i].replaceChildren(canvas);
      return startPreview(loop, rate, canvas, (texts) => setText(clocks[i], texts.join(",\n")), fail);
    });
  }

  /** @param {string} loop */
  function run(loop) {
    load(loop);
    pause.disabled = false;
    setPlaying(true);
  }

  load(STILL);
  const figures = rates.map((rate, i) => make("figure", {}, make("figcaption", {}, make("b", {}, `${rate} Hz display`), clocks[i]), places[i]));
  const element = make("div", { class: "previews" }, ...figures);
  return { element, buttons: [pause, stall], run, stop };
}
