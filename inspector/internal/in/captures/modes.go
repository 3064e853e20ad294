package captures

import (
	"bytes"
	"slices"
	"strings"
	"time"
)

// Windows has several ways to get a frame to the display. It changes between them when an overlay or
// another window comes up, and pictures are late while it does. That is no fault of the game's.

const (
	// In real captures, pictures were late from 0.1 s before a change to 0.25 s after it.
	beforeChange = 150 * time.Millisecond
	afterChange  = 300 * time.Millisecond
	// A recorder's own notice stays for about 2 s. A mode that lasts longer than this is part of the run.
	longestVisit = 3 * time.Second
	// mostChanges bounds the memory. With more, changing is this run's usual state.
	mostChanges = 1000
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

// modeNames has the start of each of PresentMon's names, as columnName leaves it, and CapFrameX's number for it.
var modeNames = []struct {
	prefix, numbers string
	mode            presentMode
}{
	{"composed", "4567", composed},
	{"hardwarelegacyflip", "1", legacyFlip},
	{"hardwarelegacycopy", "2", legacyCopy},
	{"hardwareindependent", "3", independentFlip},
	// This is an independent flip on another plane. Real captures flicker between the two, at no cost.
	{"hardwarecomposed", "8", independentFlip},
}

// presentation is how a frame was handed to the display. The zero value tells nothing.
type presentation struct {
	mode                       presentMode
	syncInterval               uint8
	tellsOfSync, allowsTearing bool
}

// These are the bits of a packed presentation, above a byte each for its mode and its interval.
const (
	tellsOfSyncBit = 1 << (16 + iota)
	allowsTearingBit
)

func (p presentation) packed() int64 {
	bits := int64(p.mode) | int64(p.syncInterval)<<8
	if p.tellsOfSync {
		bits |= tellsOfSyncBit
	}
	if p.allowsTearing {
		bits |= allowsTearingBit
	}
	return bits
}

func unpackPresentation(bits int64) presentation {
	return presentation{
		mode: presentMode(bits), syncInterval: uint8(bits >> 8),
		tellsOfSync: bits&tellsOfSyncBit != 0, allowsTearing: bits&allowsTearingBit != 0,
	}
}

// modeReader remembers the last cell, as nearly every row repeats it.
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
		p.tellsOfSync = true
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

// modeChanges lists the times at which a stream's present mode began to be another.
type modeChanges struct {
	starts []time.Duration
	modes  []presentMode
}

func (c *modeChanges) note(now time.Duration, d detail) {
	isSame := len(c.modes) > 0 && c.modes[len(c.modes)-1] == d.mode
	// A present that was never shown has no mode that can be trusted.
	if isSame || d.mode == unknownMode || d.shown == 0 || len(c.modes) > mostChanges {
		return
	}
	c.starts = append(c.starts, now)
	c.modes = append(c.modes, d.mode)
}

// spans returns the times around each change, and those of each short visit to another mode than the usual.
// If they are over a third of the run there are none, as the run must still be judged.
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
	if len(c.modes) > mostChanges || covered > length/3 {
		return nil
	}
	return spans
}
