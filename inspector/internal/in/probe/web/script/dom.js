// Takes the numbers in elements' styles, and in the attributes that place SVG shapes.

const PLACING_ATTRIBUTES = ["style", "transform", "x", "y", "cx", "cy", "x1", "y1", "x2", "y2"];
// The digits in an address, or in a name such as translate3d, are no number.
const NUMBER_IN_STYLE = /url\([^)]*\)|[a-z#][\w-]*|(-?\d*\.?\d+(?:e[-+]?\d+)?)[a-z]*/gi;
// Reading an element's style takes some µs, so a live page has only so many read in a frame.
const MOST_ELEMENTS = config.modelled ? 2000 : 48;

const dom = {
  /** @type {WeakMap<Element, Block>} */
  blocks: new WeakMap(),
  /** @type {Map<string, number>} It counts the elements seen with each name. */
  counts: new Map(),
  /** @type {Set<Element>} */
  changed: new Set(),
  /** @type {Map<Document, MutationObserver>} */
  observers: new Map(),

  /** @param {MutationRecord[]} records */
  noteChanges(records) {
    series.drawn ||= records.length > 0;
    for (const record of records) {
      if (dom.changed.size >= MOST_ELEMENTS) {
        break;
      }
      dom.changed.add(/** @type {Element} */ (record.target));
    }
  },

  /**
   * @param {Element} element
   * @returns {Block}
   */
  blockOf(element) {
    return entry(dom.blocks, element, () => {
      const className = element.classList[0] ? "." + element.classList[0] : "";
      const name = element.id ? "#" + element.id : element.localName + className;
      const count = (dom.counts.get(name) ?? 0) + 1;
      if (config.modelled) {
        dom.counts.set(name, count);
      }
      const block = new Block(`${name} ${count}`);
      block.name = name;
      return block;
    });
  },

  /** Reads the elements that have changed since the last frame. */
  read() {
    for (const [owner, observer] of dom.observers) {
      dom.noteChanges(observer.takeRecords());
      if (!owner.defaultView) {
        dom.observers.delete(owner); // Its iframe has been removed, or has moved on.
      }
    }
    for (const element of dom.changed) {
      const numbers = [];
      const attributes = "ownerSVGElement" in element ? PLACING_ATTRIBUTES : ["style"];
      for (const name of attributes) {
        for (const match of (element.getAttribute(name) ?? "").matchAll(NUMBER_IN_STYLE)) {
          if (match[1] !== undefined) {
            numbers.push(Number(match[1]));
          }
        }
      }
      const block = dom.blockOf(element);
      // The present stack is ours. The page's is taken when it next reaches for the style.
      const unplaced = block.unplaced;
      block.unplaced = [];
      block.restart();
      block.add(numbers, 0, numbers.length);
      block.unplaced = unplaced;
    }
    dom.changed.clear();
  },
};

/** @param {Global} win */
function installDOMObserver(win) {
  const observer = new MutationObserver(dom.noteChanges);
  observer.observe(win.document, { subtree: true, attributeFilter: PLACING_ATTRIBUTES });
  dom.observers.set(win.document, observer);
}

/**
 * A style that is set to what it was is no mutation, but it is a frame that repeats a picture.
 * @param {Global} win
 */
function installStyles(win) {
  for (const owner of [win.HTMLElement.prototype, win.SVGElement.prototype]) {
    replaceAccessor(owner, "style", "get", (original) => function () {
      noteDrawing();
      if (config.modelled) {
        dom.blocks.get(this)?.place(0);
      }
      return original.call(this);
    });
  }
}
