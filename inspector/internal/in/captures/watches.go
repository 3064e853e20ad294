package captures

import (
	"math"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// A capture's optional columns are attached to its frames as watches with these names.
const (
	// ShownWatch is the time between the previous displayed frame and this one. It is 0 if this frame was never
	// displayed. If the driver generated frames in between, it is the longest gap between two displayed frames.
	ShownWatch = "shown_ms"
	// ErrorWatch is the animation error: how far game time advanced, minus how far display time advanced.
	ErrorWatch = "animation_error_ms"
	CPUWatch   = "cpu_ms"
	GPUWatch   = "gpu_ms"
	// Older captures have no CPU and GPU busy times, and get these two instead. OutsideWatch is the time spent
	// outside the present call, including any sleep. GPULagWatch is the time from the present call until the GPU
	// finished.
	OutsideWatch = "outside_present_ms"
	GPULagWatch  = "gpu_lag_ms"
	gpuLoadWatch = "gpu_load_percent"
	// generatedWatch counts the frames that the driver generated and displayed before this one.
	generatedWatch = "generated_frames"
	syncWatch      = "sync_interval"
	refreshWatch   = "refresh_hz"
	// These are flags. Each has the value 1 if true, and is absent if false.
	tearingWatch    = "tearing_allowed"
	composedWatch   = "composed"
	modeChangeWatch = "present_mode_change"
)

// FrameMetrics has what a capture records about one frame, apart from its frame time. A number that is not recorded is NaN.
type FrameMetrics struct {
	ShownMS, ErrorMS    float64
	CPUMS, GPUMS        float64
	OutsideMS, GPULagMS float64
	GPULoadPercent      float64
	// SyncInterval is how many refreshes the present asked to wait for. It is 0 with vsync off.
	SyncInterval float64
	RefreshHz    float64
	Generated    int
	// A frame is composed if it goes through the desktop compositor. A composed frame never tears.
	IsComposed, AllowsTearing bool
	// IsModeChange is set around a change of present mode, and during a short time in another mode, as when an
	// overlay shows.
	IsModeChange bool
}

// MayTear reports whether the frame was presented with vsync off and without the compositor. Its display time
// then need not fall on a refresh.
func (t *FrameMetrics) MayTear() bool { return t.SyncInterval == 0 && !t.IsComposed }

var unknownMetrics = FrameMetrics{
	ShownMS: math.NaN(), ErrorMS: math.NaN(), CPUMS: math.NaN(), GPUMS: math.NaN(), OutsideMS: math.NaN(), GPULagMS: math.NaN(),
	GPULoadPercent: math.NaN(), SyncInterval: math.NaN(), RefreshHz: math.NaN(),
}

// MetricsOf collects the capture's data from a frame's watches. For a frame that is not from a capture, every
// number is NaN.
func MetricsOf(r *loopcore.Report) FrameMetrics {
	t := unknownMetrics
	if r.Flags&loopcore.Captured == 0 {
		return t
	}
	for _, w := range r.Watches {
		switch w.Name {
		case ShownWatch:
			t.ShownMS = w.Value
		case ErrorWatch:
			t.ErrorMS = w.Value
		case CPUWatch:
			t.CPUMS = w.Value
		case GPUWatch:
			t.GPUMS = w.Value
		case OutsideWatch:
			t.OutsideMS = w.Value
		case GPULagWatch:
			t.GPULagMS = w.Value
		case gpuLoadWatch:
			t.GPULoadPercent = w.Value
		case generatedWatch:
			t.Generated = int(w.Value)
		case syncWatch:
			t.SyncInterval = w.Value
		case refreshWatch:
			t.RefreshHz = w.Value
		case tearingWatch:
			t.AllowsTearing = true
		case composedWatch:
			t.IsComposed = true
		case modeChangeWatch:
			t.IsModeChange = true
		}
	}
	return t
}

func (s *Stream) addDetail(r *loopcore.Report, d detail, isModeChange bool) {
	r.Watches = r.Watches[:0]
	addIf := func(holds bool, name string, value float32) {
		if holds && isKnown(value) {
			r.Watches = append(r.Watches, loopcore.Watch{Name: name, Value: float64(value)})
		}
	}
	addIf(true, ShownWatch, d.shown)
	addIf(true, ErrorWatch, d.animationError)
	addIf(!s.cpuIsOutsidePresent, CPUWatch, d.cpu)
	addIf(s.cpuIsOutsidePresent, OutsideWatch, d.cpu)
	addIf(!s.gpuIsLag, GPUWatch, d.gpu)
	addIf(s.gpuIsLag, GPULagWatch, d.gpu)
	addIf(d.gpuLoad > 0, gpuLoadWatch, d.gpuLoad)
	addIf(d.generated > 0, generatedWatch, float32(d.generated))
	addIf(d.hasSyncInterval, syncWatch, float32(d.syncInterval))
	addIf(s.RefreshHz > 0, refreshWatch, float32(s.RefreshHz))
	addIf(d.allowsTearing, tearingWatch, 1)
	addIf(d.mode == composed, composedWatch, 1)
	addIf(isModeChange, modeChangeWatch, 1)
	r.Judder = 0
	if isKnown(d.animationError) {
		r.Judder = time.Duration(float64(d.animationError) * 1e6)
	}
}
