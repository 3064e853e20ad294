package tune

import (
	"fmt"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
)

// Range describes the rates that work. Users depend on its JSON, so keep that stable.
type Range struct {
	LowestHz  float64   `json:"lowest_hz"`
	HighestHz float64   `json:"highest_hz"`
	UsualHz   []float64 `json:"usual_hz"`  // These are the common rates that work.
	ExceptHz  []float64 `json:"except_hz"` // These rates are inside the range, but do not work.
	Below     End       `json:"below"`
	Above     End       `json:"above"`
	// Assumed is set if updates were taken to be free, as their cost is not known.
	Assumed bool `json:"assumed,omitempty"`

	working []float64
}

// End says why the range stops at one end. RateHz is the nearest rate outside the range, or 0 if the search tried none.
type End struct {
	RateHz    float64  `json:"rate_hz,omitempty"`
	StoppedBy []string `json:"stopped_by"` // StoppedBy lists finding IDs, "max-cpu", "max-latency", "overruns" or a trial's fault.
	Reason    string   `json:"reason"`

	cause string // This is Reason without its "Too low: " or "Too high: ".
}

func (o *Options) workingRange(candidates []Candidate) *Range {
	first := slices.IndexFunc(candidates, works)
	if first < 0 {
		return nil
	}
	last := len(candidates) - 1
	for !candidates[last].Works {
		last--
	}
	r := &Range{
		LowestHz:  candidates[first].RateHz,
		HighestHz: candidates[last].RateHz,
		UsualHz:   []float64{},
		ExceptHz:  []float64{},
		Below:     End{StoppedBy: []string{}, Reason: "The search did not go below " + readable.Hertz(candidates[first].RateHz) + "."},
		Above:     End{StoppedBy: []string{}, Reason: "The search did not go above " + readable.Hertz(candidates[last].RateHz) + "."},
	}
	for _, c := range candidates[first : last+1] {
		if !c.Works {
			r.ExceptHz = append(r.ExceptHz, c.RateHz)
			continue
		}
		r.working = append(r.working, c.RateHz)
		if o.isUsual(c.RateHz) {
			r.UsualHz = append(r.UsualHz, c.RateHz)
		}
	}
	if first > 0 {
		r.Below = o.end("Too low: ", candidates[first-1])
	}
	if last+1 < len(candidates) {
		r.Above = o.end("Too high: ", candidates[last+1])
		if o.Server {
			r.Above.Reason += o.describeRateWithoutLimits(candidates[last+1:])
		}
	}
	return r
}

func (o *Options) end(label string, c Candidate) End {
	cause := o.explainFailure(c)
	return End{RateHz: c.RateHz, StoppedBy: c.faults(), Reason: label + cause, cause: cause}
}

// explainFailure says why a candidate does not work, with one sentence for each reason.
func (o *Options) explainFailure(c Candidate) string {
	var faults []string
	if _, text := o.Trial.Fault(c.RateHz); text != "" {
		faults = append(faults, text)
	}
	if len(c.Findings) > 0 {
		faults = append(faults, describeFindings(c.Findings))
	}
	if o.overruns(c) {
		faults = append(faults, o.describeOverruns(c))
	}
	if o.overCPU(c) {
		faults = append(faults, fmt.Sprintf("uses %s%% of a CPU core (limit %g%%)", formatOverLimit(c.CPUPercent, o.MaxCPU), o.MaxCPU))
	}
	if !o.meetsLatencyLimit(c) {
		limit := readable.MS(o.MaxLatency)
		faults = append(faults, fmt.Sprintf("has %s ms of input latency (limit %g ms)", formatOverLimit(c.LatencyMS, limit), limit))
	}
	return readable.Hertz(c.RateHz) + " " + strings.Join(faults, ". It also ") + "."
}

// describeFindings gives each finding's title, because an ID such as "beat" means nothing to a newcomer.
func describeFindings(ids []string) string {
	var named []string
	for _, id := range ids {
		named = append(named, fmt.Sprintf("%q (%s)", findings.TitleOf(id), id))
	}
	if len(ids) == 1 {
		return "causes the problem " + named[0]
	}
	return "causes the problems " + readable.List(named)
}

// formatOverLimit formats a value that is over its limit. It adds decimals if needed, so that 50.04 does not
// print as "50.0 (limit 50)".
func formatOverLimit(measure, limit float64) string {
	const oneDecimal = 0.1
	if measure-limit < oneDecimal {
		return readable.Rounded(measure, 3)
	}
	return fmt.Sprintf("%.1f", measure)
}

// describeRateWithoutLimits names the highest rate at which a server finishes every tick in time, ignoring the
// CPU and latency limits. It returns "" if there is none.
func (o *Options) describeRateWithoutLimits(higher []Candidate) string {
	for _, c := range slices.Backward(higher) {
		if o.runsCorrectly(c) && !o.overruns(c) {
			return fmt.Sprintf(" If you ignore the limits, every tick still finishes in time at %s, which uses %.1f%% of a CPU core.", readable.Hertz(c.RateHz), c.CPUPercent)
		}
	}
	return ""
}

func (o *Options) describeOverruns(c Candidate) string {
	tick := o.tick(c.RateHz)
	text := "needs more than the " + milliseconds(tick) + " that a tick has"
	if costs := o.measuredAt(c.RateHz); costs != nil {
		if spikes := costs.countOver(tick - o.settings().RenderCost); spikes > 0 {
			return fmt.Sprintf("%s, in %d of the %s", text, spikes, readable.Count(len(costs.inOrder), "measured update"))
		}
	}
	return fmt.Sprintf("%s, in %.3g%% of ticks", text, c.OverrunPercent)
}

// obstacle says why no rate works.
func (o *Options) obstacle(r Result) string {
	text := r.Reason
	if lowest := slices.IndexFunc(r.Candidates, fits); lowest >= 0 {
		text = "No rate finishes every tick in time. Even " + o.explainFailure(r.Candidates[lowest])
	}
	if len(r.Changes) == 0 {
		text += " The tuner also tried changes to the game and to the limits, and none was enough."
	}
	return text
}

// Headline returns a sentence that lists the rates that work, and the common rates among them.
func (r *Range) Headline() string {
	span := fmt.Sprintf("%.6g to %s", r.LowestHz, readable.Hertz(r.HighestHz))
	switch {
	case len(r.working) == 1 || len(r.ExceptHz) >= len(r.working):
		return "Rates that work: only " + hertzList(r.working) + "."
	case len(r.ExceptHz) > 0:
		span += ", but not " + hertzList(r.ExceptHz)
	}
	if len(r.UsualHz) == 0 {
		return "Rates that work: " + span + "."
	}
	return "Rates that work: " + span + ". Common rates among them: " + hertzList(r.UsualHz) + "."
}
