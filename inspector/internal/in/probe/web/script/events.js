// Records the DOM events that a live page gets, and dispatches them again in a replay. Real input through DevTools
// takes a frame for each mouse move, so a replay would be no faster than the original play.

/**
 * A path locates an event's target, starting from the top document. Each step is a child's index, "#" and an ID,
 * "shadow", "frame" or "window".
 * @typedef {(number | string)[]} Path
 */

/**
 * @typedef {object} NotedEvent
 * @property {string} type
 * @property {string} className
 * @property {Record<string, any>} fields
 * @property {number} timeStamp
 * @property {Path} target
 * @property {Path} [related]
 * @property {Path} [focused]
 * @property {Path} [locked] The pointer is locked to this element after the event.
 * @property {boolean} [hidden] The page is hidden after the event.
 * @property {Record<string, any>} [state] Properties that the browser set on the target before the event, such as a
 *   field's value.
 * @property {Record<string, Record<string, any>[]>} [touches]
 */

const NOTED_EVENTS = [
  "keydown", "keyup", "keypress", "click", "dblclick", "auxclick", "contextmenu", "wheel", "pointercancel",
  ...["down", "up", "move", "over", "out", "enter", "leave"].flatMap((what) => ["mouse" + what, "pointer" + what]),
  "touchstart", "touchmove", "touchend", "touchcancel", "input", "change", "submit", "scroll", "resize",
  "focus", "blur", "visibilitychange", "pointerlockchange", "animationstart", "animationiteration", "animationend", "transitionend",
];
const PLACE_FIELDS = ["clientX", "clientY", "screenX", "screenY"];
const EVENT_FIELDS = [
  ...PLACE_FIELDS, "bubbles", "cancelable", "composed", "detail", "altKey", "ctrlKey", "metaKey", "shiftKey",
  "key", "code", "keyCode", "charCode", "which", "location", "repeat", "data", "inputType",
  "button", "buttons", "movementX", "movementY", "pointerId", "pointerType", "isPrimary", "pressure", "width", "height",
  "deltaX", "deltaY", "deltaMode", "wheelDeltaX", "wheelDeltaY", "animationName", "propertyName", "elapsedTime",
];
const TOUCH_FIELDS = [...PLACE_FIELDS, "identifier", "pageX", "pageY"];
/** @type {Record<string, string[]>} */
const STATE_AFTER = { input: ["value", "checked"], change: ["value", "checked"], scroll: ["scrollLeft", "scrollTop"] };
/** @type {Record<string, string>} */
const RELEASES = { keydown: "keyup", mousedown: "mouseup", pointerdown: "pointerup" };
/**
 * @type {Record<string, string>} The legacy names of some events. A browser calls a legacy listener only for
 *   trusted events, so a replay must use the legacy name itself.
 */
const OLD_NAMES = {
  animationstart: "webkitAnimationStart", animationiteration: "webkitAnimationIteration", animationend: "webkitAnimationEnd",
  transitionend: "webkitTransitionEnd", wheel: "mousewheel",
};

const events = {
  /** @type {Set<string>} The event types that the page listens for. */
  listenedFor: new Set(),
  /** @type {WeakSet<Event>} Events that we dispatch on the player's behalf. They are recorded like real events. */
  forPlayer: new WeakSet(),
  /** @type {Map<string, NotedEvent>} Keys and buttons that the replay has pressed and not yet released. */
  held: new Map(),
  /**
   * @type {Element | null} The element that we report as pointerLockElement after a replay. Only a real click can
   *   really lock the pointer.
   */
  locked: null,
  isHidden: false,

  /**
   * @param {Global} win
   * @param {any} event
   */
  hear(win, event) {
    const isFocusChange = event.type === "focus" || event.type === "blur";
    if (!(event.isTrusted || events.forPlayer.has(event)) || (isFocusChange && event.target !== win)) {
      return;
    }
    if (replay.isActive && event.type !== "resize") {
      event.stopImmediatePropagation();
      if (!isPassive(event.type)) {
        event.preventDefault();
      }
    } else if (journal.isNoting() && (event.type !== "blur" || win.document.hidden)) {
      // A blur is recorded only if the page is hidden. keepFocus hides any other blur from the page.
      journal.begin({ kind: "event", event: describeEvent(win, event) });
    }
    if (event.type === "pointerlockchange" && !replay.isActive) {
      events.locked = null;
    }
  },

  /**
   * @param {NotedEvent} noted
   * @param {boolean} isForPlayer
   */
  send(noted, isForPlayer) {
    const target = follow(noted.target) ?? document.body;
    const win = target.ownerDocument?.defaultView ?? target.defaultView ?? target;
    if (!win[noted.className]) {
      return;
    }
    events.restoreState(noted, target);
    const touches = Object.entries(noted.touches ?? {}).map(([list, all]) => [list, all.map((touch) => new win.Touch({ ...touch, target }))]);
    const relatedTarget = noted.related && follow(noted.related);
    const wantsOldName = events.listenedFor.has(OLD_NAMES[noted.type]) && !events.listenedFor.has(noted.type);
    const event = new win[noted.className](wantsOldName ? OLD_NAMES[noted.type] : noted.type, { ...noted.fields, ...Object.fromEntries(touches), relatedTarget, view: win });
    Object.defineProperty(event, "timeStamp", { value: noted.timeStamp });
    if (isForPlayer) {
      events.forPlayer.add(event);
    }
    const control = noted.fields.code ?? noted.fields.button ?? 0;
    events.held.delete(`${noted.type} ${control}`);
    if (noted.type in RELEASES) {
      events.held.set(`${RELEASES[noted.type]} ${control}`, noted);
    }
    target.dispatchEvent(event);
  },

  /**
   * Restores what the browser had changed before it sent the event: focus, field values, pointer lock and
   * visibility.
   * @param {NotedEvent} noted
   * @param {any} target
   */
  restoreState(noted, target) {
    const focused = noted.focused && follow(noted.focused);
    if (focused && focused !== focused.ownerDocument.activeElement) {
      focused.ownerDocument.activeElement?.blur();
      focused.focus({ preventScroll: true });
    }
    const element = target.scrollingElement ?? target;
    for (const [name, value] of Object.entries(noted.state ?? {})) {
      // Use the prototype's setter. A framework may put its own setter on a field, to tell its own changes from the
      // user's.
      Reflect.set(Object.getPrototypeOf(element), name, value, element);
    }
    if (noted.type === "pointerlockchange") {
      events.locked = (noted.locked && follow(noted.locked)) ?? null;
    }
    events.isHidden = noted.hidden ?? events.isHidden;
  },

  /** Releases the keys and buttons that the player held at the frame that the page went back to. */
  releaseHeldInput() {
    for (const press of [...events.held.values()]) {
      const release = { ...press, type: RELEASES[press.type], timeStamp: clock.peek(), fields: { ...press.fields, repeat: false, buttons: 0 } };
      if (press.type !== "mousedown") {
        noteInput(press.fields.code ?? `mouse_${press.fields.button ?? 0}`, 0);
      }
      events.send(release, true);
    }
    if (events.locked) {
      events.send({ type: "pointerlockchange", className: "Event", fields: { bubbles: true }, timeStamp: clock.peek(), target: [] }, true);
    }
  },
};

/**
 * @param {string} type
 * @returns {boolean} Whether our listener must be passive. A listener that can cancel these events slows scrolling.
 */
function isPassive(type) {
  return type === "wheel" || type.startsWith("touch");
}

/**
 * @param {any} source
 * @param {string[]} names
 * @returns {Record<string, any>} The named fields, except those that are 0, false or empty.
 */
function fieldsOf(source, names) {
  return Object.fromEntries(names.map((name) => [name, source[name]]).filter(([, value]) => value));
}

/**
 * @param {Global} win
 * @param {any} event
 * @returns {NotedEvent}
 */
function describeEvent(win, event) {
  const target = event.composedPath()[0];
  /** @type {NotedEvent} */
  const noted = { type: event.type, className: event.constructor.name, fields: fieldsOf(event, EVENT_FIELDS), timeStamp: event.timeStamp, target: pathOf(target) };
  if (event.relatedTarget) {
    noted.related = pathOf(event.relatedTarget);
  }
  if (/^key|^click/.test(event.type) && win.document.activeElement) {
    noted.focused = pathOf(win.document.activeElement);
  }
  if (event.type === "pointerlockchange" && win.document.pointerLockElement) {
    noted.locked = pathOf(win.document.pointerLockElement);
  }
  if (event.type === "visibilitychange") {
    noted.hidden = win.document.hidden;
  }
  if (event.type in STATE_AFTER && target.type !== "file") {
    const element = target.scrollingElement ?? target;
    noted.state = Object.fromEntries(STATE_AFTER[event.type].filter((name) => name in element).map((name) => [name, element[name]]));
  }
  if (event.touches) {
    const lists = ["touches", "targetTouches", "changedTouches"];
    noted.touches = Object.fromEntries(lists.map((list) => [list, Array.from(event[list], (touch) => ({ identifier: 0, ...fieldsOf(touch, TOUCH_FIELDS) }))]));
  }
  return noted;
}

/**
 * @param {any} target
 * @returns {Path}
 */
function pathOf(target) {
  if (target.window === target) {
    return [...pathOf(target.document), "window"];
  }
  if (target.nodeType === Node.DOCUMENT_NODE) {
    const frame = target.defaultView?.frameElement;
    return frame ? [...pathOf(frame), "frame"] : [];
  }
  if (target.nodeType === Node.DOCUMENT_FRAGMENT_NODE && target.host) {
    return [...pathOf(target.host), "shadow"];
  }
  if (typeof target.id === "string" && target.ownerDocument.getElementById(target.id) === target) {
    return [...pathOf(target.ownerDocument), "#" + target.id];
  }
  return target.parentNode ? [...pathOf(target.parentNode), Array.prototype.indexOf.call(target.parentNode.children, target)] : [];
}

/**
 * @param {Path} path
 * @returns {any} The node at the path, or null or undefined if there is none.
 */
function follow(path) {
  /** @type {Record<string, string>} */
  const properties = { window: "defaultView", frame: "contentDocument", shadow: "shadowRoot" };
  /** @type {any} */
  let node = document;
  for (const step of path) {
    if (typeof step === "number") {
      node = node?.children[step];
    } else {
      node = step.startsWith("#") ? node?.getElementById(step.slice(1)) : node?.[properties[step]];
    }
  }
  return node;
}

/** @param {Global} win */
function installEvents(win) {
  for (const type of NOTED_EVENTS) {
    win.addEventListener(type, (event) => events.hear(win, event), { capture: true, passive: isPassive(type) });
  }
  observeMethod(win.EventTarget.prototype, "addEventListener", (args) => events.listenedFor.add(args[0]));
  replaceAccessor(win.Document.prototype, "pointerLockElement", "get", (original) => function () {
    return events.locked ?? original.call(this);
  });
  replaceAccessor(win.Document.prototype, "hidden", "get", (original) => function () {
    return replay.isActive ? events.isHidden : original.call(this);
  });
  replaceAccessor(win.Document.prototype, "visibilityState", "get", () => function () {
    return this.hidden ? "hidden" : "visible";
  });
  // Skip these calls in a replay, because the browser allows them only after a real click. The journal has the
  // events that they caused.
  for (const name of ["requestPointerLock", "requestFullscreen", "setPointerCapture", "releasePointerCapture"]) {
    replaceMethod(win.Element.prototype, name, (original) => function (...args) {
      return replay.isActive ? win.Promise.resolve() : original.apply(this, args);
    });
  }
}
