package native_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/native"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/sampled"
	"github.com/loopscope/loopscope/loopcore"
)

func stallGame(t *testing.T, b build, name, causes string, flags ...string) []string {
	t.Helper()
	program := b.compile(t, name, "stall_game.c", append([]string{"-O2", emptyGL(t), "-lgc"}, flags...)...)
	return append([]string{program}, strings.Fields(causes)...)
}

// summary is such as "computing: crunch < rebuild_navmesh < stall < main".
func summary(f findings.Finding) string {
	var names []string
	for _, function := range f.Stack {
		if strings.HasSuffix(function.File, "stall_game.c") {
			names = append(names, function.Name)
		}
	}
	return strings.TrimSpace(f.Spent + ": " + strings.Join(names, " < "))
}

func hasStacks(r loopcore.Report) bool { return len(r.Stacks) > 0 }

// awaitHitches waits until the findings of two stalls or more are enough.
func (i *inspector) awaitHitches(areEnough func([]findings.Finding) bool) {
	i.t.Helper()
	var found []findings.Finding
	defer func() {
		for _, f := range found {
			i.t.Log(summary(f), "|", f.Evidence, f.Cause)
		}
	}()
	judged := 0
	i.await("the stalls' causes", func() bool {
		if !slices.ContainsFunc(i.frames[judged:], hasStacks) || hasStacks(i.last()) {
			return false
		}
		judged = len(i.frames)
		var analyzer findings.Analyzer
		for _, f := range i.frames {
			analyzer.Add(&f)
		}
		found = slices.DeleteFunc(analyzer.Findings(), func(f findings.Finding) bool { return len(f.Stalls) < 2 })
		return areEnough(found)
	})
}

func (i *inspector) awaitCauses(wanted ...string) map[string]findings.Finding {
	i.t.Helper()
	bySummary := map[string]findings.Finding{}
	i.awaitHitches(func(found []findings.Finding) bool {
		clear(bySummary)
		for _, f := range found {
			bySummary[summary(f)] = f
		}
		return !slices.ContainsFunc(wanted, func(cause string) bool { return bySummary[cause].ID == "" })
	})
	return bySummary
}

func lineOf(t *testing.T, text string) int {
	source, err := os.ReadFile("testdata/stall_game.c")
	must(t, err)
	before, _, _ := strings.Cut(string(source), text)
	return strings.Count(before, "\n") + 1
}

func TestEachCauseOfAStallIsNamed(t *testing.T) {
	t.Parallel()
	for causes, wanted := range map[string][]string{
		"navmesh sprites inlined": {
			"computing: crunch < rebuild_navmesh < stall < main", "computing: crunch < sort_sprites < stall < main", "computing: plan_paths < stall < main",
		},
		"file wait stopped":      {"file: autosave < stall < main", "waiting: ask_server < stall < main", "descheduled:"},
		"garbage shader texture": {"garbage: tidy_heap < stall < main", "shader: new_material < stall < main", "shader: new_texture < stall < main"},
	} {
		t.Run(causes, func(t *testing.T) {
			t.Parallel()
			found := plain.attach(t, stallGame(t, plain, "stalls", causes)...).awaitCauses(wanted...)
			for _, cause := range wanted {
				f := found[cause]
				words := strings.Fields(cause)
				if len(words) == 1 {
					if f.Function != nil || !strings.Contains(f.Cause, "the machine's fault") {
						t.Errorf("a game that was stopped is blamed: %+v", f)
					}
					continue
				}
				want := sampled.Function{Name: words[1], File: "testdata/stall_game.c", Line: lineOf(t, "void "+words[1])}
				if f.Function == nil || *f.Function != want || !strings.Contains(f.Evidence, fmt.Sprintf("in `%s`, %s:%d", want.Name, want.File, want.Line)) {
					t.Errorf("got %+v, want %+v, in: %s", f.Function, want, f.Evidence)
				}
			}
		})
	}
}

// Of a blocked thread, the kernel does not tell the frame pointer. This is also the sampler's run under the sanitizers.
func TestAWaitIsNamedInCodeWithFramePointers(t *testing.T) {
	t.Parallel()
	sanitized.attach(t, stallGame(t, sanitized, "stalls-O0", "wait", "-O0")...).awaitCauses("waiting: ask_server < stall < main")
}

func TestAStrippedProgramIsNamed(t *testing.T) {
	t.Parallel()
	plain.attach(t, stallGame(t, plain, "stripped", "navmesh inlined", "-s")...).awaitHitches(func(found []findings.Finding) bool {
		others := slices.DeleteFunc(slices.Clone(found), func(f findings.Finding) bool {
			return f.Spent == "computing" && *f.Function == sampled.Function{Name: "plain-stripped"} && strings.Contains(f.Cause, "do not strip it")
		})
		return len(found)-len(others) >= 2
	})
}

func TestAScriptsFunctionIsNamed(t *testing.T) {
	t.Parallel()
	for program, want := range map[string]sampled.Function{
		"python3": {Name: "World.rebuild", File: "testdata/stall_game.py", Line: 11},
		"luajit":  {Name: "World.rebuild", File: "testdata/stall_game.lua", Line: 12},
	} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			plain.attach(t, program, want.File, emptyGL(t)).awaitHitches(func(found []findings.Finding) bool {
				if slices.ContainsFunc(found, func(f findings.Finding) bool { return f.Spent == "computing" && f.Where == "play" }) {
					t.Error("a function that only sleeps is blamed")
				}
				return slices.ContainsFunc(found, func(f findings.Finding) bool {
					return f.Spent == "computing" && f.Function != nil && *f.Function == want && strings.Contains(f.Cause, " script, ")
				})
			})
		})
	}
}

// The game fails, and the test with it, if a call returns early.
func TestSamplingCutsNoSystemCallShort(t *testing.T) {
	t.Parallel()
	i := plain.attach(t, stallGame(t, plain, "stalls", "calls")...)
	i.awaitHitches(func(found []findings.Finding) bool {
		return slices.ContainsFunc(found, func(f findings.Finding) bool { return f.Where == "make_long_calls" && len(f.Stalls) >= 4 })
	})
}

// The game fails if it gets the signal.
func TestAGameThatCannotTakeTheSignalDoesNotGetIt(t *testing.T) {
	t.Parallel()
	for causes, notice := range map[string]string{"own-signal navmesh wait": "handles or blocks the signal SIGURG", "wait small-stack": "signal stack is under"} {
		i := plain.attach(t, stallGame(t, plain, "stalls", causes)...)
		i.awaitCauses("waiting: ask_server < stall < main")
		if !strings.Contains(strings.Join(i.notices, " "), notice) {
			t.Errorf("the notices are %q", i.notices)
		}
	}
}

func TestABreakpointHasStacksUnlessSamplingIsOff(t *testing.T) {
	t.Parallel()
	library := plain.library(t)
	for _, isOff := range []bool{false, true} {
		i := attach(t, native.LiveOptions{
			Command: stallGame(t, plain, "stalls", "navmesh"), NoSampling: isOff, Library: func() (string, error) { return library, nil },
		})
		i.awaitFrames(20)
		i.Send(0, loopcore.Command{Op: loopcore.Break, Breakpoints: loopcore.Breakpoints{Slower: 55 * time.Millisecond}})
		status := &i.Lanes()[0].Status
		var stoppedAt int64
		i.await("the breakpoint", func() bool {
			_, _ = fmt.Sscanf(status.Reason, "Breakpoint: frame %d took", &stoppedAt)
			return status.Paused && i.last().Index == stoppedAt
		})
		if profile, _ := stacks.Decode(i.last().Stacks); (len(profile.Samples) == 0) != isOff {
			t.Errorf("with sampling off: %v, the frame has %d samples", isOff, len(profile.Samples))
		}
	}
}

// BenchmarkSampling plays a healthy game whose frames are mostly work, seven times with sampling and seven times without, in turn.
// The targets are at most 3% more work in a frame, and no more stalls.
func BenchmarkSampling(b *testing.B) {
	results := filepath.Join(b.TempDir(), "results")
	command := append(plain.command(b, "busy_game"), results)
	library := plain.library(b)
	play := func(isOff bool) (work, stalls float64) {
		i := attach(b, native.LiveOptions{Command: command, NoPictures: true, NoSampling: isOff, Library: func() (string, error) { return library, nil }})
		i.await("the end", func() bool { return i.Progress().Process.Exited })
		data, err := os.ReadFile(results)
		must(b, err)
		_, err = fmt.Sscan(string(data), &work, &stalls)
		must(b, err)
		return work, stalls
	}
	const rounds = 7
	for b.Loop() {
		var ratios []float64
		var allWithout, allWith float64
		for range rounds {
			workWithout, without := play(true)
			workWith, with := play(false)
			ratios = append(ratios, workWith/workWithout)
			allWithout += without
			allWith += with
		}
		b.ReportMetric(quantile.Median(ratios), "busy-frame-x-unsampled")
		b.ReportMetric(allWithout, "stalls-unsampled")
		b.ReportMetric(allWith, "stalls-sampled")
	}
}
