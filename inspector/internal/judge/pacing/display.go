package pacing

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/captures"
)

// No PC capture states its display's rate. But wherever pictures wait for a refresh, their times show it.

const (
	// A chunk of pictures gives one reading of the rate. Fewer than the least may fall on a grid by chance.
	chunkLength = 256
	leastChunk  = 32
	// A grid of this rate or less is more often every second refresh than a display's own.
	slowestDisplayHz = 35
	// mostReadings bounds the work.
	mostReadings = 15
	// If this share of presents is never shown while pictures come evenly, every refresh has a picture.
	spareShare = 0.05
)

// Display works out the refresh rate of a capture's display. The zero value is ready.
type Display struct {
	// StatedHz is the rate that the file gives, or 0.
	StatedHz   float64
	readings   []float64
	chunk      []float64
	neverShown int
}

// Add takes the next frame.
func (d *Display) Add(told *captures.Told) {
	switch {
	case told.RefreshHz > 0:
		d.StatedHz = told.RefreshHz
	case len(d.readings) == mostReadings:
	case told.ShownMS == 0:
		d.neverShown++
	case told.MayTear() || told.Generated > 0:
		d.readChunk()
	case told.ShownMS > 0:
		d.chunk = append(d.chunk, told.ShownMS)
		if len(d.chunk) == chunkLength {
			d.readChunk()
		}
	}
}

func (d *Display) readChunk() {
	if len(d.chunk) >= leastChunk {
		pictures := NewSeries(d.chunk)
		swing := pictures.Swing()
		isFull := float64(d.neverShown) >= spareShare*float64(len(d.chunk)) && IsNear(swing.Short, swing.Long, gridTolerance)
		if g, ok := pictures.Grid(0); ok && g.IsDisplay && 1000/g.Unit > slowestDisplayHz {
			d.readings = append(d.readings, 1000/g.Unit)
		} else if isFull && isRefresh(swing.Mean) && 1000/swing.Mean > slowestDisplayHz {
			d.readings = append(d.readings, 1000/swing.Mean)
		}
	}
	d.chunk = d.chunk[:0]
	d.neverShown = 0
}

// Hz ends the run. It is in whole Hz, and 0 if the frames do not show it.
func (d *Display) Hz() float64 {
	d.readChunk()
	if d.StatedHz > 0 || len(d.readings) == 0 {
		return math.Round(d.StatedHz)
	}
	// A game that uses every second refresh gives half of the rate, but none gives more than it.
	return math.Round(slices.Max(d.readings))
}
