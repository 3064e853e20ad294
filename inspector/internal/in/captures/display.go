package captures

import (
	"math"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// Display is what reached the display, as far as a capture tells. Its JSON is a promise to users.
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

// add passes over a value that is unknown.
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
	tellsOfDisplay                bool
	judder, cpu, gpu              mean
}

// Add passes over a frame that is not a capture's.
func (t *DisplayTally) Add(r *loopcore.Report) {
	if r.Flags&loopcore.Captured == 0 {
		return
	}
	t.frames++
	t.elapsed += r.Interval
	if len(r.Watches) == 0 {
		return
	}
	told := ToldIn(r)
	t.tellsOfDisplay = t.tellsOfDisplay || told.ShownMS >= 0
	if told.ShownMS == 0 {
		t.neverShown++
	}
	t.generated += int64(told.Generated)
	t.judder.add(math.Abs(told.ErrorMS))
	t.cpu.add(told.CPUMS)
	t.gpu.add(told.GPUMS)
}

// Display leaves out what is not known.
func (t *DisplayTally) Display() Display {
	d := Display{Generated: t.generated, MeanJudderMS: t.judder.value(), CPUMS: t.cpu.value(), GPUMS: t.gpu.value()}
	if t.tellsOfDisplay && t.elapsed > 0 {
		d.DisplayedFPS = new(float64(t.frames-t.neverShown+t.generated) / t.elapsed.Seconds())
		d.NeverShown = new(t.neverShown)
	}
	return d
}
