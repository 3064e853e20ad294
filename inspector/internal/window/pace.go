package window

// giu's backend links GLFW, but does not expose these functions.

// void glfwWaitEventsTimeout(double seconds);
// double glfwGetTime(void);
import "C"

import (
	"time"

	"github.com/AllenDang/cimgui-go/imgui"
)

// waitWhileIdle sleeps between the frames of an idle window, to save CPU time. Input ends the wait at once. Other changes, such
// as a saved preset or a new frame, end it within 50 ms. Call it on the window's thread.
func (a *app) waitWhileIdle() {
	const longestWait, pollInterval = 250 * time.Millisecond, 50 * time.Millisecond
	for began := time.Now(); time.Since(began) < longestWait; {
		if imgui.CurrentContext().InputEventsQueue().Size > 0 || a.dropped != nil {
			return
		}
		a.session.Poll()
		if a.activity() != a.seen {
			return
		}
		C.glfwWaitEventsTimeout(C.double(pollInterval.Seconds()))
	}
}

// throttle limits the window to 60 frames a second if vsync is not working. It times the first vsyncSamples frames to find out.
type throttle struct {
	last        time.Duration
	samples     []time.Duration
	minInterval time.Duration
}

const vsyncSamples = 40

// preciseTime reads GLFW's clock. On Windows, Go's is too coarse to recognise a monitor's rate.
func preciseTime() time.Duration {
	return time.Duration(float64(C.glfwGetTime()) * float64(time.Second))
}

func (t *throttle) wait() {
	now := preciseTime()
	took := now - t.last
	minInterval := t.minInterval
	if len(t.samples) < vsyncSamples {
		t.samples = append(t.samples, took)
		if len(t.samples) == vsyncSamples {
			t.minInterval = minIntervalFor(t.samples[vsyncSamples/4:])
		}
	}
	if took >= minInterval {
		t.last = now
		return
	}
	time.Sleep(minInterval - took)
	t.last += minInterval
}

// minIntervalFor returns the shortest frame interval to allow, given the times of some unthrottled frames. If most of them match
// a common refresh rate, vsync works, and the limit is set too short to interfere. Otherwise it is 1/60 s.
func minIntervalFor(frames []time.Duration) time.Duration {
	for _, rate := range []time.Duration{60, 75, 90, 100, 120, 144, 165, 170, 180, 240, 360} {
		period, near := time.Second/rate, 0
		for _, took := range frames {
			if (took - period).Abs() < period/25 {
				near++
			}
		}
		if near > len(frames)*2/3 {
			return period / 2
		}
	}
	return time.Second / 60
}
