// Carries out the inspector's commands in a live page, and reports the page's status.

// Stepping by one update gives up after this much of the page's time, because a game on its menu may never update.
// It is twice the longest allowed timestep.
const LONGEST_WAIT_FOR_UPDATE_MS = 2000;

const control = {
  fps: 0,
  slow: 1,
  refresh: 0,

  paused: false,
  /** @type {("step-frame" | "step-update")[]} */
  steps: [],
  /** How many updates have run in the current step command. */
  steppedUpdates: 0,
  /** How much of the page's time has passed in the current step command. */
  steppedMs: 0,
  updatesSoFar: 0,
  /** @type {string | undefined} The breakpoint that an update hit in this refresh, if any. */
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
          events.releaseHeldInput();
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
        void journal.loaded.then(live.start); // The inspector sends a page only one input: the signal to start.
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
        timeline.flush(); // Send the frames so far, which ran with the old value.
        control[key] = Number(text);
      } else if (key === "step") {
        marks.givenStep = parseStep(text);
      } else if (key.startsWith("params.")) {
        marks.givenParams.set(key.slice("params.".length), Number(text));
      }
    }
    timeline.nextFlags |= FLAG_CHANGED;
  },

  /** @returns {boolean} Whether there were unsent frames, which have now been sent. */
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

  /**
   * @returns {boolean} False once a breakpoint was hit or a single update was stepped. The rest of that frame's
   *   updates are then skipped.
   */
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
   * Counts a refresh towards the current step command, and ends the command if it is complete.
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
