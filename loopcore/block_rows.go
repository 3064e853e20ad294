package loopcore

import (
	"math"
	"time"
)

// This file converts frames and summaries to rows of integers for packed.Table, and back.

// frameRow has every field of a Frame, in order.
type frameRow [22]int64

func bitsOf(value float64) int64 { return int64(math.Float64bits(value)) }

func floatOf(bits int64) float64 { return math.Float64frombits(uint64(bits)) }

func rowOfFrame(f *Frame) frameRow {
	return frameRow{
		0:  f.Index,
		1:  f.Tick,
		2:  int64(f.Time),
		3:  int64(f.Interval),
		4:  int64(f.Display - f.Time), // Display often equals Time, and a constant column takes no space.
		5:  int64(f.Game),
		6:  int64(f.Shown),
		7:  int64(f.Held),
		8:  int64(f.Dropped),
		9:  int64(f.Judder),
		10: int64(f.Update),
		11: int64(f.Render),
		12: int64(f.Idle),
		13: bitsOf(f.Alpha),
		14: bitsOf(f.FPS),
		15: bitsOf(f.Step),
		16: bitsOf(f.Slow),
		17: int64(f.Updates),
		18: int64(f.Flags),
		19: f.Missed,
		20: int64(f.OnScreen),
		21: bitsOf(f.Tear),
	}
}

func (row *frameRow) frame() Frame {
	return Frame{
		Index:    row[0],
		Tick:     row[1],
		Time:     time.Duration(row[2]),
		Interval: time.Duration(row[3]),
		Display:  time.Duration(row[2] + row[4]),
		Game:     time.Duration(row[5]),
		Shown:    time.Duration(row[6]),
		Held:     time.Duration(row[7]),
		Dropped:  time.Duration(row[8]),
		Judder:   time.Duration(row[9]),
		Update:   time.Duration(row[10]),
		Render:   time.Duration(row[11]),
		Idle:     time.Duration(row[12]),
		Alpha:    floatOf(row[13]),
		FPS:      floatOf(row[14]),
		Step:     floatOf(row[15]),
		Slow:     floatOf(row[16]),
		Updates:  int32(row[17]),
		Flags:    Flags(row[18]),
		Missed:   row[19],
		OnScreen: time.Duration(row[20]),
		Tear:     floatOf(row[21]),
	}
}

// summaryRow has every field of a Summary, in order.
type summaryRow [10]int64

func appendSummary(values []int64, s Summary) []int64 {
	row := summaryRow{
		0: s.Worst,
		1: int64(s.Span),
		2: int64(s.Update),
		3: int64(s.Render),
		4: int64(s.Judder),
		5: int64(s.MinUpdates),
		6: int64(s.MaxUpdates),
		7: int64(math.Float32bits(s.MinHeld)),
		8: int64(math.Float32bits(s.MaxHeld)),
		9: int64(s.Flags),
	}
	return append(values, row[:]...)
}

func (row *summaryRow) summary() Summary {
	return Summary{
		Worst:      row[0],
		Span:       time.Duration(row[1]),
		Update:     time.Duration(row[2]),
		Render:     time.Duration(row[3]),
		Judder:     time.Duration(row[4]),
		MinUpdates: int32(row[5]),
		MaxUpdates: int32(row[6]),
		MinHeld:    math.Float32frombits(uint32(row[7])),
		MaxHeld:    math.Float32frombits(uint32(row[8])),
		Flags:      Flags(row[9]),
	}
}
