package check

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/explore"
)

// Runs on two displays drift apart, and the player may die in one of them before reaching the next level. So a long
// play is cut into stretches. For each stretch, all runs are identical up to its beginning, and use different displays
// only from there on.

const (
	// A script that ends within shortPlay is assumed only to start the game. The scene after it is judged as one
	// stretch.
	shortPlay = 6 * time.Second
	// usualStretch is long enough for several jumps, and short enough for most runs to stay together.
	usualStretch = 10 * time.Second
	// leastStretch is long enough for an alternating run to switch rates ten times in each direction, and for an FPS
	// counter to reset several times.
	leastStretch = 3500 * time.Millisecond
	// longestStretch limits the memory that recording a page's variables takes.
	longestStretch = 25 * time.Second
	// Each stretch is played from the game's start, so these limits on their number keep a check short. mostCatchUps
	// limits the extra stretches from catchUp.
	mostStretches        = 8
	mostProgramStretches = 12
	mostCatchUps         = 3
	// programStretch is short because a program is judged only by the paths that it draws. Paths stop fitting once the
	// runs drift apart.
	programStretch = 4 * time.Second
)

// stretch is a part of a play.
type stretch struct {
	// The game's variables are watched between these two times.
	from, until time.Duration
	// What is drawn is compared from start on, for the duration.
	start, duration time.Duration
	// skipsDrawing is set where only the state is to be watched.
	skipsDrawing bool
}

// plan chooses the script and the stretches. If it fails, it also returns the trace of the run that failed.
func (c *playCheck) plan(ctx context.Context) (probe.Trace, error) {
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
	// A recording ends when the last key is released, and a program may stand still after that. So even a short
	// recording is judged throughout.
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

// onlyStretch returns the single stretch of a short play. Drawing is compared from start. The variables are watched
// from earlier, so that the input before start is covered too.
func onlyStretch(start, duration time.Duration) stretch {
	until := max(start+duration, leastStretch)
	return stretch{from: min(max(until-longestStretch, 0), start), until: until, start: start, duration: duration}
}

// splitEvenly splits a time range into equal parts, each no longer than longest.
func splitEvenly(from, until, longest time.Duration) (parts []stretch) {
	count := max((until-from+longest-1)/longest, 1)
	for i := range count {
		parts = append(parts, stretch{
			from:  (from + (until-from)*i/count).Truncate(probe.Slot),
			until: (from + (until-from)*(i+1)/count).Truncate(probe.Slot),
		})
	}
	return parts
}

// programStretches returns the stretches for a program. The end of the play comes first, because that is the scene the
// input leads to. If the play is too long to cover, the other stretches are spread evenly over it.
func programStretches(from, until, duration time.Duration) (stretches []stretch) {
	from = max(from, AfterInput)
	lastStart := max(until-duration, from)
	stretches = append(stretches, stretch{start: lastStart, duration: duration})
	if lastStart > from {
		parts := splitEvenly(from, lastStart, programStretch)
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

// pageStretches returns the stretches for a page. The first is the one in which most code runs. Each later one is the
// stretch that adds most code not yet covered. Variables are watched throughout a stretch. Drawing is compared only in
// its busiest scene, and only if new code runs there.
func pageStretches(survey *probe.Activity, from, until, duration time.Duration) (stretches []stretch) {
	until = max(until, from+leastStretch)
	parts := splitEvenly(from, until, min(max((until-from)/mostStretches+probe.Slot, usualStretch), longestStretch))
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
		// If the game's lines are unknown, nothing shows which scenes are new, so drawing is compared in every stretch.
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

// newlyRunning lists the lines and draw calls that run often enough to be judged between two times, except those in
// isKnown.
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

// catchUp returns an extra stretch for lines that ran at 60 Hz, but that the other displays never reached. The stretch
// begins where the earliest such line starts to run. The lines that it will cover are marked in isCompared. The bool is
// false if no line was missed.
func catchUp(survey *probe.Activity, from, until time.Duration, isCompared map[probe.PartID]bool) (stretch, bool) {
	firstSlots := map[probe.PartID]int{}
	earliest := probe.SlotAt(until)
	for _, part := range survey.Parts {
		if part.Kind != probe.StateLine || isCompared[part.PartID] {
			continue
		}
		// Skip a line that runs only now and then, because no stretch could judge it.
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
	// Begin at the end of that slot, when the line has certainly started to run.
	begin := time.Duration(earliest+1) * probe.Slot
	return stretch{from: begin, start: begin, until: begin + leastStretch, duration: LeastDuration, skipsDrawing: true}, len(firstSlots) > 0
}
