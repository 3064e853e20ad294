package native

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/native/scripts"
)

func TestOnlyAKernelThatDefersTheSignalIsSampledOn(t *testing.T) {
	for release, want := range map[string]bool{"6.1.0-18-amd64\n": true, "5.10.0": true, "5.4.0-generic": false, "4.19.1": false, "": false} {
		if got := isSafeKernel(release); got != want {
			t.Errorf("%q gives %v", release, got)
		}
	}
}

func observed(state threadState, ms int) (all []observation) {
	for range time.Duration(ms) * time.Millisecond / sampleInterval {
		o := observation{state: state, length: sampleInterval}
		if state == blocked {
			o.activity.Spent = stacks.Waiting
		}
		all = append(all, o)
	}
	return all
}

func TestAFramesTimeIsSharedOutByItsEvidence(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		cpuTime, queued time.Duration
		seen            map[threadState]int
		want            map[stacks.Spent]float64
	}{
		"half of it in the kernel's queue": {48 * ms, 52 * ms, map[threadState]int{onCPU: 48, runnable: 100}, map[stacks.Spent]float64{stacks.Computing: 48, stacks.Descheduled: 52}},
		"a host that takes the CPU":        {20 * ms, 0, map[threadState]int{onCPU: 20, runnable: 100}, map[stacks.Spent]float64{stacks.Computing: 20, stacks.Descheduled: 80}},
		"a wait":                           {8 * ms, 0, map[threadState]int{onCPU: 12, runnable: 4, blocked: 96}, map[stacks.Spent]float64{stacks.Computing: 8, stacks.Waiting: 92}},
		"a time that nobody saw":           {8 * ms, 0, map[threadState]int{onCPU: 8, blocked: 12}, map[stacks.Spent]float64{stacks.Computing: 8, stacks.Waiting: 12, "": 80}},
	} {
		f := observedFrame{length: 100 * ms, cpuTime: c.cpuTime, queued: c.queued}
		for state, length := range c.seen {
			f.observations = append(f.observations, observed(state, length)...)
		}
		got := map[stacks.Spent]float64{}
		for _, s := range (&profiler{sampler: &sampler{}}).samplesOf([]observedFrame{f}) {
			got[s.Spent] += s.MS
		}
		for spent, length := range c.want {
			if math.Abs(got[spent]-length) > 0.01 {
				t.Errorf("%s gives %v, want %v", name, got, c.want)
			}
		}
	}
}

func TestAVeryLongFrameKeepsItsTimeInFewObservations(t *testing.T) {
	var seen []observation
	for range 20_000 {
		seen = append(seen, observation{state: onCPU, length: sampleInterval}, observation{state: runnable, length: sampleInterval})
		if len(seen) > mostObservations {
			seen = thinned(seen)
		}
	}
	var total, longest time.Duration
	for _, o := range seen {
		total += o.length
		longest = max(longest, o.length)
	}
	if len(seen) > mostObservations || total != 40_000*sampleInterval || longest > total/100 {
		t.Errorf("%d observations have %v, and the longest has %v", len(seen), total, longest)
	}
}

func TestAFewReadingsOfAScriptDoNotStandForAWholeStall(t *testing.T) {
	for readEvery, wantRead := range map[int]int{3: 30, 15: 2} {
		all := observed(onCPU, 120)
		for i := 0; i < len(all); i += readEvery {
			all[i].script = []scripts.Call{{Name: "update"}}
		}
		fillScriptGaps(all)
		if got := len(slices.DeleteFunc(all, func(o observation) bool { return o.script == nil })); got != wantRead {
			t.Errorf("with one in %d read, %d have a script", readEvery, got)
		}
	}
}
