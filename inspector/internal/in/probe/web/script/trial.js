// Records each frame's cost and the page's watches, while "loopscope tune" tries a step on a modelled page.

const trial = {
  /** @type {{ workMs: number, updateMs: number, updates: number }[]} Each refresh has the totals so far. */
  totals: [],
  /** @type {Map<string, number[]>} Each watch has a value for each refresh. */
  watches: new Map(),

  install() {
    marks.givenStep = config.trial?.step || undefined;
  },

  noteRefresh() {
    if (!config.trial) {
      return;
    }
    for (const [name, value] of marks.watches) {
      entry(trial.watches, name, () => trial.totals.map(() => NaN)).push(value);
    }
    const { workMs, updateMs, updates } = timeline.current;
    trial.totals.push({ workMs, updateMs, updates });
  },

  /** @returns {object} */
  collect() {
    // JSON turns NaN and Infinity into null.
    return { ownStep: marks.ownStep ?? 0, totals: trial.totals, watches: Object.fromEntries(trial.watches) };
  },
};
