// Keeps what a live page had stored as it loaded, and puts that back before it is played again.

/** @typedef {{ localStorage: [string, string][], sessionStorage: [string, string][], cookies: string[] }} StoredData */

const STORES = /** @type {const} */ (["localStorage", "sessionStorage"]);

const stored = {
  /** @type {Set<string>} These were not there as the page loaded. */
  madeDatabases: new Set(),

  /** @returns {StoredData} */
  copy() {
    try {
      return { localStorage: Object.entries(localStorage), sessionStorage: Object.entries(sessionStorage), cookies: cookieList() };
    } catch {
      return { localStorage: [], sessionStorage: [], cookies: [] }; // A sandboxed page may store nothing.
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
    // A cookie's path cannot be read. It is most often the root, or the page's own.
    for (const cookie of cookieList().filter((each) => !data.cookies.includes(each))) {
      document.cookie = `${cookie}; max-age=0`;
      document.cookie = `${cookie}; max-age=0; path=/`;
    }
    for (const cookie of data.cookies.filter((each) => !cookieList().includes(each))) {
      document.cookie = `${cookie}; path=/`;
    }
    for (const name of madeDatabases) {
      indexedDB.deleteDatabase(name); // The page's own requests wait for this one.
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
