// Seeded random numbers, so that the same input gives the same game.

const random = {
  state: config.seed | 0,

  /**
   * This is a counter through MurmurHash3's finishing mix, with its constants.
   * @returns {number}
   */
  nextWord() {
    random.state = (random.state + 0x9e3779b9) | 0;
    let word = random.state;
    word = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
    word = Math.imul(word ^ (word >>> 13), 0xc2b2ae35);
    return (word ^ (word >>> 16)) >>> 0;
  },

  /** Makes all numbers from here on other than they would have been. */
  branch() {
    random.state = random.nextWord() | 0;
  },
};

/** @param {Global} win */
function installRandom(win) {
  win.Math.random = () => random.nextWord() / 2 ** 32;
  if (!config.modelled) {
    return; // A page that is really played may need real secrets.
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
