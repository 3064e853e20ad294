package chart

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// This file writes the labels in a plot of frame times.

const (
	annotationWidth = 300 // px; a longer label is cut
	mostAnnotations = 64  // more than fit on any plot
	mostChanges     = 8   // more changes than this in one frame are a restatement of all the settings, so they are not listed
	// dragPause is longer than a user pauses while dragging a slider. Changes that are closer together count as one drag.
	dragPause = 700 * time.Millisecond
)

// annotations writes labels along the top of a plot. A label that would overlap an earlier label is left out.
type annotations struct {
	*plot
	taken [][2]float64
}

// write puts a label to the right of a column, or else to its left.
func (a *annotations) write(left, right float64, text string, color loopcore.Color) {
	const gap = 4 // px
	text = shorten(text, annotationWidth)
	width := textWidth(text)
	for _, x := range []float64{right + gap, left - gap - width} {
		covers := func(span [2]float64) bool { return x < span[1]+labelGap && x+width > span[0]-labelGap }
		if text != "" && x >= marginLeft && x+width <= a.Width-marginRight && !slices.ContainsFunc(a.taken, covers) {
			a.Text(x, a.top+1, text, color)
			a.taken = append(a.taken, [2]float64{min(x, left), max(x+width, right)})
			return
		}
	}
}

// markIn returns the mark on a column's worst frame. If that frame has none, it returns the column's first mark.
func (t *Timeline) markIn(col *column) (Mark, bool) {
	byPosition := func(m Mark, position int64) int { return cmp.Compare(m.Position, position) }
	if i, found := slices.BinarySearchFunc(t.Marks, col.Worst, byPosition); found {
		return t.Marks[i], true
	}
	if i, _ := slices.BinarySearchFunc(t.Marks, col.from, byPosition); i < len(t.Marks) && t.Marks[i].Position < col.to {
		return t.Marks[i], true
	}
	return Mark{}, false
}

// spike is a run of columns that share one label. It is one long frame, or several that are close together.
type spike struct {
	left, right float64
	length      time.Duration
	label       string
	grade       grade
}

// spikes finds the columns that have a mark or are too tall for the plot. It returns them grouped, the longest first.
func (t *Timeline) spikes(p *plot) (spikes []spike) {
	const together = 2 * labelGap // px
	for i := range t.columns {
		col := &t.columns[i]
		mark, isMarked := t.markIn(col)
		if !isMarked && ms(col.Span) <= p.high {
			continue
		}
		if len(spikes) == 0 || col.x-spikes[len(spikes)-1].right > together {
			spikes = append(spikes, spike{left: col.x})
		}
		s := &spikes[len(spikes)-1]
		s.right = col.x + col.width
		s.length = max(s.length, cmp.Or(mark.Length, col.Span))
		s.label = cmp.Or(s.label, mark.Label)
		s.grade = max(s.grade, col.grade)
		if f := t.history.Frame(col.Worst); s.label == "" && f.Index == 1 && f.Flags&loopcore.Restarted != 0 {
			s.label = "start-up"
		}
	}
	slices.SortStableFunc(spikes, func(a, b spike) int { return cmp.Compare(b.length, a.length) })
	return spikes
}

// annotate labels stalls, spikes that leave the plot, changes of settings, and gaps.
func (t *Timeline) annotate(p *plot) {
	spikes := t.spikes(p)
	row := annotations{plot: p}
	for _, s := range spikes[:min(len(spikes), mostAnnotations)] {
		text := number(ms(s.length)) + " ms"
		if s.label != "" {
			text = shorten(s.label, annotationWidth-textWidth(", "+text)) + ", " + text
		}
		color := loopcore.Ink
		if s.grade == stalled {
			color = loopcore.Red
		}
		row.write(s.left, s.right, text, color)
	}
	tried := 0
	// Label the newest change first, because it gave the current setting. Older labels are dropped if they overlap it.
	for i := len(t.columns) - 1; i >= 0; i-- {
		if col := &t.columns[i]; col.Flags&breaks != 0 && col.from > 0 && !t.isMidDrag(col) {
			dashed(p.Canvas, col.x, p.top, col.x, p.bottom, loopcore.Purple)
			tried++
			if tried <= mostAnnotations {
				row.write(col.x, col.x+col.width, t.describe(col), loopcore.Purple)
			}
		}
	}
}

// isMidDrag reports whether a column's change of settings was soon followed by another, as when a slider is dragged. Only the
// last change of a drag is labelled.
func (t *Timeline) isMidDrag(col *column) bool {
	if col.Flags&breaks != loopcore.Changed {
		return false
	}
	_, end := t.history.Bounds()
	var waited time.Duration
	// Frames may have an interval of 0, so limit the search by count as well as by time.
	const mostFrames = 1000
	for at := col.to; at < min(end, col.to+mostFrames) && waited < dragPause; at++ {
		f := t.history.Frame(at)
		if f.Flags&loopcore.Changed != 0 {
			return true
		}
		waited += f.Interval
	}
	return false
}

func (t *Timeline) describe(col *column) string {
	switch {
	case col.Flags&loopcore.Gap != 0:
		return "gap"
	case col.Flags&loopcore.Restarted != 0:
		return "restart"
	case col.to-col.from > 1:
		return "change"
	}
	r := t.history.Report(col.from)
	return Changes(&r)
}

// Changes lists the settings and parameters that changed just before a frame.
func Changes(r *loopcore.Report) string {
	if r.Flags&loopcore.Changed == 0 {
		return ""
	}
	var changes []string
	seen := map[string]bool{}
	for _, e := range slices.Backward(r.Events) {
		text := e.Name
		if e.Kind == loopcore.EventParam {
			text += "=" + number(e.Value)
		} else if e.Kind != loopcore.EventSetting {
			continue
		}
		if key, _, _ := strings.Cut(text, "="); !seen[key] {
			seen[key] = true
			changes = append(changes, text)
		}
	}
	if len(changes) == 0 || len(changes) > mostChanges {
		return "change"
	}
	return strings.Join(changes, " ")
}
