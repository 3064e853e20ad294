package tune

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/loopcore"
)

const extrapolationWarning = "Only blend = extrapolate keeps the latency within the limit. It draws objects too far ahead when they turn or collide, so look at the game before you ship it."

// lowest picks the best candidate for each rate, and recommends the lowest rate that fits.
//
// It uses extrapolation only if nothing else fits. Extrapolation scores as well as interpolation and has less
// latency. But it overshoots at every turn and collision, and the model does not measure that.
func (o *Options) lowest(tried []Candidate) Result {
	var r Result
	others := slices.DeleteFunc(slices.Clone(tried), func(c Candidate) bool { return c.Blend == loopcore.Extrapolate })
	onlyExtrapolationFits := len(others) > 0 && !slices.ContainsFunc(others, fits) && slices.ContainsFunc(tried, fits)
	if len(others) == 0 || onlyExtrapolationFits {
		r.Candidates = bestOfEachRate(tried)
	} else {
		r.Candidates = bestOfEachRate(others)
	}
	i := slices.IndexFunc(r.Candidates, fits)
	if i < 0 {
		r.Reason = o.whyNone(tried)
		return r
	}
	r.Recommended = o.Patch(r.Candidates[i])
	r.Reason = o.explainLowest(r.Candidates, i)
	if onlyExtrapolationFits {
		r.Reason += " " + extrapolationWarning
	}
	if o.stallsGiven() {
		r.Reason += " Stalls from your file or from the hitch setting do not count against a rate, because no timestep cures a stall."
	}
	return r
}

// bestOfEachRate keeps one candidate for each rate: the one with the fewest findings, and then the fewest
// exceeded limits. In a tie the earlier candidate wins, which by default is the smooth loop with interpolation.
func bestOfEachRate(all []Candidate) (best []Candidate) {
	for _, c := range all {
		if len(best) == 0 || best[len(best)-1].RateHz != c.RateHz {
			best = append(best, c)
			continue
		}
		rival := &best[len(best)-1]
		if cmp.Or(len(c.Findings)-len(rival.Findings), len(c.Fails)-len(rival.Fails)) < 0 {
			*rival = c
		}
	}
	return best
}

// explainLowest says why candidates[i] is the lowest rate that fits.
func (o *Options) explainLowest(candidates []Candidate, i int) string {
	c := candidates[i]
	reason := fmt.Sprintf("%.6g Hz is the lowest rate tried that causes no problem and meets both limits. "+
		"It uses %.1f%% of a CPU core (limit %g%%), and has %.1f ms of input latency (limit %g ms).",
		c.RateHz, c.CPUPercent, o.MaxCPU, c.LatencyMS, readable.MS(o.MaxLatency))
	if i > 0 {
		reason += " The next lower rate does not work: " + o.explainFailure(candidates[i-1])
	}
	return reason
}

// whyNone explains why no candidate fits. It blames findings first, then the CPU limit, and then the latency limit.
func (o *Options) whyNone(all []Candidate) string {
	clean := slices.DeleteFunc(slices.Clone(all), func(c Candidate) bool { return !o.runsCorrectly(c) })
	if len(clean) == 0 {
		first, last := all[0], all[len(all)-1]
		reason := "No rate works: every rate causes a problem. " + o.explainFailure(first)
		if last.RateHz != first.RateHz {
			reason += " " + o.explainFailure(last)
		}
		return reason
	}
	affordable := slices.DeleteFunc(slices.Clone(clean), o.overCPU)
	if len(affordable) == 0 {
		c := slices.MinFunc(clean, func(a, b Candidate) int { return cmp.Compare(a.CPUPercent, b.CPUPercent) })
		reason := fmt.Sprintf("No rate works: the CPU limit (max-cpu) of %g%% cannot be met. The cheapest rate at which the game runs correctly is %.6g Hz, and it uses %.1f%% of a CPU core.",
			o.MaxCPU, c.RateHz, c.CPUPercent)
		if !slices.ContainsFunc(clean, o.meetsLatencyLimit) {
			reason += fmt.Sprintf(" The latency limit (max-latency) of %g ms cannot be met either.", readable.MS(o.MaxLatency))
		}
		return reason
	}
	c := slices.MinFunc(affordable, func(a, b Candidate) int { return cmp.Compare(a.LatencyMS, b.LatencyMS) })
	return fmt.Sprintf("No rate works: the latency limit (max-latency) of %g ms cannot be met within the CPU limit (max-cpu) of %g%%. "+
		"The lowest input latency within the CPU limit is %.1f ms, at %.6g Hz with blend = %s.",
		readable.MS(o.MaxLatency), o.MaxCPU, c.LatencyMS, c.RateHz, c.Blend)
}
