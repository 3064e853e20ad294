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
	// mostUnpolled bounds the samples that wait for Poll. Those of frames that the queue lost are never taken.
	mostUnpolled = 1 << 14
	// mostNewNames is several times the series that are read of one frame.
	mostNewNames = 256
	// longestName, in bytes, holds a path and a line.
	longestName = 120
	// mostSamples, in one message, is half a minute at 1000 fps. A sample can take 3
	// bytes in a message and 56 once it is read.
	mostSamples = 1 << 15
)

// frameKey tells a frame from that of the same number in another run.
type frameKey struct {
	index int64
	time  time.Duration
}

// unreadSample takes no memory, so a list of them is only counted.
type unreadSample struct{}

func (*unreadSample) UnmarshalJSON([]byte) error { return nil }

var errBadSamples = errors.New("samples must be an array, each with a whole frame, whole ids, and values")

func checkSampleCount(data []byte) error {
	if bytes.Count(data, []byte(",")) < mostSamples {
		return nil // A comma follows each sample but the last.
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
	if json.Unmarshal(m.Names, &names) == nil { // Names are only a help, so a game is not refused for them.
		b.names.series.add(names, mostNewNames)
	}
	b.noteNames(b.names.series.take(b.names.namer))
	for _, s := range m.Samples {
		b.meter.AddSample(s)
	}
	return nil
}

// noteNames keeps the names of a "drawn" message for the next frame that is passed on.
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

// leaveDrawing comes before the frame is queued, so that Poll finds it.
func (b *inbox) leaveDrawing(r *loopcore.Report) {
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

// trackDrawing follows the adding of a frame to the lane.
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

// Combs shows how each group of drawn numbers moved, in the frames that end at a
// position. It returns nil unless the game tells what it draws, and that is still kept.
func (l *Lane) Combs(position int64) []motion.Comb {
	if l.track == nil {
		return nil
	}
	return l.track.Combs(position)
}
