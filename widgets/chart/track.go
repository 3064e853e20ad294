package chart

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/loopcore"
)

const (
	// A Series caches the highest value of each block of this many frames, so that a wide view need not read every frame again.
	seriesBlock = 32
	// It also caches the highest value of each column and each partial block. mostPieces is enough of those for several views.
	mostPieces = 1 << 14
	// A track's axis ends at no more than this many times the typical value. A higher spike is cut off.
	trackHeadroom = 3
)

// Series is a non-negative value that some frames have, such as GPU time. It caches what it reads, so use each
// Series with only one history.
type Series struct {
	Name  string
	Color loopcore.Color
	Bars  bool // It is drawn as bars, and not as a line.
	Value func(*loopcore.Report) (value float64, known bool)
	// ReadLimit is roughly the most uncached frames that one call to Track reads. 0 means no limit. With a limit, a long history
	// fills in over several calls, and each call stays fast.
	ReadLimit int64

	reads  int64 // This is how many frames the current call to Track has read.
	peaks  map[piece]float32
	end    int64          // The history ended here when it was last drawn.
	newest loopcore.Frame // This is the frame just before end. If it changes, the history was rewound.
	report loopcore.Report
}

// piece is a range of positions. It includes from and excludes to.
type piece struct{ from, to int64 }

// unknownPeak is below every value.
const unknownPeak = -1

func (s *Series) scan(h *loopcore.History, from, to int64) float32 {
	peak := float32(unknownPeak)
	s.reads += to - from
	for at := from; at < to; at++ {
		s.report = h.Report(at)
		if value, known := s.Value(&s.report); known && value >= 0 && value <= math.MaxFloat32 {
			peak = max(peak, float32(value))
		}
	}
	return peak
}

// peak returns the highest value from one position up to another.
func (s *Series) peak(h *loopcore.History, from, to int64) float32 {
	peak, remembered := s.peaks[piece{from, to}]
	if remembered {
		return peak
	}
	peak = unknownPeak
	if s.isAtLimit() {
		return peak
	}
	if isInOneBlock := from/seriesBlock >= (to-1)/seriesBlock; isInOneBlock {
		peak = s.scan(h, from, to)
	} else {
		for at := from; at < to; {
			next := min((at/seriesBlock+1)*seriesBlock, to)
			peak = max(peak, s.peak(h, at, next))
			at = next
		}
		if s.isAtLimit() {
			return unknownPeak // A part may be unread, and could hold a higher value.
		}
	}
	s.peaks[piece{from, to}] = peak
	return peak
}

func (s *Series) isAtLimit() bool { return s.ReadLimit > 0 && s.reads >= s.ReadLimit }

// frameBefore returns the frame before end, for comparing. Its idle time is cleared, because the history fills
// that in only when the next frame arrives.
func frameBefore(h *loopcore.History, end int64) loopcore.Frame {
	if first, _ := h.Bounds(); end <= first {
		return loopcore.Frame{}
	}
	f := *h.Frame(end - 1)
	f.Idle = 0
	return f
}

func (s *Series) columns(t *Timeline) []float64 {
	first, end := t.history.Bounds()
	wasRewound := end < s.end || frameBefore(t.history, s.end) != s.newest
	hasTooMany := int64(len(s.peaks)) > 2*(end-first)/seriesBlock+mostPieces
	if s.peaks == nil || wasRewound || hasTooMany {
		s.peaks = map[piece]float32{}
	}
	s.end = end
	s.reads = 0
	s.newest = frameBefore(t.history, end)
	values := make([]float64, len(t.columns))
	for i := range t.columns {
		values[i] = float64(s.peak(t.history, t.columns[i].from, t.columns[i].to))
	}
	return values
}

// Track plots series on one axis. Each column shows its highest value, so no spike is hidden.
func (t *Timeline) Track(c *loopcore.Canvas, title string, all ...*Series) {
	values := make([][]float64, len(all))
	top := 0.0
	for i, s := range all {
		values[i] = s.columns(t)
		top = max(top, usualTop(values[i]))
	}
	p := newPlot(c, title, 0, axisTop(top))
	for i, s := range all {
		if len(all) > 1 {
			p.title.key(s.Name, s.Color)
		}
		t.plotSeries(&p, s, values[i])
	}
	if slices.ContainsFunc(all, (*Series).isAtLimit) {
		p.title.next("still reading...", loopcore.Muted)
	}
	t.markSelected(&p)
}

func usualTop(values []float64) float64 {
	sorted := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return v <= 0 })
	if len(sorted) == 0 {
		return 0
	}
	slices.Sort(sorted)
	usual := sorted[len(sorted)*9/10]
	return min(sorted[len(sorted)-1], trackHeadroom*usual)
}

func (t *Timeline) plotSeries(p *plot, s *Series, values []float64) {
	highest := -1
	for i, value := range values {
		col := &t.columns[i]
		switch {
		case value == unknownPeak:
		case s.Bars:
			p.bar(col, 0, value, s.Color.Fade(0.7))
		case i > 0 && values[i-1] != unknownPeak:
			p.Line(t.columns[i-1].x+col.width/2, p.y(values[i-1]), col.x+col.width/2, p.y(value), 1.5, s.Color)
		}
		if value > p.high {
			p.Rect(col.x-1, p.top-4, col.width+2, 5, s.Color)
			if highest < 0 || value > values[highest] {
				highest = i
			}
		}
	}
	if highest >= 0 {
		p.title.next("peak "+number(values[highest]), s.Color)
	}
}
