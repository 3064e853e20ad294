package native

import (
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
)

// This file turns the observations of a frame into its profile.

// observedFrame holds a frame's real times and its observations. The times are exact. The observations are samples,
// which show how those times were spent.
type observedFrame struct {
	length, cpuTime time.Duration
	queued          time.Duration
	// The probe took its screenshot between these two times.
	pictureFrom, pictureTo time.Duration
	observations           []observation
}

// stateTimes says how the time of some frames divides between thread states. Any remaining time is unknown.
type stateTimes struct {
	length, descheduled time.Duration
	// shares scales the length of each observation, so that a state's observations add up to no more than its measured
	// time.
	shares map[threadState]float64
}

func timesOf(frames []observedFrame) stateTimes {
	var length, cpuTime, queued time.Duration
	seen := map[threadState]time.Duration{}
	for _, f := range frames {
		length += f.length
		cpuTime += f.cpuTime
		queued += f.queued
		for _, o := range f.observations {
			seen[o.state] += o.length
		}
	}
	offCPU := max(length-cpuTime, 0)
	// The kernel measures how long the thread waited in the run queue. It cannot see a virtual machine's host taking
	// the CPU away. That shows only as a thread that was runnable for longer than it ran.
	descheduled := min(max(queued, seen[runnable]-cpuTime)+seen[stopped], offCPU)
	share := func(state threadState, most time.Duration) float64 {
		return min(float64(most)/float64(max(seen[state], 1)), 1)
	}
	shares := map[threadState]float64{onCPU: share(onCPU, cpuTime), blocked: share(blocked, offCPU-descheduled)}
	return stateTimes{length: length, descheduled: descheduled, shares: shares}
}

// samplesOf returns the samples of some frames, scaled to one average frame. We do not know when in a frame the thread
// had no CPU, so that time comes last.
func (p *profiler) samplesOf(frames []observedFrame) (samples []stacks.Sample) {
	if len(frames) == 0 {
		return nil
	}
	times := timesOf(frames)
	count := float64(len(frames))
	unknownMS := milliseconds(times.length) / count
	add := func(s stacks.Sample) {
		samples = append(samples, s)
		unknownMS -= s.MS
	}
	for _, f := range frames {
		for _, o := range f.observations {
			s := stacks.Sample{MS: milliseconds(o.length) * times.shares[o.state] / count}
			switch {
			case s.MS == 0:
				continue
			case o.at >= f.pictureFrom && o.at < f.pictureTo:
				s.Spent = stacks.Picture
			default:
				stack := p.stackOf(o)
				s.Activity = activityOf(o, stack)
				s.Stack = p.sampler.interpreter.withScripts(stack, o.script)
			}
			add(s)
		}
	}
	add(stacks.Sample{MS: milliseconds(times.descheduled) / count, Activity: stacks.Activity{Spent: stacks.Descheduled}})
	if unknownMS > 0 {
		add(stacks.Sample{MS: unknownMS})
	}
	return samples
}

func (p *profiler) stackOf(o observation) []stacks.Function {
	if len(o.stack) == 0 {
		return nil
	}
	return slices.Compact(p.functions.stackOf(p.functions.binaries.unwind(&o.snapshot)))
}
