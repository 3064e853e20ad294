package captures

import (
	"bytes"
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// A capture's frames carry these watches, where its columns tell. All are in ms.
const (
	// ShownWatch is the time from the last frame that reached the display to this one. It is 0 if this one never did.
	ShownWatch = "shown_ms"
	// ErrorWatch is how much further the animation moved than the display's time did.
	ErrorWatch = "animation_error_ms"
	CPUWatch   = "cpu_ms"
	GPUWatch   = "gpu_ms"
	// Older captures have only these in their place: the time outside the call that presents, with
	// any sleep, and how long after that call the GPU finished.
	OutsideWatch = "outside_present_ms"
	GPULagWatch  = "gpu_lag_ms"
	// GeneratedWatch counts the frames that the driver made up, and showed before this one.
	GeneratedWatch = "generated_frames"
)

// wrappedMS is past any real time. PresentMon writes about 1.8e15 where it has subtracted a later time from an earlier.
const wrappedMS = 1e7

// detail is what a row tells besides its frame time. NaN is unknown.
type detail struct {
	shown, animationError, cpu, gpu float32
	generated                       uint16
}

var unknown = float32(math.NaN())

func isKnown(v float32) bool { return !math.IsNaN(float64(v)) }

// detailColumns is where a table keeps those. Each may be absent.
type detailColumns struct {
	// A row tells either how long after the last it was shown, or how long it then stayed.
	shownAfter, stayed     int
	dropped, frameType     int
	animationError         int
	cpu, inPresent         int
	gpu                    int
	gpuIsLag, cpuIsTheRest bool
}

// findDetail returns nil for a table that has only frame times.
func findDetail(column func(...string) int) *detailColumns {
	d := &detailColumns{
		shownAfter: column("msbetweendisplaychange"), stayed: column("displayedtime", "msdisplayedtime"),
		dropped: column("dropped"), frameType: column("frametype"), animationError: column("msanimationerror", "animationerror"),
		cpu: column("cpubusy", "mscpubusy"), inPresent: column("msinpresentapi"),
		gpu: column("gpubusy", "msgpubusy", "msgpuactive", "gpuactive"),
	}
	d.cpuIsTheRest = d.cpu == absent && d.inPresent != absent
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
	return max(d.shownAfter, d.stayed, d.dropped, d.frameType, d.animationError, d.cpu, d.inPresent, d.gpu)
}

// row is the cells of one line, of which any may be missing.
type row interface {
	text(column int) []byte
	// number is NaN for a cell that holds none.
	number(column int) float64
}

func plausible(ms float64) float32 {
	if !(math.Abs(ms) < wrappedMS) {
		return unknown
	}
	return float32(ms)
}

func length(ms float64) float32 {
	if ms < 0 {
		return unknown
	}
	return plausible(ms)
}

// detailReader carries what one stream's rows leave for the next.
type detailReader struct {
	lastStay, lastInPresent float32
	// These sum up the generated frames since the game's last.
	generatedMS    float64
	generatedShown float32
	generated      uint16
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
	ms := length(cells.number(column))
	if ms == 0 && cells.number(c.dropped) == 0 {
		return unknown // It was shown, but there was none before it to measure from.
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

// read returns false for a frame that the driver generated. That is no frame of
// the game's, so its times go to the next one that is.
func (r *detailReader) read(c *detailColumns, cells row, ms float64) (d detail, wholeMS float64, isGames bool) {
	shown := r.shownAfter(c, cells)
	if isGenerated(cells.text(c.frameType)) {
		r.generatedMS += ms
		r.generatedShown += shown
		if shown != 0 && r.generated < math.MaxUint16 {
			r.generated++
		}
		return d, 0, false
	}
	d = detail{
		shown: shown, animationError: plausible(cells.number(c.animationError)),
		cpu: length(cells.number(c.cpu)), gpu: length(cells.number(c.gpu)), generated: r.generated,
	}
	if c.cpuIsTheRest {
		d.cpu = length(ms - float64(r.lastInPresent))
		r.lastInPresent = length(cells.number(c.inPresent))
	}
	if shown != 0 {
		d.shown += r.generatedShown
		r.generatedShown = 0
	}
	wholeMS = ms + r.generatedMS
	r.generatedMS = 0
	r.generated = 0
	return d, wholeMS, true
}

// measuredColumns tells which columns ever had a time. One that is there may not
// have been measured, and no GPU does a whole run in no time.
type measuredColumns struct{ shown, cpu, gpu bool }

func (s *Stream) keepDetail(d detail) {
	s.measured.shown = s.measured.shown || d.shown > 0
	s.measured.cpu = s.measured.cpu || d.cpu > 0
	s.measured.gpu = s.measured.gpu || d.gpu > 0
	bitsOf := func(ms float32) int64 { return int64(math.Float32bits(ms)) }
	s.details.Add(bitsOf(d.shown), bitsOf(d.animationError), bitsOf(d.cpu), bitsOf(d.gpu), int64(d.generated))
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
		generated:      uint16(row[4]),
	}
}

func (s *Stream) addDetail(r *loopcore.Report, d detail) {
	r.Watches = r.Watches[:0]
	add := func(name string, value float32) {
		if isKnown(value) {
			r.Watches = append(r.Watches, loopcore.Watch{Name: name, Value: float64(value)})
		}
	}
	add(ShownWatch, d.shown)
	add(ErrorWatch, d.animationError)
	if s.cpuIsTheRest {
		add(OutsideWatch, d.cpu)
	} else {
		add(CPUWatch, d.cpu)
	}
	if s.gpuIsLag {
		add(GPULagWatch, d.gpu)
	} else {
		add(GPUWatch, d.gpu)
	}
	if d.generated > 0 {
		add(GeneratedWatch, float32(d.generated))
	}
	r.Judder = 0
	if isKnown(d.animationError) {
		r.Judder = time.Duration(float64(d.animationError) * 1e6)
	}
}

// Display is what reached the display, as far as a capture tells. Its JSON is a promise to users.
type Display struct {
	DisplayedFPS *float64 `json:"displayed_fps,omitempty"`
	NeverShown   *int64   `json:"never_shown,omitempty"`
	Generated    int64    `json:"generated_frames,omitempty"`
	// These are means, in ms.
	MeanJudderMS *float64 `json:"-"`
	CPUMS        *float64 `json:"cpu_ms,omitempty"`
	GPUMS        *float64 `json:"gpu_ms,omitempty"`
}

type mean struct{ sum, count float64 }

func (m *mean) add(v float64) {
	m.sum += v
	m.count++
}

func (m *mean) value() *float64 {
	if m.count == 0 {
		return nil
	}
	return new(m.sum / m.count)
}

// DisplayTally sums up the frames of a capture. The zero value is ready.
type DisplayTally struct {
	frames, neverShown, generated int64
	elapsed                       time.Duration
	tellsOfDisplay                bool
	judder, cpu, gpu              mean
}

// Add passes over a frame that is not a capture's.
func (t *DisplayTally) Add(r *loopcore.Report) {
	if r.Flags&loopcore.Captured == 0 {
		return
	}
	t.frames++
	t.elapsed += r.Interval
	for _, w := range r.Watches {
		switch w.Name {
		case ShownWatch:
			t.tellsOfDisplay = true
			if w.Value == 0 {
				t.neverShown++
			}
		case GeneratedWatch:
			t.generated += int64(w.Value)
		case ErrorWatch:
			t.judder.add(math.Abs(w.Value))
		case CPUWatch:
			t.cpu.add(w.Value)
		case GPUWatch:
			t.gpu.add(w.Value)
		}
	}
}

// Display leaves out what is not known.
func (t *DisplayTally) Display() Display {
	d := Display{Generated: t.generated, MeanJudderMS: t.judder.value(), CPUMS: t.cpu.value(), GPUMS: t.gpu.value()}
	if t.tellsOfDisplay && t.elapsed > 0 {
		d.DisplayedFPS = new(float64(t.frames-t.neverShown+t.generated) / t.elapsed.Seconds())
		d.NeverShown = new(t.neverShown)
	}
	return d
}
