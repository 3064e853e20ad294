package sampled_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/loopcore"
)

// sampleOf takes a stack such as "main update engine:draw". A prefix makes a function a library's.
func sampleOf(ms float64, spent stacks.Spent, stack string) stacks.Sample {
	s := stacks.Sample{MS: ms, Activity: stacks.Activity{Spent: spent}}
	for name := range strings.FieldsSeq(stack) {
		f := stacks.Function{Name: name, File: "game.c", Line: len(name), Binary: "game", Owner: stacks.Author}
		if library, name, ok := strings.Cut(name, ":"); ok {
			f = stacks.Function{Name: name, Binary: library, Owner: stacks.Library}
		}
		s.Stack = append(s.Stack, f)
	}
	return s
}

func computing(ms float64, stack string) stacks.Sample { return sampleOf(ms, stacks.Computing, stack) }

// sampledHitches plays 30 s in which each frame has the usual samples, and those that extra gives for its whole second.
func sampledHitches(usual []stacks.Sample, extra func(second int) []stacks.Sample) []findings.Finding {
	var a findings.Analyzer
	var now, interval time.Duration
	for index, second := int64(1), 1; second <= 30; index++ {
		now += interval
		r := loopcore.Report{Frame: loopcore.Frame{Index: index, Time: now, Display: now, Interval: interval, Slow: 1, Flags: loopcore.OwnLoop}}
		samples := usual
		if now >= time.Duration(second)*time.Second {
			samples = slices.Concat(usual, extra(second))
			r.Stacks = stacks.Profile{Samples: samples, Usual: usual}.Encode()
			second++
		}
		interval = 0
		for _, s := range samples {
			interval += time.Duration(s.MS * float64(time.Millisecond))
		}
		a.Add(&r)
	}
	return slices.DeleteFunc(a.Findings(), func(f findings.Finding) bool { return f.ID != findings.Hitch })
}

func TestSampledStallsAreNamedAndGrouped(t *testing.T) {
	light := []stacks.Sample{computing(4, "main draw"), sampleOf(12, stacks.Waiting, "main gl:swap")}
	always := func(samples ...stacks.Sample) func(int) []stacks.Sample {
		return func(int) []stacks.Sample { return samples }
	}
	for name, c := range map[string]struct {
		usual []stacks.Sample
		extra func(second int) []stacks.Sample
		want  []string
	}{
		"the author's deepest function, past the engine": {
			light, always(computing(200, "main engine:step update rebuild engine:search")),
			[]string{"29 stalls, one every 1 s, each about 200 ms computing in `rebuild`, game.c:7."},
		},
		"usual work that is longer than the stall": {
			[]stacks.Sample{computing(100, "main draw")}, func(second int) []stacks.Sample {
				if second%9 != 0 {
					return nil
				}
				return []stacks.Sample{computing(95, "main spawn")}
			},
			[]string{"95 ms computing in `spawn`"},
		},
		"a caller whose callees each have a small part": {
			light, always(computing(30, "main load parse"), computing(30, "main load build"), computing(30, "main load link")),
			[]string{"computing in `load`"},
		},
		"a callee with about half of the time": {
			light, func(second int) []stacks.Sample {
				part := 42 + 12*float64(second%2)
				return []stacks.Sample{computing(part, "main load parse"), computing(100-part, "main load")}
			},
			[]string{"29 stalls, one every 1 s, each about 100 ms computing in `load`"},
		},
		"two timers that meet": {
			light, func(second int) (samples []stacks.Sample) {
				if second%3 == 0 {
					samples = append(samples, computing(200, "main rebuild"))
				}
				if second%7 == 0 {
					samples = append(samples, sampleOf(20, stacks.File, "main autosave"))
				}
				return samples
			},
			[]string{"9 stalls, one every 3 s", "3 stalls, one every 7 s, each about 20 ms reading or writing a file in `autosave`"},
		},
		"two timers that call one function": {
			light, func(second int) []stacks.Sample {
				if second%4 != 0 && second%10 != 1 {
					return nil
				}
				return []stacks.Sample{computing(100, "main script")}
			},
			[]string{"7 stalls, one every 4 s", "3 stalls, one every 10 s"},
		},
		"a timer's function that also runs once besides": {
			light, func(second int) []stacks.Sample {
				if second%4 != 0 && second != 9 {
					return nil
				}
				return []stacks.Sample{computing(100, "main save")}
			},
			[]string{"8 stalls, one every 4 s"},
		},
		"collections in any function": {
			light, func(second int) []stacks.Sample {
				return []stacks.Sample{sampleOf(50, stacks.Garbage, []string{"move", "draw", "think"}[second%3])}
			},
			[]string{"29 stalls, one every 1 s, each about 50 ms collecting garbage."},
		},
		"a busy machine": {
			light, always(computing(6, "main draw"), sampleOf(20, stacks.Waiting, "main gl:swap"), sampleOf(80, stacks.Descheduled, "")),
			[]string{"each about 80 ms without the CPU."},
		},
		"a stall of the game's on a busy machine": {
			light, always(computing(60, "main rebuild"), sampleOf(200, stacks.Descheduled, "")),
			[]string{"each about 60 ms computing in `rebuild`"},
		},
		"samples that cover little of the stall": {
			light, always(computing(10, "main rebuild"), sampleOf(90, "", "")),
			[]string{"each about 116 ms. Frame"},
		},
	} {
		var evidence []string
		for _, f := range sampledHitches(c.usual, c.extra) {
			evidence = append(evidence, f.Evidence)
		}
		if !slices.EqualFunc(evidence, c.want, strings.Contains) {
			t.Errorf("%s gives %q, want %q", name, evidence, c.want)
		}
	}
}

func TestEachActivityHasItsOwnCure(t *testing.T) {
	seen := map[string]bool{}
	for _, spent := range []stacks.Spent{stacks.Computing, stacks.File, stacks.Waiting, stacks.Garbage, stacks.Shader, stacks.Descheduled} {
		found := sampledHitches([]stacks.Sample{computing(16, "main")}, func(int) []stacks.Sample { return []stacks.Sample{sampleOf(80, spent, "")} })
		if len(found) != 1 || found[0].Spent != string(spent) || seen[found[0].Advice] || strings.Contains(found[0].Advice, "profiler") {
			t.Fatalf("%s gives %+v", spent, found)
		}
		seen[found[0].Advice] = true
	}
}
