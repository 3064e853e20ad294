package chart

import (
	"strconv"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

const (
	stripPitch = 12  // px between evenly moving frames
	stripLeft  = 136 // px for the names of the rows
	// stripSpare is how many extra frames are considered, because unevenly spaced marks may fit more frames into the width.
	stripSpare = 8
	// A frame counts as a jump if it moved over this many times the distance expected for its duration. That is
	// halfway to a double move.
	jumpFactor = 1.5
	// StripRow is the height of one row of a Strip.
	StripRow = lineHeight + 2
)

// Strip draws a comb for the frames up to position newest. Each frame leaves a mark where it would draw an object that moves at
// constant speed, so smooth motion gives evenly spaced marks. If the game interpolates and two rows fit, an upper row shows the
// positions without interpolation.
func Strip(c *loopcore.Canvas, h *loopcore.History, newest int64) {
	first, end := h.Bounds()
	if newest < first || newest >= end {
		return
	}
	const breaksMotion = loopcore.Restarted | loopcore.Gap | loopcore.Changed
	fitting := int64((c.Width - stripLeft) / stripPitch)
	reach := max(newest-fitting-stripSpare, first)
	oldest := newest
	for oldest > reach && h.Frame(oldest).Flags&breaksMotion == 0 {
		oldest--
	}
	s := strip{c: c, h: h, oldest: oldest, newest: newest}
	y := 0.0
	if c.Height >= 2*StripRow && h.Frame(newest).Flags&loopcore.Blended != 0 {
		s.row(y, "updated positions", loopcore.Orange, func(f *loopcore.Frame) time.Duration { return f.Game })
		y += StripRow
	}
	s.row(y, "drawn positions", loopcore.Blue, func(f *loopcore.Frame) time.Duration { return f.Shown })
}

type strip struct {
	c              *loopcore.Canvas
	h              *loopcore.History
	oldest, newest int64
}

func (s strip) row(y float64, name string, color loopcore.Color, shown func(*loopcore.Frame) time.Duration) {
	s.c.Text(6, y, name, color)
	a, b := s.h.Frame(s.oldest), s.h.Frame(s.newest)
	elapsed := float64(b.Display - a.Display)
	moved := max(float64(b.Game+b.Held-a.Game-a.Held), float64(shown(b)-shown(a)))
	if moved <= 0 || elapsed <= 0 {
		return
	}
	scale := stripPitch * float64(s.newest-s.oldest) / moved
	x := func(f *loopcore.Frame) float64 { return s.c.Width - 24 - float64(shown(b)-shown(f))*scale }
	notes := labels{c: s.c, y: y, freeX: stripLeft, stopX: s.c.Width}
	at := s.oldest
	for at <= s.newest {
		f := s.h.Frame(at)
		times := int64(1) // frames in a row that show the same moment
		for at+times <= s.newest && (shown(s.h.Frame(at+times))-shown(f)).Abs() < time.Microsecond {
			times++
		}
		at += times
		if x(f) < stripLeft {
			continue
		}
		switch {
		case times > 1:
			s.c.Rect(x(f)-2, y+1, 4, lineHeight-2, loopcore.Red)
			note := strconv.FormatInt(times, 10) + " frames"
			nextX := s.c.Width
			if at <= s.newest {
				nextX = x(s.h.Frame(at))
			}
			if nextX-x(f) > textWidth(note)+5 {
				notes.write(x(f)+3, 0, note, loopcore.Red)
			} else {
				s.c.Ring(x(f), y+lineHeight/2, 5, 1.5, loopcore.Red)
			}
		default:
			s.c.Rect(x(f)-1, y+3, 2, lineHeight-6, color)
			if at <= s.newest {
				next := s.h.Frame(at)
				if float64(shown(next)-shown(f)) > jumpFactor*moved/elapsed*float64(next.Display-f.Display) {
					s.c.Rect(x(f)+3, y+lineHeight/2-1, x(next)-x(f)-6, 3, loopcore.Red)
				}
			}
		}
	}
}
