// A text box for code, with line numbers. Tab moves the focus and does not indent, so that keyboard users can leave
// the box.

import { make, setText } from "./dom.js";

const LEAST_LINES = 16;

/**
 * @param {string} text
 * @param {(text: string) => void} onEdit
 */
export function makeEditor(text, onEdit) {
  const numbers = make("pre", { "aria-hidden": "true" });
  const box = make("textarea", { id: "loop", wrap: "off", spellcheck: "false", autocomplete: "off", autocapitalize: "off", autocorrect: "off" });

  function fit() {
    box.rows = Math.max(box.value.split("\n").length + 1, LEAST_LINES);
    setText(numbers, Array.from({ length: box.rows }, (_, i) => i + 1).join("\n"));
  }

  /**
   * Replaces the selection with a text. execCommand is the only way that lets Undo revert the change.
   * @param {string} typed
   */
  const type = (typed) => document.execCommand("insertText", false, typed);

  box.addEventListener("input", () => {
    fit();
    onEdit(box.value);
  });
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing) {
      return;
    }
    const line = box.value.slice(0, box.selectionStart).split("\n").at(-1) ?? "";
    const indent = line.slice(0, line.length - line.trimStart().length);
    event.preventDefault();
    type(`\n${indent}${line.trimEnd().endsWith("{") ? "  " : ""}`);
  });
  /** @param {string} next */
  function show(next) {
    box.value = next;
    fit();
  }
  show(text);

  /** @param {string} next */
  function replace(next) {
    box.focus();
    box.select();
    type(next);
  }
  return { element: make("div", { class: "editor" }, numbers, box), text: () => box.value, show, replace };
}
