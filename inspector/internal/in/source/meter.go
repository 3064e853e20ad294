package source

import (
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/loopcore"
)

const (
	// recentSpan is the time over which the current rates are averaged. It is long enough to give steady numbers, and
	// short enough to follow a slider.
	recentSpan = 2 * time.Second
	// recentFrames limits the frames in that average, for a game with no frame cap.
	recentFrames = 4096
)

// meter sums up a lane's frames since it was last reset.
type meter struct {
	from   int64            // This is the position of its first frame.
	totals *stats.Collector // It is nil when the frames must be summed up again.
	ofFile *stats.Figures   // It is nil for a running game.
	// wasReset is set if the figures leave out some of the present run.
	wasReset bool
}

func (m *meter) add(r *loopcore.Report) {
	if r.Flags&loopcore.Rewound != 0 {
		m.totals = nil // The frames that this one replaces must not count.
	}
	if m.totals != nil {
		m.totals.Add(r)
	}
}

// ResetMeter forgets all frames so far.
func (l *Lane) ResetMeter() {
	l.restartMeter()
	l.meter.wasReset = l.meter.from > 0
}

// restartMeter makes the figures start from the next frame. Call it before adding the first frame of a run.
func (l *Lane) restartMeter() {
	_, end := l.History.Bounds()
	l.meter = meter{from: end}
}

// StartJudging leaves all frames so far out of the figures and the findings. Call it after a check.
func (l *Lane) StartJudging() {
	l.ResetMeter()
	l.Since = l.meter.from
	l.SinceCheck = true
}

// AwaitsJudging reports whether no frame has come since StartJudging.
func (l *Lane) AwaitsJudging() bool {
	_, end := l.History.Bounds()
	return l.Since == end
}

// MeterWasReset reports whether the figures leave out some of the present run.
func (l *Lane) MeterWasReset() bool { return l.meter.wasReset }

// Totals returns the statistics of the frames since the meter was reset.
func (l *Lane) Totals() *stats.Collector {
	if l.meter.totals == nil {
		first, end := l.History.Bounds()
		l.meter.from = min(l.meter.from, end)
		l.meter.totals = stats.QuickToRead()
		for at := max(first, l.meter.from); at < end; at++ {
			l.meter.totals.Add(new(l.History.Report(at)))
		}
	}
	return l.meter.totals
}

// Reading is a lane's recent rates.
type Reading struct {
	FPS, UPS, FrameMS, WorkMS, JudderMS, Speed stats.Measure
	LatencyMS                                  stats.Measure
	Latency                                    *stats.LatencyStages // It is nil if unknown.
}

// sums has the totals from which a Reading is computed.
type sums struct {
	frames, updates, judderFrames int64
	elapsed, work, game, judder   time.Duration
}

// Reading returns the rates over the last two seconds, or since the last reset or change of settings if that is more
// recent. For a file, it covers the whole file.
func (l *Lane) Reading() Reading {
	if l.cursor != nil {
		return l.wholeReading()
	}
	s := l.recentSums()
	if s.frames == 0 {
		return ReadingOf(stats.Figures{})
	}
	known := l.Totals().Known()
	frames, seconds := float64(s.frames), s.elapsed.Seconds()
	timed := seconds > 0
	r := Reading{
		FPS:      stats.MeasureIf(timed, frames/seconds),
		FrameMS:  stats.MeasureIf(timed, readable.MS(s.elapsed)/frames),
		UPS:      stats.MeasureIf(timed && known.Updates, float64(s.updates)/seconds),
		Speed:    stats.MeasureIf(timed && known.GameTime, s.game.Seconds()/seconds),
		WorkMS:   stats.MeasureIf(known.Work, readable.MS(s.work)/frames),
		JudderMS: stats.MeasureIf(timed && known.Judder && s.judderFrames > 0, readable.MS(s.judder)/float64(s.judderFrames)),
	}
	r.LatencyMS, r.Latency = l.latencyOfLast(s.frames)
	return r
}

func (l *Lane) latencyOfLast(frames int64) (stats.Measure, *stats.LatencyStages) {
	now, _ := l.Now()
	var tally stats.LatencyTally
	var r loopcore.Report
	for at := now - frames + 1; at <= now; at++ {
		r = l.History.Report(at)
		tally.Add(&r)
	}
	return tally.Latency()
}

// Figures returns the figures since the meter was reset. For a file, they are exactly the figures that a report prints.
func (l *Lane) Figures() stats.Figures {
	if l.meter.ofFile != nil {
		return *l.meter.ofFile
	}
	return l.Totals().Figures()
}

// sumUpFile computes a file's figures. Call startFileMeter before the file's first frame, and this after its last.
func (l *Lane) sumUpFile() { l.meter.ofFile = new(l.Totals().Figures()) }

// startFileMeter uses the same Collector as a report does, instead of the quick one. A file's figures are computed only
// once, so speed matters less.
func (l *Lane) startFileMeter() { l.meter.totals = new(stats.Collector) }

func (l *Lane) wholeReading() Reading {
	r := ReadingOf(l.Figures())
	r.WorkMS = l.Totals().WorkMS()
	return r
}

// ReadingOf makes a Reading from figures. WorkMS is unknown, because Figures does not have it. With no frames, every
// rate is unknown.
func ReadingOf(f stats.Figures) Reading {
	unknown := stats.MeasureIf(false, 0)
	r := Reading{FPS: unknown, FrameMS: unknown, UPS: unknown, Speed: unknown, JudderMS: unknown, WorkMS: unknown, LatencyMS: unknown}
	if f.Frames == 0 {
		return r
	}
	r.FPS = f.FPS
	r.FrameMS = 1000 / f.FPS
	if f.LoopFigures != nil {
		r.UPS = f.UPS
		r.Speed = f.Speed()
		r.JudderMS = f.JudderMS
		r.LatencyMS = f.LatencyMS
		r.Latency = f.Latency
	}
	return r
}

func (l *Lane) recentSums() (s sums) {
	first, _ := l.History.Bounds()
	now, _ := l.Now()
	oldest := max(first, l.meter.from, now-recentFrames+1)
	for at := now; at >= oldest && s.elapsed < recentSpan; at-- {
		f := l.History.Frame(at)
		if f.Flags&(loopcore.Changed|loopcore.Gap) != 0 && s.frames > 0 {
			break
		}
		if at > first && motion.IsLoading(new(l.History.Report(at-1))) || motion.IsLoading(new(l.History.Report(at))) {
			break
		}
		// A page's first frame has no interval, and would make its rates too high.
		if f.Flags&loopcore.OwnLoop != 0 && f.Index == 1 && f.Interval == 0 && s.frames > 0 {
			break
		}
		s.game += f.Game + f.Held
		if at > first && f.Flags&loopcore.Restarted == 0 {
			before := l.History.Frame(at - 1)
			s.game -= before.Game + before.Held
		}
		s.frames++
		s.updates += int64(f.Updates)
		s.elapsed += f.Interval
		s.work += f.Work()
		if stats.HasJudder(new(l.History.Report(at))) {
			s.judder += f.Judder.Abs()
			s.judderFrames++
		}
		if f.Flags&(loopcore.Changed|loopcore.Restarted) != 0 {
			break
		}
	}
	return s
}
