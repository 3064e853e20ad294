package tune

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// A run on a long file is costly, so the blends are tried in turn, and each only
// at the rates where it could change the answer. The rules here follow from the
// order of preference in lowest.go.

const (
	// glanceLength is how much of a file is modelled to look for a beat. Even at
	// 30 fps it has more frames than the rules need around the ones that they judge.
	glanceLength = 20 * time.Second
	// shortestGlancedAt is the length of file from which a glance costs little beside a whole run.
	shortestGlancedAt = 3 * glanceLength
)

// tryBlends returns candidates by rate and then by blend, each with its best loop.
func (o *Options) tryBlends(ctx context.Context) ([]Candidate, error) {
	rates := slices.Compact(slices.Sorted(slices.Values(o.Rates)))
	runsEach := len(o.Loops) * len(o.displays())
	o.total.Store(int64(len(rates) * len(o.blends()) * runsEach))
	var tried []Candidate
	for _, blend := range o.blendsInTurn() {
		var round []Candidate
		for _, rate := range rates {
			c := newCandidate(rate, o.Loops[0], blend)
			if o.EveryBlend || o.couldBeChosen(ctx, c, tried) {
				round = append(round, c)
			} else {
				o.done.Add(int64(runsEach))
			}
		}
		if err := o.measureAll(ctx, round); err != nil {
			return nil, err
		}
		best, err := o.withOtherLoops(ctx, round)
		if err != nil {
			return nil, err
		}
		tried = append(tried, best...)
	}
	place := func(c Candidate) int { return slices.Index(o.blends(), c.Blend) }
	slices.SortFunc(tried, func(a, b Candidate) int { return cmp.Or(cmp.Compare(a.RateHz, b.RateHz), place(a)-place(b)) })
	return tried, nil
}

// blendsInTurn puts extrapolation last, as it is only for when nothing else fits.
func (o *Options) blendsInTurn() []loopcore.Blend {
	blends := slices.DeleteFunc(slices.Clone(o.blends()), func(b loopcore.Blend) bool { return b == loopcore.Extrapolate })
	if len(blends) < len(o.blends()) {
		blends = append(blends, loopcore.Extrapolate)
	}
	return blends
}

// couldBeChosen is false for a candidate that is sure to lose to one of those tried, with any loop.
func (o *Options) couldBeChosen(ctx context.Context, c Candidate, tried []Candidate) bool {
	if c.Blend == loopcore.Extrapolate {
		return !slices.ContainsFunc(tried, fits)
	}
	rivals := slices.DeleteFunc(slices.Clone(tried), func(rival Candidate) bool { return rival.RateHz != c.RateHz })
	if slices.ContainsFunc(rivals, fits) {
		return false
	}
	hasCleanRival := slices.ContainsFunc(rivals, func(rival Candidate) bool { return len(rival.Findings) == 0 })
	return !hasCleanRival || !o.beatsAtAGlance(ctx, c)
}

// beatsAtAGlance reports whether the start of a long file shows a beat with every loop.
func (o *Options) beatsAtAGlance(ctx context.Context, c Candidate) bool {
	if o.frames.Last() < shortestGlancedAt {
		return false
	}
	for _, loop := range o.Loops {
		c.Loop = loop
		model, patch := o.modelOf(c, 0, o.costsAt(c.RateHz))
		// After an error the whole run is made, which reports it.
		if beats, err := model.BeatsWithin(ctx, patch, glanceLength); err != nil || !beats {
			return false
		}
	}
	return true
}
