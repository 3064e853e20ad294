// Starts the site, and shows what its address names.

import { showContents } from "./contents.js";
import { make } from "./dom.js";
import { call, startEngine } from "./engine.js";
import { showHomework } from "./homework.js";
import { showPage } from "./page.js";
import { load, save, syncProgress } from "./storage.js";

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const prefersStills = matchMedia("(prefers-reduced-motion: reduce)");

/** @type {Shown | undefined} */
let shown;

function isDark() {
  return (document.documentElement.dataset.theme || (prefersDark.matches ? "dark" : "light")) === "dark";
}

function applyLooks() {
  call("setLooks", { isDark: isDark(), prefersStills: prefersStills.matches });
  shown?.wake?.();
}

function switchTheme() {
  const theme = isDark() ? "light" : "dark";
  document.documentElement.dataset.theme = theme;
  save("theme", theme);
  applyLooks();
}

/**
 * @param {string} address
 * @returns {Shown}
 */
function screenAt(address) {
  if (address === "") {
    return showContents("");
  }
  if (address === "homework") {
    return showHomework();
  }
  try {
    call("open", address);
  } catch (error) {
    return showContents(`That link leads nowhere: ${/** @type {Error} */ (error).message}.`);
  }
  return showPage();
}

function follow() {
  shown?.leave?.();
  shown = screenAt(location.hash.slice(1));
  main.replaceChildren(shown.element);
  for (const link of document.querySelectorAll(".bar nav a")) {
    link.ariaCurrent = link.getAttribute("href") === (location.hash.split("?")[0] || "#") ? "page" : null;
  }
  scrollTo(0, 0);
  // Focus the heading, so that a screen reader and the Tab key start at the new page.
  main.querySelector("h1")?.focus({ preventScroll: true });
}

document.documentElement.dataset.theme = load("theme") ?? "";
try {
  await startEngine(document.getElementById("lessons")?.textContent ?? "[]");
  applyLooks();
  syncProgress();
  prefersDark.addEventListener("change", applyLooks);
  prefersStills.addEventListener("change", applyLooks);
  document.getElementById("theme")?.addEventListener("click", switchTheme);
  addEventListener("hashchange", follow);
  follow();
} catch (error) {
  main.replaceChildren(make("div", { class: "column" },
    make("h1", {}, "The course did not load"),
    make("p", { class: "lead" }, "Load the page again. If that does not help, try a newer browser."),
    make("p", { class: "small" }, String(error))));
  throw error;
}
