package tune

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/trial"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
)

// These are the common rates: engine defaults, and rates that many games use. The most common is first.
var (
	usualGameRates   = []float64{60, 120, 50, 30, 144, 240}
	usualServerRates = []float64{30, 60, 20, 64, 50, 120, 128}
)

const (
	// standardHz is the rate to choose unless there is a reason for another.
	standardHz = 60
	// lowLatencyHz is chosen in place of standardHz when updates are cheap.
	lowLatencyHz = 120
	// Updates are cheap if they use at most cheapPercent of a core at lowLatencyHz. A machine that is five times
	// slower then still has half a core free.
	cheapPercent = 10
	// minLatencySavingMS is how much latency lowLatencyHz must save to be chosen. It is one frame at 120 Hz.
	minLatencySavingMS = 8
)

// Choice is the rate to ship. Users depend on its JSON, so keep that stable.
type Choice struct {
	RateHz   float64        `json:"rate_hz"`
	Settings map[string]any `json:"settings"`
	Reason   string         `json:"reason"`
	Headroom *Headroom      `json:"headroom,omitempty"` // This is set only for a server whose costs are known.
	// Assumed is set if updates were taken to be free, as their cost is not known.
	Assumed bool `json:"assumed,omitempty"`

	// Patch is Settings, ready to apply.
	Patch loopcore.Patch `json:"-"`
}

// Headroom is how much of a server's tick its slowest update leaves free.
type Headroom struct {
	TickMS    float64 `json:"tick_ms"`
	SlowestMS float64 `json:"slowest_ms"`
	Percent   float64 `json:"percent"`
}

// Headline returns the first line of the answer, such as "Ship 60 Hz: ...".
func (c *Choice) Headline() string {
	return "Ship " + readable.Hertz(c.RateHz) + ": " + findings.Describe(c.Patch)
}

func (o *Options) usualRates() []float64 {
	if o.Server {
		return usualServerRates
	}
	return usualGameRates
}

func (o *Options) isUsual(rate float64) bool { return slices.Contains(o.usualRates(), rate) }

// choose returns the rate to ship, or nil if no rate works. The candidates must be sorted by rising rate. It
// prefers common rates. Any working rate may be chosen if no common rate works, or if the user listed the rates.
func (o *Options) choose(candidates []Candidate) *Choice {
	working := slices.DeleteFunc(slices.Clone(candidates), func(c Candidate) bool { return !c.Works })
	if len(working) == 0 {
		return nil
	}
	if own := o.keepOwnRate(working); own != nil {
		return own
	}
	usual := slices.DeleteFunc(slices.Clone(working), func(c Candidate) bool { return !o.isUsual(c.RateHz) })
	if len(usual) == 0 || o.RatesGiven {
		usual = working
	}
	if o.Server {
		return o.chooseForServer(usual[len(usual)-1], working[len(working)-1])
	}
	return o.chooseForGame(usual, candidates)
}

// keepOwnRate chooses the game's current rate if a trial could not confirm that the game runs at the same speed
// at other rates. It returns nil if there was no trial, if the speed was confirmed, or if the current rate does
// not work.
func (o *Options) keepOwnRate(working []Candidate) *Choice {
	if o.Trial == nil || o.Trial.Speed.Verdict == trial.Same {
		return nil
	}
	own, works := atRate(working, o.Trial.OwnHz)
	if !works {
		return nil
	}
	reason := "The game already uses this rate. Keep it, because the test did not show that the game runs at the same speed at other rates. "
	if o.Trial.Speed.Verdict == trial.Changes {
		reason = "The game already uses this rate. Keep it, because the game plays differently at other rates. "
	}
	return o.newChoice(own, reason+describeCost(own)+o.lateFramesWarning())
}

func describeCost(c Candidate) string {
	return fmt.Sprintf("At %s the game uses %.1f%% of a CPU core, and input latency is %.1f ms.", readable.Hertz(c.RateHz), c.CPUPercent, c.LatencyMS)
}

func (o *Options) newChoice(c Candidate, reason string) *Choice {
	patch := o.Patch(c)
	return &Choice{RateHz: c.RateHz, Settings: presets.Values(patch), Reason: reason, Patch: patch}
}

// chooseForServer explains why c is chosen, and adds its headroom. highest is the highest rate that works,
// common or not.
func (o *Options) chooseForServer(c, highest Candidate) *Choice {
	kind := "rate tried"
	if c.RateHz < highest.RateHz {
		kind = "common server rate"
	}
	choice := o.newChoice(c, fmt.Sprintf("%s is the highest %s that meets the limits and finishes every tick in time.", readable.Hertz(c.RateHz), kind))
	tick := o.tick(c.RateHz)
	worst := o.worstCost()
	if costs := o.measuredAt(c.RateHz); costs != nil {
		worst = costs.worst()
	}
	slowest := worst + o.settings().RenderCost
	if slowest == 0 {
		choice.Reason += " How much time a tick has to spare is not known."
		return choice
	}
	choice.Headroom = &Headroom{
		TickMS:    roundedRatio(float64(tick), float64(time.Millisecond)),
		SlowestMS: roundedRatio(float64(slowest), float64(time.Millisecond)),
		Percent:   roundedRatio(100*float64(tick-slowest), float64(tick)),
	}
	choice.Reason += fmt.Sprintf(" The slowest tick takes %s of the %s available, which leaves %.0f%% headroom. On average the server uses %.1f%% of a CPU core.",
		milliseconds(slowest), milliseconds(tick), choice.Headroom.Percent, c.CPUPercent)
	return choice
}

// chooseForGame chooses standardHz if it works. Otherwise it takes the lowest rate above standardHz that works,
// or else the highest below it. It moves from standardHz up to lowLatencyHz if updates are cheap, make no frame
// late, and the higher rate saves enough latency.
func (o *Options) chooseForGame(shippable, all []Candidate) *Choice {
	c := shippable[len(shippable)-1]
	if i := slices.IndexFunc(shippable, func(c Candidate) bool { return c.RateHz >= standardHz }); i >= 0 {
		c = shippable[i]
	}
	standard, standardTried := atRate(all, standardHz)
	quick, quickWorks := atRate(shippable, lowLatencyHz)
	quickPercent := 100 * float64(o.meanCost()) / float64(o.tick(lowLatencyHz))
	lateFrames := o.lateFramesWarning()
	// Doubling the rate doubles the number of slow updates. So updates that make frames late are never cheap,
	// even if their mean cost is low.
	quickIsCheap := quickPercent > 0 && quickPercent <= cheapPercent && lateFrames == ""

	var reason string
	switch {
	case c.RateHz == standardHz && quickWorks && quickIsCheap && c.LatencyMS-quick.LatencyMS >= minLatencySavingMS:
		reason = fmt.Sprintf("Updates are cheap, so a higher rate is worth using for its lower input latency. At the standard %s, the latency would be %.1f ms.",
			readable.Hertz(standardHz), c.LatencyMS)
		c = quick
	case c.RateHz == standardHz:
		reason = "This is the most common update rate, and the model shows no reason to use another."
	case standardTried && !standard.Works:
		reason = "The standard rate does not work: " + o.explainFailure(standard) + " " + o.describeFallback(c)
	default:
		reason = o.describeFallback(c)
	}
	reason += " " + describeCost(c)
	if c.RateHz == standardHz && quickWorks && quickPercent > cheapPercent {
		reason += fmt.Sprintf(" At %s it would use %.1f%%, and the latency would be %.1f ms.", readable.Hertz(lowLatencyHz), quick.CPUPercent, quick.LatencyMS)
	}
	reason += lateFrames
	if o.forcedToExtrapolate(c.Blend) {
		reason += " " + extrapolationWarning
	}
	return o.newChoice(c, reason)
}

// lateFramesWarning returns a sentence if some update is too slow to fit in a frame, and otherwise "". No choice
// of rate cures that. The sentence names the lowest frame rate at which it happens.
func (o *Options) lateFramesWarning() string {
	for _, refresh := range slices.Sorted(slices.Values(o.displays())) {
		if refresh == 0 {
			continue
		}
		frameRate := math.Round(refresh)
		if o.givenCap() > 0 {
			frameRate = min(frameRate, o.givenCap())
		}
		room := time.Duration(float64(time.Second)/frameRate) - o.settings().RenderCost
		if room <= 0 || o.worstCost() <= room {
			continue
		}
		if o.Costs == nil {
			return fmt.Sprintf(" At %g fps, a frame has too little time for one update. Some frames will be late, whichever rate you choose.", frameRate)
		}
		return fmt.Sprintf(" At %g fps, %s would make a frame late, whichever rate you choose.", frameRate, readable.Count(o.Costs.countOver(room), "slow update"))
	}
	return ""
}

// describeFallback explains the choice of a rate other than standardHz.
func (o *Options) describeFallback(c Candidate) string {
	kind := "rate tried"
	if o.isUsual(c.RateHz) && !o.RatesGiven {
		kind = "common rate"
	}
	if c.RateHz > standardHz {
		return fmt.Sprintf("%s is the lowest %s above %s that works.", readable.Hertz(c.RateHz), kind, readable.Hertz(standardHz))
	}
	return fmt.Sprintf("%s is the highest %s that works.", readable.Hertz(c.RateHz), kind)
}

func (o *Options) forcedToExtrapolate(blend loopcore.Blend) bool {
	return blend == loopcore.Extrapolate && len(o.Blends) > 1
}

func atRate(candidates []Candidate, rate float64) (c Candidate, found bool) {
	i := slices.IndexFunc(candidates, func(c Candidate) bool { return c.RateHz == rate })
	if i < 0 {
		return Candidate{}, false
	}
	return candidates[i], true
}
