// Installs the probe, before any of the page's own scripts run.
//
// The probe takes over the page's time: requestAnimationFrame, timers, scheduler.postTask, performance.now, Date,
// event timestamps, the audio clocks and CSS animations. That is why pausing, stepping by frame, breakpoints,
// presets and recording work on any page.

const PROBE = Symbol.for("loopscope.probe");

/**
 * @type {WeakSet<object>} The windows whose functions we have replaced. A new document can reuse the window of the
 *   blank document before it.
 */
const replacedWindows = new WeakSet();

/**
 * Installs the probe in a window. The top window's probe also calls it for each iframe, which has its own clocks.
 * @param {Global} win
 */
function install(win) {
  animations.forgetClosedDocuments();
  animations.documents.add(win.document);
  dom.observe(win.document, win.document);
  if (config.keepsJournal) {
    observeForChecksum(win.document);
  }
  if (replacedWindows.has(win.Performance)) {
    return;
  }
  replacedWindows.add(win.Performance);
  installErrors(win);
  installClocks(win);
  installRandom(win);
  installTimers(win);
  installDisplay(win);
  if (config.modelled) {
    installPainting(win);
  }
  if (config.keepsJournal) {
    installHurry(win);
  }
  installCanvas(win);
  installWebGL(win);
  installStyles(win);
  installMarks(win);
  if (config.headless) {
    win.alert = () => {};
    win.confirm = () => true;
    win.prompt = (_, answer = "") => answer;
  }
  if (config.modelled) {
    installPixels(win);
    installLoading(win);
    installTexts(win);
    installState(win);
    installEvening(win);
    modelled.install(win);
    installOffers(win);
  } else {
    if (config.keepsJournal) {
      installJournal(win);
    }
    installInput(win);
    keepFocus(win);
  }
}

function main() {
  if (window !== window.top) {
    try {
      /** @type {any} */ (window.top)[PROBE]?.install(window);
    } catch {
      // An iframe from another site cannot be reached, and keeps real time.
    }
    return;
  }
  // The browser and the folder's server may both have put the probe in.
  if (PROBE in window) {
    return;
  }
  Object.defineProperty(window, PROBE, { value: { install, journal, replay, scripted, modelled, control, profiler } });
  fillStorage();
  trial.install();
  install(window);
  if (config.keepsJournal) {
    journal.install();
  }
  if (config.samples) {
    profiler.install();
  }
  if (!config.modelled) {
    scripted.install();
    live.install();
    link.connect();
  }
}

main();
