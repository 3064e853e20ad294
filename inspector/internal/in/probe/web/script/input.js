// Records key and mouse input in a live page's frames, so that "loopscope check" can play it again. Also hides a
// loss of focus from the page.

// A paused page sends no frames, so its input piles up. This bounds it.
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
 * Makes a visible page believe that it keeps the focus. Many games pause on blur, and clicking the inspector causes
 * a blur. Held keys get a synthetic keyup, because the real keyup will go to another window.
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

/**
 * Records starting conditions that a check cannot reproduce: arriving from another page of the site, and data in
 * localStorage. Call it before the page's own scripts run.
 */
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
    // Storage is forbidden for this page, so there is nothing to record.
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
    // Record the load, because an input script's times count from it. Record the size too, because click positions
    // depend on it.
    listen("load", (event) => {
      if (event.target === document) {
        noteInput("page_width", win.innerWidth);
        noteInput("page_height", win.innerHeight);
        noteInput("page_loaded", 1);
      }
    });
  }
}
