// A page's question, its task, and its navigation links.

import { button, make, setChildren, setHtml, setRemark, setText } from "./dom.js";

/**
 * @param {Send} send
 * @param {HTMLElement} stage
 */
export function makeQuestion(send, stage) {
  /** @type {Question | null} */
  let question = null;
  /** @param {number} choice It counts from 1. 0 skips the prediction. */
  const predict = (choice) => {
    if (question?.isAsking) {
      send({ do: "predict", number: choice });
      stage.scrollIntoView({ block: "nearest" });
    } else if (choice === 0) {
      send({ do: "answer" });
    }
  };
  const text = make("div", { class: "prose", id: "question" });
  const choices = make("div", { class: "choices", role: "group", "aria-labelledby": "question" });
  const skip = button("link", () => predict(0));
  const asking = make("section", { class: "question" }, make("h2", {}, "Predict"), text, choices, skip);
  const reply = make("div", { class: "remark" });
  const because = make("div", { class: "prose" });
  const answer = make("section", { class: "answer", "aria-live": "polite" }, reply, because);

  /** @param {Question | null} next */
  function show(next) {
    question = next;
    asking.hidden = !next;
    answer.hidden = !next || next.isAsking;
    if (!next) {
      return;
    }
    setHtml(text, next.text);
    if (choices.children.length === 0) {
      choices.append(...next.choices.map((choice, i) => button("choice", () => predict(i + 1), setHtml(make("span"), choice))));
    }
    [...choices.children].forEach((choice, i) => {
      // Use ariaDisabled, because a really disabled button would lose the focus.
      choice.ariaDisabled = String(!next.isAsking);
      choice.ariaPressed = String(next.chosen === i + 1);
      choice.classList.toggle("right", next.answer === i + 1);
      choice.classList.toggle("wrong", next.answer > 0 && next.chosen === i + 1 && next.answer !== i + 1);
    });
    setText(skip, next.isAsking ? "Run it with no prediction" : "Show the answer now");
    skip.hidden = !next.isAsking && !next.isWatching;
    setRemark(reply, next.reply);
    setHtml(because, next.because);
  }
  return { asking, answer, show };
}

/** @param {Send} send */
export function makeTask(send) {
  const text = make("p", { class: "prose" });
  const heading = make("section", { class: "task" }, make("h2", {}, "Task"), text);
  const remark = make("div", { class: "remark", "aria-live": "polite" });
  const hintText = make("div");
  const hint = make("details", {}, make("summary", {}, "A hint"), hintText);
  const solve = button("link", () => send({ do: "solve" }), "Show the solution. Your summary will say so.");
  const feedback = make("section", { class: "feedback" }, remark, hint, solve);

  /** @param {Task | null} task */
  function show(task) {
    heading.hidden = !task;
    feedback.hidden = !task;
    if (!task) {
      return;
    }
    const isDone = task.feedback.tone === "good";
    setHtml(text, task.text);
    setRemark(remark, task.feedback);
    setHtml(hintText, task.hint);
    hint.hidden = isDone || task.hint === "";
    solve.hidden = isDone || !task.canSolve;
  }
  return { heading, feedback, show };
}

/**
 * @param {HTMLAnchorElement} anchor
 * @param {Link | null} link
 */
function setLink(anchor, link) {
  anchor.hidden = !link;
  anchor.href = `#${link?.address ?? ""}`;
  setText(/** @type {Element} */ (anchor.lastElementChild), link?.title ?? "");
}

export function makeWays() {
  const pages = make("nav", { class: "pages", "aria-label": "The pages of this lesson" });
  const ending = make("div", { class: "remark ending" });
  const before = make("a", { class: "button", rel: "prev" }, make("small", {}, "Back"), make("span"));
  const next = make("a", { class: "button", rel: "next" }, make("small", {}, "Next"), make("span"));
  const sandbox = make("a", {}, "Open this in the sandbox");
  let address = "";
  const copy = button("link", async () => {
    const link = new URL(`#${address}`, location.href).href;
    try {
      await navigator.clipboard.writeText(link);
      setText(copy, "Copied, with these settings");
    } catch {
      prompt("Copy this link", link); // A page that does not come over HTTPS has no clipboard.
    }
  });
  const element = make("footer", {}, ending, make("nav", { class: "turns", "aria-label": "Back and next" }, before, next), make("p", { class: "row small" }, copy, sandbox));

  /** @param {View} view */
  function show(view) {
    const { ways, question, task } = view;
    if (address !== view.address) {
      address = view.address;
      setText(copy, "Copy a link to this");
    }
    setChildren(pages, ways.pages.map((page, i) => {
      const link = pages.children[i] ?? make("a", { href: `#${page.address}`, title: page.title }, String(i + 1));
      link.ariaLabel = `Page ${i + 1}: ${page.title}${page.isDone ? ", done" : ""}`;
      link.ariaCurrent = page.isHere ? "page" : null;
      link.classList.toggle("done", page.isDone);
      return link;
    }));
    setRemark(ending, ways.ending);
    setLink(before, ways.before);
    setLink(next, ways.next);
    const isBusy = question?.isAsking || question?.isWatching || task && task.feedback.tone !== "good";
    next.classList.toggle("primary", !isBusy);
    sandbox.hidden = ways.sandbox === "";
    sandbox.href = `#${ways.sandbox}`;
  }
  return { pages, element, show };
}
