package tune

import (
	"context"
	"strconv"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/spool"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/loopcore"
)

// maxRepeatedFrames stops the repeating of a file whose frames are very short, which would make a run slow.
const maxRepeatedFrames = 20000

// stallsGiven reports whether the input may contain stalls, from a file's frame times or from the hitch setting.
func (o *Options) stallsGiven() bool {
	s := o.settings()
	hitches := s.Hitch > 0 && s.HitchEvery > 0
	return o.Setup.Frames != nil || hitches
}

// costsAt returns the recorded costs for one run at a rate, or nil if there are none.
func (o *Options) costsAt(rate float64) []time.Duration {
	if o.Costs == nil {
		return nil
	}
	length := modelLength
	if o.frames.Len() > 0 {
		length = o.frames.Last()
	}
	updates := length.Seconds() * rate / o.settings().Slow
	return o.measuredAt(rate).sample(max(int(updates), 1))
}

// tick is the real time between two updates.
func (o *Options) tick(rate float64) time.Duration {
	return time.Duration(o.settings().Slow * float64(time.Second) / rate)
}

// modelOf returns the model for a candidate on one display, and the settings to run it with. It turns the hitch
// setting off, because an artificial stall says nothing about a rate.
func (o *Options) modelOf(c Candidate, refresh float64, costs []time.Duration) (findings.Model, loopcore.Patch) {
	patch := o.Patch(c)
	patch["refresh"] = strconv.FormatFloat(refresh, 'f', -1, 64)
	patch["hitch"] = "0"
	model := findings.Model{Setup: o.Setup, Length: modelLength}
	model.Setup.UpdateCosts = costs
	if o.Setup.Frames != nil {
		model.Setup.Frames = o.frames
		model.Length = loopcore.Forever
	}
	return model, patch
}

func (o *Options) measure(ctx context.Context, c *Candidate, refresh float64, costs []time.Duration) (Cell, error) {
	model, patch := o.modelOf(*c, refresh, costs)
	var m meter
	outcome, err := model.Run(ctx, patch, m.add)

	// Stalls that come from the file, or from measured spikes, would happen at any rate. So a stall counts
	// against a rate only if the rate's own updates caused it.
	var givenStalls []int64
	if o.frames != nil || o.measuredAt(c.RateHz).hasSpikes() {
		givenStalls = outcome.Stalls
	}
	rateStalls := len(outcome.Stalls) > len(givenStalls)

	cell := Cell{Refresh: refresh, Measures: m.measures(givenStalls)}
	for _, f := range outcome.Findings {
		noStepCures := f.IsStall && !rateStalls
		nobodySees := f.OnlyPlayerSees && o.Server
		if !noStepCures && !nobodySees {
			cell.Findings = append(cell.Findings, f.ID)
		}
	}
	if o.Server {
		cell.JudderMS = 0
	}
	if o.Server && o.Costs != nil {
		// The run replays only a sample of a long recording, and can miss a rare spike. So count the overruns
		// over all measured updates too.
		room := o.tick(c.RateHz) - o.settings().RenderCost
		cell.OverrunPercent = max(cell.OverrunPercent, o.measuredAt(c.RateHz).percentOver(room))
	}
	return cell, err
}

// repeated repeats a short file's frame times until they last for modelLength.
func repeated(times *spool.Times) *spool.Times {
	isShort := func(t *spool.Times) bool { return t.Len() < maxRepeatedFrames && t.Last() < modelLength }
	if times.Len() == 0 || !isShort(times) {
		return times
	}
	all := new(spool.Times)
	timeOf := times.Reader()
	for isShort(all) {
		start := all.Last()
		for i := range times.Len() {
			all.Add(start + timeOf(i))
		}
	}
	return all
}
