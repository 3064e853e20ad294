package diff

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/loopcore"
)

// unlikeLength is how many times as long one side's runs may be, before they are unlikely to show the same play.
const unlikeLength = 2

// mostPercent is the largest change that is given as a share. Beyond it, the figure was next to nothing before.
const mostPercent = 1000

const tooWide = "too wide to tell"

// withoutNegativeZero mends a change that is too small to have a sign.
var withoutNegativeZero = strings.NewReplacer("-0.0%", "+0.0%").Replace

func (f Figure) withUnit(text string) string {
	if f.Unit == "" || f.Unit == "%" {
		return text + f.Unit
	}
	return text + " " + f.Unit
}

func (f Figure) value(v float64) string {
	// Small figures need a third decimal.
	if v != 0 && v < 1 {
		return f.withUnit(fmt.Sprintf("%.3f", v))
	}
	return f.withUnit(fmt.Sprintf("%.2f", v))
}

// Texts gives a figure's before, after, change and interval, as a table shows them.
func (f Figure) Texts() (before, after, change, interval string) {
	change = f.ChangePercent.Text("%+.1f%%")
	interval = f.LowPercent.Text("%+.1f%%") + " to " + f.HighPercent.Text("%+.1f%%")
	// A share of a percentage is easily misread, so that changes by points.
	isShare := math.Abs(float64(f.ChangePercent)) < mostPercent && f.Unit != "%"
	if !isShare {
		unit := strings.Replace(f.withUnit(""), "%", " points", 1)
		change = fmt.Sprintf("%+.2f%s", f.After-f.Before, unit)
		interval = f.Low.Text("%+.2f") + " to " + f.High.Text("%+.2f") + unit
	}
	switch {
	case !f.Low.Known():
		interval = "unknown"
	case isShare && f.HighPercent >= mostPercent || math.IsInf(float64(f.High), 1):
		interval = tooWide
		if f.Verdict != Same {
			interval = f.LowPercent.Text("%+.1f%%") + " or more"
		}
	}
	return f.value(f.Before), f.value(f.After), withoutNegativeZero(change), withoutNegativeZero(interval)
}

// VerdictText is a figure's verdict as a table shows it. A large change that the noise could explain is not called the same.
func (f Figure) VerdictText() string {
	// A player can feel a change of a tenth.
	const largePercent = 10
	isLarge := math.Abs(float64(f.ChangePercent)) >= largePercent && !f.isTiny
	if f.Verdict == Same && isLarge {
		return "unclear"
	}
	return string(f.Verdict)
}

func (s Side) String() string {
	return fmt.Sprintf("%s, %s in %.1f s", readable.Count(s.Runs, "run"), readable.Count(s.Frames, "frame"), s.DurationS)
}

func (r *Result) inWords() string {
	if r.TooShort {
		return "There are too few frames to tell."
	}
	if r.Verdict == Same {
		mean := r.Figures["frame_ms"]
		_, _, _, interval := mean.Texts()
		const unchanged = "No figure has changed by more than its noise, and by 2% or more. "
		if interval == tooWide {
			return unchanged + "These runs vary so much that even a large change could hide in that noise."
		}
		return unchanged + "For the mean frame time, the interval is " + interval + "."
	}
	if r.Verdict == Mixed {
		return "Worse: " + r.changes(Worse) + ". Better: " + r.changes(Better) + "."
	}
	return "What changed: " + r.changes(r.Verdict) + "."
}

func (r *Result) changes(v Verdict) string {
	// The table has the rest.
	const mostNamed = 3
	var named []string
	for i, f := range slices.Concat(r.FigureList, r.ZoneList) {
		name := f.Label
		if i >= len(r.FigureList) {
			name = fmt.Sprintf("the zone %.60s", f.Label)
		}
		// The frame rate says again what the mean does.
		if before, after, _, _ := f.Texts(); f.Verdict == v && name != "frame rate" {
			named = append(named, fmt.Sprintf("%s from %s to %s", name, before, after))
		}
	}
	if more := len(named) - mostNamed; more > 0 {
		named = append(named[:mostNamed], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(named, "; ")
}

func (c comparison) warnings() []string {
	warnings := []string{}
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	beforeRuns, afterRuns := len(c.before.runs), len(c.after.runs)
	switch {
	case c.isTooShort:
		warn("There are too few frames: each side needs at least %d, and a minute of play is better.", leastFrames)
	case beforeRuns == 1 && afterRuns == 1:
		warn("With one run on each side, the variation between runs is not known. For that, give a folder of three or more runs for each.")
	case min(beforeRuns, afterRuns) == 1:
		warn("One side has only one run. It is assumed to vary as the other side's runs do.")
	}
	if !c.isTooShort && (c.before.drifts() || c.after.drifts()) {
		warn("The frame rate changes a lot within a run, so only a large change can be told from that. Choose a steady part with --from and --to, or give several runs.")
	}
	if slices.ContainsFunc(slices.Concat(c.before.runs, c.after.runs), func(r *Run) bool { return len(r.StartUp) > 0 }) {
		warn("The late frames of the start-up are left out of every figure.")
	}
	warnings = append(warnings, c.unlike("game", func(r *Run) string { return r.Application })...)
	warnings = append(warnings, c.unlike("kind of file", func(r *Run) string { return r.Format })...)
	for _, name := range []string{"cpu", "gpu", "driver", "os", "kernel", "ram", "resolution"} {
		warnings = append(warnings, c.unlike("machine's "+name, func(r *Run) string { return r.System[name] })...)
	}
	keys := loopcore.Patch{}
	for _, run := range slices.Concat(c.before.runs, c.after.runs) {
		maps.Copy(keys, run.settings)
	}
	// The seed differs between honest repeats of a modelled run.
	delete(keys, "seed")
	for _, key := range keys.Keys() {
		warnings = append(warnings, c.unlike("setting "+strings.TrimPrefix(key, loopcore.ParamPrefix), func(r *Run) string { return r.settings[key] })...)
	}
	beforeS, afterS := c.before.all.ms/1000/float64(beforeRuns), c.after.all.ms/1000/float64(afterRuns)
	if max(beforeS, afterS) > unlikeLength*min(beforeS, afterS) {
		warn("The runs are not alike: one lasts %.1f s before, and %.1f s after. They may not show the same play.", beforeS, afterS)
	}
	if (len(c.before.all.zoneMS) == 0) != (len(c.after.all.zoneMS) == 0) {
		warn("Only one side has zones, so none is compared.")
	}
	if slices.ContainsFunc(slices.Concat(c.before.runs, c.after.runs), func(r *Run) bool { return r.HasAssumedJudder() }) {
		warn("The judder is assumed: it holds only if the game's Render uses alpha.")
	}
	return warnings
}

// unlike returns a warning if the runs that tell of something do not agree on it.
func (c comparison) unlike(what string, of func(*Run) string) []string {
	valuesIn := func(runs []*Run) (values []string) {
		for _, run := range runs {
			if value := fmt.Sprintf("%.80q", of(run)); of(run) != "" && !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
		return values
	}
	if len(valuesIn(slices.Concat(c.before.runs, c.after.runs))) < 2 {
		return nil
	}
	list := func(runs []*Run) string {
		// A few show that they differ.
		const mostListed = 3
		values := valuesIn(runs)
		return cmp.Or(strings.Join(values[:min(len(values), mostListed)], " or "), "not told")
	}
	return []string{fmt.Sprintf("The runs are not alike: the %s is %s before, and %s after.", what, list(c.before.runs), list(c.after.runs))}
}
