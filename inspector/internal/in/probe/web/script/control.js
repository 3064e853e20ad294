// What the inspector has told a live page to do, and the status that it gets back.

// A step by one update gives up after this much of the page's time, which is twice
// the longest step. A game on its menu may never update.
const LONGEST_WAIT_FOR_UPDATE_MS = 2000;

const control = {
  fps: 0,
  slow: 1,
  refresh: 0,

  paused: false,
  /** @type {("step-frame" | "step-update")[]} */
  steps: [],
  /** So many updates have run in the step that is under way. */
  steppedUpdates: 0,
  /** So much of the page's time has passed in that step. */
  steppedMs: 0,
  updatesSoFar: 0,
  /** @type {string | undefined} A breakpoint was hit in this refresh. */
  hit: undefined,
  breakpoint: "",
  complaint: "",
  statusIsDue: false,
  /** This is the real time at which the present refresh began. */
  frameBeganAt: 0,

  /** @param {any} command */
  obey(command) {
    control.complaint = "";
    switch (command.op) {
      case "pause":
      case "resume":
        control.paused = command.op === "pause";
        control.steps = [];
        control.steppedUpdates = 0;
        control.steppedMs = 0;
        control.breakpoint = "";
        if (!control.paused && !replay.isActive) {
          events.letGo();
        }
        break;
      case "step-frame":
      case "step-update":
        control.paused = true;
        control.steps.push(command.op);
        control.breakpoint = "";
        break;
      case "break":
        breakpoints.set(command.breakpoints ?? {});
        break;
      case "input":
        void journal.loaded.then(live.start); // The only input that a page is sent is its cue.
        break;
      case "set":
        control.set(command.patch ?? {});
        break;
    }
    live.adjust();
    control.announceSoon();
  },

  /** @param {Record<string, string>} patch The inspector has checked each value. */
  set(patch) {
    for (const [key, text] of Object.entries(patch)) {
      if (key === "fps" || key === "slow" || key === "refresh") {
        timeline.flush(); // The frames so far were made with the old value.
        control[key] = Number(text);
      } else if (key === "step") {
        marks.givenStep = parseStep(text);
      } else if (key.startsWith("params.")) {
        marks.givenParams.set(key.slice("params.".length), Number(text));
      }
    }
    timeline.nextFlags |= FLAG_CHANGED;
  },

  /** @returns {boolean} Whether that has sent a last frame. */
  pauseForGood() {
    control.obey({ op: "pause" });
    const hasFrames = link.frames.length > 0;
    link.flush();
    return hasFrames;
  },

  /** Lets the page run as it would with no inspector. */
  leave() {
    control.set({ fps: "0", slow: "1", refresh: "0" });
    marks.givenStep = undefined;
    marks.givenParams.clear();
    breakpoints.set({});
    control.obey({ op: "resume" });
  },

  /** @returns {boolean} It is false for the rest of a frame in which the page has stopped. */
  allowsUpdate() {
    const stepIsMade = control.steps[0] === "step-update" && control.steppedUpdates > 0;
    return journal.read("update", control.hit === undefined && !stepIsMade);
  },

  afterUpdate() {
    control.updatesSoFar++;
    if (replay.isActive) {
      return;
    }
    if (control.steps.length > 0) {
      control.steppedUpdates++;
    }
    control.hit ??= breakpoints.afterUpdate(control.updatesSoFar);
  },

  /**
   * Ends a step, or stops at a breakpoint.
   * @param {boolean} startsFrame
   */
  afterRefresh(startsFrame) {
    const hit = control.hit;
    const describeHit = breakpoints.afterRefresh(timeline.current);
    control.hit = undefined;
    if (control.steps.length > 0) {
      control.continueStep(startsFrame);
    }
    if (hit !== undefined || describeHit !== undefined) {
      timeline.flush();
      control.obey({ op: "pause" });
      control.breakpoint = "Breakpoint: " + (hit ?? describeHit?.(timeline.index));
    }
  },

  /**
   * Counts a refresh towards the step that is under way, and ends the step if it is made.
   * @param {boolean} startsFrame
   */
  continueStep(startsFrame) {
    timeline.current.flags |= FLAG_STEPPED;
    control.steppedMs += timeline.refreshIntervalMs;
    const isMade = control.steps[0] === "step-frame" ? startsFrame : control.steppedUpdates > 0;
    if (isMade) {
      control.steps.shift();
    } else if (control.steppedMs >= LONGEST_WAIT_FOR_UPDATE_MS) {
      control.steps = [];
      control.complain(`The page ran no update in ${LONGEST_WAIT_FOR_UPDATE_MS / 1000} s, so the step ended there.`);
    } else {
      return;
    }
    control.steppedUpdates = 0;
    control.steppedMs = 0;
    timeline.flush();
    control.announceSoon();
  },

  /** @param {string} text */
  complain(text) {
    if (text !== control.complaint) {
      control.complaint = text;
      control.announceSoon();
    }
  },

  announceSoon() {
    control.statusIsDue = true;
  },

  /** @returns {{ can: string[], status: object }} */
  describe() {
    const can = ["pause", "step-frame", "set", "break"];
    if (marks.marksUpdates) {
      can.push("step-update");
    }
    const step = marks.knownStep();
    const status = {
      paused: control.paused || document.hidden,
      breakpoint: control.breakpoint !== "",
      reason: control.complaint || control.breakpoint || (document.hidden ? "The tab is hidden, so the browser gives it no frames." : ""),
      frame: timeline.index,
      tick: timeline.tick,
      settings: { fps: control.fps, slow: control.slow, refresh: control.refresh, step: step && formatStep(step) },
      params: Array.from(marks.params, ([key, p]) => ({ name: p.name, value: marks.valueOf(key, p), min: p.min, max: p.max })),
    };
    return { can, status };
  },
};

/**
 * Reads a step as the inspector spells it: "1/60", "59.94hz" or "16.5ms".
 * @param {string} text
 * @returns {number} It is in seconds.
 */
function parseStep(text) {
  const [above, below = "1"] = text.split("/");
  const number = parseFloat(above) / parseFloat(below);
  if (text.endsWith("hz")) {
    return 1 / number;
  }
  return text.endsWith("ms") ? number / 1000 : number;
}

/**
 * @param {number} seconds
 * @returns {string}
 */
function formatStep(seconds) {
  const rate = Math.round(1 / seconds);
  return Math.abs(rate * seconds - 1) < 1e-9 ? `1/${rate}` : `${Number((seconds * 1000).toFixed(9))}ms`;
}
