package findings

import (
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/captures"
	"github.com/loopscope/loopscope/loopcore"
)

// sample is what the rules need of a frame. Times are in ms.
type sample struct {
	timeS float64 // Its interval ended then.
	at    int32   // It counts from the start of the stretch.
	// The interval is as the player saw it, where that is known. The game itself read the other.
	interval, read                        float32
	dropped, judder, update, render, step float32
	ran                                   float32 // This is the game time that it updated.
	// These three are 0 unless the game's drawing is measured.
	waited, pictured, movesPerSecond float32
	// These two are 0 unless a capture tells them.
	cpu, gpu  float32
	allocated float32 // This one is in bytes.
	updates   int32

	collected, hasJudder, isStepped, isStartUp bool
}

func (f sample) work() float32 { return f.update + f.render }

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
	s.tellsOfMemory = s.tellsOfMemory || r.Memory.Known()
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
		f.hasJudder = true // A game that does not tell has none.
		// A game may tell when each frame reached the display.
		if r.Display != r.Time && r.Display > s.last.Display {
			f.interval = milliseconds(r.Display - s.last.Display)
		}
	}
	return f
}

// readCaptured adds what a capture tells of a frame. It returns false for one that is not to be judged.
func (s *stretch) readCaptured(r *loopcore.Report, f *sample) bool {
	shownMS := -1.0
	for _, w := range r.Watches {
		switch w.Name {
		case captures.ShownWatch:
			shownMS = w.Value
		case captures.ErrorWatch:
			f.hasJudder = true
		case captures.CPUWatch:
			f.cpu = float32(w.Value)
			s.cpuMS += w.Value
		case captures.GPUWatch:
			f.gpu = float32(w.Value)
			s.gpuMS += w.Value
		case captures.OutsideWatch:
			f.cpu = float32(w.Value)
		case captures.GPULagWatch:
			f.gpu = float32(w.Value)
		}
	}
	// What a skipped frame cost may be why the next one is late.
	f.cpu = max(f.cpu, s.skipped.cpu)
	f.gpu = max(f.gpu, s.skipped.gpu)
	f.read = max(f.read, s.skipped.read)
	s.skipped = sample{}
	if shownMS >= 0 {
		s.framesUntold = 0
	} else {
		s.framesUntold++
	}
	// Where a row's display time is damaged, its present is no stand-in, unless that is very late.
	// But after so many such rows, the file has stopped telling of the display.
	const damagedRun = 8
	isDamaged := shownMS < 0 && s.framesUntold <= damagedRun && s.framesUntold <= s.frames && readable.MS(r.Interval) < 2*shortestStallMS
	switch {
	case shownMS == 0:
		s.neverShown++
		s.skipped = *f
		return false
	case shownMS > 0:
		f.interval = float32(shownMS)
	}
	return !isDamaged
}
