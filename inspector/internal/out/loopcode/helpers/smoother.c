// Detects whether frame times are really uneven, or the timer is only noisy.
// Really uneven times repeat or follow a pattern. Noise does not.
static struct {
    int uneven_for; // Frames count as uneven for this many more frames.
    int intervals_seen, departures_seen;
    int recurred[32];
    double intervals[4], departures[12], products[12], variance;
} cadence;

static void cadence_see_interval(double interval, double noise) {
    cadence.uneven_for -= cadence.uneven_for > 0;
    cadence.intervals_seen += cadence.intervals_seen < 32;
    memmove(&cadence.recurred[1], &cadence.recurred[0], 31 * sizeof(int));
    cadence.recurred[0] = 0;
    for (int i = 0; i < 4; i++) {
        cadence.recurred[0] |= fabs(interval - cadence.intervals[i]) < noise / 16;
    }
    memmove(&cadence.intervals[1], &cadence.intervals[0], 3 * sizeof(double));
    cadence.intervals[0] = interval;
    int recurrences = 0;
    for (int i = 0; i < 32; i++) {
        recurrences += cadence.recurred[i];
    }
    if (recurrences > 4 + cadence.intervals_seen * 3 / 8) {
        cadence.uneven_for = 16;
    }
}

// With pure timer noise, the autocorrelation of frame times is -1/2 at lag 1, and 0 at longer lags.
static void cadence_see_departure(double departure) {
    cadence.departures_seen += cadence.departures_seen < 256;
    cadence.variance += (departure * departure - cadence.variance) / cadence.departures_seen;
    double limit = fmax(0.3, 4.5 / sqrt(cadence.departures_seen)) * cadence.variance;
    for (int lag = 0; lag < 12; lag++) {
        double product = departure * cadence.departures[lag];
        cadence.products[lag] += (product - cadence.products[lag]) / cadence.departures_seen;
        double excess = lag == 0 ? (cadence.products[0] + cadence.variance / 2) / 0.7 : cadence.products[lag];
        if (fabs(excess) > limit) {
            cadence.uneven_for = 16;
        }
    }
    memmove(&cadence.departures[1], &cadence.departures[0], 11 * sizeof(double));
    cadence.departures[0] = departure;
}

// Estimates the true time of each vsync, by fitting a line to the timestamps (recursive least squares).
static struct {
    double last, correction, period, samples, age, shift;
    double offset; // This is the fitted time minus the newest timestamp.
    double noise, noise_samples, outliers;
    int was_outlier;
    double offset_variance, covariance, period_variance;
} fit;

// Frames are erratic if many are outliers, or if they vary too much for timer noise to explain.
static int fit_is_erratic(void) {
    return fit.outliers > 2.5 || fit.noise > fmin(fit.period / 6, 0.0013);
}

static int fit_is_uneven(void) {
    return cadence.uneven_for > 0 || fit_is_erratic();
}

// Returns the uncertainty of a corrected timestamp, in seconds.
static double fit_doubt(void) {
    if (!fit_is_uneven()) {
        return fmin(12 / sqrt(fit.samples), 6) * fit.noise;
    }
    return fit_is_erratic() || fit.noise > 0.00075 ? 0 : 4 * fit.noise;
}

static void fit_restart(double interval) {
    fit.period = interval;
    fit.samples = 2;
    fit.age = 0;
    fit.shift = 0;
    fit.offset = 0;
    fit.was_outlier = 0;
    fit.offset_variance = 1;
    fit.covariance = 1;
    fit.period_variance = 2;
}

static void smoother_see(double now) {
    double interval = now - fit.last;
    fit.last = now;
    fit.age += interval;
    fit.correction = 0;
    fit.noise_samples = fmin(fit.noise_samples + 1, 32);
    if (fit.period == 0) {
        fit_restart(interval);
        return;
    }
    fit.offset_variance += 2 * fit.covariance + fit.period_variance;
    fit.covariance += fit.period_variance;
    double miss = interval - fit.offset - fit.period;
    double spread = sqrt(1 + fit.offset_variance);
    double bound = 5 * fit.noise;
    cadence_see_interval(interval, fit.noise);
    fit.outliers *= 1 - 1.0 / 64;
    fit.noise = fmax(fit.noise + (fmin(fabs(miss) / spread, bound) - fit.noise) / fit.noise_samples, 5e-6);

    // One late frame says nothing about the display. Two in a row mean that the fit is wrong.
    if (fabs(miss) > bound * fmin(spread, 2)) {
        fit.outliers++;
        if (fit.was_outlier || fit.samples < 4) {
            fit_restart(interval);
        } else {
            fit.offset = -miss;
            fit.was_outlier = 1;
        }
        return;
    }
    if (fit.samples >= 4) {
        cadence_see_departure(interval - fit.period);
    }
    double fade = 1 / (1 - 2.0 / 1024); // Old samples fade, so the fit follows clock drift.
    double gain = 1 / (1 + fit.offset_variance);
    fit.offset = -miss * gain;
    fit.period = fmax(fit.period + miss * fit.covariance * gain, 0);
    fit.period_variance = (fit.period_variance - fit.covariance * fit.covariance * gain) * fade;
    fit.offset_variance *= gain * fade;
    fit.covariance *= gain * fade;
    fit.samples = fmin(fit.samples + 1, 1024);
    fit.was_outlier = 0;
    fit.correction = fit_is_uneven() ? 0 : fit.offset;
}

// Removes timer noise from the accumulator, so that frames run 1, 1, 1 updates and not 0, 2, 1.
// It shifts the accumulator by under half a step, and undoes that later, so no time is gained or lost.
static struct {
    double step, max_frame, slow, lent;
    int frames_since_update;
} smoother;

static void smoother_start(double its_step, double its_max_frame, double its_slow, double now) {
    smoother.step = its_step;
    smoother.max_frame = its_max_frame;
    smoother.slow = its_slow;
    fit.last = now;
    fit.noise = 0.001;
    fit.noise_samples = 4;
}

static double smoother_clamp(double value, double low, double high) {
    return fmin(fmax(value, low), high);
}

// Returns the updates due in this frame, or -1 unless a frame is whole steps or a step is 2 to 8 frames.
static double smoother_expected_updates(void) {
    double steps = fit.period / smoother.slow / smoother.step;
    double tolerance = 1.0 / 64 + 0.25 / fit.samples;
    if (steps >= 0.5 && fabs(steps - round(steps)) < tolerance) {
        return round(steps);
    }
    double frames = round(1 / fmax(steps, 0.1));
    if (frames < 2 || frames > 8 || fabs(frames * steps - 1) > tolerance) {
        return -1;
    }
    return smoother.frames_since_update >= frames - 1 ? 1 : 0;
}

// Nudges the accumulator, within the timer's uncertainty, so that the expected number of updates run.
static double smoother_keep_pattern(double held) {
    double updates = smoother_expected_updates();
    double doubt = fmin(fit_doubt() / smoother.slow, smoother.step / 4);
    double low = updates * smoother.step + 1e-10;
    double high = (updates + 1) * smoother.step - 1e-10;
    if (updates < 0 || held < low - doubt || held > high + doubt) {
        return held;
    }
    if (fit.age > 0.5 || fit.samples < 8) {
        return smoother_clamp(held, low, high);
    }
    // The uncertainty shrinks over time, so move away from the step boundary while that is allowed.
    double kept = smoother_clamp(held, low + doubt / 4, high - doubt / 4);
    fit.shift = smoother_clamp(fit.shift + kept - held, -smoother.step / 4, smoother.step / 4);
    return kept;
}

static double smoother_add(double held, double dt) {
    double by_clock = held + dt / smoother.slow - smoother.lent;
    double wanted = by_clock;
    if (dt < smoother.max_frame) {
        wanted = smoother_keep_pattern(by_clock + fit.correction / smoother.slow + fit.shift);
    }
    double most_lent = 0.49 * smoother.step;
    double result = fmax(smoother_clamp(wanted, by_clock - most_lent, by_clock + most_lent), held);
    smoother.lent = result - by_clock;
    smoother.frames_since_update = result >= smoother.step ? 0 : smoother.frames_since_update + 1;
    return result;
}
