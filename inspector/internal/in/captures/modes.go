package captures

import (
	"bytes"
	"slices"
	"strings"
	"time"
)

// Windows has several present modes, which are ways to get a frame to the display. It switches mode when an
// overlay or another window appears, and frames are late during the switch. That is not the game's fault. This
// file finds those periods, so that their late frames become a note and not a finding.

const (
	// Frames this close to a mode change are excused. In real captures, frames were late from 0.1 s before a
	// change to 0.25 s after it.
	beforeChange = 150 * time.Millisecond
	afterChange  = 300 * time.Millisecond
	// Up to longestVisit in another mode is excused too, because a capture tool's on-screen notice stays for
	// about 2 s. A longer time in that mode is judged normally.
	longestVisit = 3 * time.Second
	// maxModeChanges limits memory use. A run with more changes than this switches all the time, so no frame is excused.
	maxModeChanges = 1000
)

type presentMode uint8

const (
	unknownMode presentMode = iota
	composed
	legacyFlip
	legacyCopy
	independentFlip
	presentModes
)

// modeNames identifies each mode. prefix starts PresentMon's name for it, as normalised by columnName. numbers
// has CapFrameX's one-digit codes for it.
var modeNames = []struct {
	prefix, numbers string
	mode            presentMode
}{
	{"composed", "4567", composed},
	{"hardwarelegacyflip", "1", legacyFlip},
	{"hardwarelegacycopy", "2", legacyCopy},
	{"hardwareindependent", "3", independentFlip},
	// This is an independent flip on another hardware plane. Real captures switch between the two with no delay,
	// so they count as one mode.
	{"hardwarecomposed", "8", independentFlip},
}

// presentation says how a frame was presented. The zero value means unknown.
type presentation struct {
	mode                           presentMode
	syncInterval                   uint8
	hasSyncInterval, allowsTearing bool
}

// A packed presentation has the mode in its lowest byte, the sync interval in the next byte, and then these bits.
const (
	hasSyncIntervalBit = 1 << (16 + iota)
	allowsTearingBit
)

func (p presentation) packed() int64 {
	bits := int64(p.mode) | int64(p.syncInterval)<<8
	if p.hasSyncInterval {
		bits |= hasSyncIntervalBit
	}
	if p.allowsTearing {
		bits |= allowsTearingBit
	}
	return bits
}

func unpackPresentation(bits int64) presentation {
	return presentation{
		mode: presentMode(bits), syncInterval: uint8(bits >> 8),
		hasSyncInterval: bits&hasSyncIntervalBit != 0, allowsTearing: bits&allowsTearingBit != 0,
	}
}

// modeReader parses the present mode. It caches the last cell, because nearly every row has the same mode.
type modeReader struct {
	cell []byte
	mode presentMode
}

func (r *modeReader) read(c *detailColumns, cells row) presentation {
	if cell := cells.text(c.mode); !bytes.Equal(cell, r.cell) {
		r.cell = append(r.cell[:0], cell...)
		r.mode = modeNamed(columnName(cell))
	}
	p := presentation{mode: r.mode, allowsTearing: cells.number(c.tearing) == 1}
	// DXGI waits for up to 4 refreshes. PresentMon writes -1 where it does not know.
	if interval := cells.number(c.syncInterval); interval >= 0 && interval <= 4 {
		p.syncInterval = uint8(interval)
		p.hasSyncInterval = true
	}
	return p
}

func modeNamed(name string) presentMode {
	for _, m := range modeNames {
		if strings.HasPrefix(name, m.prefix) || len(name) == 1 && strings.Contains(m.numbers, name) {
			return m.mode
		}
	}
	return unknownMode
}

// modeChanges records when a stream's present mode changed, and to which mode.
type modeChanges struct {
	starts []time.Duration
	modes  []presentMode
}

func (c *modeChanges) note(now time.Duration, d detail) {
	isSame := len(c.modes) > 0 && c.modes[len(c.modes)-1] == d.mode
	// Ignore a frame that was never displayed, because its mode is unreliable.
	if isSame || d.mode == unknownMode || d.shown == 0 || len(c.modes) > maxModeChanges {
		return
	}
	c.starts = append(c.starts, now)
	c.modes = append(c.modes, d.mode)
}

// spans returns the periods in which late frames are excused: around each mode change, and during each short
// time in an unusual mode. If they would cover over a third of the run, it returns none, so that the run is
// still judged.
func (c *modeChanges) spans(length time.Duration) (spans []span) {
	bounds := append(slices.Clone(c.starts), length)
	var timeIn [presentModes]time.Duration
	for i, mode := range c.modes {
		timeIn[mode] += bounds[i+1] - bounds[i]
	}
	var covered, end time.Duration
	for i := 1; i < len(c.modes); i++ {
		from := bounds[i] - beforeChange
		isVisit := timeIn[c.modes[i-1]] < slices.Max(timeIn[:]) && bounds[i]-bounds[i-1] <= longestVisit
		if isVisit || from < end {
			from = end
		}
		end = bounds[i] + afterChange
		covered += end - from
		spans = append(spans, span{from, end})
	}
	if len(c.modes) > maxModeChanges || covered > length/3 {
		return nil
	}
	return spans
}
