class Smoother:
    """Removes timer noise from the accumulator, so that frames run 1, 1, 1 updates and not 0, 2, 1.

    It shifts the accumulator by under half a step, and undoes that later, so no time is gained or lost.
    """

    def __init__(self, step: float, max_frame: float, slow: float, start: float) -> None:
        self.step = step
        self.max_frame = max_frame
        self.slow = slow
        self.fit = RefreshFit(start)
        self.lent = 0.0
        self.frames_since_update = 0

    def see(self, now: float) -> None:
        self.fit.see(now)

    def add(self, acc: float, dt: float) -> float:
        by_clock = acc + dt / self.slow - self.lent
        wanted = by_clock
        if dt < self.max_frame:
            wanted = self.keep_pattern(by_clock + self.fit.correction / self.slow + self.fit.shift)
        most_lent = 0.49 * self.step
        result = max(min(wanted, by_clock + most_lent), by_clock - most_lent, acc)
        self.lent = result - by_clock
        self.frames_since_update = 0 if result >= self.step else self.frames_since_update + 1
        return result

    def expected_updates(self) -> "int | None":
        """Returns the updates due in this frame, or None unless a frame is whole steps or a step is 2 to 8 frames."""
        steps = self.fit.period / self.slow / self.step
        tolerance = 1 / 64 + 0.25 / self.fit.samples
        if steps >= 0.5 and abs(steps - round(steps)) < tolerance:
            return round(steps)
        frames = round(1 / max(steps, 0.1))
        if frames < 2 or frames > 8 or abs(frames * steps - 1) > tolerance:
            return None
        return 1 if self.frames_since_update >= frames - 1 else 0

    def keep_pattern(self, acc: float) -> float:
        """Nudges the accumulator, within the timer's uncertainty, so that the expected number of updates run."""
        updates = self.expected_updates()
        if updates is None:
            return acc
        doubt = min(self.fit.doubt() / self.slow, self.step / 4)
        low = updates * self.step + 1e-10
        high = (updates + 1) * self.step - 1e-10
        if acc < low - doubt or acc > high + doubt:
            return acc
        if self.fit.age > 0.5 or self.fit.samples < 8:
            return min(max(acc, low), high)
        # The uncertainty shrinks over time, so move away from the step boundary while that is allowed.
        kept = min(max(acc, low + doubt / 4), high - doubt / 4)
        self.fit.shift = min(max(self.fit.shift + kept - acc, -self.step / 4), self.step / 4)
        return kept


class RefreshFit:
    """Estimates the true time of each vsync, by fitting a line to the timestamps (recursive least squares)."""

    def __init__(self, start: float) -> None:
        self.last = start
        self.cadence = Cadence()
        self.correction = 0.0
        self.noise = 0.001
        self.noise_samples = 4
        self.outliers = 0.0
        self.restart(0.0)

    def restart(self, interval: float) -> None:
        self.period = interval
        self.samples = 2
        self.age = 0.0
        self.shift = 0.0
        self.offset = 0.0  # This is the fitted time minus the newest timestamp.
        self.was_outlier = False
        self.offset_variance = 1.0
        self.covariance = 1.0
        self.period_variance = 2.0

    def is_erratic(self) -> bool:
        """Frames are erratic if many are outliers, or if they vary too much for timer noise to explain."""
        return self.outliers > 2.5 or self.noise > min(self.period / 6, 0.0013)

    def is_uneven(self) -> bool:
        return self.cadence.uneven_for > 0 or self.is_erratic()

    def doubt(self) -> float:
        """Returns the uncertainty of a corrected timestamp, in seconds."""
        if not self.is_uneven():
            return min(12 / math.sqrt(self.samples), 6) * self.noise
        return 0 if self.is_erratic() or self.noise > 0.00075 else 4 * self.noise

    def see(self, now: float) -> None:
        interval = now - self.last
        self.last = now
        self.age += interval
        self.correction = 0.0
        self.noise_samples = min(self.noise_samples + 1, 32)
        if self.period == 0:
            self.restart(interval)
            return
        self.offset_variance += 2 * self.covariance + self.period_variance
        self.covariance += self.period_variance
        miss = interval - self.offset - self.period
        spread = math.sqrt(1 + self.offset_variance)
        bound = 5 * self.noise
        self.cadence.see_interval(interval, self.noise)
        self.outliers *= 1 - 1 / 64
        self.noise = max(self.noise + (min(abs(miss) / spread, bound) - self.noise) / self.noise_samples, 5e-6)

        # One late frame says nothing about the display. Two in a row mean that the fit is wrong.
        if abs(miss) > bound * min(spread, 2):
            self.outliers += 1
            if self.was_outlier or self.samples < 4:
                self.restart(interval)
            else:
                self.offset = -miss
                self.was_outlier = True
            return
        if self.samples >= 4:
            self.cadence.see_departure(interval - self.period)
        fade = 1 / (1 - 2 / 1024)  # Old samples fade, so the fit follows clock drift.
        gain = 1 / (1 + self.offset_variance)
        self.offset = -miss * gain
        self.period = max(self.period + miss * self.covariance * gain, 0)
        self.period_variance = (self.period_variance - self.covariance * self.covariance * gain) * fade
        self.offset_variance *= gain * fade
        self.covariance *= gain * fade
        self.samples = min(self.samples + 1, 1024)
        self.was_outlier = False
        self.correction = 0 if self.is_uneven() else self.offset


class Cadence:
    """Detects whether frame times are really uneven, or the timer is only noisy.

    Really uneven times repeat or follow a pattern. Noise does not.
    """

    def __init__(self) -> None:
        self.uneven_for = 0  # Frames count as uneven for this many more frames.
        self.intervals = [0.0] * 4
        self.recurred: list[bool] = []
        self.departures = [0.0] * 12
        self.products = [0.0] * 12
        self.variance = 0.0
        self.departures_seen = 0

    def see_interval(self, interval: float, noise: float) -> None:
        self.uneven_for = max(self.uneven_for - 1, 0)
        recurs = any(abs(interval - earlier) < noise / 16 for earlier in self.intervals)
        self.recurred = [recurs] + self.recurred[:31]
        self.intervals = [interval] + self.intervals[:-1]
        if sum(self.recurred) > 4 + len(self.recurred) * 3 / 8:
            self.uneven_for = 16

    def see_departure(self, departure: float) -> None:
        """With pure timer noise, the autocorrelation of frame times is -1/2 at lag 1, and 0 at longer lags."""
        self.departures_seen = min(self.departures_seen + 1, 256)
        self.variance += (departure * departure - self.variance) / self.departures_seen
        limit = max(0.3, 4.5 / math.sqrt(self.departures_seen)) * self.variance
        for lag, earlier in enumerate(self.departures):
            self.products[lag] += (departure * earlier - self.products[lag]) / self.departures_seen
            excess = (self.products[0] + self.variance / 2) / 0.7 if lag == 0 else self.products[lag]
            if abs(excess) > limit:
                self.uneven_for = 16
        self.departures = [departure] + self.departures[:-1]
