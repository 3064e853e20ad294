// Records the numbers that a modelled page shows as text, on a canvas or in an element. A text's "form" is the text
// with each number replaced by "#".

const TEXT_NUMBER = /-?\d+(?:,\d{3})*(?:\.\d+)?/g;
// A score or a timer is a short text with a few numbers. Longer texts are ignored.
const LONGEST_TEXT = 80;
const MOST_NUMBERS_IN_TEXT = 3;
// Texts of the same form are told apart by their order in the frame. Any beyond this many are ignored: they are
// effects such as floating damage numbers.
const MOST_OF_ONE_FORM = 4;
// These bound the memory, for a page that writes something new in each frame.
const MOST_TEXTS = 256;
const MOST_TEXT_CHANGES = 20000;

const texts = {
  /** @type {Map<string, { key: string, label: string, times: number[], values: number[] }>} */
  all: new Map(),
  /** @type {Map<string, number>} How many times each form has been drawn in this frame. */
  drawn: new Map(),
  sample: -1,
  /** @type {WeakMap<Node, number>} Elements are numbered as they first change. */
  elements: new WeakMap(),
  elementCount: 0,

  /**
   * @param {string} text
   * @param {Element} [element]
   */
  note(text, element) {
    const form = text.trim().replace(TEXT_NUMBER, "#");
    scene.addText(form);
    if (text.length > LONGEST_TEXT || !form.includes("#")) {
      return;
    }
    const label = element?.id ? `${element.id} ${form}` : form;
    const place = element ? entry(texts.elements, element, () => ++texts.elementCount) : texts.countDrawn(form);
    if (!element && place > MOST_OF_ONE_FORM) {
      return;
    }
    text.match(TEXT_NUMBER)?.slice(0, MOST_NUMBERS_IN_TEXT).forEach((number, i) => {
      texts.keep(`${label} ${element?.id ? "" : place} ${i}`, label, Number(number.replaceAll(",", "")));
    });
  },

  /**
   * @param {string} form
   * @returns {number}
   */
  countDrawn(form) {
    if (texts.sample !== series.samples) {
      texts.sample = series.samples;
      texts.drawn.clear();
    }
    const count = (texts.drawn.get(form) ?? 0) + 1;
    texts.drawn.set(form, count);
    return count;
  },

  /**
   * @param {string} key
   * @param {string} label
   * @param {number} value
   */
  keep(key, label, value) {
    if (texts.all.size >= MOST_TEXTS && !texts.all.has(key)) {
      return;
    }
    const kept = entry(texts.all, key, () => ({ key, label, times: /** @type {number[]} */ ([]), values: /** @type {number[]} */ ([]) }));
    if (kept.values.at(-1) !== value && kept.values.length < MOST_TEXT_CHANGES) {
      kept.times.push((clock.peek() - MODELLED_START_MS) / 1000);
      kept.values.push(value);
    }
  },

  /** @param {MutationRecord} record */
  noteChange(record) {
    const isText = record.type === "characterData" || record.addedNodes[0]?.nodeType === Node.TEXT_NODE;
    const element = record.type === "characterData" ? record.target.parentElement : /** @type {Element} */ (record.target);
    if (isText && element && !["SCRIPT", "STYLE"].includes(element.nodeName) && element.childElementCount <= MOST_NUMBERS_IN_TEXT) {
      texts.note(element.textContent ?? "", element);
    }
  },

  /** @returns {object[]} The numbers that have changed at least once. */
  collect() {
    return [...texts.all.values()].filter((kept) => kept.values.length > 1);
  },
};

/** @param {Global} win */
function installTexts(win) {
  for (const owner of [win.CanvasRenderingContext2D?.prototype, win.OffscreenCanvasRenderingContext2D?.prototype]) {
    observeMethod(owner, "fillText", ([text]) => {
      if (typeof text === "string" || typeof text === "number") {
        texts.note(String(text));
      }
    });
  }
}
