package captures

import (
	"bytes"
	"math"
	"slices"
)

// A time of wrappedMS or more is treated as unknown. PresentMon writes about 1.8e15 when an unsigned subtraction
// wraps around.
const wrappedMS = 1e7

// detail has a row's optional values, such as display and GPU times, in ms. NaN means unknown.
type detail struct {
	shown, animationError, cpu, gpu float32
	gpuLoad                         float32 // It is in percent, and 0 if unknown.
	generated                       uint16
	presentation
}

var unknown = float32(math.NaN())

func isKnown(v float32) bool { return !math.IsNaN(float64(v)) }

// detailColumns has the column index of each value in a detail. Any of them may be absent.
type detailColumns struct {
	// A file has one of these two. shownAfter is the time since the previous frame was displayed. stayed is how
	// long this frame stayed on screen.
	shownAfter, stayed int
	dropped, frameType int
	animationError     int
	cpu, inPresent     int
	gpu, gpuLoad       int
	// otherThread is the time of Unreal's render thread, which runs in parallel with the game thread.
	otherThread int
	// presentTime is the timestamp of the present. Rows with the same timestamp belong to one present.
	presentTime                   int
	mode, syncInterval, tearing   int
	gpuIsLag, cpuIsOutsidePresent bool
}

// findDetail returns nil for a table that has only frame times.
func findDetail(column func(...string) int) *detailColumns {
	d := &detailColumns{
		shownAfter: column("msbetweendisplaychange"), stayed: column("displayedtime", "msdisplayedtime"),
		dropped: column("dropped"), frameType: column("frametype"), animationError: column("msanimationerror", "animationerror"),
		cpu: column("cpubusy", "mscpubusy", "cpuactive", "gamethreadtime"), otherThread: column("renderthreadtime"), inPresent: column("msinpresentapi"),
		gpu: column("gpubusy", "msgpubusy", "msgpuactive", "gpuactive", "gputime"), gpuLoad: column("gpuload", "gpu0util", "gpuutilization"),
		mode: column("presentmode"), syncInterval: column("syncinterval"), tearing: column("allowstearing"), presentTime: absent,
	}
	if d.frameType != absent {
		d.presentTime = column("timeinms", "timeinseconds", "timeinqpc", "timeindatetime")
	}
	d.cpuIsOutsidePresent = d.cpu == absent && d.inPresent != absent
	if d.gpu == absent {
		d.gpu = column("msuntilrendercomplete", "msrenderpresentlatency")
		d.gpuIsLag = true
	}
	if d.last() == absent {
		return nil
	}
	return d
}

func (d *detailColumns) last() int {
	return max(d.shownAfter, d.stayed, d.dropped, d.frameType, d.animationError, d.cpu, d.inPresent, d.gpu, d.gpuLoad,
		d.otherThread, d.presentTime, d.mode, d.syncInterval, d.tearing)
}

// row gives access to one row's cells. Any cell may be missing.
type row interface {
	text(column int) []byte
	// number returns NaN if the cell is missing or is not a number.
	number(column int) float64
}

func plausible(ms float64) float32 {
	if !(math.Abs(ms) < wrappedMS) {
		return unknown
	}
	return float32(ms)
}

func nonNegativeMS(ms float64) float32 {
	if ms < 0 {
		return unknown
	}
	return plausible(ms)
}

// percentage returns 0 for a value that is not a valid percentage.
func percentage(value float64) float32 {
	if value > 0 && value <= 100 {
		return float32(value)
	}
	return 0
}

// detailReader reads one stream's details, and holds the state that carries over from row to row.
type detailReader struct {
	lastStay, lastInPresent float32
	// These describe the frames that the driver generated since the game's last frame: their total time, the
	// longest gap between displayed frames, and their count.
	generatedMS    float64
	generatedShown float32
	generated      uint16
	presentTime    []byte
	modes          modeReader
}

func newDetailReader() detailReader { return detailReader{lastStay: unknown} }

func (r *detailReader) shownAfter(c *detailColumns, cells row) float32 {
	if cells.number(c.dropped) == 1 || bytes.EqualFold(cells.text(c.dropped), []byte("true")) {
		return 0
	}
	column := c.shownAfter
	if column == absent {
		column = c.stayed
	}
	// PresentMon 2 writes NA for a frame that was never shown.
	if bytes.Equal(cells.text(column), []byte("NA")) {
		return 0
	}
	ms := nonNegativeMS(cells.number(column))
	if ms == 0 && cells.number(c.dropped) == 0 {
		return unknown // The frame was displayed, but there is no earlier frame to measure from.
	}
	if c.shownAfter != absent || ms == 0 {
		return ms
	}
	after := r.lastStay
	r.lastStay = ms
	return after
}

func isGenerated(frameType []byte) bool {
	ours := []string{"", "NA", "Application", "Unknown", "NotSet", "Unspecified"}
	return !slices.ContainsFunc(ours, func(name string) bool { return bytes.EqualFold(frameType, []byte(name)) })
}

// read returns a row's details. isGames is false for a frame that the driver generated. Such a frame does not
// count as the game's, so its time is added to the wholeMS of the game's next frame.
func (r *detailReader) read(c *detailColumns, cells row, ms float64) (d detail, wholeMS float64, isGames bool) {
	shown := r.shownAfter(c, cells)
	// Since PresentMon 2.3, a present with generated frames has several rows, and each repeats the interval.
	// Count it only once.
	presentTime := cells.text(c.presentTime)
	isGeneratedFrame := isGenerated(cells.text(c.frameType))
	if (isGeneratedFrame || r.generatedMS > 0) && len(presentTime) > 0 && bytes.Equal(presentTime, r.presentTime) {
		ms = 0
	}
	r.presentTime = append(r.presentTime[:0], presentTime...)
	if isGeneratedFrame {
		r.generatedMS += ms
		r.generatedShown = max(r.generatedShown, shown)
		if shown != 0 && r.generated < math.MaxUint16 {
			r.generated++
		}
		return d, 0, false
	}
	d = detail{
		shown: shown, animationError: plausible(cells.number(c.animationError)),
		cpu: nonNegativeMS(cells.number(c.cpu)), gpu: nonNegativeMS(cells.number(c.gpu)), generated: r.generated,
		gpuLoad: percentage(cells.number(c.gpuLoad)), presentation: r.modes.read(c, cells),
	}
	if other := nonNegativeMS(cells.number(c.otherThread)); other > d.cpu {
		d.cpu = other
	}
	if c.cpuIsOutsidePresent {
		d.cpu = nonNegativeMS(ms - float64(r.lastInPresent))
		r.lastInPresent = nonNegativeMS(cells.number(c.inPresent))
	}
	if shown != 0 {
		d.shown = max(d.shown, r.generatedShown)
		r.generatedShown = 0
	}
	wholeMS = ms + r.generatedMS
	r.generatedMS = 0
	r.generated = 0
	return d, wholeMS, true
}

// measuredColumns records which columns ever had a value above 0. A column of only zeros was not measured, so it
// is treated as unknown.
type measuredColumns struct{ shown, neverShown, cpu, gpu bool }

func (s *Stream) keepDetail(d detail) {
	s.measured.shown = s.measured.shown || d.shown > 0
	s.measured.neverShown = s.measured.neverShown || d.shown == 0
	s.measured.cpu = s.measured.cpu || d.cpu > 0
	s.measured.gpu = s.measured.gpu || d.gpu > 0
	bitsOf := func(ms float32) int64 { return int64(math.Float32bits(ms)) }
	s.details.Add(bitsOf(d.shown), bitsOf(d.animationError), bitsOf(d.cpu), bitsOf(d.gpu), bitsOf(d.gpuLoad), int64(d.generated), d.packed())
	s.changes.note(s.elapsed, d)
}

// detailOf reads a row that keepDetail wrote.
func (s *Stream) detailOf(row []int64) detail {
	msOf := func(bits int64, isMeasured bool) float32 {
		if !isMeasured {
			return unknown
		}
		return math.Float32frombits(uint32(bits))
	}
	return detail{
		shown:          msOf(row[0], s.measured.shown),
		animationError: msOf(row[1], true),
		cpu:            msOf(row[2], s.measured.cpu),
		gpu:            msOf(row[3], s.measured.gpu),
		gpuLoad:        msOf(row[4], true),
		generated:      uint16(row[5]),
		presentation:   unpackPresentation(row[6]),
	}
}
