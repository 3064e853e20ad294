// Gives the page what a project file lists for its localStorage.

// Each run starts with empty storage. So a key that exists was saved by an earlier page of the same run, and is not
// overwritten.
function fillStorage() {
  try {
    for (const [key, value] of config.storage ?? []) {
      if (localStorage.getItem(key) === null) {
        localStorage.setItem(key, value);
      }
    }
  } catch {
    // The blank page that a tab starts with has no storage.
  }
}
