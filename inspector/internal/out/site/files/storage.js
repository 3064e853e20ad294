// Keeps a student's work in their own browser. Nothing is sent anywhere.

import { call } from "./engine.js";

/** Two courses on one server each have their own. */
const PREFIX = `loopscope ${new URL("..", import.meta.url).pathname} `;

/** @type {Map<string, string>} A browser may refuse to store anything. The work then lasts while the tab is open. */
const unsaved = new Map();

/** @param {string} text */
function warn(text) {
  const notice = /** @type {HTMLElement} */ (document.getElementById("storage"));
  notice.textContent = text;
  notice.hidden = false;
}

/** @param {"theme" | "progress" | "loop"} name */
export function load(name) {
  try {
    return unsaved.get(name) ?? localStorage.getItem(PREFIX + name);
  } catch {
    return null;
  }
}

/**
 * @param {"theme" | "progress" | "loop"} name
 * @param {string} text
 */
export function save(name, text) {
  try {
    localStorage.setItem(PREFIX + name, text);
    unsaved.delete(name);
  } catch {
    unsaved.set(name, text);
    warn("This browser does not let the site save. Download your homework and your summary before you close the tab.");
  }
}

/**
 * @param {(loop: string) => void} hear It hears each edit that is made in another tab.
 * @returns {() => void} This ends the watch.
 */
export function watchLoop(hear) {
  const listener = (/** @type {StorageEvent} */ { key, newValue }) => key === `${PREFIX}loop` && newValue !== null && hear(newValue);
  addEventListener("storage", listener);
  return () => removeEventListener("storage", listener);
}

/** Merges the stored progress, which another tab may have added to, with ours. What cannot be read is left as it is. */
export function syncProgress() {
  const stored = load("progress");
  try {
    if (stored !== null) {
      call("addProgress", stored);
    }
  } catch {
    warn("The progress that this browser has saved cannot be read, so no more is saved. To start again, clear it at the end of the list of lessons.");
    return;
  }
  save("progress", call("progress", null));
}

export function clearProgress() {
  try {
    localStorage.removeItem(PREFIX + "progress");
  } finally {
    location.reload();
  }
}

// Another tab has cleared the progress, and this one would save its own copy again.
addEventListener("storage", ({ key, newValue }) => key === `${PREFIX}progress` && newValue === null && location.reload());
