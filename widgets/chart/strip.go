package chart

import (
	"strconv"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

const (
	stripPitch = 12 // px between evenly moving frames
	stripLeft  = 128
	// StripRow is the height of one row of a Strip.
	StripRow = line + 2
)

// Strip magnifies the motion of the frames up to a position. Each frame leaves
// a mark where it drew a steadily moving thing, so even motion makes an even
// comb. With room for two rows, the upper is the last update's position.
func Strip(c *loopcore.Canvas, h *loopcore.History, newest int64) {
	first, end := h.Bounds()
	if newest < first || newest >= end {
		return
	}
	oldest := newest
	for reach := max(newest-int64((c.Width-stripLeft)/stripPitch)-8, first); oldest > reach && h.Frame(oldest).Flags&(loopcore.Restarted|loopcore.Gap|loopcore.Changed) == 0; {
		oldest--
	}
	s := strip{c, h, oldest, newest}
	y := 0.0
	if c.Height >= 2*StripRow && h.Frame(newest).Flags&loopcore.Blended != 0 {
		s.row(y, "zoom: last update", loopcore.Orange, func(f *loopcore.Frame) time.Duration { return f.Game })
		y += StripRow
	}
	s.row(y, "zoom: as drawn", loopcore.Blue, func(f *loopcore.Frame) time.Duration { return f.Shown })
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
	notes := labels{c: s.c, y: y, free: stripLeft, stop: s.c.Width}
	for at := s.oldest; at <= s.newest; {
		f, times := s.h.Frame(at), int64(1)
		for at+times <= s.newest && (shown(s.h.Frame(at+times))-shown(f)).Abs() < time.Microsecond {
			times++
		}
		if at += times; x(f) < stripLeft {
			continue
		}
		switch {
		case times > 1:
			s.c.Rect(x(f)-2, y+1, 4, line-2, loopcore.Red)
			note := "x" + strconv.FormatInt(times, 10)
			if at > s.newest || x(s.h.Frame(at))-x(f) > textWidth(note)+5 {
				notes.write(x(f)+3, 0, note, loopcore.Red)
			} else {
				s.c.Ring(x(f), y+line/2, 5, 1.5, loopcore.Red)
			}
		default:
			s.c.Rect(x(f)-1, y+3, 2, line-6, color)
			if at <= s.newest {
				next := s.h.Frame(at)
				if float64(shown(next)-shown(f)) > 1.5*moved/elapsed*float64(next.Display-f.Display) {
					s.c.Rect(x(f)+3, y+line/2-1, x(next)-x(f)-6, 3, loopcore.Red)
				}
			}
		}
	}
}
