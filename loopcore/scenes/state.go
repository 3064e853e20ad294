package scenes

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/loopscope/loopscope/loopcore"
)

// floatBytes is the size of one float64 in a snapshot.
const floatBytes = 8

// state implements loopcore.Snapshotter for a scene that embeds it. All of a scene's state is float64: the
// fields, and a list of fixed-size records. Recordings store them in this order, so a scene must not
// reorder its fields.
type state struct {
	loopcore.Probe
	fields      []*float64
	list        []float64
	recordWidth int // numbers in each record of the list; 0 if there is no list
}

func (s *state) Save(buf []byte) []byte {
	for _, f := range s.fields {
		buf = binary.LittleEndian.AppendUint64(buf, math.Float64bits(*f))
	}
	for _, v := range s.list {
		buf = binary.LittleEndian.AppendUint64(buf, math.Float64bits(v))
	}
	return buf
}

func (s *state) Restore(saved []byte) error {
	listBytes := len(saved) - floatBytes*len(s.fields)
	wholeRecords := listBytes == 0 || s.recordWidth > 0 && listBytes%(floatBytes*s.recordWidth) == 0
	if listBytes < 0 || !wholeRecords {
		return fmt.Errorf("%d bytes are not a snapshot of this scene", len(saved))
	}
	s.list = s.list[:0]
	for i := range len(saved) / floatBytes {
		v := math.Float64frombits(binary.LittleEndian.Uint64(saved[floatBytes*i:]))
		if i < len(s.fields) {
			*s.fields[i] = v
		} else {
			s.list = append(s.list, v)
		}
	}
	return nil
}

func lerp(previous, current, alpha float64) float64 { return previous + (current-previous)*alpha }

// wrap returns x within [0, width).
func wrap(x, width float64) float64 { return x - width*math.Floor(x/width) }

// spread returns element n of the golden ratio sequence. Any number of consecutive elements cover [0, 1) evenly.
func spread(n float64) float64 {
	_, fraction := math.Modf(n * (math.Phi - 1))
	return fraction
}
