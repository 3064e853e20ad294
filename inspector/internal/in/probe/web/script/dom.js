// Records the numbers that move HTML and SVG elements: styles, geometry attributes, scrolling and so on.

const SHAPING_ATTRIBUTES = [
  "transform", "x", "y", "cx", "cy", "x1", "y1", "x2", "y2", "dx", "dy", "r", "rx", "ry", "width", "height",
  "d", "points", "viewBox", "offset", "opacity", "stroke-dashoffset", "patternTransform", "gradientTransform",
];
const NUMBER = /-?\d*\.?\d+(?:e[-+]?\d+)?/gi;
// Digits inside a url(), or inside a name such as translate3d, are not numbers.
const NUMBER_IN_STYLE = /url\([^)]*\)|[a-z#][\w-]*|(-?\d*\.?\d+(?:e[-+]?\d+)?)[a-z]*/gi;
// Reading an element's style takes a few µs, so a live page reads at most this many per frame.
const MOST_ELEMENTS = config.modelled ? Infinity : 48;

/** @typedef {Element | CSSStyleRule} Styled */

/**
 * @param {string} text
 * @returns {number[]}
 */
function numbersIn(text) {
  return Array.from(text.match(NUMBER) ?? [], Number);
}

/**
 * @param {string} text
 * @returns {number[]}
 */
function numbersInStyle(text) {
  const numbers = [];
  for (const match of text.matchAll(NUMBER_IN_STYLE)) {
    if (match[1] !== undefined) {
      numbers.push(Number(match[1]));
    }
  }
  return numbers;
}

/**
 * @param {Styled} styled
 * @returns {number[]}
 */
function numbersOf(styled) {
  if ("selectorText" in styled) {
    return numbersInStyle(styled.cssText);
  }
  const numbers = numbersInStyle((styled.localName === "style" ? styled.textContent : styled.getAttribute("style")) ?? "");
  const shaping = styled.getAttributeNames().filter((name) => SHAPING_ATTRIBUTES.includes(name));
  return numbers.concat(shaping.flatMap((name) => numbersIn(styled.getAttribute(name) ?? "")));
}

/**
 * @param {Styled} styled
 * @returns {string}
 */
function nameOf(styled) {
  if ("selectorText" in styled) {
    return styled.selectorText;
  }
  const className = styled.classList[0] ? "." + styled.classList[0] : "";
  return styled.id ? "#" + styled.id : styled.localName + className;
}

const dom = {
  /** @type {WeakMap<Styled, Block>} */
  blocks: new WeakMap(),
  /** @type {Map<string, number>} It counts the elements seen with each name. */
  counts: new Map(),
  /** @type {Set<Styled>} */
  changed: new Set(),
  /** @type {Map<Document, MutationObserver>} */
  observers: new Map(),

  // The fields below are used only for a modelled page.

  /** @type {Set<Styled>} Changed elements whose numbers have not been needed yet. */
  unread: new Set(),
  /**
   * @type {Set<CSSStyleRule>} CSS rules that the page has touched. MutationObserver does not report changes to
   *   rules, so they are read in each frame.
   */
  rules: new Set(),
  /** @type {WeakSet<Styled>} Elements whose style has not changed since they were added. */
  unchanged: new WeakSet(),
  /** @type {Element[]} */
  removed: [],
  /**
   * @type {Map<string, Block[]>} Blocks of removed elements, by name, waiting to be reused. Each list is used from
   *   its end.
   */
  spare: new Map(),
  /** How many times an element's class has changed while the page was watched. */
  classChanges: 0,

  /** @param {MutationRecord[]} records */
  noteChanges(records) {
    for (const record of records) {
      const target = /** @type {Element} */ (record.target);
      if (config.modelled) {
        texts.noteChange(record);
        scene.noteChange(record);
      }
      if (record.type === "childList") {
        dom.noteChildren(record);
      } else if (record.attributeName === "class") {
        dom.classChanges += Number(modelled.watching);
      } else if (record.type === "attributes" && dom.changed.size < MOST_ELEMENTS) {
        noteDrawing();
        dom.changed.add(target);
        dom.unchanged.delete(target);
      }
    }
  },

  /** @param {MutationRecord} record */
  noteChildren(record) {
    if (record.target.nodeName === "STYLE") {
      noteDrawing();
      dom.changed.add(/** @type {Element} */ (record.target));
    }
    for (const element of elementsIn(record.removedNodes)) {
      dom.removed.push(element);
    }
    for (const element of elementsIn(record.addedNodes)) {
      loading.noteElement(element);
      if (element.hasAttribute("style") || "ownerSVGElement" in element) {
        if (!dom.blocks.has(element)) {
          dom.unchanged.add(element);
        }
        noteDrawing();
        dom.changed.add(element);
      }
    }
  },

  /**
   * Empties the blocks of removed elements. In two cases, the block is reused by the next new element with the same
   * name. First, if the element never changed: some pages recreate their elements in each frame. Second, if it was
   * the newest of its name: a pool of elements shrinks and grows at its end. Any other element was a distinct
   * object, and keeps its block.
   */
  forgetRemoved() {
    for (const element of dom.removed.splice(0).reverse()) {
      if (element.isConnected) {
        continue;
      }
      dom.changed.delete(element);
      dom.unread.delete(element);
      const block = dom.blocks.get(element);
      if (!block) {
        continue; // It was added and removed between two refreshes.
      }
      block.length = 0;
      const spare = entry(dom.spare, block.name, () => /** @type {Block[]} */ ([]));
      const isNewest = block.key === `${block.name} ${(dom.counts.get(block.name) ?? 0) - spare.length}`;
      if (dom.unchanged.has(element) || isNewest) {
        dom.blocks.delete(element);
        spare.push(block);
      }
    }
  },

  /**
   * @param {string} name
   * @returns {Block}
   */
  newBlock(name) {
    const count = (dom.counts.get(name) ?? 0) + 1;
    if (config.modelled) {
      dom.counts.set(name, count);
    }
    const block = new Block(`${name} ${count}`);
    block.name = name;
    return block;
  },

  /**
   * Reads the elements that have changed since the last frame.
   * @param {boolean} wantsAll If false, only elements with a tracked series are read.
   */
  read(wantsAll) {
    for (const [owner, observer] of dom.observers) {
      dom.noteChanges(observer.takeRecords());
      if (!owner.defaultView) {
        dom.observers.delete(owner); // Its iframe was removed, or has navigated.
      }
    }
    dom.forgetRemoved();
    for (const styled of new Set([...(wantsAll ? dom.unread : []), ...dom.changed, ...dom.rules])) {
      const block = entry(dom.blocks, styled, () => dom.spare.get(nameOf(styled))?.pop() ?? dom.newBlock(nameOf(styled)));
      if (wantsAll || block.tracked.size > 0) {
        dom.unread.delete(styled);
        const numbers = numbersOf(styled);
        series.drawn ||= "selectorText" in styled && numbers.some((number, i) => Math.fround(number) !== block.values[i]);
        block.restart();
        // Use append, which takes no stack trace: the current stack is the probe's own. The page's stack is taken
        // the next time it accesses the style.
        block.append(numbers, 0, numbers.length);
      } else {
        dom.unread.add(styled);
      }
    }
    dom.changed.clear();
  },

  /**
   * @param {Document} owner
   * @param {Node} root
   */
  observe(owner, root) {
    const attributeFilter = ["style", ...SHAPING_ATTRIBUTES, ...(config.modelled ? ["class"] : [])];
    const observer = entry(dom.observers, owner, () => new MutationObserver(dom.noteChanges));
    observer.observe(root, { subtree: true, childList: config.modelled, characterData: config.modelled, attributeFilter });
  },
};

/**
 * @param {NodeList} nodes
 * @returns {Element[]} The elements among the nodes, and all their descendants.
 */
function elementsIn(nodes) {
  const elements = /** @type {Element[]} */ ([...nodes].filter((node) => node.nodeType === Node.ELEMENT_NODE));
  return elements.flatMap((element) => [element, ...element.querySelectorAll("*")]);
}

/** @param {Global} win */
function installStyles(win) {
  /** @param {Styled} styled */
  const notePlace = (styled) => config.modelled && dom.blocks.get(styled)?.place(0);
  // Count any access to style as drawing. Setting a style to its old value causes no mutation, but the page still
  // drew a frame.
  for (const owner of [win.HTMLElement.prototype, win.SVGElement.prototype]) {
    replaceAccessor(owner, "style", "get", (original) => function () {
      noteDrawing();
      notePlace(this);
      return original.call(this);
    });
  }
  observeMethod(win.Element.prototype, "setAttribute", (_, element) => notePlace(element));
  replaceMethod(win.Element.prototype, "attachShadow", (original) => function (...args) {
    const root = original.apply(this, args);
    dom.observe(this.ownerDocument, root);
    return root;
  });
  if (config.modelled) {
    installOtherMoves(win);
  }
}

/**
 * Watches the ways to move an element without changing its attributes.
 * @param {Global} win
 */
function installOtherMoves(win) {
  for (const name of ["style", "styleMap"]) {
    replaceAccessor(win.CSSStyleRule.prototype, name, "get", (original) => function () {
      dom.rules.add(this);
      dom.blocks.get(this)?.place(0);
      return original.call(this);
    });
  }
  /** @type {[object, string[]][]} */
  const properties = [
    [win.Element.prototype, ["scrollLeft", "scrollTop"]],
    [win.SVGLength.prototype, ["value", "valueInSpecifiedUnits"]],
    [win.SVGPoint.prototype, ["x", "y"]],
    [win.SVGMatrix.prototype, ["e", "f"]],
    [win.HTMLProgressElement.prototype, ["value"]],
    [win.HTMLMeterElement.prototype, ["value"]],
    [win.Animation.prototype, ["currentTime"]],
  ];
  for (const [owner, names] of properties) {
    for (const name of names) {
      observeSetter(owner, name, (value) => noteNumbers(name, [Number(value)]));
    }
  }
  for (const name of ["value", "valueAsNumber"]) {
    observeSetter(win.HTMLInputElement.prototype, name, (value, input) => input.type === "range" && noteNumbers("slider", [Number(value)]));
  }
  /** @type {[object, string[]][]} */
  const methods = [
    [win, ["scroll", "scrollTo"]],
    [win.Element.prototype, ["scroll", "scrollTo", "animate"]],
    [win.SVGTransform.prototype, ["setTranslate", "setRotate", "setScale"]],
    [win.CSSStyleSheet.prototype, ["replaceSync"]],
  ];
  for (const [owner, names] of methods) {
    for (const name of names) {
      observeMethod(owner, name, (args) => noteNumbers(name, numbersInArguments(args)));
    }
  }
  observeResult(win, "scrollBy", () => noteNumbers("scrollBy", [win.scrollX, win.scrollY]));
  observeResult(win.Element.prototype, "scrollBy", (_, element) => noteNumbers("scrollBy", [element.scrollLeft, element.scrollTop]));
}

/**
 * @param {unknown[]} args
 * @returns {number[]}
 */
function numbersInArguments(args) {
  try {
    return numbersInStyle(native.stringify(args));
  } catch {
    return []; // The browser accepts an object with a cycle, so we must not throw.
  }
}
