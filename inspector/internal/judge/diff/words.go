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

// If one side's runs are over mostLengthRatio times as long as the other's, they probably show different play, and the user is
// warned.
const mostLengthRatio = 2

// mostPercent is the largest change that is shown as a percentage. A larger change means that the figure was almost 0 before, so
// it is shown in its own unit.
const mostPercent = 1000

const tooWide = "too wide to tell"

// withoutNegativeZero turns "-0.0" into "+0.0", for a tiny change that was rounded to zero.
var withoutNegativeZero = strings.NewReplacer("-0.0%", "+0.0%", "-0.00 ", "+0.00 ").Replace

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
	// A percentage of a percentage is easily misread, so the change in such a figure is shown in percentage points.
	isShare := math.Abs(float64(f.ChangePercent)) < mostPercent && f.Unit != "%"
	atLeast := f.LowPercent.Text("%+.1f%%")
	if !isShare {
		unit := strings.Replace(f.withUnit(""), "%", " points", 1)
		atLeast = f.Low.Text("%+.2f") + unit
		change = fmt.Sprintf("%+.2f%s", f.After-f.Before, unit)
		interval = f.Low.Text("%+.2f") + " to " + f.High.Text("%+.2f") + unit
	}
	switch {
	case !f.Low.Known():
		interval = "unknown"
	case isShare && f.HighPercent >= mostPercent || math.IsInf(float64(f.High), 1):
		interval = tooWide
		if f.Verdict != Same {
			interval = atLeast + " or more"
		}
	}
	return f.value(f.Before), f.value(f.After), withoutNegativeZero(change), withoutNegativeZero(interval)
}

// cannotTell is shown in place of a verdict that is not conclusive.
const cannotTell = "can't tell"

// VerdictText is a figure's verdict as a table shows it.
func (f Figure) VerdictText() string {
	switch {
	case f.IsOverruled:
		return "not counted"
	case !f.Conclusive:
		return cannotTell
	}
	return string(f.Verdict)
}

// VerdictText is the overall verdict in a word or two.
func (r Result) VerdictText() string {
	if !r.Conclusive {
		return cannotTell
	}
	return string(r.Verdict)
}

func (s Side) String() string {
	return fmt.Sprintf("%s, %s in %.1f s", readable.Count(s.Runs, "run"), readable.Count(s.Frames, "frame"), s.DurationS)
}

func (r *Result) explain(lacksRepeats bool) string {
	switch {
	case r.TooShort:
		return fmt.Sprintf("There are too few frames to tell. Each side needs at least %d, and a minute of play is better.", leastFrames)
	case r.Verdict == Mixed:
		return "Worse: " + r.changes(Worse) + ". Better: " + r.changes(Better) + "."
	case r.Verdict != Same:
		return "What changed: " + r.changes(r.Verdict) + "."
	}
	f := r.Reasons[0]
	before, after, change, interval := f.Texts()
	if r.Conclusive {
		return fmt.Sprintf("Every change that counts is within the noise, or under 2%%. The true change in the %s is within %s.", f.Label, interval)
	}
	doubt := "These runs vary too much to show whether that is real, or to rule out a larger change."
	if lacksRepeats && !f.isLarge {
		doubt = fmt.Sprintf("Two runs of one thing differ by up to %.0f%%, so one run cannot show a smaller change.", 100*meanMargin)
	}
	cure := fmt.Sprintf("Record about %d runs like these on each side, and give their two folders.", f.runsNeeded)
	// It is not practical to record more runs than this by hand.
	const mostAsked = 30
	if f.runsNeeded > mostAsked {
		cure = fmt.Sprintf("It would take over %d runs like these on each side. Record several longer runs of a steadier scene.", mostAsked)
	}
	if slices.ContainsFunc(slices.Concat(r.FigureList, r.ZoneList), func(f Figure) bool { return f.Verdict == Better }) {
		doubt = "Other figures got better, but these runs vary too much to show whether that loss is real."
	}
	return fmt.Sprintf("%s went from %s to %s (%s). %s %s", readable.Capital(f.Label), before, after, change, doubt, cure)
}

func (r *Result) changes(v Verdict) string {
	return r.listChanges(slices.DeleteFunc(slices.Clone(r.Reasons), func(f Figure) bool { return f.Verdict != v }))
}

func (c comparison) warnings() []string {
	warnings := []string{}
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	beforeRuns, afterRuns := len(c.before.runs), len(c.after.runs)
	switch {
	case c.isTooShort || !c.lacksRepeats:
	case beforeRuns == 1 && afterRuns == 1:
		warn("With one run on each side, the variation between runs is not known. It is assumed to be up to %.0f%% of the frame rate. "+
			"To measure it, record several runs for each side.", 100*meanMargin)
	default:
		warn("One side has only one run. It is assumed to vary as the other side's runs do, and by up to %.0f%% of the frame rate.", 100*meanMargin)
	}
	if !c.isTooShort && (c.before.drifts() || c.after.drifts()) {
		warn("The frame rate changes a lot within a run, so only a large change can be told from that. Choose a steady part with --from and --to, or give several runs.")
	}
	if slices.ContainsFunc(slices.Concat(c.before.runs, c.after.runs), func(r *Run) bool { return len(r.StartUp) > 0 }) {
		warn("The late frames of the start-up are left out of the frame times.")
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
	// Repeats of a modelled run are expected to have different seeds.
	delete(keys, "seed")
	for _, key := range keys.Keys() {
		warnings = append(warnings, c.unlike("setting "+strings.TrimPrefix(key, loopcore.ParamPrefix), func(r *Run) string { return r.settings[key] })...)
	}
	beforeS, afterS := c.before.all.ms/1000/float64(beforeRuns), c.after.all.ms/1000/float64(afterRuns)
	if max(beforeS, afterS) > mostLengthRatio*min(beforeS, afterS) {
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

// unlike returns a warning if the runs have different values of some property, such as the GPU. of returns a run's value, or "" if
// the run does not have the property.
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
		// A few values are enough to show that the runs differ.
		const mostListed = 3
		values := valuesIn(runs)
		return cmp.Or(strings.Join(values[:min(len(values), mostListed)], " or "), "not told")
	}
	return []string{fmt.Sprintf("The runs are not alike: the %s is %s before, and %s after.", what, list(c.before.runs), list(c.after.runs))}
}
