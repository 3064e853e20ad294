package pacing

import (
	"cmp"
	"math"

	"github.com/loopscope/loopscope/inspector/internal/in/captures"
)

// Limit names what limited the frame rate. Its values appear in JSON that users depend on.
type Limit string

// These are the known limits. A Limit is empty if the frames do not show the cause.
const (
	ByCPU     Limit = "cpu"
	ByGPU     Limit = "gpu"
	ByCap     Limit = "cap"
	ByDisplay Limit = "display"
)

const (
	// A GPU that is busy for fullShare of the time is the bottleneck. A GPU that is busy for less than idleShare
	// is waiting for the CPU.
	fullShare = 0.9
	idleShare = 0.8
	// With a cap or vsync, the frame rate varies by at most heldShare from second to second. A static scene can
	// be just as steady, so a cap must also be a round number.
	heldShare = 0.003
	// Most caps are a multiple of usualCapStep fps, and a few are another whole number. The tolerances are in
	// fps. With each, about one uncapped frame rate in a hundred is mistaken for a cap.
	usualCapStep      = 5
	usualCapTolerance = 0.03
	wholeCapTolerance = 0.005
	// A real refresh rate is seldom a round number, but vsync holds it very steadily, within lockedShare.
	lockedShare = 0.0003
)

// Load sums up what a capture's columns say of the CPU, the GPU and vsync. The zero value is ready.
type Load struct {
	elapsedMS, cpuMS float64
	// These are three measures of the GPU's busy time: from its busy column, from its load sensor, and from how
	// late it finished.
	busyMS, loadedMS, behindMS float64
	// These are the times with vsync on, with tearing allowed, and composed by the desktop.
	syncedMS, tearingMS, composedMS float64
	syncInterval                    float64
	hasSyncInterval                 bool
}

// Add takes the next frame.
func (l *Load) Add(ms float64, metrics *captures.FrameMetrics) {
	addTo := func(sum *float64, value float64) {
		if value > 0 {
			*sum += value
		}
	}
	l.elapsedMS += ms
	addTo(&l.cpuMS, metrics.CPUMS)
	addTo(&l.busyMS, metrics.GPUMS)
	addTo(&l.loadedMS, ms*metrics.GPULoadPercent/100)
	// If the GPU is still rendering a frame when the next is presented, it was busy for the whole frame time.
	addTo(&l.behindMS, min(metrics.GPULagMS, ms))
	l.hasSyncInterval = l.hasSyncInterval || metrics.SyncInterval >= 0
	if metrics.IsComposed {
		l.composedMS += ms
	}
	if metrics.SyncInterval > 0 {
		l.syncedMS += ms
		l.syncInterval = metrics.SyncInterval
	} else if metrics.AllowsTearing && !metrics.IsComposed {
		l.tearingMS += ms
	}
}

func (l *Load) share(ms float64) float64 { return min(ms/cmp.Or(l.elapsedMS, 1), 1) }

// CPUShare returns the fraction of the time that the CPU was busy, or 0 if that was not measured.
func (l *Load) CPUShare() float64 { return l.share(l.cpuMS) }

// GPUShare returns the fraction of the time that the GPU was busy, or 0 if that was not measured.
func (l *Load) GPUShare() float64 { return l.share(cmp.Or(l.busyMS, l.loadedMS)) }

// IsGPUFull reports whether the GPU was busy nearly all the time.
func (l *Load) IsGPUFull() bool { return cmp.Or(l.GPUShare(), l.share(l.behindMS)) >= fullShare }

// Pace describes what limited a run's frame rate. Users depend on its JSON, so keep that stable.
type Pace struct {
	Limit Limit `json:"limited_by,omitempty"`
	// HeldFPS is the frame rate if it was very steady for most of the run, and otherwise 0.
	HeldFPS float64 `json:"-"`
	// Each of these is set if the capture shows that it was true for over half of the run.
	IsVsyncOff, AllowsTearing, IsComposed bool `json:"-"`
	// DisplayHz is 0 if it is not known.
	DisplayHz float64 `json:"display_hz,omitempty"`
	// GPUShare is the share of the time in which the GPU had work. It is 0 if that was not measured.
	GPUShare float64 `json:"-"`
}

// PaceOf works out what limited the frame rate. displayHz is the refresh rate, or 0 if it is unknown.
func PaceOf(bins Bins, load *Load, displayHz float64) Pace {
	fps, scatter := bins.usualSecond()
	p := Pace{
		IsVsyncOff:    load.hasSyncInterval && load.syncedMS < load.elapsedMS/2,
		AllowsTearing: load.tearingMS > load.elapsedMS/2, IsComposed: load.composedMS > load.elapsedMS/2,
		DisplayHz: displayHz, GPUShare: load.GPUShare(),
	}
	if scatter <= heldShare {
		p.HeldFPS = fps
	}
	refreshes := fps * max(load.syncInterval, 1)
	isAtRefresh := IsNear(refreshes, displayHz, displayTolerance) || displayHz == 0 && refreshes > slowestDisplayHz && isRefresh(1000/refreshes)
	isSynced := load.syncedMS > load.elapsedMS/2 || !load.hasSyncInterval && displayHz > 0
	isRound := math.Abs(math.Remainder(fps, usualCapStep)) <= usualCapTolerance || scatter <= lockedShare && isAtRefresh
	switch {
	case isAtRefresh && isSynced && (p.HeldFPS > 0 || displayHz > 0):
		p.Limit = ByDisplay
	case p.HeldFPS > 0 && isRound:
		p.Limit = ByCap
	case load.IsGPUFull():
		p.Limit = ByGPU
	case p.HeldFPS > 0 && (math.Abs(math.Remainder(fps, 1)) <= wholeCapTolerance || bins.WholeMS() > 0):
		p.Limit = ByCap
	// An idle GPU points to the CPU only if there is no cap and no vsync, because those leave the GPU idle too.
	// A very short run, whose scatter is infinite, cannot rule out a cap.
	case p.HeldFPS == 0 && !math.IsInf(scatter, 1) && !isSynced && p.GPUShare > 0 && p.GPUShare < idleShare:
		p.Limit = ByCPU
	}
	return p
}
