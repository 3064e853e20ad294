package findings

import (
	"cmp"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/judge/pacing"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
)

// This file finds patterns in frame times, which the code calls cadences. A file may have a menu and then play, so each
// segment of segmentLength frames is tested separately. A pattern is reported as "uneven", unless the frame times show
// that the display ("missed-refresh") or a timer ("coarse-timer") causes it.

const (
	// segmentLength is 256 frames. That is long enough to hold about a dozen of a visible pattern's rarer frames.
	segmentLength = 4 * blockLength
	// shortestSegment is the fewest frames that are tested, as in a short file. Fewer could form a pattern by chance.
	shortestSegment = 48
	// A cadence is reported if it appears in leastSegments segments, or in at least 1/segmentsOneIn of all segments.
	leastSegments = 3
	segmentsOneIn = 4
	// A cadence that appears in nearlyAll of the segments is described as covering the whole run.
	nearlyAll = 0.75
	// mostSegments limits memory use. It is over two hours at 120 fps.
	mostSegments = 4096
	// A segment gets no cadence if the game chose to skip a refresh in waitingShare of its frames, because the pattern
	// is then deliberate. The same goes if our screenshots delayed that many frames, because the pattern is then ours.
	waitingShare = 0.05
	// patternShare is the smallest fraction of the frames, or change in the frame rate, that counts as a pattern.
	// Anything less is a few stalls, or rounding.
	patternShare = 0.03
	// A frame of longestSwingMS or more feels like a stall, however many other long frames there are.
	longestSwingMS = 70
)

type cadenceKind int

const (
	noCadence cadenceKind = iota
	onRefreshes
	onTicks
	swinging
	cadenceKinds
)

// cadence is the pattern of one segment. Times are in ms.
type cadence struct {
	kind     cadenceKind
	from, to int // These are the segment's first and last frames.
	grid     pacing.Grid
	swing    pacing.Swing
	counts
}

// counts sums up the frames of one or more segments.
type counts struct {
	// made counts the frames that the game drew, and shown those that reached the display. Of the shown frames, long
	// counts those that took the grid's Long time, and doubled those that took over twice the median.
	made, shown, long, doubled, elapsedMS float64
	// These measure the change in frame time from one frame to the next. jumps uses display times, and ownJumps uses
	// the game's own frame times.
	jumps, ownJumps float64
}

// isGameSteady reports whether the game's own frame times vary less than a third as much as the display times.
func (c counts) isGameSteady() bool { return 3*c.ownJumps < c.jumps }

func (c counts) meanMS() float64 { return c.elapsedMS / c.shown }

// explains reports whether a late frame of this length is part of the pattern, and so not a stall.
func (c cadence) explains(ms float64) bool {
	if c.kind == swinging {
		return ms < min(stallRatio*c.swing.Long, longestSwingMS)
	}
	return c.kind != noCadence && ms < stallRatio*c.grid.Long
}

// cadenceTally collects a stretch's segments, by kind of cadence.
type cadenceTally struct {
	segments int
	latest   cadence
	counts   [cadenceKinds]int
	kept     [cadenceKinds][]cadence
	// These count the updates in the frame before each missed refresh, and before each refresh that was met.
	missedAfter, madeAfter histogram
}

// cadenceAt returns the pattern of the segment that contains frame i of the window.
func (s *stretch) cadenceAt(i int) *cadence {
	t := &s.cadences
	if number := (s.windowStart + i) / segmentLength; number >= t.segments {
		// If the last segment is short, extend it backwards into the previous segment.
		end := min((number+1)*segmentLength-s.windowStart, len(s.window))
		segment := s.window[max(end-segmentLength, 0):end]
		c := s.findCadence(segment)
		// A frame cap that does not divide the refresh rate has to skip refreshes. The user chose this cap, so the
		// pattern is not reported.
		isCapped := s.last.FPS > 0 && c.meanMS() <= (1+patternShare)*1000/s.last.FPS
		if isCapped && (c.kind == onRefreshes || s.isPacedByOurLoop()) {
			c = cadence{}
		}
		t.add(c, segment)
	}
	return &t.latest
}

func (t *cadenceTally) add(c cadence, segment frames) {
	t.segments++
	t.latest = c
	t.counts[c.kind]++
	if c.kind != noCadence && len(t.kept[c.kind]) < mostSegments {
		t.kept[c.kind] = append(t.kept[c.kind], c)
	}
	for n := 1; n < len(segment) && c.kind == onRefreshes; n++ {
		if float64(segment[n].interval) > (c.grid.Short+c.grid.Long)/2 {
			t.missedAfter.add(int(segment[n-1].updates))
		} else {
			t.madeAfter.add(int(segment[n-1].updates))
		}
	}
}

// times returns one value for each frame that counts towards a pattern. It leaves out late frames of longestLateMS or
// more.
func (w frames) times(of func(*sample) float32, longestLateMS float32) []float64 {
	times := make([]float64, 0, len(w))
	for i := range w {
		f := &w[i]
		isUntimed := f.at == 0 && f.interval == 0
		if !f.isStepped && !isUntimed && f.excuse != modeChange && (!f.isLate || f.interval < longestLateMS) {
			times = append(times, float64(of(f)))
		}
	}
	return times
}

// findCadence classifies the frame times of one segment:
//   - onTicks: the game's own frame times are multiples of a timer's period. See timerIn.
//   - onRefreshes: frames take two neighbouring multiples of a refresh, such as 16.7 and 33.3 ms. At least patternShare
//     of them take the rarer time, and the mean differs from the median by over patternShare.
//   - swinging: neither of those applies, but the times vary visibly. See pacing.Swing.
//
// Any two frame times are close to multiples of some unit, so pacing.Series.Grid also rules out a fit by chance.
func (s *stretch) findCadence(segment frames) cadence {
	onDisplay := func(f *sample) float32 { return f.interval }
	withoutStalls := segment.times(onDisplay, longestSwingMS)
	var waits, neverShown float64
	for i := range segment {
		if segment[i].waited > 0 || segment[i].pictured > 0 {
			waits++
		}
		if segment[i].excuse != modeChange {
			neverShown += float64(segment[i].neverShown)
		}
	}
	if len(withoutStalls) < shortestSegment || waits >= waitingShare*float64(len(segment)) || s.slow != 1 {
		return cadence{}
	}
	times := segment.times(onDisplay, math.MaxFloat32)
	pictures := pacing.NewSeries(times)
	c := cadence{from: int(segment[0].at), to: int(segment[len(segment)-1].at), swing: pictures.Swing()}
	shown, isOnGrid := pictures.Grid(s.knownRefreshMS())
	// Test again without the stalls, because many stalls among even frames are not a pattern.
	if isOnGrid && c.swing.IsWide() || c.swing.IsVisible() && pacing.NewSeries(withoutStalls).Swing().IsVisible() {
		c.kind = swinging
	} else if !isOnGrid {
		return cadence{}
	}
	own := pacing.NewSeries(segment.times(func(f *sample) float32 { return f.read }, math.MaxFloat32))
	count := float64(len(times))
	c.counts = counts{
		made: count + neverShown, shown: count, doubled: float64(pictures.CountFrom(2 * pictures.Median())),
		elapsedMS: pictures.Mean() * count, jumps: pictures.Jump(), ownJumps: own.Jump(),
	}
	// With vsync off, dropped frames make the display times multiples of the game's frame time. Do not mistake that for
	// a refresh period.
	middle := &segment[len(segment)/2]
	isOnRefreshes := isOnGrid && shown.IsDisplay && shown.RarerShare >= patternShare && (!middle.mayTear || neverShown == 0)
	if ticks, ok := timerIn(own, s, middle.hasVsync); ok {
		c.kind = onTicks
		c.grid = ticks
	} else if isOnRefreshes && !pacing.IsNear(c.meanMS(), pictures.Median(), patternShare) {
		// The mean must differ from the median. If it does not, each late frame was followed by an early one, and no
		// refresh was lost.
		c.kind = onRefreshes
		c.grid = shown
	}
	return c
}

// timerIn looks for a coarse timer: frame times that are multiples of a unit of about 2 ms or more, which is not a
// refresh period. It takes the game's own frame times, because display times cannot show the game's timer.
func timerIn(own pacing.Series, s *stretch, hasVsync bool) (pacing.Grid, bool) {
	g, isOnGrid := own.Grid(s.knownRefreshMS())
	// With vsync on, an unusual unit is more likely an unusual refresh rate than a timer.
	mayBeDisplay := g.IsDisplay || hasVsync && !g.IsUsualTick()
	// A modelled clock is exact. Its costs are exact too, so its frame times can look like multiples of a tick.
	isExact := s.isPacedByOurLoop() && s.settings.Clock == loopcore.Modelled
	return g, isOnGrid && !mayBeDisplay && !isExact && (g.RarerShare >= patternShare || g.IsWindowsTick())
}

// isPacedByOurLoop reports whether our own loop decides when frames start, instead of the game, a capture or a file.
func (s *stretch) isPacedByOurLoop() bool { return !s.ownLoop() && !s.captured() && s.displayHz == 0 }

// hasModelledVsync reports whether the frames wait for the refreshes of a modelled display.
func (s *stretch) hasModelledVsync() bool {
	return s.settingsKnown && s.settings.Refresh > 0 && lanes.SyncOf(s.settings) == loopcore.VSync
}

func (s *stretch) knownRefreshMS() float64 {
	if s.hasModelledVsync() && s.isPacedByOurLoop() {
		return 1000 / s.settings.Refresh
	}
	if s.display.StatedHz > 0 {
		return 1000 / s.display.StatedHz
	}
	return 0
}

func (t *cadenceTally) share(kind cadenceKind) float64 {
	return float64(t.counts[kind]) / float64(t.segments)
}

// reported says whether a kind of cadence appears in enough segments to be reported. If so, it returns the segment with
// the median unevenness. The counts in the result are summed over all segments with the same long frame time.
func (t *cadenceTally) reported(kind cadenceKind) (c cadence, ok bool) {
	kept := slices.Clone(t.kept[kind])
	if len(kept) == 0 || len(kept) < leastSegments && len(kept)*segmentsOneIn < t.segments {
		return c, false
	}
	slices.SortFunc(kept, func(a, b cadence) int { return cmp.Compare(a.swing.Jump, b.swing.Jump) })
	c = kept[len(kept)/2]
	c.counts = counts{}
	for _, other := range kept {
		if pacing.IsNear(other.grid.Long, c.grid.Long, patternShare) {
			c.made += other.made
			c.shown += other.shown
			c.long += other.grid.LongShare * other.shown
			c.doubled += other.doubled
			c.elapsedMS += other.elapsedMS
			c.jumps += other.jumps
			c.ownJumps += other.ownJumps
		}
	}
	return c, true
}
