package findings

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/spool"
	"github.com/loopscope/loopscope/inspector/internal/judge/pacing"
	"github.com/loopscope/loopscope/inspector/internal/judge/sampled"
	"github.com/loopscope/loopscope/inspector/internal/judge/zones"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/timestep"
)

// A stretch can be of any length, so it keeps only a sliding window of its frames. When the window is full, each rule
// adds the older frames to a tally, which is a summary of fixed size. Then the window moves on. When the stretch ends,
// the rules judge the tallies.

const (
	// contextLength is how many extra frames the window keeps on each side of the part being read. It covers all the
	// blocks that decide a frame's typical time, so the results do not depend on where the parts are cut.
	contextLength = 8 * blockLength
	// shownFrames is how many frames a finding points at, if it is about the whole stretch.
	shownFrames = 120
	// fewestFrames is the length of the shortest stretch whose rates are judged.
	fewestFrames = 8
)

// stretch is a series of consecutive frames with the same settings.
type stretch struct {
	position      int64   // This is the number of frames in the run before this stretch.
	startS        float64 // This is when the stretch began.
	first, last   loopcore.Frame
	settings      loopcore.Settings
	settingsKnown bool
	params        map[string]float64
	displayHz     float64
	partLength    int
	keepStalls    bool
	isTrial       bool

	window      frames
	windowStart int // This is the number of the stretch's frames before the window.
	unread      int // This is the window index of the first frame that is not in the tallies yet.
	// grown has the zone that took unusually long in a frame. The key is the frame's position in the stretch.
	grown map[int32]zones.Growth
	// lost has the extra time that a frame's stack samples show. It has the same keys as grown.
	lost          map[int32]*sampled.Lost
	sampledStalls int
	earlier       spool.List // It has the times of the frames before the window, for a stand-in.

	frames             int
	updates            int64
	elapsed, dropped   time.Duration
	updateMS, renderMS float64
	judderMS           float64 // This is the sum of absolute judder, from the second frame on.
	step, slow         float64 // These are the latest values that a frame reported.
	stepChanges        int
	framesBehind       int  // This counts the frames in which the accumulator grew.
	notLockstep        bool // Some frame ran no update, or several.
	reportsMemory      bool
	alphaSent          bool
	fromDrawing        bool // Judder is measured from what the game draws.

	// These are for a capture.
	load                                           pacing.Load
	display                                        pacing.Display
	neverShown, generated, framesWithNoDisplayTime int
	skipped                                        sample

	startWatches, watches []loopcore.Watch
	blowUp                *blowUp

	cadences       cadenceTally
	stalls         []stall
	unlistedStalls int
	lateIndexes    []int64     // It lists every late frame, if keepStalls is set.
	longFrames     *LongFrames // The stretches of a run share it.
	rates          pacing.Rates
	errors         errorTally
	speed          speedTally
	garbage        garbageTally
	overload       overloadTally
	loss           lossTally
	capped         capTally
	noise          noiseTally
	pattern        patternTally
	jolts          joltTally
	drawn          drawnTally
}

func (s *stretch) add(r *loopcore.Report, isStartUp bool) {
	if len(s.window) == s.partLength+2*contextLength {
		s.moveWindow()
	}
	f := s.sampleOf(r)
	if isStartUp {
		f.excuse = startUp
	}
	if !s.captured() {
		s.noteLoop(r, f)
		s.window = append(s.window, f)
	} else if s.readCaptured(r, &f) {
		s.window = append(s.window, f)
	}
	if !f.isStepped && f.excuse != modeChange && (s.frames > 0 || r.Interval > 0) {
		s.rates.Add(s.frames, readable.MS(s.elapsed), readable.MS(r.Interval))
	}
	s.last = r.Frame
	s.frames++
	s.elapsed += r.Interval
}

func (s *stretch) noteLoop(r *loopcore.Report, f sample) {
	if s.frames > 0 {
		s.judderMS += math.Abs(float64(f.judder))
		if f.step != s.window[len(s.window)-1].step {
			s.stepChanges++
		}
	}
	if r.Held > s.last.Held {
		s.framesBehind++
	}
	if r.Step > 0 {
		s.step = r.Step
	}
	if r.Slow > 0 {
		s.slow = r.Slow
	}
	s.notLockstep = s.notLockstep || r.Updates != 1
	s.alphaSent = s.alphaSent || r.Alpha != 0
	s.noteWatches(r.Watches)
	s.updates += int64(r.Updates)
	s.dropped += r.Dropped
	s.updateMS += float64(f.update)
	s.renderMS += float64(f.render)
}

// moveWindow adds one part to the tallies and removes it from the window. It keeps the context for the next part.
func (s *stretch) moveWindow() {
	s.readUpTo(len(s.window) - contextLength)
	s.keepForStandIn(s.window[:s.partLength])
	s.window = slices.Delete(s.window, 0, s.partLength)
	maps.DeleteFunc(s.grown, func(at int32, _ zones.Growth) bool { return at < s.window[0].at })
	maps.DeleteFunc(s.lost, func(at int32, _ *sampled.Lost) bool { return at < s.window[0].at })
	s.windowStart += s.partLength
	s.unread -= s.partLength
}

// readUpTo adds the window's unread frames before end to the tallies.
func (s *stretch) readUpTo(end int) {
	from := s.unread
	s.unread = end
	s.window.markLate()
	for i := range s.window {
		s.window[i].isLate = s.window[i].isLate && !s.heldByCap(i)
	}
	s.readStalls(from, end)
	if !s.fromDrawing && (s.captured() || s.ownLoop() || s.last.OnScreen != 0) {
		s.errors.read(s.window, from, end)
	}
	if s.captured() {
		return
	}
	s.overload.read(s.window[from:end], s)
	if !smoothsAndBlends(s) {
		s.noise.read(s.window[from:end])
		s.pattern.read(s.window[from:end], readable.MS(s.elapsed))
	}
	if s.reportsMemory {
		s.garbage.read(s.window, from, end)
	}
	// Skip the stretch's first frame, because its dropped time and judder come from the previous settings.
	from = min(max(from, 1), end)
	s.loss.read(s.window[from:end])
	s.jolts.read(s.window[from:end])
	s.drawn.read(s.window, from, end, s.slow)
	if s.hasSimpleCap() && s.last.FPS > 0 {
		s.capped.read(s, from, end)
	}
	if s.ownLoop() {
		s.speed.read(s.window[from:end], s.slow, s.realStep())
	}
}

func (s *stretch) captured() bool { return s.first.Flags&loopcore.Captured != 0 }
func (s *stretch) ownLoop() bool  { return s.first.Flags&loopcore.OwnLoop != 0 }
func (s *stretch) blended() bool  { return s.last.Flags&loopcore.Blended != 0 }

// lacksBlendedFlag reports whether a game sends alpha, but does not set the flag that says it interpolates.
func (s *stretch) lacksBlendedFlag() bool { return s.ownLoop() && !s.blended() && s.alphaSent }

// facts returns the kinds of data that the stretch's frames have.
func (s *stretch) facts() facts {
	var known facts
	if s.elapsed > s.first.Interval {
		known |= frameTimes
	}
	if s.captured() {
		return known
	}
	known |= loopDetail
	if s.updates > 0 {
		known |= updateCounts
	}
	if s.step > 0 {
		known |= stepLength
	}
	if s.last.Game > s.first.Game {
		known |= gameTime
	}
	return known
}

// firstUntimed reports whether the first frame has no interval, as when a game sends only its clock.
func (s *stretch) firstUntimed() bool { return s.first.Interval == 0 }

// timedUpdates counts the updates that ran in the elapsed time.
func (s *stretch) timedUpdates() int64 {
	if s.firstUntimed() {
		return s.updates - int64(s.first.Updates)
	}
	return s.updates
}

func (s *stretch) fps() float64 {
	frames := s.frames
	if s.firstUntimed() {
		frames--
	}
	return float64(frames) / s.elapsed.Seconds()
}

// realStep is the real time that one update covers, in ms.
func (s *stretch) realStep() float64 { return s.step * s.slow * 1000 }

// meanJudder returns the mean absolute judder, in ms.
func (s *stretch) meanJudder() float64 { return s.judderMS / float64(max(s.frames-1, 1)) }

// findingAtEnd makes a finding about the whole stretch. It points at the stretch's last frames.
func (s *stretch) findingAtEnd(weight float64, cause string) *Finding {
	return &Finding{Cause: cause, From: int64(max(s.frames-shownFrames, 0)), To: int64(s.frames - 1), weight: weight}
}

// kind returns the kind of loop. The result is valid only if settingsKnown is set.
func (s *stretch) kind() timestep.Kind {
	kind, _ := timestep.Lookup(s.settings.Loop)
	return kind
}
