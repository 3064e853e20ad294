package findings

import (
	"cmp"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/judge/pacing"
	"github.com/loopscope/loopscope/loopcore"
)

// These rules are about frame times that keep changing. A file may hold a menu and then play, so each
// segment of it is looked at alone. It is "uneven" unless its times prove a display or a timer to be the cause.

const (
	// segmentLength holds a dozen of the rarer frames of any pattern that is seen as one.
	segmentLength = 4 * blockLength
	// shortestSegment is for a short file. Fewer frames may fall into a pattern by chance.
	shortestSegment = 48
	// A cadence is reported if it holds in leastSegments, or else in one segment of segmentsOneIn.
	leastSegments = 3
	segmentsOneIn = 4
	// One that holds in nearlyAll of them is the whole run's.
	nearlyAll = 0.75
	// mostSegments bounds the memory. It is over two hours at 120 fps.
	mostSegments = 4096
	// A game that lets refreshes pass in this share of its frames has chosen its cadence.
	// If our pictures lengthen as many, the cadence is not the game's own.
	waitingShare = 0.05
	// A smaller share of the frames, or of the rate, is a few stalls or a rounding, and no pattern.
	patternShare = 0.03
	// A frame this long is felt as a stall, however many others there are.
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
	from, to int // These are its frames.
	grid     pacing.Grid
	swing    pacing.Swing
	mean     float64
	// isGameSteady is set if the game's own frame times change far less than those on the display.
	isGameSteady bool
	// The game made so many frames, showed so many, and of those so many took over twice the usual.
	made, shown, doubled int
}

// explains reports whether a late frame is only part of the pattern.
func (c cadence) explains(ms float64) bool {
	if c.kind == swinging {
		return ms < min(stallRatio*c.swing.Long, longestSwingMS)
	}
	return c.kind != noCadence && ms < stallRatio*c.grid.Long
}

// cadenceTally has the segments of each kind.
type cadenceTally struct {
	segments int
	latest   cadence
	counts   [cadenceKinds]int
	kept     [cadenceKinds][]cadence
	// These count the updates in the frames that then missed a refresh, and in those that made it.
	missedAfter, madeAfter histogram
}

// cadenceAt returns the pattern of the segment that holds a frame of the window.
func (s *stretch) cadenceAt(i int) *cadence {
	t := &s.cadences
	if number := (s.windowStart + i) / segmentLength; number >= t.segments {
		// A short last segment borrows from the one before.
		end := min((number+1)*segmentLength-s.windowStart, len(s.window))
		segment := s.window[max(end-segmentLength, 0):end]
		t.add(s.findCadence(segment), segment)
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

func (s *stretch) findCadence(segment frames) cadence {
	c := cadence{from: int(segment[0].at), to: int(segment[len(segment)-1].at)}
	times, ownTimes := make([]float64, 0, len(segment)), make([]float64, 0, len(segment))
	withoutStalls := make([]float64, 0, len(segment))
	var waits int
	for i := range segment {
		f := &segment[i]
		if f.waited > 0 || f.pictured > 0 {
			waits++
		}
		if f.isStepped || f.excuse == modeChange || f.at == 0 && s.firstUntimed() {
			continue
		}
		times = append(times, float64(f.interval))
		ownTimes = append(ownTimes, float64(f.read))
		if !f.isLate || f.interval < longestSwingMS {
			withoutStalls = append(withoutStalls, float64(f.interval))
		}
		c.made += 1 + int(f.neverShown)
	}
	if len(withoutStalls) < shortestSegment || float64(waits) >= waitingShare*float64(len(times)) || s.slow != 1 {
		return cadence{}
	}
	pictures := pacing.NewSeries(times)
	c.swing = pictures.Swing()
	shown, isOnGrid := pictures.Grid(s.knownRefreshMS())
	// Many stalls among even frames are only stalls.
	swings := c.swing.IsVisible() && pacing.NewSeries(withoutStalls).Swing().IsVisible()
	if !isOnGrid && !swings {
		return cadence{}
	}
	own := pacing.NewSeries(ownTimes)
	c.mean = pictures.Mean()
	c.shown = len(times)
	c.doubled = pictures.CountFrom(2 * pictures.Median())
	c.isGameSteady = own.Jump() < pictures.Jump()/2

	// Only the game's own times can show its timer. With vsync on, an odd tick is more likely an odd display.
	middle := &segment[len(segment)/2]
	ticks, isOnTicks := own.Grid(s.knownRefreshMS())
	isOnTicks = isOnTicks && !ticks.IsDisplay && (ticks.IsUsualTick() || !middle.hasVsync)
	// A model's timer is exact. Its costs are too, so they may well add up to whole ticks.
	isOnTicks = isOnTicks && (!s.pacesItself() || s.settings.Clock != loopcore.Modelled)
	// With vsync off, frames that are never shown leave multiples of the game's own time, and not of a refresh.
	isOnRefreshes := isOnGrid && shown.IsDisplay && (!middle.mayTear || c.made == c.shown)
	// A late picture that the next one makes up for has cost no refresh.
	isOnRefreshes = isOnRefreshes && !pacing.IsNear(c.mean, pictures.Median(), patternShare)
	// A cap that does not divide the display's rate must skip refreshes. Whoever set it here knows that.
	isCapped := s.last.FPS > 0 && c.mean <= (1+patternShare)*1000/s.last.FPS
	switch {
	case isCapped && (isOnRefreshes || s.pacesItself()):
	case isOnTicks && (ticks.RarerShare >= patternShare || ticks.IsWindowsTick()):
		c.kind = onTicks
		c.grid = ticks
	case isOnRefreshes && shown.RarerShare >= patternShare:
		c.kind = onRefreshes
		c.grid = shown
	case swings:
		c.kind = swinging
	}
	return c
}

// pacesItself reports whether the frames come when our own loop's clock says.
func (s *stretch) pacesItself() bool { return !s.ownLoop() && !s.captured() && s.displayHz == 0 }

func (s *stretch) knownRefreshMS() float64 {
	if s.settingsKnown && s.settings.Refresh > 0 && s.pacesItself() {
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

// reported returns the middle segment of a kind, if that kind holds in enough of the stretch.
// Its rate and its share of long frames are the means over the segments with the same two times.
func (t *cadenceTally) reported(kind cadenceKind) (c cadence, ok bool) {
	kept := slices.Clone(t.kept[kind])
	if len(kept) == 0 || len(kept) < leastSegments && len(kept)*segmentsOneIn < t.segments {
		return c, false
	}
	slices.SortFunc(kept, func(a, b cadence) int { return cmp.Compare(a.swing.Jump, b.swing.Jump) })
	c = kept[len(kept)/2]
	alike := slices.DeleteFunc(kept, func(other cadence) bool { return !pacing.IsNear(other.grid.Long, c.grid.Long, patternShare) })
	c.mean, c.grid.LongShare = 0, 0
	c.made, c.shown, c.doubled = 0, 0, 0
	for _, other := range alike {
		c.mean += other.mean / float64(len(alike))
		c.grid.LongShare += other.grid.LongShare / float64(len(alike))
		c.made += other.made
		c.shown += other.shown
		c.doubled += other.doubled
	}
	return c, true
}
