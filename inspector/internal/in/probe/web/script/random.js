// Seeded random numbers, so that the same input gives the same game.

const random = {
  state: config.seed | 0,

  /**
   * Returns 32 random bits: a counter, passed through MurmurHash3's finalizer.
   * @returns {number}
   */
  nextWord() {
    random.state = (random.state + 0x9e3779b9) | 0;
    let word = random.state;
    word = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
    word = Math.imul(word ^ (word >>> 13), 0xc2b2ae35);
    return (word ^ (word >>> 16)) >>> 0;
  },

  /** Switches to a different sequence of random numbers from here on. */
  branch() {
    random.state = random.nextWord() | 0;
  },
};

/** @param {Global} win */
function installRandom(win) {
  win.Math.random = () => random.nextWord() / 2 ** 32;
  if (!config.modelled) {
    return; // Leave crypto alone in a live page, which may need secure random numbers.
  }
  replaceMethod(win.Crypto.prototype, "getRandomValues", () => (array) => {
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    for (let i = 0; i < bytes.length; i++) {
      bytes[i] = random.nextWord();
    }
    return array;
  });
  replaceMethod(win.Crypto.prototype, "randomUUID", () => () => {
    return "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () => (random.nextWord() % 16).toString(16));
  });
}
