// Finds what a player could click or type into: buttons, fields, and text drawn on a canvas. The Go side tries
// them, to get past a menu.

const BUTTONS = "button, a[href], [onclick], [role=button], input[type=button], input[type=submit], input[type=image]";
const FIELDS = "textarea, input:not([type]), input[type=text], input[type=search]";
const CLICK_EVENTS = ["click", "mousedown", "mouseup", "pointerdown", "pointerup"];
const KEY_EVENTS = ["keydown", "keyup", "keypress"];
const MOVE_EVENTS = ["mousemove", "pointermove"];
// These limits bound the time and memory of one search. A menu has far fewer elements.
const MOST_ELEMENTS_LOOKED_AT = 1500;
const MOST_OFFERS = 200;
// Longer text is prose, not a button's label.
const LONGEST_LABEL = 60;
// Canvas text is forgotten if it is not drawn for this many frames. Blinking text comes back sooner.
const FRAMES_OF_BLINK = 40;

/** @typedef {{ kind: string, label: string, where: string, first: number, last: number }} Target */

const offers = {
  /** @type {Map<string, Target>} */
  targets: new Map(),
  /** @type {Map<string, number>} */
  texts: new Map(),
  /**
   * @type {Map<string, { surface: Surface, sample: number, slot: number, where: string }>} The texts drawn on the
   *   page's canvases.
   */
  drawnTexts: new Map(),
  /** @type {WeakSet<EventTarget>} */
  clickable: new WeakSet(),
  /** @type {Set<string>} The page listens for events of these types. */
  heard: new Set(),
  hasHadInput: false,
  leaves: false,

  /** @param {number} slot */
  look(slot) {
    for (const [text, drawn] of offers.drawnTexts) {
      if (drawn.sample < drawn.surface.lastDrawn - FRAMES_OF_BLINK) {
        offers.drawnTexts.delete(text);
      } else {
        offers.add("text", text, drawn.where, slot);
      }
    }
    const elements = document.querySelectorAll("body *");
    for (let i = 0; i < Math.min(elements.length, MOST_ELEMENTS_LOOKED_AT); i++) {
      const element = /** @type {HTMLElement} */ (elements[i]);
      const kind = kindOfTarget(element);
      const where = kind && whereToClick(element);
      if (where) {
        offers.add(kind, labelOf(element), where, slot);
      }
    }
    for (const line of (document.body?.innerText ?? "").split("\n", MOST_OFFERS)) {
      offers.noteWords(line);
    }
  },

  /**
   * @param {string} kind
   * @param {string} label
   * @param {string} where
   * @param {number} slot
   */
  add(kind, label, where, slot) {
    // Canvas text that moves counts as one target, at its first position.
    const key = kind === "text" ? label : `${label} ${where}`;
    if (where && (offers.targets.size < MOST_OFFERS || offers.targets.has(key))) {
      entry(offers.targets, key, () => ({ kind, label, where, first: slot, last: slot })).last = slot + SLOTS_PER_OFFER_SEARCH - 1;
    }
  },

  /**
   * @param {string} text
   * @returns {boolean} Whether the text has words, and is not a score or a timer.
   */
  noteWords(text) {
    const isWords = /\p{L}/u.test(text) && !/\d{2}|:\s*\d/.test(text);
    if (isWords && offers.texts.size < MOST_OFFERS) {
      entry(offers.texts, text.trim().slice(0, 2 * LONGEST_LABEL), () => activity.slot);
    }
    return isWords;
  },

  /**
   * @param {any[]} args These are the arguments of fillText.
   * @param {CanvasRenderingContext2D} context
   */
  noteDrawnText([text, x, y], context) {
    if (typeof text !== "string" || !offers.noteWords(text) || text.length > LONGEST_LABEL || !context.canvas.isConnected) {
      return;
    }
    const drawn = offers.drawnTexts.get(text);
    if (drawn?.slot === activity.slot) {
      drawn.sample = series.samples;
    } else if (drawn || offers.drawnTexts.size < MOST_OFFERS) {
      const where = middleOfText(context, text, Number(x), Number(y));
      offers.drawnTexts.set(text, { surface: canvases.surfaceOf(context), sample: series.samples, slot: activity.slot, where });
    }
  },

  /** @returns {object} */
  collect() {
    const areaOf = (/** @type {DOMRect} */ box) => box.width * box.height;
    const boxes = Array.from(document.querySelectorAll("canvas, iframe"), (canvas) => canvas.getBoundingClientRect())
      .filter((box) => box.right > 0 && box.bottom > 0 && box.left < innerWidth && box.top < innerHeight);
    const largest = boxes.sort((a, b) => areaOf(b) - areaOf(a))[0];
    const { left, top, right, bottom } = largest && areaOf(largest) > 0 ? largest : new DOMRect(0, 0, innerWidth, innerHeight);
    const x = Math.max(left, 0);
    const y = Math.max(top, 0);
    const owners = [window, document, ...document.querySelectorAll("body, body *")];
    const hears = (/** @type {string[]} */ types) => types.some((type) => {
      return offers.heard.has(type) || owners.some((/** @type {any} */ owner) => owner["on" + type]);
    });
    return {
      targets: [...offers.targets.values()], texts: Object.fromEntries(offers.texts), leaves: offers.leaves,
      screen: { x, y, width: Math.min(right, innerWidth) - x, height: Math.min(bottom, innerHeight) - y },
      hearsKeys: hears(KEY_EVENTS), hearsClicks: hears(CLICK_EVENTS), hearsMoves: hears(MOVE_EVENTS),
    };
  },
};

/**
 * @param {HTMLElement} element
 * @returns {string} "field", "button", or "" for an element that should not be clicked.
 */
function kindOfTarget(element) {
  if (element.matches(FIELDS)) {
    const field = /** @type {HTMLInputElement} */ (element);
    return field.value === "" && !field.disabled && !field.readOnly ? "field" : "";
  }
  const link = element.closest("a");
  const isElsewhere = link?.href && link.protocol !== "javascript:" && (link.origin !== location.origin || link.download !== "");
  const isHeard = offers.clickable.has(element) || element.onclick || element.onmousedown || element.onpointerdown;
  // A page may handle all clicks in one listener. A hand cursor then shows which elements are clickable.
  const hasHand = (/** @type {Element | null} */ each) => each !== null && getComputedStyle(each).cursor === "pointer";
  const isButton = isHeard || element.matches(BUTTONS) || hasHand(element) && !hasHand(element.parentElement);
  return isButton && !isElsewhere && element.localName !== "canvas" && !element.matches(":disabled") ? "button" : "";
}

/**
 * @param {HTMLElement} element
 * @returns {string} A CSS selector or "x,y". It is "" for an element that is hidden or covered.
 */
function whereToClick(element) {
  const box = element.getBoundingClientRect();
  const x = box.x + box.width / 2;
  const y = box.y + box.height / 2;
  const place = placeOnPage(x, y);
  if (box.width === 0 || !element.checkVisibility({ visibilityProperty: true }) || place && !element.contains(document.elementFromPoint(x, y))) {
    return "";
  }
  // Prefer an ID, which works at any page size. An element outside the window needs a selector too, so that the
  // click scrolls to it.
  return hasPlainID(element) || !place ? selectorOf(element) : place;
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
function hasPlainID(element) {
  return /^[A-Za-z][\w-]*$/.test(element.id) && document.getElementById(element.id) === element;
}

/**
 * @param {Element} element
 * @returns {string}
 */
function selectorOf(element) {
  const parent = element.parentElement;
  if (hasPlainID(element)) {
    return `#${element.id}`;
  }
  return parent ? `${selectorOf(parent)}>:nth-child(${[...parent.children].indexOf(element) + 1})` : "html";
}

/**
 * @param {number} x
 * @param {number} y
 * @returns {string} "x,y", or "" for a point outside the window.
 */
function placeOnPage(x, y) {
  return x >= 0 && y >= 0 && x < innerWidth && y < innerHeight ? `${Math.round(x)},${Math.round(y)}` : "";
}

/**
 * @param {HTMLElement} element
 * @returns {string}
 */
function labelOf(element) {
  const names = ["value", "aria-label", "title", "alt", "id", "class", "onclick"].map((name) => element.getAttribute(name));
  const parts = [element.textContent, ...names].map((part) => (part ?? "").trim().replace(/\d{2,}/g, "").slice(0, LONGEST_LABEL));
  return parts.filter(Boolean).join(" ");
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @returns {string}
 */
function middleOfText(context, text, x, y) {
  const size = context.measureText(text);
  const middle = context.getTransform().transformPoint({
    x: x + (size.actualBoundingBoxRight - size.actualBoundingBoxLeft) / 2,
    y: y + (size.actualBoundingBoxDescent - size.actualBoundingBoxAscent) / 2,
  });
  const canvas = context.canvas;
  const box = canvas.getBoundingClientRect();
  const frame = canvas.ownerDocument.defaultView?.frameElement?.getBoundingClientRect() ?? new DOMRect();
  return placeOnPage(frame.x + box.x + middle.x * box.width / canvas.width, frame.y + box.y + middle.y * box.height / canvas.height);
}

/**
 * Call it after the probe has added its own listeners.
 * @param {any} win
 */
function installOffers(win) {
  if (!config.state?.wantsOffers) {
    return;
  }
  for (const type of ["keydown", "pointerdown"]) {
    win.addEventListener(type, () => {
      offers.hasHadInput = true;
    }, { capture: true });
  }
  // Trying a page's buttons must not take the browser to other people's sites.
  win.navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
    if (offers.hasHadInput && new URL(event.destination.url).origin !== location.origin) {
      event.preventDefault();
      offers.leaves = true;
      modelled.leaving = false;
    }
  });
  replaceMethod(win, "open", () => () => {
    offers.leaves = true;
    return null;
  });
  observeMethod(win.EventTarget.prototype, "addEventListener", ([type], receiver) => {
    offers.heard.add(type);
    if (CLICK_EVENTS.includes(type) && receiver) {
      offers.clickable.add(receiver);
    }
  });
  for (const name of ["fillText", "strokeText"]) {
    observeMethod(win.CanvasRenderingContext2D.prototype, name, offers.noteDrawnText);
  }
}
