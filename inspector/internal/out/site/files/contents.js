// The first page: every lesson, with the student's progress.

import { button, download, make } from "./dom.js";
import { call } from "./engine.js";
import { clearProgress, syncProgress } from "./storage.js";

/**
 * @param {Entry} entry
 * @param {number} index
 */
function lessonRow(entry, index) {
  // The list has a number of its own for each lesson.
  const title = entry.isOwn ? entry.title : entry.title.replace(/^Lesson \d+: /, "");
  return make("li", {}, make("a", { href: `#${entry.address}`, class: entry.isDone ? "done" : "" },
    make("span", { class: "number" }, String(index + 1)),
    make("span", { class: "about" }, make("b", {}, title), make("span", {}, entry.description)),
    make("span", { class: "state" }, entry.state)));
}

/**
 * @param {string} heading
 * @param {Entry[]} entries
 */
function lessonList(heading, entries) {
  return entries.length === 0 ? "" : make("section", {}, make("h2", {}, heading), make("ol", { class: "lessons" }, ...entries.map(lessonRow)));
}

/** @param {Link & { description: string }} entry */
function tile(entry) {
  return make("a", { href: `#${entry.address}` }, make("b", {}, entry.title), make("span", {}, entry.description));
}

/**
 * @param {string} notice
 * @returns {Shown}
 */
export function showContents(notice) {
  syncProgress();
  const entries = call("contents", null);
  const course = entries.filter((entry) => entry.isInCourse);
  const done = course.filter((entry) => entry.isDone).length;
  const next = course.find((entry) => !entry.isDone) ?? { title: "The homework", address: "homework" };
  const hasBegun = course.some((entry) => entry.state !== "");
  const homework = { title: "Homework", address: "homework", description: "Build the loop yourself, in four stages. It is marked as you work." };
  const askToClear = () => confirm("Clear your progress in every lesson? Your homework stays.") && clearProgress();
  document.title = "The game loop";
  const element = make("div", { class: "column" },
    notice && make("p", { class: "notice", role: "alert" }, notice),
    make("h1", { tabindex: "-1" }, "The game loop"),
    make("p", { class: "lead" }, "Why does a game run too fast on one screen, and stutter on another? In each lesson you predict what a loop will do, watch it run, and then mend it."),
    make("p", { class: "row" },
      make("a", { class: "button primary", href: `#${next.address}` }, `${hasBegun ? "Go on" : "Start"} with ${next.title}`),
      hasBegun ? make("span", { class: "small" }, `${done} of ${course.length} lessons are done.`) : ""),
    lessonList("From your teacher", course.filter((entry) => entry.isOwn)),
    lessonList("Lessons", course.filter((entry) => !entry.isOwn)),
    make("div", { class: "tiles" }, ...[homework, ...entries.filter((entry) => !entry.isInCourse)].map(tile)),
    make("footer", {},
      make("p", { class: "row" },
        button("", () => download("lessons.txt", call("summary", null)), "Download a summary to hand in"),
        button("link", askToClear, "Clear my progress")),
      make("p", { class: "small" }, "Your progress stays in this browser. Every display here is modelled, so the figures are the same on any machine. Made with loopscope.")));
  return { element };
}
