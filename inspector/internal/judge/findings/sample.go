package findings

import (
	"math"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/captures"
	"github.com/loopscope/loopscope/inspector/internal/judge/pacing"
	"github.com/loopscope/loopscope/loopcore"
)

const (
	// After frozenPresents presents in a row that were never shown, the screen counts as frozen. A capture tool can lose
	// track of fewer than that, and fewer can still be queued when it stops.
	frozenPresents = 8
	// A frame over longestModeChangeMS is a stall, even at a change of present mode. The value is over three times the
	// longest such change in real captures.
	longestModeChangeMS = 1000
)

// excuse is a reason to put a late frame in a note instead of a finding.
type excuse uint8

const (
	noExcuse excuse = iota
	startUp
	modeChange
)

// sample is the data that the rules need from one frame. Times are in ms.
type sample struct {
	timeS float64 // This is when the frame's interval ended.
	at    int32   // This is the frame's position in the stretch.
	// interval is the time between frames on the display, if that is known, and otherwise equals read. read is the
	// frame time that the game itself measured.
	interval, read                        float32
	dropped, judder, update, render, step float32
	ran                                   float32 // This is the game time that the frame's updates covered.
	// These three are 0 unless the game's drawing is measured.
	waited, pictured, movesPerSecond float32
	// These five fields are set only if a capture has them. neverShown counts the dropped presents just before this
	// frame.
	cpu, gpu          float32
	neverShown        int32
	mayTear, hasVsync bool

	allocated float32 // This one is in bytes.
	updates   int32
	// markLate sets these two fields, once the nearby frames have arrived.
	typical float32
	isLate  bool

	excuse                          excuse
	collected, hasJudder, isStepped bool
}

func (f *sample) work() float32 { return f.update + f.render }

// held returns the interval, minus any time in which the game chose not to draw or waited for our screenshot.
func (f *sample) held() float32 { return f.interval - f.waited - f.pictured }

// startS returns when the interval began, rounded to 1 ms.
func (f *sample) startS() float64 {
	return math.Round(max(f.timeS-float64(f.interval)/1000, 0)*1000) / 1000
}

func milliseconds(d time.Duration) float32 { return float32(float64(d) / 1e6) }

func (s *stretch) sampleOf(r *loopcore.Report) sample {
	f := sample{
		timeS:     s.startS + (s.elapsed + r.Interval).Seconds(),
		at:        int32(s.frames),
		interval:  milliseconds(r.Interval),
		read:      milliseconds(r.Interval),
		dropped:   milliseconds(r.Dropped),
		judder:    milliseconds(r.Judder),
		update:    milliseconds(r.Update),
		render:    milliseconds(r.Render),
		step:      float32(r.Step * 1000),
		updates:   r.Updates,
		allocated: float32(r.Memory.Allocated),
		collected: r.Flags&loopcore.Collected != 0,
		isStepped: r.Flags&loopcore.Stepped != 0 && s.ownLoop(),
	}
	s.reportsMemory = s.reportsMemory || r.Memory.Known()
	if moves, fromDrawing := motion.MovesIn(r); fromDrawing {
		waited, _ := watchValue(r.Watches, motion.WaitedWatch)
		f.waited = float32(waited)
		pictured, _ := watchValue(r.Watches, motion.PictureWatch)
		f.pictured = float32(pictured)
		f.movesPerSecond = float32(moves)
		s.fromDrawing = true
	}
	if s.frames > 0 && s.ownLoop() {
		f.ran = max(milliseconds(r.Game-s.last.Game), 0)
		f.hasJudder = true // If the game does not report judder, it counts as 0.
		// A game may tell when each frame reached the display.
		if r.Display != r.Time && r.Display > s.last.Display {
			f.interval = milliseconds(r.Display - s.last.Display)
		}
	}
	// For our own loop, display times differ from drawing times only if the display is modelled.
	f.hasJudder = f.hasJudder || r.OnScreen != 0
	return f
}

// readCaptured adds a capture's columns to a sample. It returns false for a frame that the rules should skip.
//
// If the capture has display times, the rules judge what the player saw, and skip presents that were never shown. The
// exceptions are slowdown, cap-rounding and the levels, which always use present times.
func (s *stretch) readCaptured(r *loopcore.Report, f *sample) bool {
	metrics := captures.MetricsOf(r)
	s.display.Add(&metrics)
	if metrics.IsModeChange {
		f.excuse = modeChange
	} else {
		s.load.Add(readable.MS(r.Interval), &metrics)
	}
	s.generated += metrics.Generated
	f.hasJudder = !math.IsNaN(metrics.ErrorMS)
	f.mayTear = metrics.MayTear()
	f.hasVsync = metrics.SyncInterval > 0
	// Include the cost of the skipped frames, which may be why this frame is late.
	f.cpu = largest(s.skipped.cpu, metrics.CPUMS, metrics.OutsideMS)
	f.gpu = largest(s.skipped.gpu, metrics.GPUMS, metrics.GPULagMS)
	f.read = max(f.read/float32(1+metrics.Generated), s.skipped.read)
	f.neverShown = s.skipped.neverShown
	skippedMS := s.skipped.interval
	s.skipped = sample{}
	if math.IsNaN(metrics.ShownMS) {
		// This row has no display time. Skip it, unless its present is very late. But after many such rows, the file
		// has stopped recording display times, so use the present times instead.
		s.framesWithNoDisplayTime++
		f.interval += skippedMS
		return s.framesWithNoDisplayTime > min(frozenPresents, s.frames) || readable.MS(r.Interval) >= 2*pacing.ShortestStallMS || f.neverShown >= frozenPresents
	}
	s.framesWithNoDisplayTime = 0
	if metrics.ShownMS == 0 {
		s.neverShown++
		s.skipped = *f
		s.skipped.neverShown++
		s.skipped.interval += skippedMS
		return false
	}
	f.interval = float32(metrics.ShownMS)
	if f.neverShown >= frozenPresents {
		f.interval = max(f.interval, skippedMS)
	}
	if f.interval > longestModeChangeMS && f.excuse == modeChange && r.Index > startUpRows {
		f.excuse = noExcuse
	}
	return true
}

// largest returns the largest of the times, ignoring any that is NaN.
func largest(ms float32, others ...float64) float32 {
	for _, other := range others {
		if float32(other) > ms {
			ms = float32(other)
		}
	}
	return ms
}
