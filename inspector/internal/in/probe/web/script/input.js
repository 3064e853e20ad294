// Notes the keys and the mouse in a live page's frames, so that "loopscope check"
// can play them again, and keeps the focus from leaving the page.

// A paused page has no frames to send its input with, so what it keeps is bounded.
const MOST_INPUTS_IN_SLICE = 256;

/**
 * @param {string} name
 * @param {number} value
 */
function noteInput(name, value) {
  if (timeline.current.events.length < MOST_INPUTS_IN_SLICE) {
    timeline.current.events.push({ kind: EVENT_INPUT, name, value });
  }
}

/**
 * @param {Global} win
 * @param {MouseEvent} event
 */
function notePointer(win, event) {
  const frame = win.frameElement?.getBoundingClientRect();
  noteInput("mouse_x", event.clientX + (frame?.left ?? 0));
  noteInput("mouse_y", event.clientY + (frame?.top ?? 0));
}

/**
 * @param {Global} win
 * @param {KeyboardEvent} press
 */
function releaseKey(win, press) {
  const { code, key, keyCode, which, location } = press;
  noteInput(code, 0);
  const release = new win.KeyboardEvent("keyup", { code, key, keyCode, which, location, bubbles: true });
  events.forPlayer.add(release);
  press.target?.dispatchEvent(release);
}

/**
 * Many games stop when they lose the focus, and a click on the inspector takes it.
 * So a page that is on view is told that it still has it. The keys that it holds
 * are let go for it, as their real release will go to another window.
 * @param {Global} win
 */
function keepFocus(win) {
  /** @type {Map<string, KeyboardEvent>} */
  const held = new Map();
  win.addEventListener("keydown", (event) => {
    if (event.isTrusted) {
      held.set(event.code, event);
    }
  }, { capture: true });
  win.addEventListener("keyup", (event) => held.delete(event.code), { capture: true });
  win.addEventListener("blur", (event) => {
    if (event.target !== win) {
      return;
    }
    if (!win.document.hidden) {
      event.stopImmediatePropagation();
      for (const press of [...held.values()]) {
        releaseKey(win, press);
      }
    }
    held.clear();
  }, { capture: true });
  replaceMethod(win.Document.prototype, "hasFocus", () => function () {
    return !this.hidden;
  });
}

/** Notes what a check's copy of the page would start without. Call it before the page's own scripts run. */
function noteBeginning() {
  const before = URL.parse?.(document.referrer);
  if (before?.origin === location.origin && before.pathname + before.search !== location.pathname + location.search) {
    noteInput("page_linked", 1);
  }
  try {
    if (localStorage.length > 0) {
      noteInput("page_stored_keys", localStorage.length);
    }
  } catch {
    // A page that may have no storage has nothing in it.
  }
}

/** @param {Global} win */
function installInput(win) {
  /**
   * @param {string} type
   * @param {(event: any) => void} note
   */
  const listen = (type, note) => win.addEventListener(type, (event) => {
    if (event.isTrusted) {
      note(event);
    }
  }, { capture: true, passive: true });

  listen("keydown", (event) => event.repeat || noteInput(event.code, 1));
  listen("keyup", (event) => noteInput(event.code, 0));
  listen("pointermove", (event) => control.paused || notePointer(win, event));
  for (const [type, value] of /** @type {const} */ ([["pointerdown", 1], ["pointerup", 0]])) {
    listen(type, (event) => {
      notePointer(win, event);
      noteInput("mouse_" + event.button, value);
    });
  }
  if (win === window) {
    noteBeginning();
    // A script's times count from here, and its clicks depend on the page's size.
    listen("load", (event) => {
      if (event.target === document) {
        noteInput("page_width", win.innerWidth);
        noteInput("page_height", win.innerHeight);
        noteInput("page_loaded", 1);
      }
    });
  }
}
