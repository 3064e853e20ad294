package pacing

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/captures"
)

// PC captures do not record the refresh rate. But with vsync, the times between displayed frames are multiples
// of the refresh period, so this file estimates the rate from them.

const (
	// Each chunk of up to chunkLength displayed frames gives one estimate of the rate. A chunk needs
	// minChunkLength frames, because fewer could fit a grid by chance.
	chunkLength    = 256
	minChunkLength = 32
	// An estimate of slowestDisplayHz or less is rejected. It more likely comes from a game that uses every
	// second refresh.
	slowestDisplayHz = 35
	// maxReadings limits the number of estimates, to save time.
	maxReadings = 15
	// If minDroppedShare of the presents are never displayed and the rest are evenly spaced, the game is faster
	// than the display. Every refresh then has a new frame, so the spacing is the refresh period.
	minDroppedShare = 0.05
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
func (d *Display) Add(metrics *captures.FrameMetrics) {
	switch {
	case metrics.RefreshHz > 0:
		d.StatedHz = metrics.RefreshHz
	case len(d.readings) == maxReadings:
	case metrics.ShownMS == 0:
		d.neverShown++
	case metrics.MayTear() || metrics.Generated > 0:
		d.readChunk()
	case metrics.ShownMS > 0:
		d.chunk = append(d.chunk, metrics.ShownMS)
		if len(d.chunk) == chunkLength {
			d.readChunk()
		}
	}
}

func (d *Display) readChunk() {
	if len(d.chunk) >= minChunkLength {
		pictures := NewSeries(d.chunk)
		swing := pictures.Swing()
		isFull := float64(d.neverShown) >= minDroppedShare*float64(len(d.chunk)) && IsNear(swing.Short, swing.Long, gridTolerance)
		if g, ok := pictures.Grid(0); ok && g.IsDisplay && 1000/g.Unit > slowestDisplayHz {
			d.readings = append(d.readings, 1000/g.Unit)
		} else if isFull && isRefresh(swing.Mean) && 1000/swing.Mean > slowestDisplayHz {
			d.readings = append(d.readings, 1000/swing.Mean)
		}
	}
	d.chunk = d.chunk[:0]
	d.neverShown = 0
}

// Hz returns the refresh rate in whole Hz, or 0 if the frames do not show it. Call it after the last frame.
func (d *Display) Hz() float64 {
	d.readChunk()
	if d.StatedHz > 0 || len(d.readings) == 0 {
		return math.Round(d.StatedHz)
	}
	// Take the highest estimate. Skipped refreshes can make an estimate too low, but nothing makes one too high.
	return math.Round(slices.Max(d.readings))
}
