package scenes

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/loopscope/loopscope/loopcore"
)

// state makes a scene a loopcore.Snapshotter. All of a scene's state is
// float64: some fields, and a list of records of one width. Their order is
// stored in recordings, so it must not change.
type state struct {
	loopcore.Probe
	fields []*float64
	list   []float64
	width  int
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
	rest := len(saved) - 8*len(s.fields)
	if rest < 0 || rest > 0 && (s.width == 0 || rest%(8*s.width) != 0) {
		return fmt.Errorf("%d bytes are not a snapshot of this scene", len(saved))
	}
	s.list = s.list[:0]
	for i := range len(saved) / 8 {
		v := math.Float64frombits(binary.LittleEndian.Uint64(saved[8*i:]))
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

// spread returns the n'th of a sequence that covers [0, 1) evenly, however
// many are taken.
func spread(n float64) float64 {
	_, fraction := math.Modf(n * (math.Phi - 1))
	return fraction
}
