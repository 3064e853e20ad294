package captures

import (
	"math"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// A log is a table of frame times that also counts updates. loopscope's own CSV is a log, and a game can print
// one itself. Its frames are treated as frames of a game that runs its own loop.

// logField is a column of a log.
type logField int

const (
	logFrame logField = iota
	logUpdates
	logTick
	logStep
	logGame
	logAlpha
	logDropped
	logUpdate
	logRender
	logFPS
	logSlow
	logStepped
	logDisplay
	logJudder
	logMissed
	logFields
)

var logSpellings = [logFields][]string{
	logFrame: {"frame"}, logUpdates: {"updates", "steps", "updatecount"}, logTick: {"tick", "ticks"},
	logStep: {"stepms", "steps", "step", "timestep", "fixeddt"}, logGame: {"gamems", "gametimems"}, logAlpha: {"alpha"},
	logDropped: {"droppedms"}, logUpdate: {"updatems"}, logRender: {"renderms"}, logFPS: {"fps"}, logSlow: {"slow"},
	logStepped: {"stepped"}, logDisplay: {"displayms"}, logJudder: {"judderms"}, logMissed: {"missed"},
}

type logColumns [logFields]int

// logRow has one row's values. A missing value is NaN.
type logRow [logFields]float64

// findLog returns nil for a table that neither counts updates nor times them.
func findLog(column func(...string) int) *logColumns {
	var c logColumns
	for field, spellings := range logSpellings {
		c[field] = column(spellings...)
	}
	// columnName turns "step_s" into "steps", which could also mean a count of updates. If another column has
	// that count, "steps" is the step length. Otherwise it is the count.
	if counts := column("updates", "updatecount", "tick", "ticks"); counts == absent {
		c[logStep] = column("stepms", "step", "timestep", "fixeddt")
	} else {
		c[logUpdates] = column("updates", "updatecount")
	}
	// In loopscope's own CSV, which has a "slow" column, "fps" is the cap. In other logs it is the measured
	// frame rate, so it is ignored.
	if c[logSlow] == absent {
		c[logFPS] = absent
	}
	if c[logUpdates] == absent && c[logTick] == absent && c[logUpdate] == absent {
		return nil
	}
	return &c
}

func (c *logColumns) read(cells row) (r logRow) {
	for field, column := range c {
		r[field] = cells.number(column)
		// Treat a huge value as missing. No real count or time is this large, and it could overflow a sum.
		if !(math.Abs(r[field]) < 1e11) {
			r[field] = math.NaN()
		}
	}
	return r
}

func (r *logRow) has(field logField) bool { return !math.IsNaN(r[field]) }

func (r *logRow) size(field logField) float64 {
	if r[field] > 0 {
		return r[field]
	}
	return 0
}

func duration(ms float64) time.Duration { return time.Duration(math.Round(ms * 1e6)) }

// IsLog reports whether the file counts each frame's updates.
func (s *Stream) IsLog() bool { return s.isLog }

// MeanUpdateTime returns the mean time that a frame spent in updates, or 0 if the file does not record it.
func (s *Stream) MeanUpdateTime() time.Duration {
	return duration(s.hints.updateMS / float64(max(s.log.Len(), 1)))
}

// logHints collects what a log's rows reveal about its columns, for settleLog.
type logHints struct {
	update, alpha, stepOfOneOrMore bool
	judderAtFirst                  bool
	updateMS                       float64 // This is the sum over all rows.
}

func (s *Stream) keepLogRow(r logRow) {
	hints := &s.hints
	hints.update = hints.update || r[logUpdates] > 0 || r[logTick] > 0
	hints.alpha = hints.alpha || r[logAlpha] > 0
	hints.stepOfOneOrMore = hints.stepOfOneOrMore || r[logStep] >= 1
	hints.updateMS += r.size(logUpdate)
	if s.log.Len() == 0 {
		hints.judderAtFirst = r.has(logJudder)
	}
	var row [logFields]int64
	for field, value := range r {
		row[field] = int64(math.Float64bits(value))
	}
	s.log.Add(row[:]...)
}

// logRowOf reads a row that keepLogRow wrote, and gives its step in ms.
func (s *Stream) logRowOf(row []int64) (r logRow) {
	for field, bits := range row {
		r[field] = math.Float64frombits(uint64(bits))
	}
	if !s.stepIsInMS {
		r[logStep] *= 1000
	}
	return r
}

// settleLog runs after the last row. It decides whether the file is a log, which unit its step has, and whether
// the game drew with interpolation. A file in which no update ran is treated as a plain capture.
func (s *Stream) settleLog() error {
	s.isLog = s.hints.update
	// Some logs give the step with no unit. A value of 1 or more is taken as ms, and a smaller one as seconds.
	// Real steps are seldom over 1 s or under 1 ms.
	s.stepIsInMS = s.stepIsInMS || s.hints.stepOfOneOrMore
	s.isBlended = s.isLog && s.hints.alpha
	if !s.isBlended || !s.hints.judderAtFirst {
		return nil
	}
	// loopscope's own CSV has an alpha column even if the game did not interpolate. So compute the judder both
	// ways, and see which matches the judder column better.
	var last loopcore.Frame
	var ifBlended, ifNot time.Duration
	err := s.Each(func(r *loopcore.Report) {
		moved := time.Duration(float64(r.Game-last.Game) * r.Slow)
		ifNot += (r.Judder - (moved - (r.Display - last.Display))).Abs()
		moved += duration((r.Alpha - last.Alpha) * r.Step * r.Slow * 1000)
		ifBlended += (r.Judder - (moved - (r.Display - last.Display))).Abs()
		last = r.Frame
	})
	s.isBlended = ifBlended < ifNot
	return err
}

// logReader converts a log's rows to frames.
type logReader struct {
	isBlended bool
	last      logRow
	frame     loopcore.Frame
	gameMS    float64
}

func (l *logReader) next(row logRow, interval time.Duration) loopcore.Frame {
	before := l.frame
	startsRun := before.Index == 0 || row[logFrame] < l.last[logFrame]
	f := loopcore.Frame{
		Index: before.Index + 1, Time: before.Time + interval, Interval: interval, Flags: loopcore.OwnLoop,
		Alpha: row.size(logAlpha), FPS: row.size(logFPS), Slow: 1, Step: row.size(logStep) / 1000,
		Dropped: duration(row.size(logDropped)), Update: duration(row.size(logUpdate)), Render: duration(row.size(logRender)),
		Missed: int64(row.size(logMissed)),
	}
	if row[logSlow] > 0 {
		f.Slow = row[logSlow]
	}
	f.Display = f.Time
	if row.has(logDisplay) {
		f.Display = duration(row.size(logDisplay))
	}
	f.Flags |= l.flags(row, startsRun)
	l.count(&f, row, startsRun)

	f.Shown = f.Game
	if l.isBlended {
		f.Shown -= duration((1 - f.Alpha) * f.Step * 1000)
	}
	if row.has(logJudder) {
		f.Judder = duration(row[logJudder])
	} else if !startsRun && f.Step > 0 {
		f.Judder = time.Duration(float64(f.Shown-before.Shown)*f.Slow) - interval
	}
	l.last = row
	l.frame = f
	return f
}

func (l *logReader) flags(row logRow, startsRun bool) (flags loopcore.Flags) {
	differs := func(field logField) bool { return row.has(field) && row[field] != l.last[field] }
	set := func(flag loopcore.Flags, isSet bool) {
		if isSet {
			flags |= flag
		}
	}
	set(loopcore.Restarted, startsRun)
	set(loopcore.Blended, l.isBlended)
	set(loopcore.Stepped, row[logStepped] > 0)
	set(loopcore.Gap, row[logMissed] > 0)
	// Only loopscope's own CSV records settings. A changing step is not flagged, because in other logs it is
	// just a variable delta time.
	set(loopcore.Changed, !startsRun && row.has(logSlow) && (differs(logSlow) || differs(logFPS)))
	return flags
}

// count sets the frame's number of updates, its tick and its game time.
func (l *logReader) count(f *loopcore.Frame, row logRow, startsRun bool) {
	updates := row.size(logUpdates)
	if !row.has(logUpdates) && !startsRun && row[logTick] > l.last[logTick] {
		updates = row[logTick] - l.last[logTick]
	}
	f.Updates = int32(min(updates, math.MaxInt32))
	f.Tick = l.frame.Tick + int64(f.Updates)

	ranMS := float64(f.Updates) * f.Step * 1000
	// Game times are printed to a few decimals, so a small difference from the step is only rounding.
	const sameStep = 0.05
	if loggedMS := row[logGame] - l.last[logGame]; !startsRun && loggedMS > 0 && f.Updates > 0 {
		if math.Abs(loggedMS-ranMS) > sameStep*ranMS {
			f.Step = loggedMS / float64(f.Updates) / 1000
		}
		ranMS = loggedMS
	}
	if startsRun {
		l.gameMS = 0
	}
	l.gameMS = min(l.gameMS+ranMS, float64(maxTotal.Milliseconds()))
	f.Game = duration(l.gameMS)
}
