package findings

import (
	"fmt"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/loopcore"
)

// These rules are about frame times that follow a pattern. A file may hold a menu
// and then play, so each segment of it is looked at alone.

const (
	// segmentLength holds a dozen of the rarer frames of any pattern that is seen as one.
	segmentLength = 4 * blockLength
	// shortestSegment is for a short file. Fewer frames may fall into a pattern by chance.
	shortestSegment = 48
	// A cadence is reported if it holds in leastSegments, or else in one segment of segmentsOneIn.
	leastSegments = 3
	segmentsOneIn = 4
	// A game that lets refreshes pass in this share of its frames has chosen its cadence.
	// If our pictures lengthen as many, the cadence is not the game's own.
	waitingShare = 0.05
	// The mean is the cap's if it is within this share of it.
	capTolerance = 0.03
)

type cadenceKind int

const (
	noCadence cadenceKind = iota
	onRefreshes
	onTicks
	inCycle
	cadenceKinds
)

// cadence is the pattern of one segment. Times are in ms.
type cadence struct {
	kind        cadenceKind
	unit        float64 // This is the refresh or the tick.
	short, long float64
	longShare   float64
	mean        float64
	cycle       int // It repeats after so many frames, or never if this is 0.
}

// explains reports whether a late frame is only part of the pattern.
func (c cadence) explains(ms float32) bool {
	return c.kind != noCadence && float64(ms) < stallRatio*c.long
}

// cadenceTally sums up the segments of one kind.
type cadenceTally struct {
	segments    int
	sum         cadence // Only its longShare and mean are sums. The rest is the last segment's.
	from, to    int     // These are the last segment's frames.
	firstFrame  int
	missedAfter histogram // It counts the updates in the frames that then missed a refresh.
	madeAfter   histogram
}

// cadenceAt returns the pattern of the segment that holds a frame of the window.
func (s *stretch) cadenceAt(i int) cadence {
	number := (s.windowStart + i) / segmentLength
	if number < s.segments {
		return s.cadence
	}
	s.segments = number + 1
	// A short last segment borrows from the one before.
	end := min((number+1)*segmentLength-s.windowStart, len(s.window))
	from := max(end-segmentLength, 0)
	s.cadence = s.findCadence(s.window[from:end])

	t := &s.cadences[s.cadence.kind]
	t.from, t.to = int(s.window[from].at), int(s.window[end-1].at)
	if t.segments == 0 {
		t.firstFrame = t.from
	}
	t.segments++
	sum := s.cadence
	sum.longShare += t.sum.longShare
	sum.mean += t.sum.mean
	t.sum = sum
	for n := from + 1; n < end && sum.kind == onRefreshes; n++ {
		if float64(s.window[n].interval) > (sum.short+sum.long)/2 {
			t.missedAfter.add(int(s.window[n-1].updates))
		} else {
			t.madeAfter.add(int(s.window[n-1].updates))
		}
	}
	return s.cadence
}

func (s *stretch) findCadence(frames []sample) cadence {
	times := make([]float64, 0, len(frames))
	var waits float64
	for _, f := range frames {
		if !f.isStepped && (f.at > 0 || !s.firstUntimed()) {
			times = append(times, float64(f.interval))
		}
		if f.waited > 0 || f.pictured > 0 {
			waits++
		}
	}
	if len(times) < shortestSegment || waits >= waitingShare*float64(len(times)) || s.slow != 1 {
		return cadence{}
	}
	c := cadenceOf(times, s.knownRefreshMS())
	// A model's timer is exact. Its costs are too, so they may well add up to whole ticks.
	if c.kind == onTicks && s.pacesItself() && s.settings.Clock == loopcore.Modelled {
		c, _ = findCycle(times, slices.Sorted(slices.Values(times)))
	}
	// A cap that does not divide the display's rate must skip refreshes. Whoever set it here knows that.
	isCapped := s.last.FPS > 0 && c.mean <= (1+capTolerance)*1000/s.last.FPS
	if isCapped && (c.kind == onRefreshes || s.pacesItself()) {
		return cadence{}
	}
	return c
}

// pacesItself reports whether the frames come when our own loop's clock says.
func (s *stretch) pacesItself() bool { return !s.ownLoop() && !s.captured() && s.displayHz == 0 }

func (s *stretch) knownRefreshMS() float64 {
	if s.settingsKnown && s.settings.Refresh > 0 && s.pacesItself() {
		return 1000 / s.settings.Refresh
	}
	return 0
}

// cadenceOf takes the display's period, or 0 if that is not known.
func cadenceOf(times []float64, refreshMS float64) cadence {
	sorted := slices.Sorted(slices.Values(times))
	cycle, hasCycle := findCycle(times, sorted)
	g, hasGrid := findGrid(times, sorted)
	g.cycle = cycle.cycle
	hasGrid = hasGrid && (!g.mayBeChance() || g.short == 0)
	switch {
	case hasGrid && (isNear(g.unit, refreshMS, displayTolerance) || isDisplay(g)):
		g.kind = onRefreshes
		return g.cadence
	case hasGrid && g.isSurelyATimer():
		g.kind = onTicks
		return g.cadence
	case hasCycle:
		return cycle
	}
	return cadence{}
}

// reported returns the tally of a kind if it holds in enough of the stretch.
func (s *stretch) reported(kind cadenceKind) (t cadenceTally, ok bool) {
	t = s.cadences[kind]
	if t.segments == 0 || t.segments < leastSegments && t.segments*segmentsOneIn < s.segments {
		return t, false
	}
	t.sum.longShare /= float64(t.segments)
	t.sum.mean /= float64(t.segments)
	return t, true
}

// finding says where the pattern holds, if that is not nearly everywhere.
func (t cadenceTally) finding(s *stretch, evidence, cause string) *Finding {
	const nearlyAll = 0.75
	if share := float64(t.segments) / float64(s.segments); share < nearlyAll {
		evidence += fmt.Sprintf(" That holds in %.0f%% of the run, from about frame %d.", 100*share, s.first.Index+int64(t.firstFrame))
	}
	return &Finding{Evidence: evidence, Cause: cause, From: int64(max(t.from, t.to-shownFrames)), To: int64(t.to), weight: float64(t.segments)}
}

func refreshes(count float64) string {
	if count < 1.5 {
		return "1 refresh"
	}
	return fmt.Sprintf("%.0f refreshes", count)
}

func missedRefresh(s *stretch) *Finding {
	t, ok := s.reported(onRefreshes)
	if !ok || s.extraUpdatesMiss() {
		return nil
	}
	c := t.sum
	hz := 1000 / c.unit
	cause := "Some frames are not ready in time for the display, so they wait for its next refresh, and the last picture stays for longer."
	if c.cycle > 0 {
		cause = "The game's rate does not divide the display's, so some pictures stay for longer than others. The pattern is regular, as a cap makes it."
	}
	f := t.finding(s, fmt.Sprintf("On a %.0f Hz display, %s of frames take %s (%s ms), and the others %s. That makes %s fps.",
		hz, percent(c.longShare), refreshes(c.long/c.unit), oneDecimal(c.long), refreshes(c.short/c.unit), oneDecimal(1000/c.mean)), cause)
	f.Advice = fmt.Sprintf("Trim the work until every frame fits in %s ms, or cap the game at %s fps, which is even. A display with a variable refresh rate hides it too.",
		oneDecimal(c.short), readable.Rounded(math.Round(hz)/math.Round(c.long/c.unit), 1))
	return f
}

// extraUpdatesMiss reports whether steps and refreshes line up, and only the frames that run an extra update are late.
func (s *stretch) extraUpdatesMiss() bool {
	// Nearly every frame must agree, as a real game has other late frames too.
	const agreeing, linedUp = 0.9, 0.01
	t, ok := s.reported(onRefreshes)
	if !ok || s.step == 0 || s.followsFrames() {
		return false
	}
	perFrame := t.sum.short / s.realStep()
	usual := math.Round(perFrame)
	missedWithMore, _, missed := t.missedAfter.around(int(usual))
	madeWithMore, _, made := t.madeAfter.around(int(usual))
	return usual >= 1 && isNear(perFrame, usual, linedUp) &&
		float64(missedWithMore) >= agreeing*float64(missed) && float64(madeWithMore) <= (1-agreeing)*float64(made)
}

// costlyFlutter is flutter whose extra updates cost whole refreshes.
func costlyFlutter(s *stretch) *Finding {
	t, _ := s.reported(onRefreshes)
	return t.finding(s,
		fmt.Sprintf("%s of frames run an extra update and miss a refresh, so the game gets %s fps in place of %.0f.",
			percent(t.sum.longShare), oneDecimal(1000/t.sum.mean), 1000/t.sum.short),
		"Noise in the timer gives a frame one update too many. That frame is then late, so the next one needs an extra update too.")
}

func coarseTimer(s *stretch) *Finding {
	t, ok := s.reported(onTicks)
	if !ok {
		return nil
	}
	c := t.sum
	f := t.finding(s, fmt.Sprintf("Frame times come in whole ticks of %s ms: %s of them take %s ms, and the others %s ms.",
		readable.Rounded(c.unit, 3), percent(c.longShare), oneDecimal(c.long), oneDecimal(c.short)),
		"No usual display has that rate, so the game sleeps, or reads the time, with a coarse timer.")
	if isNear(c.unit, windowsTickMS, displayTolerance) {
		f.Cause += " This tick is Windows's default one."
	}
	f.TickMS = math.Round(c.unit*1000) / 1000
	return f
}

func uneven(s *stretch) *Finding {
	t, ok := s.reported(inCycle)
	if !ok {
		return nil
	}
	c := t.sum
	return t.finding(s, fmt.Sprintf("Frame times swing between %s and %s ms, in a cycle of %d frames. The mean rate, %s fps, hides that.",
		oneDecimal(c.short), oneDecimal(c.long), c.cycle, oneDecimal(1000/c.mean)),
		fmt.Sprintf("Some work is done once in %d frames, or a limiter makes up for each long frame with a short one.", c.cycle))
}
