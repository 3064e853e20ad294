/**
 * Removes timer noise from the accumulator, so that frames run 1, 1, 1 updates and not 0, 2, 1.
 * It shifts the accumulator by under half a step, and undoes that later, so no time is gained or lost.
 * @param {number} maxFrame
 * @param {number} slow
 * @param {number} start
 */
function createSmoother(maxFrame, slow, start) {
  const fit = createRefreshFit(start);
  let step = 0;
  let lent = 0;
  let refreshes = 0; // This counts display refreshes since the last drawn frame.
  let framesSinceUpdate = 0;
  /** @type {(value: number, low: number, high: number) => number} */
  const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

  // Returns the updates due in this frame, or null unless a frame is whole steps or a step is 2 to 8 frames.
  function expectedUpdates() {
    const steps = fit.period * refreshes / slow / step;
    const tolerance = 1 / 64 + 0.25 / fit.samples;
    if (steps >= 0.5 && Math.abs(steps - Math.round(steps)) < tolerance) {
      return Math.round(steps);
    }
    const frames = Math.round(1 / steps);
    if (frames < 2 || frames > 8 || Math.abs(frames * steps - 1) > tolerance) {
      return null;
    }
    return framesSinceUpdate >= frames - 1 ? 1 : 0;
  }

  /**
   * Nudges the accumulator, within the timer's uncertainty, so that the expected number of updates run.
   * @param {number} acc
   */
  function keepPattern(acc) {
    const updates = expectedUpdates();
    if (updates === null) {
      return acc;
    }
    const doubt = Math.min(fit.doubt() / slow, step / 4);
    const low = updates * step + 1e-10;
    const high = (updates + 1) * step - 1e-10;
    if (acc < low - doubt || acc > high + doubt) {
      return acc;
    }
    if (fit.age > 0.5 || fit.samples < 8) {
      return clamp(acc, low, high);
    }
    // The uncertainty shrinks over time, so move away from the step boundary while that is allowed.
    const kept = clamp(acc, low + doubt / 4, high - doubt / 4);
    fit.shift = clamp(fit.shift + kept - acc, -step / 4, step / 4);
    return kept;
  }

  return {
    /** @param {number} now */
    see(now) {
      fit.see(now);
      refreshes++;
    },
    /**
     * @param {number} acc
     * @param {number} dt
     * @param {number} presentStep
     */
    add(acc, dt, presentStep) {
      step = presentStep;
      const byClock = acc + dt / slow - lent;
      const wanted = dt < maxFrame ? keepPattern(byClock + fit.correction / slow + fit.shift) : byClock;
      const result = Math.max(clamp(wanted, byClock - 0.49 * step, byClock + 0.49 * step), acc);
      lent = result - byClock;
      refreshes = 0;
      framesSinceUpdate = result >= step ? 0 : framesSinceUpdate + 1;
      return result;
    },
  };
}

/**
 * Estimates the true time of each vsync, by fitting a line to the timestamps (recursive least squares).
 * @param {number} last
 */
function createRefreshFit(last) {
  const fit = { correction: 0, period: 0, samples: 0, age: 0, shift: 0, see, doubt };
  const cadence = createCadence();
  let offset = 0; // This is the fitted time minus the newest timestamp.
  let noise = 0.001;
  let noiseSamples = 4;
  let outliers = 0;
  let wasOutlier = false;
  let offsetVariance = 0;
  let covariance = 0;
  let periodVariance = 0;

  // Frames are erratic if many are outliers, or if they vary too much for timer noise to explain.
  const isErratic = () => outliers > 2.5 || noise > Math.min(fit.period / 6, 0.0013);
  const isUneven = () => cadence.isUneven() || isErratic();

  // Returns the uncertainty of a corrected timestamp, in seconds.
  function doubt() {
    if (!isUneven()) {
      return Math.min(12 / Math.sqrt(fit.samples), 6) * noise;
    }
    return isErratic() || noise > 0.00075 ? 0 : 4 * noise;
  }

  /** @param {number} interval */
  function restart(interval) {
    Object.assign(fit, { period: interval, samples: 2, age: 0, shift: 0 });
    offset = 0;
    wasOutlier = false;
    offsetVariance = 1;
    covariance = 1;
    periodVariance = 2;
  }

  /** @param {number} now */
  function see(now) {
    const interval = now - last;
    last = now;
    fit.age += interval;
    fit.correction = 0;
    noiseSamples = Math.min(noiseSamples + 1, 32);
    if (fit.period === 0) {
      restart(interval);
      return;
    }
    offsetVariance += 2 * covariance + periodVariance;
    covariance += periodVariance;
    const miss = interval - offset - fit.period;
    const spread = Math.sqrt(1 + offsetVariance);
    const bound = 5 * noise;
    cadence.seeInterval(interval, noise);
    outliers *= 1 - 1 / 64;
    noise = Math.max(noise + (Math.min(Math.abs(miss) / spread, bound) - noise) / noiseSamples, 5e-6);

    // One late frame says nothing about the display. Two in a row mean that the fit is wrong.
    if (Math.abs(miss) > bound * Math.min(spread, 2)) {
      outliers++;
      if (wasOutlier || fit.samples < 4) {
        restart(interval);
      } else {
        offset = -miss;
        wasOutlier = true;
      }
      return;
    }
    if (fit.samples >= 4) {
      cadence.seeDeparture(interval - fit.period);
    }
    const fade = 1 / (1 - 2 / 1024); // Old samples fade, so the fit follows clock drift.
    const gain = 1 / (1 + offsetVariance);
    offset = -miss * gain;
    fit.period = Math.max(fit.period + miss * covariance * gain, 0);
    periodVariance = (periodVariance - covariance * covariance * gain) * fade;
    offsetVariance *= gain * fade;
    covariance *= gain * fade;
    fit.samples = Math.min(fit.samples + 1, 1024);
    wasOutlier = false;
    fit.correction = isUneven() ? 0 : offset;
  }
  return fit;
}

// Detects whether frame times are really uneven or only noisy. Uneven times repeat or follow a pattern, and noise does not.
function createCadence() {
  const intervals = [0, 0, 0, 0];
  /** @type {boolean[]} */
  const recurred = [];
  const departures = Array(12).fill(0);
  const products = Array(12).fill(0);
  let variance = 0;
  let departuresSeen = 0;
  let unevenFor = 0; // Frames count as uneven for this many more frames.
  return {
    isUneven: () => unevenFor > 0,
    /**
     * @param {number} interval
     * @param {number} noise
     */
    seeInterval(interval, noise) {
      unevenFor = Math.max(unevenFor - 1, 0);
      recurred.unshift(intervals.some((earlier) => Math.abs(interval - earlier) < noise / 16));
      recurred.splice(32);
      intervals.unshift(interval);
      intervals.pop();
      if (recurred.filter(Boolean).length > 4 + recurred.length * 3 / 8) {
        unevenFor = 16;
      }
    },
    /**
     * With pure timer noise, the autocorrelation of frame times is -1/2 at lag 1, and 0 at longer lags.
     * @param {number} departure
     */
    seeDeparture(departure) {
      departuresSeen = Math.min(departuresSeen + 1, 256);
      variance += (departure * departure - variance) / departuresSeen;
      const limit = Math.max(0.3, 4.5 / Math.sqrt(departuresSeen)) * variance;
      for (let lag = 0; lag < 12; lag++) {
        products[lag] += (departure * departures[lag] - products[lag]) / departuresSeen;
        const excess = lag === 0 ? (products[0] + variance / 2) / 0.7 : products[lag];
        if (Math.abs(excess) > limit) {
          unevenFor = 16;
        }
      }
      departures.unshift(departure);
      departures.pop();
    },
  };
}
