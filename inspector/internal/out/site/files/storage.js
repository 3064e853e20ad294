// Keeps a student's work in their own browser. Nothing is sent anywhere.

import { call } from "./engine.js";

/** The keys include the site's path, so that two courses on one server do not share storage. */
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
 * @param {(loop: string) => void} hear Called with the new text when another tab edits the loop.
 * @returns {() => void} A function that stops watching.
 */
export function watchLoop(hear) {
  const listener = (/** @type {StorageEvent} */ { key, newValue }) => key === `${PREFIX}loop` && newValue !== null && hear(newValue);
  addEventListener("storage", listener);
  return () => removeEventListener("storage", listener);
}

/**
 * Merges our progress with the stored progress, which another tab may have changed. Stored data that cannot be read
 * is left unchanged.
 */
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

// Reload when another tab clears the progress. Otherwise this tab would save its own copy again.
addEventListener("storage", ({ key, newValue }) => key === `${PREFIX}progress` && newValue === null && location.reload());
