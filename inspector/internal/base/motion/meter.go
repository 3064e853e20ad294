package motion

import (
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// These are the names of watches that carry measurements of a game's drawing to the rest of loopscope.
const (
	// MovesWatch is how often things moved around a frame, in moves for each
	// second of the game's time. It is 0 where no judder could be measured.
	MovesWatch = "moves_per_s"
	// WaitedWatch is the part of a frame's interval in which the game chose not to draw.
	WaitedWatch = "waited_ms"
	// PictureWatch is the part of a frame's interval that went to taking our picture of the game.
	PictureWatch = "picture_ms"
	// LoadingWatch is on each frame of a page that has neither drawn nor asked for a frame yet.
	LoadingWatch = "before_first_draw"
)

// IsOwnWatch reports whether a watch is one of the above, which mean nothing to the game's author.
func IsOwnWatch(name string) bool {
	return name == MovesWatch || name == WaitedWatch || name == PictureWatch || name == LoadingWatch
}

// IsLoading reports whether a frame is only a refresh of the display, from before a page began to draw.
// Its time is not the game's, so no figure and no finding counts it.
func IsLoading(r *loopcore.Report) bool {
	return r.Flags&loopcore.OwnLoop != 0 && slices.ContainsFunc(r.Watches, func(w loopcore.Watch) bool { return w.Name == LoadingWatch })
}

// MovesIn reads MovesWatch. It returns false for a game whose drawing is not measured.
func MovesIn(r *loopcore.Report) (movesPerSecond float64, fromDrawing bool) {
	if r.Flags&loopcore.OwnLoop == 0 || len(r.Watches) == 0 || r.Watches[0].Name != MovesWatch {
		return 0, false
	}
	return r.Watches[0].Value, true
}

// Sample is the numbers that one frame drew. Each ID stands for one series.
type Sample struct {
	Frame  int64     `json:"frame"`
	IDs    []int64   `json:"ids"`
	Values []float64 `json:"values"`
}

const (
	// mostSeries limits the work for one frame. The median of this many series is stable enough.
	mostSeries = 64
	// mostWaiting bounds the samples and frames that are kept: over a second at 1000 fps.
	mostWaiting = 2048
	// longestDelay is the most real time that a frame waits for later frames. In slow motion they come too late, so the
	// frame is measured without them, and the graph does not fall behind.
	longestDelay = 400 * time.Millisecond
)

// Meter measures the judder of a running game's frames, from the numbers that they drew. It holds each frame back
// briefly, because measuring a speed needs the following frames too. Until it gets its first sample, it passes frames
// on unchanged.
type Meter struct {
	emit    func(*loopcore.Report)
	samples map[int64]Sample

	frames  []meteredFrame
	unsent  int // The frames from this one on have not been passed on.
	shown   time.Duration
	passing Sample
}

type meteredFrame struct {
	report *loopcore.Report
	time   float64 // This is the game's time, in seconds.
	sample Sample
}

// NewMeter returns a Meter that passes frames on to emit.
func NewMeter(emit func(*loopcore.Report)) *Meter { return &Meter{emit: emit} }

// AddSample stores the numbers that a frame drew. Call it before Add for that frame.
func (m *Meter) AddSample(s Sample) {
	if m.samples == nil || len(m.samples) >= mostWaiting {
		m.samples = map[int64]Sample{}
	}
	count := min(len(s.IDs), len(s.Values), mostSeries)
	// Copy the slices, so that the unused rest of their arrays can be freed.
	s.IDs = slices.Clone(s.IDs[:count])
	s.Values = slices.Clone(s.Values[:count])
	m.samples[s.Frame] = s
}

// Passing returns the sample of the frame that is being passed to emit. Call it from emit. It returns false if the game
// has sent no samples.
func (m *Meter) Passing() (Sample, bool) { return m.passing, m.samples != nil }

// Add queues a frame. The Meter keeps r and modifies it, so the caller must not reuse it.
func (m *Meter) Add(r *loopcore.Report) {
	if m.samples == nil {
		m.emit(r)
		return
	}
	f := meteredFrame{report: r, sample: m.samples[r.Index]}
	delete(m.samples, r.Index)
	const breaks = loopcore.Changed | loopcore.Gap | loopcore.Restarted | loopcore.Rewound
	if r.Flags&breaks != 0 || r.Interval == 0 || r.Slow <= 0 {
		m.Flush()
		m.frames = nil
		m.unsent = 0
	} else if len(m.frames) > 0 {
		f.time = m.frames[len(m.frames)-1].time + r.Interval.Seconds()/r.Slow
	}
	m.frames = append(m.frames, f)
	for m.unsent < len(m.frames) && m.isReadyToSend(m.unsent) {
		m.sendNext()
	}
	m.forgetOld()
}

// isReadyToSend reports whether frame i has enough later frames to be measured, or has waited too long for them.
func (m *Meter) isReadyToSend(i int) bool {
	f, newest := m.frames[i], m.frames[len(m.frames)-1]
	after := len(m.frames) - 1 - i
	hasWindow := newest.time-f.time >= halfWindow && after >= LeastSide
	return hasWindow || newest.report.Time-f.report.Time > longestDelay || after > mostWaiting/2
}

// forgetOld drops the frames that are no longer needed. It keeps a whole window before the first unsent frame.
func (m *Meter) forgetOld() {
	next := m.frames[min(m.unsent, len(m.frames)-1)].time
	old := 0
	for m.unsent-old > 2*LeastSide && (next-m.frames[old].time > 2*halfWindow || len(m.frames)-old > mostWaiting) {
		old++
	}
	m.frames = slices.Delete(m.frames, 0, old)
	m.unsent -= old
}

// Flush passes on every frame now, as when the game pauses or ends.
func (m *Meter) Flush() {
	for m.unsent < len(m.frames) {
		m.sendNext()
	}
}

func (m *Meter) sendNext() {
	r := m.frames[m.unsent].report
	m.passing = m.frames[m.unsent].sample
	measure, _ := MeasureTogether(m.seriesOf(m.unsent), m.unsent)
	m.unsent++
	r.Judder = time.Duration(measure.Judder * r.Slow * 1e9)
	if r.Slow > 0 {
		m.shown += time.Duration(float64(r.Interval+r.Judder) / r.Slow)
	}
	r.Shown = m.shown
	watches := r.Watches[:min(len(r.Watches), loopcore.MaxWatches-1)]
	r.Watches = slices.Insert(watches, 0, loopcore.Watch{Name: MovesWatch, Value: measure.MovesPerSecond})
	m.emit(r)
}

// seriesOf returns each series that a frame drew, over all the frames that are kept.
func (m *Meter) seriesOf(i int) []Series {
	times := make([]float64, len(m.frames))
	for n, f := range m.frames {
		times[n] = f.time
	}
	var all []Series
	for _, id := range m.frames[i].sample.IDs {
		values := make([]float64, len(m.frames))
		for n, f := range m.frames {
			values[n] = math.NaN()
			if place := slices.Index(f.sample.IDs, id); place >= 0 {
				values[n] = f.sample.Values[place]
			}
		}
		all = append(all, Series{times, values})
	}
	return all
}
