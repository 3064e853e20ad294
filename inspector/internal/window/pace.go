package window

// GLFW is linked in with giu's backend, which does not hand these functions on.

// void glfwWaitEventsTimeout(double seconds);
// double glfwGetTime(void);
import "C"

import (
	"time"

	"github.com/AllenDang/cimgui-go/imgui"
)

// doze waits between the frames of an idle window. Input ends the wait at once,
// and a saved preset or a game's news within a nap. Call it on the window's thread.
func (a *app) doze() {
	const longestDoze, nap = 250 * time.Millisecond, 50 * time.Millisecond
	for began := time.Now(); time.Since(began) < longestDoze; {
		if imgui.CurrentContext().InputEventsQueue().Size > 0 || a.dropped != nil {
			return
		}
		a.session.Poll()
		if a.activity() != a.seen {
			return
		}
		C.glfwWaitEventsTimeout(C.double(nap.Seconds()))
	}
}

// throttle holds the window to 60 frames a second, unless vsync paces it.
type throttle struct {
	last   time.Duration
	probes []time.Duration
	floor  time.Duration
}

const vsyncProbes = 40

// preciseTime reads GLFW's clock. On Windows, Go's is too coarse to recognise a monitor's rate.
func preciseTime() time.Duration {
	return time.Duration(float64(C.glfwGetTime()) * float64(time.Second))
}

func (t *throttle) wait() {
	now := preciseTime()
	took := now - t.last
	floor := t.floor
	if len(t.probes) < vsyncProbes {
		t.probes = append(t.probes, took)
		if len(t.probes) == vsyncProbes {
			t.floor = floorAfter(t.probes[vsyncProbes/4:])
		}
	}
	if took >= floor {
		t.last = now
		return
	}
	time.Sleep(floor - took)
	t.last += floor
}

// floorAfter looks at unthrottled frames. If they keep to the rate of a monitor,
// vsync works, and needs no help.
func floorAfter(frames []time.Duration) time.Duration {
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
