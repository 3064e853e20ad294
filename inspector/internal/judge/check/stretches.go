package check

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/explore"
)

// Runs on two displays drift apart, and one may be lost before it comes to the next level. So a long play is cut
// into stretches. For each, every run is played alike up to its beginning, and only there do the displays part.

const (
	// A script that ends by shortPlay only leads into the game, which is then judged in one stretch.
	shortPlay = 6 * time.Second
	// usualStretch is long enough for several jumps, and short enough for most runs to stay together.
	usualStretch = 10 * time.Second
	// leastStretch has ten changes of display in each direction, and several rounds of a meter that counts for a second.
	leastStretch = 3500 * time.Millisecond
	// longestStretch bounds the memory that a page's state takes.
	longestStretch = 25 * time.Second
	// Each stretch is played from the game's start, so their number bounds the time of a check.
	mostStretches        = 8
	mostProgramStretches = 12
	mostCatchUps         = 3
	// programStretch is short, as a program is judged only by paths, which do not fit once its runs have drifted apart.
	programStretch = 4 * time.Second
)

// stretch is a part of a play.
type stretch struct {
	// The state is watched from from to until.
	from, until time.Duration
	// What is drawn is compared from start on, for the duration.
	start, duration time.Duration
	// skipsDrawing is set where only the state is to be watched.
	skipsDrawing bool
}

// plan settles the script and the stretches. With an error, it returns the run that gave that.
func (c *course) plan(ctx context.Context) (probe.Trace, error) {
	o := c.options
	until := o.Until
	if c.script == nil && o.WatchesState {
		c.progress.expect(explore.MostPlays / 2)
		found, err := explore.Explore(ctx, c.player, explore.Options{Now: time.Now, OnPlay: func() { c.progress.begin("exploring") }})
		if err != nil {
			return found.Trace, err
		}
		c.progress.restart()
		c.explored = &found
		c.script = found.Script
		if until == 0 && o.Start == 0 {
			c.survey = found.Trace.Activity
			until = max(found.Until, AfterInput+o.Duration)
		}
	}
	// A recording ends as the last key is let go, and a program may stand still from then on.
	isProgramsRecording := len(o.Refreshes) > 0 && !o.WatchesState
	if until == 0 && o.Start == 0 && (c.script.End() > shortPlay || isProgramsRecording) {
		until = c.script.End() + AfterInput + o.Duration
	}
	switch {
	case until == 0:
		c.stretches = []stretch{onlyStretch(cmp.Or(o.Start, c.script.End()+AfterInput), o.Duration)}
	case !o.WatchesState:
		c.stretches = programStretches(o.From, until, o.Duration)
	default:
		if c.survey == nil {
			c.progress.begin("your play")
			plan := probe.Survey(c.script, until)
			plan.Refreshes = o.Refreshes
			trace, err := c.player.Play(ctx, plan)
			if err != nil {
				return trace, err
			}
			c.survey = trace.Activity
		}
		c.stretches = pageStretches(c.survey, o.From, until, o.Duration)
	}
	return probe.Trace{}, nil
}

// onlyStretch has the state watched through the input that leads to its start.
func onlyStretch(start, duration time.Duration) stretch {
	until := max(start+duration, leastStretch)
	return stretch{from: min(max(until-longestStretch, 0), start), until: until, start: start, duration: duration}
}

// cut returns parts of equal length, with none longer than is given.
func cut(from, until, longest time.Duration) (parts []stretch) {
	count := max((until-from+longest-1)/longest, 1)
	for i := range count {
		parts = append(parts, stretch{
			from:  (from + (until-from)*i/count).Truncate(probe.Slot),
			until: (from + (until-from)*(i+1)/count).Truncate(probe.Slot),
		})
	}
	return parts
}

// programStretches puts the end of the play first, as its input leads there. If there are too many, they are spread evenly.
func programStretches(from, until, duration time.Duration) (stretches []stretch) {
	from = max(from, AfterInput)
	lastStart := max(until-duration, from)
	stretches = append(stretches, stretch{start: lastStart, duration: duration})
	if lastStart > from {
		parts := cut(from, lastStart, programStretch)
		count := min(len(parts), mostProgramStretches-1)
		for i := range count {
			part := parts[i*len(parts)/count]
			stretches = append(stretches, stretch{start: part.from, duration: max(part.until-part.from, duration)})
		}
	}
	for i, s := range stretches {
		stretches[i].from = s.start
		stretches[i].until = s.start + s.duration
	}
	return stretches
}

// pageStretches puts first the stretch in which most runs, and then each that adds most to those before it.
// What is drawn is compared in the liveliest moment of a stretch, and only if something new runs there.
func pageStretches(survey *probe.Activity, from, until, duration time.Duration) (stretches []stretch) {
	until = max(until, from+leastStretch)
	parts := cut(from, until, min(max((until-from)/mostStretches+probe.Slot, usualStretch), longestStretch))
	for i, part := range parts {
		first := probe.SlotAt(max(part.from+probe.Lead, AfterInput))
		parts[i].start = time.Duration(survey.Liveliest(first, probe.SlotAt(part.until-duration), probe.SlotAt(duration))) * probe.Slot
		parts[i].duration = duration
		parts[i].until = max(part.until, parts[i].start+duration)
	}
	isWatched, isDrawn := map[probe.PartID]bool{}, map[probe.PartID]bool{}
	for len(parts) > 0 && len(stretches) < mostStretches {
		next := slices.MaxFunc(parts, func(a, b stretch) int {
			return cmp.Compare(weightOf(newlyRunning(survey, a.from, a.until, isWatched)), weightOf(newlyRunning(survey, b.from, b.until, isWatched)))
		})
		parts = slices.DeleteFunc(parts, func(part stretch) bool { return part == next })
		drawn := newlyRunning(survey, next.start, next.start+duration, isDrawn)
		// With no lines to tell what is new, all that is drawn must be compared.
		next.skipsDrawing = len(stretches) > 0 && len(survey.Lines) > 0 && weightOf(drawn) < 1
		for _, id := range newlyRunning(survey, next.from, next.until, isWatched) {
			isWatched[id] = true
		}
		for _, id := range drawn {
			isDrawn[id] = !next.skipsDrawing
		}
		stretches = append(stretches, next)
	}
	return stretches
}

// newlyRunning lists the parts that keep running between two times, but for those that are known.
func newlyRunning(activity *probe.Activity, from, until time.Duration, isKnown map[probe.PartID]bool) (ids []probe.PartID) {
	for _, part := range activity.Parts {
		if !isKnown[part.PartID] && part.KeepsRunning(probe.SlotAt(from), probe.SlotAt(until)) {
			ids = append(ids, part.PartID)
		}
	}
	return ids
}

func weightOf(ids []probe.PartID) (weight float64) {
	for _, id := range ids {
		weight += id.Kind.Weight()
	}
	return weight
}

// catchUp returns a stretch that begins where the first line does which runs at 60 Hz, and which the
// runs on other displays did not reach. It marks the lines that this stretch is for as compared.
func catchUp(survey *probe.Activity, from, until time.Duration, isCompared map[probe.PartID]bool) (stretch, bool) {
	firstSlots := map[probe.PartID]int{}
	earliest := probe.SlotAt(until)
	for _, part := range survey.Parts {
		if part.Kind != probe.StateLine || isCompared[part.PartID] {
			continue
		}
		// A line that runs only now and then is judged by no stretch, however it is placed.
		for slot := probe.SlotAt(from); slot < probe.SlotAt(until); slot++ {
			if part.KeepsRunning(slot, slot+probe.SlotAt(time.Second)) {
				firstSlots[part.PartID], _ = part.FirstSlot(slot)
				earliest = min(earliest, firstSlots[part.PartID])
				break
			}
		}
	}
	for id, slot := range firstSlots {
		isCompared[id] = slot < earliest+probe.SlotAt(leastStretch/2)
	}
	// By the end of that slot, the line's part of the game has been reached.
	begin := time.Duration(earliest+1) * probe.Slot
	return stretch{from: begin, start: begin, until: begin + leastStretch, duration: LeastDuration, skipsDrawing: true}, len(firstSlots) > 0
}
