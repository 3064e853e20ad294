package chart

import (
	"slices"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// This file decides whether each frame was on time, late or a stall.

const (
	// A frame is late if it takes over lateRatio times the expected time. A missed refresh makes a frame at least 1.5 times as
	// long. Timer noise adds less, and so does a cap that does not divide the refresh rate.
	lateRatio = 1.4
	// The expected frame time is at most longestUsual, because few games aim below 30 fps. So a much slower game is late in
	// every frame, unless it is capped at that rate.
	longestUsual = time.Second / 30
	// usualSample is enough frames for a steady median.
	usualSample = 31

	// After a frame with one of these flags, the expected frame time may be different.
	breaks = loopcore.Changed | loopcore.Gap | loopcore.Restarted
)

type grade uint8

const (
	onTime grade = iota
	late
	stalled
)

// yellow is not a theme colour, because it is too pale for text on white.
var yellow = loopcore.RGB(0xdf, 0xd6, 0x3c)

func (g grade) color() loopcore.Color {
	return [...]loopcore.Color{onTime: loopcore.Green.Fade(0.5), late: yellow, stalled: loopcore.Red}[g]
}

// gradeColumns sets each column's grade. Each run of frames between two changes of settings has its own expected time. budget
// comes from the current settings, so it applies only to the frames since the last change.
func (t *Timeline) gradeColumns(budget time.Duration) {
	_, end := t.history.Bounds()
	for rest := t.columns; len(rest) > 0; {
		length := 1 + slices.IndexFunc(rest[1:], func(col column) bool { return col.Flags&breaks != 0 })
		if length == 0 {
			length = len(rest)
		}
		from, to := rest[0].from, rest[length-1].to
		expected := budget
		if budget == 0 || to < end && t.history.Summary(to, end).Flags&breaks != 0 {
			expected = t.expectedIn(from, to)
		}
		for i := range rest[:length] {
			rest[i].expected = expected
			rest[i].grade = t.gradeOf(&rest[i])
		}
		rest = rest[length:]
	}
}

func (t *Timeline) gradeOf(col *column) grade {
	if _, isMarked := t.markIn(col); isMarked {
		return stalled
	}
	if float64(col.Span) > lateRatio*float64(col.expected) {
		return late
	}
	return onTime
}

// expectedIn returns how long a frame should take between two positions, when no budget says so.
func (t *Timeline) expectedIn(from, to int64) time.Duration {
	usual := t.Usual
	if usual == 0 {
		var spans [usualSample]time.Duration
		// Use an odd stride. If long and short frames alternate, an even stride would sample only one kind.
		stride := (to-from)/usualSample | 1
		count := 0
		for at := from; at < to && count < usualSample; at += stride {
			spans[count] = t.history.Frame(at).Span()
			count++
		}
		slices.Sort(spans[:count])
		usual = spans[(count-1)/2]
	}
	last := t.history.Frame(to - 1)
	expected := min(usual, time.Duration(float64(longestUsual)*max(last.Slow, 1)))
	if last.FPS > 0 {
		expected = max(expected, time.Duration(1e9/last.FPS))
	}
	return expected
}
