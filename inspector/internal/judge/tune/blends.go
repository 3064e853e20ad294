package tune

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// Modelling a long file is slow. So the blends are tried one after another, and each blend is modelled only at
// the rates where it could change the answer. These shortcuts depend on the order of preference in lowest.go.

const (
	// previewLength is how much of a file's start is modelled to look for the "beat" finding. Even at 30 fps, it
	// has enough frames for that finding's rule.
	previewLength = 20 * time.Second
	// minLengthForPreview is the shortest file that gets a preview. For a shorter file, a preview would save
	// little time.
	minLengthForPreview = 3 * previewLength
)

// tryBlends models the rates and blends, and keeps the best loop for each pair. The result is sorted by rate,
// then by blend.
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

// blendsInTurn returns the blends in the order to try them. Extrapolation is last, because it is needed only if
// nothing else fits.
func (o *Options) blendsInTurn() []loopcore.Blend {
	blends := slices.DeleteFunc(slices.Clone(o.blends()), func(b loopcore.Blend) bool { return b == loopcore.Extrapolate })
	if len(blends) < len(o.blends()) {
		blends = append(blends, loopcore.Extrapolate)
	}
	return blends
}

// couldBeChosen reports whether a candidate is worth modelling. It is false if a candidate in tried is sure to
// be preferred, whichever loop is used.
func (o *Options) couldBeChosen(ctx context.Context, c Candidate, tried []Candidate) bool {
	if c.Blend == loopcore.Extrapolate {
		return !slices.ContainsFunc(tried, fits)
	}
	rivals := slices.DeleteFunc(slices.Clone(tried), func(rival Candidate) bool { return rival.RateHz != c.RateHz })
	if slices.ContainsFunc(rivals, fits) {
		return false
	}
	hasCleanRival := slices.ContainsFunc(rivals, func(rival Candidate) bool { return len(rival.Findings) == 0 })
	return !hasCleanRival || !o.previewShowsBeat(ctx, c)
}

// previewShowsBeat reports whether the start of a long file already gives the "beat" finding with every loop.
func (o *Options) previewShowsBeat(ctx context.Context, c Candidate) bool {
	if o.frames.Last() < minLengthForPreview {
		return false
	}
	for _, loop := range o.Loops {
		c.Loop = loop
		model, patch := o.modelOf(c, 0, o.costsAt(c.RateHz))
		// On an error, return false. The full run then meets the same error and reports it.
		if beats, err := model.BeatsWithin(ctx, patch, previewLength); err != nil || !beats {
			return false
		}
	}
	return true
}
