package captures

import (
	"math"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// A capture's frames carry these watches, where its columns tell.
const (
	// ShownWatch is the time from the last frame that reached the display to this one. It is 0 if this one never did.
	// If generated frames came between, it is the longest of the waits for them and for this one.
	ShownWatch = "shown_ms"
	// ErrorWatch is how much further the animation moved than the display's time did.
	ErrorWatch = "animation_error_ms"
	CPUWatch   = "cpu_ms"
	GPUWatch   = "gpu_ms"
	// Older captures have only these in their place: the time outside the call that presents, with
	// any sleep, and how long after that call the GPU finished.
	OutsideWatch = "outside_present_ms"
	GPULagWatch  = "gpu_lag_ms"
	gpuLoadWatch = "gpu_load_percent"
	// generatedWatch counts the frames that the driver made up, and showed before this one.
	generatedWatch = "generated_frames"
	syncWatch      = "sync_interval"
	refreshWatch   = "refresh_hz"
	// These are 1 where they hold, and left out elsewhere.
	tearingWatch    = "tearing_allowed"
	composedWatch   = "composed"
	modeChangeWatch = "present_mode_change"
)

// Told is what a capture tells of one frame, besides its time. A number that it does not tell is NaN.
type Told struct {
	ShownMS, ErrorMS    float64
	CPUMS, GPUMS        float64
	OutsideMS, GPULagMS float64
	GPULoadPercent      float64
	// SyncInterval is how many refreshes the present asked to wait for. It is 0 with vsync off.
	SyncInterval float64
	RefreshHz    float64
	Generated    int
	// A frame is composed if the desktop draws it into its own picture, which never tears.
	IsComposed, AllowsTearing bool
	// IsModeChange is set while the present mode changes, or is another for a moment, as under an overlay.
	IsModeChange bool
}

// MayTear reports whether the frame is known not to wait for a refresh of a fixed display.
func (t *Told) MayTear() bool { return t.SyncInterval == 0 && !t.IsComposed }

var nothingTold = Told{
	ShownMS: math.NaN(), ErrorMS: math.NaN(), CPUMS: math.NaN(), GPUMS: math.NaN(), OutsideMS: math.NaN(), GPULagMS: math.NaN(),
	GPULoadPercent: math.NaN(), SyncInterval: math.NaN(), RefreshHz: math.NaN(),
}

// ToldIn reads a frame's watches. A frame that is not a capture's tells nothing.
func ToldIn(r *loopcore.Report) Told {
	t := nothingTold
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
	addIf(!s.cpuIsTheRest, CPUWatch, d.cpu)
	addIf(s.cpuIsTheRest, OutsideWatch, d.cpu)
	addIf(!s.gpuIsLag, GPUWatch, d.gpu)
	addIf(s.gpuIsLag, GPULagWatch, d.gpu)
	addIf(d.gpuLoad > 0, gpuLoadWatch, d.gpuLoad)
	addIf(d.generated > 0, generatedWatch, float32(d.generated))
	addIf(d.tellsOfSync, syncWatch, float32(d.syncInterval))
	addIf(s.RefreshHz > 0, refreshWatch, float32(s.RefreshHz))
	addIf(d.allowsTearing, tearingWatch, 1)
	addIf(d.mode == composed, composedWatch, 1)
	addIf(isModeChange, modeChangeWatch, 1)
	r.Judder = 0
	if isKnown(d.animationError) {
		r.Judder = time.Duration(float64(d.animationError) * 1e6)
	}
}
