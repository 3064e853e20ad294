// Computes a checksum of what a live page draws in each refresh, so that a replay can be compared with the
// original.

// Checksumming more than these limits would noticeably lengthen a live page's frames.
const MOST_SUMMED_NUMBERS = 1 << 15;
const MOST_SUMMED_NODES = 256;
const MOST_SUMMED_PIXEL_BYTES = 1024;
const LONGEST_SUMMED_TEXT = 256;

const checksum = {
  /** The sum of the hashes of all parts, so the order of drawing does not matter. */
  sum: 0,
  /** @type {Set<Node>} */
  changedNodes: new Set(),
  /** @type {MutationObserver | undefined} */
  observer: undefined,

  /** @param {string} text */
  addText(text) {
    // A blob URL differs in each load.
    if (!text.includes("blob:")) {
      checksum.sum = (checksum.sum + hashOf(text.slice(0, LONGEST_SUMMED_TEXT))) | 0;
    }
  },

  /** @param {Block} block */
  addBlock(block) {
    const { values } = block;
    const length = Math.min(block.length, MOST_SUMMED_NUMBERS);
    const words = new Int32Array(values.buffer, values.byteOffset, length);
    // Hash only the first part of the key. The second part identifies the drawing function, and changes when that
    // is edited.
    let hash = hashOf(block.key.split("|")[0]);
    for (let i = 0; i < length; i++) {
      hash = mixWord(hash, Number.isNaN(values[i]) ? 0 : words[i]);
    }
    checksum.sum = (checksum.sum + hash) | 0;
  },

  /** @param {ArrayLike<number>} bytes */
  addPixels(bytes) {
    // The stride is odd, so that all four colour channels are sampled.
    const stride = Math.ceil(bytes.length / MOST_SUMMED_PIXEL_BYTES) | 1;
    let hash = 1;
    for (let i = 0; i < bytes.length; i += stride) {
      hash = mixWord(hash, bytes[i]);
    }
    checksum.sum = (checksum.sum + hash) | 0;
  },

  /** @param {Node} node */
  addNode(node) {
    const element = /** @type {Element} */ (node);
    for (const attribute of element.attributes ?? []) {
      checksum.addText(attribute.name + attribute.value);
    }
    checksum.addText(element.childElementCount > 0 ? String(element.childElementCount) : node.textContent ?? "");
  },

  /** @param {MutationRecord[]} records */
  noteChanges(records) {
    for (const record of live.started ? records : []) {
      if (checksum.changedNodes.size >= MOST_SUMMED_NODES) {
        return;
      }
      checksum.changedNodes.add(record.target);
      record.addedNodes.forEach((node) => checksum.changedNodes.add(node));
    }
  },

  /** @returns {number} The checksum since the last call, or 0 if nothing was drawn. */
  take() {
    checksum.noteChanges(checksum.observer?.takeRecords() ?? []);
    checksum.changedNodes.forEach(checksum.addNode);
    checksum.changedNodes.clear();
    series.touched.forEach(checksum.addBlock);
    const sum = checksum.sum;
    checksum.sum = 0;
    return sum;
  },
};

/**
 * This is a step of FNV-1a, with a shift that lets a float's sign reach the lower bits.
 * @param {number} hash
 * @param {number} word
 * @returns {number}
 */
function mixWord(hash, word) {
  const mixed = Math.imul(hash ^ word, 0x01000193);
  return mixed ^ (mixed >>> 15);
}

/**
 * Adds to the checksum what the series do not cover: texts, colours and pixels.
 * @param {Global} win
 */
function installChecksum(win) {
  const context = win.CanvasRenderingContext2D.prototype;
  const addIfText = (/** @type {unknown} */ value) => typeof value !== "object" && checksum.addText(String(value));
  for (const name of ["fillText", "strokeText"]) {
    observeMethod(context, name, (args) => addIfText(args[0]));
  }
  for (const name of ["fillStyle", "strokeStyle", "shadowColor", "font"]) {
    observeSetter(context, name, addIfText);
  }
  observeMethod(win.CanvasGradient.prototype, "addColorStop", (args) => args.forEach(addIfText));
  observeMethod(context, "putImageData", (args) => checksum.addPixels(args[0]?.data ?? []));
}

/** @param {Document} owner */
function observeForChecksum(owner) {
  checksum.observer ??= new MutationObserver(checksum.noteChanges);
  checksum.observer.observe(owner, { subtree: true, childList: true, characterData: true, attributes: true });
}
