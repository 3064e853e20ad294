package captures

import (
	"math"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// Display summarises which of a capture's frames reached the display. Users depend on its JSON, so keep that stable.
type Display struct {
	DisplayedFPS *float64 `json:"displayed_fps,omitempty"`
	NeverShown   *int64   `json:"never_shown,omitempty"`
	Generated    int64    `json:"generated_frames,omitempty"`
	// These are means, in ms.
	MeanJudderMS *float64 `json:"-"`
	CPUMS        *float64 `json:"cpu_ms,omitempty"`
	GPUMS        *float64 `json:"gpu_ms,omitempty"`
}

type mean struct{ sum, count float64 }

// add ignores NaN, which means unknown.
func (m *mean) add(v float64) {
	if !math.IsNaN(v) {
		m.sum += v
		m.count++
	}
}

func (m *mean) value() *float64 {
	if m.count == 0 {
		return nil
	}
	return new(m.sum / m.count)
}

// DisplayTally sums up the frames of a capture. The zero value is ready.
type DisplayTally struct {
	frames, neverShown, generated int64
	elapsed                       time.Duration
	hasDisplayTimes               bool
	judder, cpu, gpu              mean
}

// Add counts a frame. It ignores a frame that is not from a capture.
func (t *DisplayTally) Add(r *loopcore.Report) {
	if r.Flags&loopcore.Captured == 0 {
		return
	}
	t.frames++
	t.elapsed += r.Interval
	if len(r.Watches) == 0 {
		return
	}
	metrics := MetricsOf(r)
	t.hasDisplayTimes = t.hasDisplayTimes || metrics.ShownMS >= 0
	if metrics.ShownMS == 0 {
		t.neverShown++
	}
	t.generated += int64(metrics.Generated)
	t.judder.add(math.Abs(metrics.ErrorMS))
	t.cpu.add(metrics.CPUMS)
	t.gpu.add(metrics.GPUMS)
}

// Display returns the totals. A figure that the capture does not record is nil.
func (t *DisplayTally) Display() Display {
	d := Display{Generated: t.generated, MeanJudderMS: t.judder.value(), CPUMS: t.cpu.value(), GPUMS: t.gpu.value()}
	if t.hasDisplayTimes && t.elapsed > 0 {
		d.DisplayedFPS = new(float64(t.frames-t.neverShown+t.generated) / t.elapsed.Seconds())
		d.NeverShown = new(t.neverShown)
	}
	return d
}
