package pacing

import (
	"cmp"
	"math"

	"github.com/loopscope/loopscope/inspector/internal/in/captures"
)

// Limit is what held a frame rate back. Its text is a promise to users.
type Limit string

// A run's Limit is empty where its frames do not tell.
const (
	ByCPU     Limit = "cpu"
	ByGPU     Limit = "gpu"
	ByCap     Limit = "cap"
	ByDisplay Limit = "display"
)

const (
	// A GPU that has work for fullShare of the time sets the pace. One with under idleShare waits for the CPU.
	fullShare = 0.9
	idleShare = 0.8
	// A cap or vsync holds each second's rate within heldShare. So does a still scene, so the rate must be a round one too.
	heldShare = 0.003
	// Caps are set in steps of usualCapStep fps, and seldom to another whole number. The two tolerances, in fps,
	// each let about one uncapped rate in a hundred pass for such a cap.
	usualCapStep      = 5
	usualCapTolerance = 0.03
	wholeCapTolerance = 0.005
	// A display's true rate is seldom round, but vsync keeps to it within lockedShare.
	lockedShare = 0.0003
)

// Load sums up what a capture's columns say of the CPU, the GPU and vsync. The zero value is ready.
type Load struct {
	elapsedMS, cpuMS float64
	// Each of these is the time in which the GPU had work, by one kind of column.
	busyMS, loadedMS, behindMS float64
	// These are the times with vsync on, with tearing allowed, and composed by the desktop.
	syncedMS, tearingMS, composedMS float64
	syncInterval                    float64
	tellsOfSync                     bool
}

// Add takes the next frame.
func (l *Load) Add(ms float64, told *captures.Told) {
	addTo := func(sum *float64, value float64) {
		if value > 0 {
			*sum += value
		}
	}
	l.elapsedMS += ms
	addTo(&l.cpuMS, told.CPUMS)
	addTo(&l.busyMS, told.GPUMS)
	addTo(&l.loadedMS, ms*told.GPULoadPercent/100)
	// A GPU that is still on one frame when the next is presented has had no rest.
	addTo(&l.behindMS, min(told.GPULagMS, ms))
	l.tellsOfSync = l.tellsOfSync || told.SyncInterval >= 0
	if told.IsComposed {
		l.composedMS += ms
	}
	if told.SyncInterval > 0 {
		l.syncedMS += ms
		l.syncInterval = told.SyncInterval
	} else if told.AllowsTearing && !told.IsComposed {
		l.tearingMS += ms
	}
}

func (l *Load) share(ms float64) float64 { return min(ms/cmp.Or(l.elapsedMS, 1), 1) }

// CPUShare is the share of the time in which the CPU made frames. It is 0 if that was not measured.
func (l *Load) CPUShare() float64 { return l.share(l.cpuMS) }

// GPUShare is the same for the GPU.
func (l *Load) GPUShare() float64 { return l.share(cmp.Or(l.busyMS, l.loadedMS)) }

// IsGPUFull reports whether the GPU had next to no rest.
func (l *Load) IsGPUFull() bool { return cmp.Or(l.GPUShare(), l.share(l.behindMS)) >= fullShare }

// Pace is what is known of why a run had its rate. Its JSON is a promise to users.
type Pace struct {
	Limit Limit `json:"limited_by,omitempty"`
	// HeldFPS is the rate that most of the run kept to closely, or 0.
	HeldFPS float64 `json:"-"`
	// These three are set if they are known to hold for most of the run.
	IsVsyncOff, AllowsTearing, IsComposed bool `json:"-"`
	// DisplayHz is 0 if it is not known.
	DisplayHz float64 `json:"display_hz,omitempty"`
	// GPUShare is the share of the time in which the GPU had work. It is 0 if that was not measured.
	GPUShare float64 `json:"-"`
}

// PaceOf takes the display's rate, or 0 if that is not known.
func PaceOf(bins Bins, load *Load, displayHz float64) Pace {
	fps, scatter := bins.usualSecond()
	p := Pace{
		IsVsyncOff:    load.tellsOfSync && load.syncedMS < load.elapsedMS/2,
		AllowsTearing: load.tearingMS > load.elapsedMS/2, IsComposed: load.composedMS > load.elapsedMS/2,
		DisplayHz: displayHz, GPUShare: load.GPUShare(),
	}
	if scatter <= heldShare {
		p.HeldFPS = fps
	}
	refreshes := fps * max(load.syncInterval, 1)
	isAtRefresh := IsNear(refreshes, displayHz, displayTolerance) || displayHz == 0 && refreshes > slowestDisplayHz && isRefresh(1000/refreshes)
	isSynced := load.syncedMS > load.elapsedMS/2 || !load.tellsOfSync && displayHz > 0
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
	// A game that sleeps to keep a cap, or waits for vsync, leaves the GPU idle too. A very short run cannot rule that out.
	case p.HeldFPS == 0 && !math.IsInf(scatter, 1) && !isSynced && p.GPUShare > 0 && p.GPUShare < idleShare:
		p.Limit = ByCPU
	}
	return p
}
