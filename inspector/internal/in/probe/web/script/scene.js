// Hashes everything that a frame shows. To learn whether a line of the game is visible to the player, two runs that
// differ only in that line are compared by these hashes.

const scene = {
  hash: 0,

  /**
   * Each part is hashed by itself, and the hashes are added up, so their order does not count.
   * @param {string} text
   */
  addText(text) {
    if (config.state) {
      scene.hash = (scene.hash + hashOf(text)) >>> 0;
    }
  },

  /** @param {MutationRecord} record */
  noteChange(record) {
    if (config.state && record.attributeName) {
      const element = /** @type {Element} */ (record.target);
      const value = element.getAttribute(record.attributeName) ?? "";
      scene.addText(value);
      activity.noteDrawing(`${record.attributeName} of ${element.id || element.localName}`, hashOf(value));
    } else if (config.state && record.type === "childList") {
      scene.addText(String(/** @type {Element} */ (record.target).childElementCount));
    }
  },

  /** @returns {number} The hash of the frame that ends now. */
  take() {
    let hash = scene.hash;
    for (const block of series.touched) {
      const words = new Int32Array(block.values.buffer, block.values.byteOffset, block.length);
      let part = hashOf(block.key);
      for (let i = 0; i < words.length; i++) {
        // This is FNV's step on a whole word, with a shift that brings its high bits down.
        part = Math.imul(part ^ words[i], 0x01000193);
        part ^= part >>> 15;
      }
      hash = (hash + part) >>> 0;
      activity.noteDrawing(block.key, part);
    }
    scene.hash = 0;
    return hash;
  },

  /** @param {Global} win */
  install(win) {
    for (const name of ["fillStyle", "strokeStyle"]) {
      observeSetter(win.CanvasRenderingContext2D?.prototype, name, (colour) => scene.addText(typeof colour === "string" ? colour : ""));
    }
  },
};
