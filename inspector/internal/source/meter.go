package source

import (
	"time"

	"github.com/loopscope/loopscope/inspector/internal/plain"
	"github.com/loopscope/loopscope/inspector/internal/stats"
	"github.com/loopscope/loopscope/loopcore"
)

// recent is the stretch over which the meter takes its rates.
const recent = 2 * time.Second

// Meter sums up a lane's frames since it was last reset.
type Meter struct {
	totals *stats.Collector
	frames int64
}

// Reset forgets all frames so far.
func (m *Meter) Reset() { *m = Meter{} }

// Totals covers the frames since the reset.
func (m *Meter) Totals() *stats.Collector {
	if m.totals == nil {
		m.totals = stats.Approximate()
	}
	return m.totals
}

func (m *Meter) add(r *loopcore.Report) {
	m.Totals().Add(r)
	m.frames++
}

// Reading is a lane's recent rates.
type Reading struct {
	Frames                                     int
	FPS, UPS, FrameMS, WorkMS, JudderMS, Speed float64
}

// Reading looks back two seconds, or to the last reset or change of settings.
func (l *Lane) Reading() Reading {
	var elapsed, work, game, judder time.Duration
	var r Reading
	var updates int64
	first, _ := l.History.Bounds()
	now, _ := l.Now()
	for at := now; at >= first && elapsed < recent && int64(r.Frames) < min(l.Meter.frames, 4096); at-- {
		f := l.History.Frame(at)
		if f.Flags&(loopcore.Changed|loopcore.Gap) != 0 && r.Frames > 0 {
			break
		}
		game += f.Game + f.Held
		if at > first && f.Flags&loopcore.Restarted == 0 {
			before := l.History.Frame(at - 1)
			game -= before.Game + before.Held
		}
		r.Frames, updates, elapsed, work = r.Frames+1, updates+int64(f.Updates), elapsed+f.Interval, work+f.Work()
		judder += f.Judder.Abs()
		if f.Flags&(loopcore.Changed|loopcore.Restarted) != 0 {
			break
		}
	}
	if elapsed > 0 {
		r.FPS, r.UPS, r.Speed = float64(r.Frames)/elapsed.Seconds(), float64(updates)/elapsed.Seconds(), float64(game)/float64(elapsed)
		r.FrameMS, r.WorkMS = plain.MS(elapsed)/float64(r.Frames), plain.MS(work)/float64(r.Frames)
		r.JudderMS = plain.MS(judder) / float64(r.Frames)
	}
	return r
}
