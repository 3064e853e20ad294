package lines

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

const (
	// A count or a score must differ by more than countTolerance to be a fault. It varies a little anyway, through
	// random numbers and timers that drop their remainder.
	countTolerance = 0.25
	// mostOutcomes is how many outcomes of each kind are reported. Any more usually have the same cause.
	mostOutcomes = 3
)

// figures has one measurement for each run, sorted by refresh rate. A value is NaN if it could not be measured in that
// run.
type figures struct {
	rates, values []float64
}

func measure(runs []Run, of func(Run) float64) (f figures) {
	for _, r := range runs {
		f.rates = append(f.rates, r.Rate)
		f.values = append(f.values, of(r))
	}
	return f
}

func (f figures) atReference() float64 { return f.values[slices.Index(f.rates, probe.ReferenceRate)] }

// differsBy reports whether any display's figure differs from that at 60 Hz by over a share.
func (f figures) differsBy(share float64) bool {
	return slices.ContainsFunc(f.values, func(value float64) bool { return differs(math.Abs(value), math.Abs(f.atReference()), share) })
}

// isMonotonic reports whether the figures only rise, or only fall, as the refresh rate grows, within a relative slack.
// Random differences are seldom so ordered. More than half of the figures must be known.
func (f figures) isMonotonic(slack float64) bool {
	known := slices.DeleteFunc(slices.Clone(f.values), math.IsNaN)
	rises, falls := true, true
	for i := 1; i < len(known); i++ {
		margin := slack * math.Abs(known[i-1])
		rises = rises && known[i] >= known[i-1]-margin
		falls = falls && known[i] <= known[i-1]+margin
	}
	return (rises || falls) && 2*len(known) > len(f.values)
}

// outcome makes an Outcome of the figures. Its text is opening, followed by the figure at each refresh rate.
func (f figures) outcome(what What, name, label, opening string) Outcome {
	o := Outcome{Name: name, What: what, Label: label, ByDisplay: map[string]float64{}}
	var parts []string
	for i, value := range f.values {
		if !math.IsNaN(value) {
			o.ByDisplay[displayKey(f.rates[i])] = inThreeDigits(value)
			parts = append(parts, fmt.Sprintf("%s at %g Hz", readable.Number(inThreeDigits(value)), f.rates[i]))
		}
	}
	o.Text = opening + " " + readable.List(parts) + "."
	return o
}

// inThreeDigits rounds to three significant digits, but never rounds the digits before the decimal point.
func inThreeDigits(value float64) float64 {
	if value == 0 {
		return 0
	}
	scale := math.Pow(10, max(2-math.Floor(math.Log10(math.Abs(value))), 0))
	return math.Round(value*scale) / scale
}

// WantsOtherDisplays reports whether an outcome may differ, so that the other displays are worth playing.
// In a game that is tied to frames throughout, everything differs, and two displays show that.
func (a *Analysis) WantsOtherDisplays(suspects []*Suspect) bool {
	if a.isTiedThroughout(suspects) {
		return false
	}
	pair := []Run{a.reference, a.other}
	slices.SortFunc(pair, func(x, y Run) int { return cmp.Compare(x.Rate, y.Rate) })
	return len(a.legsToCompare()) > 0 || len(a.rates(pair, 0)) > 0 || len(a.texts(pair)) > 0
}

// Outcomes compares the runs, which must be sorted by refresh rate. A note describes a difference that is too small to
// fail the check. hasHarmless says that a suspect was found to be invisible to players. That suspect could cause extra
// calls, so spawn rates are then compared only if there is also a faulty line.
func (r Report) Outcomes(runs []Run, hasHarmless bool) (outcomes []Outcome, notes []string) {
	a := r.analysis
	outcomes, notes = a.reaches(runs, len(r.Lines) > 0)
	// These are the natural logs of odds of 20 to 1 and 1000 to 1. A different spawn rate needs stronger evidence if no
	// faulty line explains it.
	const withLine, withNone = 3, 7
	switch {
	case len(r.Lines) > 0:
		outcomes = append(outcomes, a.rates(runs, withLine)...)
	case !hasHarmless:
		outcomes = append(outcomes, a.rates(runs, withNone)...)
	}
	return append(append([]Outcome{}, outcomes...), a.texts(runs)...), notes
}

var (
	makerName = regexp.MustCompile(`^(push|unshift|create|appendChild|addChild)$|^(spawn|shoot|fire|launch)`)
	// valueName matches the classes of plain values, such as vectors. Creating one is not spawning a game object.
	valueName = regexp.MustCompile(`(?i)vec|point|pos|date|colou?r|matrix|rect|array|map|set|promise|event`)
)

// isMaker reports whether a call seems to spawn something, judging by its name.
func isMaker(call *code.Site) bool {
	if call.IsNew {
		return !valueName.MatchString(call.Script.NameAt(call.Subject))
	}
	return call.Role == code.Call && makerName.MatchString(call.Property) && !call.IsOnScratch
}

// rates finds the calls that spawn something now and then, and do so more often at a higher frame rate.
func (a *Analysis) rates(runs []Run, leastOdds float64) (outcomes []Outcome) {
	occasions := map[float64]map[*code.Site]float64{}
	makers := map[*code.Site]bool{}
	for _, r := range runs {
		occasions[r.Rate] = occasionsIn(r.State)
		for site := range occasions[r.Rate] {
			makers[site] = true
		}
	}
	// Several calls may take part in spawning one thing. Prefer the push to a list, because the list's name means most
	// to the user.
	sites := slices.SortedFunc(maps.Keys(makers), func(x, y *code.Site) int {
		return cmp.Or(cmp.Compare(namingRank(y), namingRank(x)), comparePlaces(x.Place(), y.Place()))
	})
	reported := map[string]bool{}
	for _, site := range sites {
		counts := measure(runs, func(r Run) float64 { return occasions[r.Rate][site] })
		perSecond := measure(runs, func(r Run) float64 { return occasions[r.Rate][site] / r.seconds() })
		key := fmt.Sprint(counts.values)
		if reported[key] || counts.atReference() == 0 || !counts.differsBy(countTolerance) || oddsOfFollowingRate(counts) <= leastOdds {
			continue
		}
		name := site.Script.TitleAt(site.Subject)
		if reported[name] {
			continue
		}
		reported[key] = true
		reported[name] = true
		opening := "Calls of " + name + " per second:"
		if isList(site) {
			name = strings.TrimSuffix(name, "."+site.Property)
			opening = "In a second, " + name + " gains"
		}
		outcome := perSecond.outcome(Rate, name, name+", a second", opening)
		if isList(site) {
			outcome.site = site
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes[:min(len(outcomes), mostOutcomes)]
}

func isList(maker *code.Site) bool {
	return maker.Role == code.Call && (maker.Property == "push" || maker.Property == "unshift")
}

func namingRank(maker *code.Site) int {
	switch {
	case isList(maker):
		return 2
	case maker.IsNew:
		return 0 // A constructor may make only a part of the thing.
	}
	return 1
}

// occasionsIn counts, for each spawning call, the frames in which it ran after not running in the previous frame. So a
// burst over several frames counts once.
func occasionsIn(state *probe.State) map[*code.Site]float64 {
	ran := map[*code.Site]*history{}
	for i, track := range state.Tracks {
		if site := track.Site; isMaker(site) {
			if ran[site] == nil {
				ran[site] = new(newHistory(state.Frames))
			}
			ran[site].add(&state.Tracks[i])
		}
	}
	occasions := map[*code.Site]float64{}
	for site, h := range ran {
		for i := 1; i < len(h.runs); i++ {
			if h.runs[i] > 0 && h.runs[i-1] == 0 {
				occasions[site]++
			}
		}
		// A call that runs in most frames is routine work, and not an event. A call in a fixed timestep is excluded
		// this way at 60 Hz, although it has gaps on a fast display.
		if float64(countAboveZero(h.runs)) > 2*occasions[site] {
			occasions[site] = 0
		}
	}
	return occasions
}

// oddsOfFollowingRate returns a log likelihood ratio. It compares two explanations of the counts: random events whose
// frequency is proportional to the refresh rate, and random events whose frequency is constant.
func oddsOfFollowingRate(counts figures) (odds float64) {
	var sum float64
	for _, rate := range counts.rates {
		sum += rate
	}
	for i, count := range counts.values {
		odds += count * math.Log(counts.rates[i]/sum*float64(len(counts.rates)))
	}
	return odds
}

// A number on the screen must change more than leastTextChanges times to be compared. With fewer changes, it may count
// a few random events.
const leastTextChanges = 6

// changesOneWay reports whether a number changes often, and only rises or only falls.
func changesOneWay(text probe.Text) bool {
	isFalling := slices.IsSortedFunc(text.Values, func(x, y float64) int { return cmp.Compare(y, x) })
	return len(text.Values) > leastTextChanges && (slices.IsSorted(text.Values) || isFalling)
}

// IsRunning reports whether a text is a number that keeps changing, and is not labelled as an FPS counter.
func IsRunning(text probe.Text) bool {
	return len(text.Values) > leastTextChanges && !meterLabel.MatchString(text.Label)
}

// texts finds the numbers on the screen that run faster or slower with the rate.
func (a *Analysis) texts(runs []Run) (outcomes []Outcome) {
	for _, text := range a.reference.Texts {
		if !changesOneWay(text) || a.isMeterText(text) {
			continue
		}
		shown := measure(runs, func(r Run) float64 {
			if value, ok := r.TextOf(text.Key).At(r.end()); ok {
				return value
			}
			return math.NaN()
		})
		gone := figures{rates: shown.rates}
		for _, value := range shown.values {
			gone.values = append(gone.values, value-text.Values[0])
		}
		// An engine that is still warming up is too slow on a slow display. So the difference must show on the fastest
		// display, unless the other run is below 60 Hz.
		isOffWhenFaster := differs(math.Abs(gone.values[len(runs)-1]), math.Abs(gone.atReference()), countTolerance)
		if gone.isMonotonic(0) && (isOffWhenFaster || a.other.Rate < a.reference.Rate && gone.differsBy(countTolerance)) {
			opening := fmt.Sprintf("After %.1f s, the number in %q is", a.reference.end(), text.Label)
			outcomes = append(outcomes, shown.outcome(Text, text.Label, fmt.Sprintf("%q at the end", text.Label), opening))
		}
	}
	return outcomes[:min(len(outcomes), mostOutcomes)]
}
