// Saves a live page's storage and cookies when it loads, and restores them before a replay.

/** @typedef {{ localStorage: [string, string][], sessionStorage: [string, string][], cookies: string[] }} StoredData */

const STORES = /** @type {const} */ (["localStorage", "sessionStorage"]);

const stored = {
  /** @type {Set<string>} The IndexedDB databases that did not exist when the page loaded. */
  madeDatabases: new Set(),

  /** @returns {StoredData} */
  copy() {
    try {
      return { localStorage: Object.entries(localStorage), sessionStorage: Object.entries(sessionStorage), cookies: cookieList() };
    } catch {
      return { localStorage: [], sessionStorage: [], cookies: [] }; // A sandboxed page has no storage.
    }
  },

  /**
   * @param {StoredData} data
   * @param {string[]} madeDatabases
   */
  restore(data, madeDatabases) {
    if (window.origin === "null") {
      return; // It is sandboxed.
    }
    for (const store of STORES) {
      window[store].clear();
      for (const [key, value] of data[store]) {
        window[store].setItem(key, value);
      }
    }
    // Delete new cookies. A cookie's path cannot be read, so try the two usual paths: the page's own, and the root.
    for (const cookie of cookieList().filter((each) => !data.cookies.includes(each))) {
      document.cookie = `${cookie}; max-age=0`;
      document.cookie = `${cookie}; max-age=0; path=/`;
    }
    for (const cookie of data.cookies.filter((each) => !cookieList().includes(each))) {
      document.cookie = `${cookie}; path=/`;
    }
    for (const name of madeDatabases) {
      indexedDB.deleteDatabase(name); // No need to wait: the page's own requests queue behind this one.
    }
  },
};

/** @returns {string[]} */
function cookieList() {
  return document.cookie.split("; ").filter((cookie) => cookie !== "");
}

/** @param {Global} win */
function installDatabases(win) {
  observeResult(win.IDBFactory?.prototype, "open", (/** @type {IDBOpenDBRequest} */ request) => {
    request.addEventListener("upgradeneeded", (event) => event.oldVersion === 0 && stored.madeDatabases.add(request.result.name));
    request.addEventListener("success", () => stored.madeDatabases.has(request.result.name) || journal.unrepeatable.add("what an earlier load left in IndexedDB"));
  });
}
