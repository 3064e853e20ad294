// A lesson's page, or the sandbox: it runs the frames, and hands each view to its parts.

import { makeControls } from "./controls.js";
import { make, setHtml, setText } from "./dom.js";
import { call } from "./engine.js";
import { makeStage } from "./stage.js";
import { syncProgress } from "./storage.js";
import { makeQuestion, makeTask, makeWays } from "./words.js";

// Safari refuses more than 100 changes of the address in 30 s, which a dragged slider would make.
const ADDRESS_DELAY_MS = 350;

/**
 * Returns the link that a key should follow, or null. It returns "forward" for PageDown while the page has more to
 * show.
 * @param {KeyboardEvent} event
 * @param {View} view
 * @returns {Link | "forward" | null}
 */
function wayOfKey(event, { ways, isLecture }) {
  const isInControl = event.target instanceof Element && event.target.closest("input, select, [role=slider], pre, .listing");
  if (isInControl || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) {
    return null;
  }
  if (isLecture && event.key === "PageDown") {
    return ways.clickTurnsPage ? ways.next : "forward";
  }
  if (event.key === "ArrowLeft" || isLecture && event.key === "PageUp") {
    return ways.before;
  }
  return event.key === "ArrowRight" ? ways.next : null;
}

/** @returns {Shown} */
export function showPage() {
  /** @type {View | undefined} */
  let view;
  /**
   * @type {number | undefined} The last frame's time. It is undefined after an idle period, so that idle time is
   *   not played.
   */
  let lastTime;
  let request = 0;
  let addressTimer = 0;
  let isStageOnScreen = true;
  let progressShown = "";
  // A focused control still sends events while its page is being removed. They must be ignored.
  let hasLeft = false;

  const wake = () => {
    request ||= requestAnimationFrame(frame);
  };
  /** @param {Command} command */
  const send = (command) => {
    if (!hasLeft) {
      call("obey", command);
      wake();
    }
  };

  const stage = makeStage(send, wake);
  const question = makeQuestion(send, stage.element);
  const controls = makeControls(send);
  const task = makeTask(send);
  const ways = makeWays();
  const lesson = make("p", { class: "kicker" });
  const title = make("h1", { tabindex: "-1" });
  const notice = make("p", { class: "notice", role: "alert" });
  const text = make("div", { class: "prose" });
  const element = make("article", { class: "page" },
    make("div", { class: "before-stage" }, make("div", { class: "place" }, lesson, ways.pages), title, notice, text, question.asking),
    stage.element,
    make("div", { class: "after-stage" }, question.answer, task.heading, controls.element, task.feedback, ways.element));

  // The feedback is below the controls, so that a slider does not move while it is dragged. It may be off screen
  // there, so scroll to it.
  controls.element.addEventListener("change", () => task.feedback.scrollIntoView({ block: "nearest" }));

  /** @param {View} next */
  function show(next) {
    if (view && view.address !== next.address) {
      clearTimeout(addressTimer);
      addressTimer = setTimeout(() => history.replaceState(null, "", `#${next.address}`), ADDRESS_DELAY_MS);
    }
    view = next;
    document.title = next.isSandbox ? next.lesson : `${next.title} – ${next.lesson}`;
    element.classList.toggle("sandbox", next.isSandbox);
    setText(lesson, next.lesson);
    setText(title, next.title);
    setText(notice, next.notice);
    setHtml(text, next.text);
    question.show(next.question);
    task.show(next.task);
    controls.show(next.controls);
    stage.show(next.stage, next.question?.isAsking ?? false);
    ways.show(next);
    const progress = JSON.stringify([next.ways.pages, next.question?.chosen, next.task?.feedback.tone]);
    if (progress !== progressShown) {
      progressShown = progress;
      syncProgress();
    }
  }

  /** @param {number} time */
  function frame(time) {
    request = 0;
    const changes = call("frame", isStageOnScreen ? time - (lastTime ?? time) : 0);
    if (changes.view) {
      show(changes.view);
    }
    stage.paint(changes.drawings);
    const isAtRest = changes.isAtRest || !isStageOnScreen && !changes.view && changes.drawings.length === 0;
    lastTime = isAtRest ? undefined : time;
    if (!isAtRest) {
      wake();
    }
  }

  /** @param {KeyboardEvent} event */
  function takeKey(event) {
    const way = view && wayOfKey(event, view);
    if (way === "forward") {
      send({ do: "forward" });
    } else if (way) {
      location.hash = way.address;
    } else {
      return;
    }
    event.preventDefault();
  }

  // Run the first frame now, so that the page has its text before it is shown.
  frame(0);
  lastTime = undefined;
  const watcher = new IntersectionObserver((entries) => {
    // On a phone, the sandbox splits up its stage and keeps the scene in view. So a sandbox always counts as on
    // screen.
    isStageOnScreen = entries.some((entry) => entry.isIntersecting) || Boolean(view?.isSandbox);
    wake();
  });
  watcher.observe(stage.element);
  addEventListener("keydown", takeKey);

  const leave = () => {
    hasLeft = true;
    cancelAnimationFrame(request);
    clearTimeout(addressTimer);
    removeEventListener("keydown", takeKey);
    watcher.disconnect();
    stage.leave();
  };
  return { element, wake, leave };
}
