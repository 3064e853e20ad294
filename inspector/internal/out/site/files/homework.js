// The homework's page: the stages, the student's loop.js, and its marks.

import { button, download, make, setText } from "./dom.js";
import { makeEditor } from "./editor.js";
import { call, mark } from "./engine.js";
import { makePreviews } from "./previews.js";
import { load, save, watchLoop } from "./storage.js";
import { NOT_LOADED, playPlan } from "./workers.js";

/** @param {Assignment["instructions"][number]} instruction */
function makeStageRow({ title, text }) {
  const state = make("span", { class: "state" });
  const element = make("li", {}, make("div", { class: "heading" }, make("h2", {}, title), state), make("p", {}, text));
  /**
   * @param {Marked["stages"][number]} stage
   * @param {string} words
   */
  function show(stage, words) {
    const unmet = stage.not_judged ? "waits" : "unmet";
    element.className = stage.met ? "met" : unmet;
    setText(state, words);
  }
  return { element, show };
}

/** @param {Marked} marked */
function describeMarks({ score, stages, ideas }) {
  const problems = stages.flatMap((stage, i) => (stage.met || stage.not_judged ? [] : [make("p", {}, make("b", {}, `Stage ${i + 1}: `), stage.why ?? "")]));
  return [
    make("p", {}, make("b", {}, `${score}.`), problems.length === 0 ? " Download loop.js, and hand it in." : ""),
    ...problems,
    problems.length > 0 && ideas !== "" ? make("p", { class: "small" }, ideas) : "",
  ];
}

/** @returns {Shown} */
export function showHomework() {
  const assignment = call("homework", null);
  const rows = assignment.instructions.map(makeStageRow);
  const stages = make("ol", { class: "stages" }, ...rows.map((row) => row.element));
  const result = make("div", { class: "remark", role: "status" });
  let attempt = 0;

  /**
   * @param {Remark["tone"]} tone
   * @param {(Node | string)[]} parts
   */
  function say(tone, ...parts) {
    result.dataset.tone = tone;
    result.replaceChildren(...parts);
  }

  const previews = makePreviews(assignment, (why) => {
    // Do not repeat an error that the marks or the other preview have already shown.
    if (!result.textContent?.toLowerCase().includes(why.toLowerCase())) {
      result.append(make("p", {}, `The picture has stopped, as ${why}.`));
    }
  });

  // The text is saved at each key, so nothing that the loop does can lose it.
  const editor = makeEditor(load("loop") ?? assignment.starter, (text) => {
    save("loop", text);
    element.classList.add("edited");
  });

  // Follow edits made in other tabs. Otherwise this tab would save its older text over the newer text.
  const endWatch = watchLoop(editor.show);

  function labelledLoop() {
    const loop = editor.text();
    return loop.includes(assignment.label) ? loop : `${loop}\n// ${assignment.label}\n`;
  }

  async function runAndMark() {
    const loop = editor.text();
    attempt++;
    const mine = attempt;
    previews.stop();
    element.classList.remove("edited");
    say("neutral", make("p", {}, "Marking..."));
    let hasLoaded = true;
    const marked = await mark(async (plan) => {
      const played = mine === attempt ? await playPlan(loop, plan) : { failure: "a later loop is being marked" };
      hasLoaded &&= played.failure !== NOT_LOADED;
      return played;
    });
    if (mine !== attempt) {
      return;
    }
    if (!hasLoaded) {
      say("bad", make("p", {}, `It was not marked, as ${NOT_LOADED}. Check your connection, and try again.`));
      return;
    }
    marked.stages.forEach((stage, i) => rows[i].show(stage, marked.states[i]));
    say(marked.stages.every((stage) => stage.met) ? "good" : "bad", ...describeMarks(marked));
    previews.run(loop);
    result.scrollIntoView({ block: "nearest" });
  }

  const startAgain = () => confirm("Put the starter back in the place of your loop?") && editor.replace(assignment.starter);
  const element = make("article", { class: "page homework" },
    make("div", { class: "before-stage" },
      make("p", { class: "kicker" }, "Homework"),
      make("h1", { tabindex: "-1" }, "Fix the game loop"),
      make("p", { class: "prose" }, "This game looks right at 60 Hz, but its loop is wrong. Mend it one stage at a time. Your teacher's program gives the same marks as this page."),
      stages),
    make("section", { class: "stage", "aria-label": "Your loop" },
      previews.element,
      make("div", { class: "row" }, button("primary", runAndMark, "Run and mark"), ...previews.buttons,
        button("", () => download("loop.js", labelledLoop()), "Download loop.js")),
      result,
      make("p", { class: "small if-edited" }, "You have edited the loop since it was run."),
      make("div", { class: "heading" }, make("label", { for: "loop" }, "loop.js"), make("span", { class: "small" }, "Saved as you type. Ctrl+Enter runs it.")),
      editor.element,
      make("p", { class: "row small" }, button("link", startAgain, "Start again"))));
  editor.element.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      runAndMark();
    }
  });
  document.title = "Homework – The game loop";
  const leave = () => {
    attempt++;
    previews.stop();
    endWatch();
  };
  return { element, leave };
}
