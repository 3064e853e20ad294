package tune

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/loopcore"
)

// mostRepeatedFrames bounds the work of a run when a file's frames are very short.
const mostRepeatedFrames = 20000

// stallsGiven reports whether the setup itself may bring stalls.
func (o *Options) stallsGiven() bool {
	s, _ := loopcore.Defaults().Apply(o.Setup.Shared())
	hitches := s.Hitch > 0 && s.HitchEvery > 0
	return o.Setup.Frames != nil || hitches
}

func (o *Options) measure(ctx context.Context, patch loopcore.Patch, refresh float64) (Cell, error) {
	patch["refresh"] = strconv.FormatFloat(refresh, 'f', -1, 64)
	patch["hitch"] = "0"
	model := findings.Model{Setup: o.Setup, Length: modelLength}
	if o.Setup.Frames != nil {
		model.Setup.Frames = o.frames
		model.Length = loopcore.Forever
	}
	var m meter
	outcome, err := model.Run(ctx, patch, m.add)
	if o.frames == nil {
		outcome.Stalls = nil
	}
	cell := Cell{Refresh: refresh, Measures: m.measures(outcome.Stalls)}
	for _, f := range outcome.Findings {
		stallWasGiven := f.IsStall && o.frames != nil
		nobodySees := f.OnlyPlayerSees && o.Server
		if !stallWasGiven && !nobodySees {
			cell.Findings = append(cell.Findings, f.ID)
		}
	}
	if o.Server {
		cell.JudderMS = 0
	}
	return cell, err
}

// repeated plays a short file over again, for as long as a display is modelled.
func repeated(times []time.Duration) []time.Duration {
	n := len(times)
	all := slices.Clone(times)
	for n > 0 && len(all) < mostRepeatedFrames && all[len(all)-1] < modelLength {
		for _, t := range all[len(all)-n:] {
			all = append(all, t+times[n-1])
		}
	}
	return all
}
