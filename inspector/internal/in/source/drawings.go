package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/loopcore"
)

const (
	// mostUnpolled limits the samples that are waiting for Poll. If the queue drops a frame, its sample is never
	// collected.
	mostUnpolled = 1 << 14
	// mostNewNames limits the series names that one frame can add. It is several times the number of series that are
	// read from a frame.
	mostNewNames = 256
	// longestName is the longest series name, in bytes. It has room for a path and a line number.
	longestName = 120
	// mostSamples limits the samples in one message, to half a minute at 1000 fps. The limit protects memory: a sample
	// can take 3 bytes in a message, but takes 56 once it is parsed.
	mostSamples = 1 << 15
)

// frameKey identifies a frame. It includes the time, because frames of different runs can have the same number.
type frameKey struct {
	index int64
	time  time.Duration
}

// unreadSample takes no memory, so parsing a list of them counts the samples without storing them.
type unreadSample struct{}

func (*unreadSample) UnmarshalJSON([]byte) error { return nil }

var errBadSamples = errors.New("samples must be an array, each with a whole frame, whole ids, and values")

func checkSampleCount(data []byte) error {
	if bytes.Count(data, []byte(",")) < mostSamples {
		return nil // Commas separate the samples, so there cannot be too many.
	}
	var m struct {
		Samples []unreadSample `json:"samples"`
	}
	if json.Unmarshal(data, &m) != nil {
		return errBadSamples
	}
	if len(m.Samples) > mostSamples {
		return fmt.Errorf("samples is over the limit of %d items", mostSamples)
	}
	return nil
}

func (b *inbox) readDrawn(data []byte) error {
	if err := checkSampleCount(data); err != nil {
		return err
	}
	var m struct {
		Samples []motion.Sample `json:"samples"`
		Names   json.RawMessage `json:"names"`
	}
	if json.Unmarshal(data, &m) != nil {
		return errBadSamples
	}
	var names map[int64]string
	if json.Unmarshal(m.Names, &names) == nil { // Names are optional, so bad names do not get a game refused.
		b.names.series.add(names, mostNewNames)
	}
	b.noteNames(b.names.series.take(b.names.namer))
	for _, s := range m.Samples {
		b.meter.AddSample(s)
	}
	return nil
}

// noteNames saves the series names from a "drawn" message. They are attached to the next frame that is queued.
func (b *inbox) noteNames(names map[int64]string) {
	for id, name := range names {
		if _, isKnown := b.newNames[id]; !isKnown && len(b.newNames) >= mostNewNames {
			continue
		}
		if b.newNames == nil {
			b.newNames = map[int64]string{}
		}
		b.newNames[id] = strings.Clone(readable.Line(name[:min(len(name), longestName)]))
	}
}

// storeDrawing stores what a frame drew. Call it before the frame is queued, so that Poll finds the drawing.
func (b *inbox) storeDrawing(r *loopcore.Report) {
	sample, isMetered := b.meter.Passing()
	if !isMetered {
		return
	}
	drawing := motion.Drawing{Sample: sample, Names: b.newNames}
	b.newNames = nil
	b.locked(func() {
		if b.drawings == nil || len(b.drawings) >= mostUnpolled {
			b.drawings = map[frameKey]motion.Drawing{}
		}
		b.drawings[frameKey{r.Index, r.Time}] = drawing
	})
}

func (b *inbox) takeDrawing(r *loopcore.Report) (drawing motion.Drawing, ok bool) {
	key := frameKey{r.Index, r.Time}
	b.locked(func() {
		drawing, ok = b.drawings[key]
		delete(b.drawings, key)
	})
	return drawing, ok
}

// trackDrawing adds what a frame drew to the lane's track. Call it just after adding the frame to the lane.
func (s *Attached) trackDrawing(r *loopcore.Report) {
	drawing, ok := s.inbox.takeDrawing(r)
	if !ok && s.lane.track == nil {
		return
	}
	if s.lane.track == nil {
		s.lane.track = new(motion.Track)
	}
	drawing.Interval = r.Interval
	drawing.Slow = r.Slow
	drawing.StartsRun = r.Flags&loopcore.Restarted != 0
	drawing.AfterGap = r.Flags&(loopcore.Gap|loopcore.Rewound) != 0 || r.Missed > 0
	_, end := s.lane.History.Bounds()
	s.lane.track.Add(end-1, drawing)
}

// Combs shows how each group of drawn coordinates moved, in the frames up to a position. It returns nil if the game
// does not report what it draws, or if those frames are no longer stored.
func (l *Lane) Combs(position int64) []motion.Comb {
	if l.track == nil {
		return nil
	}
	return l.track.Combs(position)
}
