package native_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/testdisplay"
	"github.com/loopscope/loopscope/loopcore"
)

func TestVulkan(t *testing.T) {
	t.Setenv("DISPLAY", testdisplay.Start(t))
	for name, test := range map[string]func(*testing.T){
		"pictures and waits":          testVulkanPicturesAndWaits,
		"steering a threaded present": testSteeringAThreadedPresent,
		"verdicts":                    testVulkanVerdicts,
		"a second window":             testASecondWindowIsSaid,
		"a cap on another thread":     testACapOnAnotherThread,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

// attachVulkan runs the game under the validation layer. It fails at any error, such as an object of ours that is left at its end.
func (b build) attachVulkan(t *testing.T, options string) (i *inspector, end func()) {
	t.Helper()
	mayEnd := filepath.Join(t.TempDir(), "may-end")
	i = b.attach(t, append(b.command(t, "vulkan dt validated "+options), "until", mayEnd)...)
	return i, func() {
		t.Helper()
		must(t, os.WriteFile(mayEnd, nil, 0o600))
		i.await("a clean end", func() bool { return i.Progress().Process.Exited && !i.Progress().Process.Failed })
	}
}

func zonesNamed(r loopcore.Report, name string) (count int) {
	for _, zone := range r.Zones {
		if zone.Name == name {
			count++
		}
	}
	return count
}

func testVulkanPicturesAndWaits(t *testing.T) {
	i, end := sanitized.attachVulkan(t, "two-windows resized sleepy")
	i.await("a wait before the present, as a swap", func() bool {
		return slices.ContainsFunc(i.frames, func(f loopcore.Report) bool { return zonesNamed(f, "swap") > 1 })
	})
	// This is past the game's FRAMES_BEFORE_RESIZE.
	const resized = 20
	i.await("the resize", func() bool { return i.last().Index > resized })
	// The second window has no square. If it had frames too, one of two steps would show that.
	stoppedAt := i.stopAtBreakpoint()
	for step := range int64(2) {
		i.send(loopcore.StepFrame)
		i.await("a step's picture", func() bool {
			if i.last().Index != stoppedAt+step+1 {
				return false
			}
			i.frames = i.frames[len(i.frames)-1:]
			return true
		})
		i.awaitPicture(400, 150)
	}
	i.send(loopcore.Resume)
	end()
}

// stopAtBreakpoint returns the number of the frame after which the game stands still.
func (i *inspector) stopAtBreakpoint() (stoppedAt int64) {
	i.t.Helper()
	status := &i.Lanes()[0].Status
	i.Send(0, loopcore.Command{Op: loopcore.Break, Breakpoints: loopcore.Breakpoints{Slower: time.Microsecond}})
	i.await("the breakpoint", func() bool {
		_, _ = fmt.Sscanf(status.Reason, "Breakpoint: frame %d took", &stoppedAt)
		return status.Paused && i.last().Index == stoppedAt
	})
	i.Send(0, loopcore.Command{Op: loopcore.Break})
	return stoppedAt
}

func testSteeringAThreadedPresent(t *testing.T) {
	i, end := plain.attachVulkan(t, "threaded by-name sleepy")
	i.awaitFrames(1)
	i.awaitPicture(320, 120)
	i.set(loopcore.Patch{"refresh": "25", "slow": "2"})
	i.await("a modelled display in slow motion", func() bool {
		return i.last().Slow == 2 && (i.last().Interval-80*time.Millisecond).Abs() < 10*time.Microsecond
	})
	i.set(loopcore.Patch{"refresh": "0", "slow": "1", "fps": "20"})
	i.await("the cap", func() bool {
		return i.last().Slow == 1 && (i.last().Interval-50*time.Millisecond).Abs() < 2*time.Millisecond
	})

	stoppedAt := i.stopAtBreakpoint()
	const held = 2 * time.Second
	time.Sleep(held)
	i.send(loopcore.StepFrame)
	i.await("one step", func() bool { return i.last().Index == stoppedAt+1 && i.last().Flags&loopcore.Stepped != 0 })
	i.send(loopcore.Resume)
	i.awaitFrames(3)
	i.await("the pause left out of the game's time", func() bool {
		return !slices.ContainsFunc(i.frames, func(f loopcore.Report) bool { return f.Index > stoppedAt && f.Interval >= held })
	})
	end()
}

func testVulkanVerdicts(t *testing.T) {
	for _, c := range []struct {
		game    string
		verdict check.Verdict
		speed   float64
	}{
		{"vulkan dt", check.Same, 1},
		{"vulkan frame jobs", check.Differs, 2.4},
	} {
		r := plain.check(t, "", plain.command(t, c.game)...)
		if r.Verdict != c.verdict {
			t.Fatalf("%s: the verdict is %s: %s", c.game, r.Verdict, r.Summary)
		}
		if fast := r.Displays[1]; math.Abs(fast.FPS-144) > 1 || math.Abs(float64(fast.Speed)-c.speed) > 0.02 {
			t.Errorf("%s at 144 Hz: %+v", c.game, fast)
		}
	}
}

// With its sleeps left out, this game would seem to run faster on a faster display.
func testACapOnAnotherThread(t *testing.T) {
	_, err := plain.play(t, probe.DefaultTimeout, plain.command(t, "vulkan frame threaded no-vsync sleepy")...)
	wantUndecided(t, err, "sleeps on one thread and presents from another")
}

func testASecondWindowIsSaid(t *testing.T) {
	trace, err := plain.play(t, probe.DefaultTimeout, plain.command(t, "vulkan dt two-windows")...)
	if err != nil || len(trace.Hints) != 1 || !strings.Contains(trace.Hints[0], "more than one window") {
		t.Errorf("the hints are %q, with the error %v", trace.Hints, err)
	}
}
