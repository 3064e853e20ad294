package pacing

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
)

const (
	// A bin lasts at least binMS and has at least binFrames frames, so that its mean is stable.
	binMS     = 250
	binFrames = 12
	// maxBinFrames ends a bin early, because an uncapped game can draw a huge number of frames in binMS.
	maxBinFrames = 1 << 12
	// maxBins limits memory use. When it is reached, neighbouring bins are merged in pairs.
	maxBins = 4096
	// A frame that takes over binStallRatio times its bin's 90th percentile is a stall, and is left out of the
	// frame rate. The median would not do: with frame generation, five presents in six may take almost no time.
	binStallRatio = 2.2
	// secondBins is the number of bins in about one second.
	secondBins = 4

	// A level is a period of at least one second with a steady frame rate. A new level starts where the rate
	// changes by a factor of levelChange or more.
	levelChange = 1.15
	// The change must be sudden and clear. suddenShare of it must happen within a second, and it must be
	// levelClearness times the normal scatter.
	suddenShare    = 0.6
	levelClearness = 4
	// The change must also be levelErrors standard errors, because a few bins can differ by chance.
	levelErrors = 6
	maxLevels   = 8

	// The remaining constants detect a cap that is rounded to whole ms, such as 16 ms for 60 fps.
	//
	// The cap must hold for cappedFrames frames, and for half of all frames. A bin counts if its mean is within
	// capBinMS of the whole number.
	cappedFrames = 100
	capBinMS     = 0.25
	// The mean of the capped frames must be within capMeanShare of the whole number. Noisy frames may be off by
	// three standard errors, up to capErrorShare.
	capMeanShare  = 0.0005
	capErrorShare = 0.0015
	// A sleep of 16 ms is by far the most common cap, so it may also overshoot by lateWakeMS.
	lateWakeMS = 0.1
	// Uncapped frames can have a whole-number mean by chance, but their standard deviation is over capScatter of
	// the mean.
	capScatter = 0.0175
)

// Bin summarises a short run of consecutive frames.
type Bin struct {
	First   int     // This is the index of the bin's first frame.
	StartMS float64 // This is measured from the start of the run.
	// These sums leave out the bin's stalls.
	frames, sumMS, squares float64
}

func (b Bin) mean() float64 { return b.sumMS / b.frames }

func (b Bin) deviation() float64 { return math.Sqrt(max(b.squares/b.frames-b.mean()*b.mean(), 0)) }

func (b Bin) meanError() float64 { return b.deviation() / math.Sqrt(b.frames) }

func (b *Bin) join(other Bin) {
	b.frames += other.frames
	b.sumMS += other.sumMS
	b.squares += other.squares
}

// Rates tracks the frame rate over a run, in a bounded amount of memory. The zero value is ready.
type Rates struct {
	Bins      Bins
	doublings int // This counts how many times the bins were merged in pairs.

	open  Bin
	times []float64
}

// Add records a frame: its index, its start time, and its frame time.
func (r *Rates) Add(frame int, startMS, ms float64) {
	if len(r.times) == 0 {
		r.open = Bin{First: frame, StartMS: startMS}
	}
	r.times = append(r.times, ms)
	if len(r.times) >= binFrames && startMS+ms-r.open.StartMS >= binMS || len(r.times) >= maxBinFrames {
		r.closeBin()
	}
}

func (r *Rates) closeBin() {
	slices.Sort(r.times)
	limit := binStallRatio * quantile.Of(r.times, 0.9)
	for _, ms := range r.times {
		if ms <= limit {
			r.open.join(Bin{frames: 1, sumMS: ms, squares: ms * ms})
		}
	}
	r.times = r.times[:0]
	if r.open.sumMS == 0 {
		return
	}
	last := len(r.Bins) - 1
	if r.doublings > 0 && r.open.StartMS-r.Bins[last].StartMS < math.Ldexp(binMS, r.doublings) {
		r.Bins[last].join(r.open)
		return
	}
	r.Bins = append(r.Bins, r.open)
	if len(r.Bins) == maxBins {
		r.Bins = r.Bins.joinedBy(2)
		r.doublings++
	}
}

// Bins is a list of consecutive bins. It must not be empty.
type Bins []Bin

func (bins Bins) joined() Bin {
	all := bins[0]
	for _, b := range bins[1:] {
		all.join(b)
	}
	return all
}

func (bins Bins) joinedBy(count int) (longer Bins) {
	for some := range slices.Chunk(bins, count) {
		longer = append(longer, some.joined())
	}
	return longer
}

// UsualMS returns the typical frame time, which is the median of the bins' means.
func (bins Bins) UsualMS() float64 { return quantile.MedianOf(bins, Bin.mean) }

// LengthMS is how long the bins last.
func (bins Bins) LengthMS() float64 {
	last := bins[len(bins)-1]
	return last.StartMS + last.sumMS - bins[0].StartMS
}

// scatter returns the median distance of the bins from UsualMS, as a fraction of UsualMS.
func (bins Bins) scatter() float64 {
	usual := bins.UsualMS()
	return quantile.MedianOf(bins, func(b Bin) float64 { return math.Abs(b.mean()/usual - 1) })
}

// levelError estimates the standard error of UsualMS. It uses a median, so a few noisy bins do not inflate it.
func (bins Bins) levelError() float64 {
	return quantile.MedianOf(bins, Bin.meanError) / math.Sqrt(float64(len(bins)))
}

// usualSecond returns the frame rate in a typical second, and the scatter between seconds. The scatter is
// infinite for a run of under three seconds, which is too short to measure it.
func (bins Bins) usualSecond() (fps, scatter float64) {
	seconds := bins.joinedBy(secondBins)
	if len(seconds) < 3 {
		return 1000 / seconds.UsualMS(), math.Inf(1)
	}
	return 1000 / seconds.UsualMS(), seconds.scatter()
}

// Levels splits the bins wherever the frame rate changes suddenly and stays at the new value.
func (bins Bins) Levels() []Bins { return bins.split(maxLevels) }

// split splits the bins into at most room levels.
func (bins Bins) split(room int) []Bins {
	at := bins.clearestChange()
	if at == 0 || room < 2 {
		return []Bins{bins}
	}
	before := bins[:at].split(room - 1)
	return append(before, bins[at:].split(room-len(before))...)
}

// clearestChange returns the index of the bin at which the frame rate changes most sharply, or 0 if no change qualifies.
func (bins Bins) clearestChange() (at int) {
	// Only this many bins on each side are compared, so that a slow drift does not count as a change.
	const reach = 4 * secondBins
	var clearest float64
	for i := secondBins; i <= len(bins)-secondBins; i++ {
		near := math.Log(bins[i:i+secondBins].joined().mean() / bins[i-secondBins:i].joined().mean())
		if math.Abs(near) <= max(clearest, suddenShare*math.Log(levelChange)) {
			continue
		}
		before, after := bins[max(i-reach, 0):i], bins[i:min(i+reach, len(bins))]
		change := math.Log(after.UsualMS() / before.UsualMS())
		isClear := math.Abs(change) >= max(math.Log(levelChange), levelClearness*(before.scatter()+after.scatter())/2)
		errors := math.Abs(after.UsualMS()-before.UsualMS()) / math.Hypot(after.levelError(), before.levelError())
		if isClear && near/change >= suddenShare && errors >= levelErrors {
			clearest = math.Abs(near)
			at = i
		}
	}
	return at
}

// Dip describes the parts of a run in which the frame rate was far below its typical value.
type Dip struct {
	// FPS is the lowest frame rate, and StartMS is when it happened. LengthMS is the total time of all the slow parts.
	StartMS, FPS float64
	LengthMS     float64
}

// Dip finds the bins that are both below underFPS and much slower than the typical bin.
func (bins Bins) Dip(underFPS float64) (d Dip) {
	slowMS := max(1000/underFPS, spikeRatio*bins.UsualMS())
	for _, b := range bins {
		if b.mean() < slowMS {
			continue
		}
		if fps := 1000 / b.mean(); d.LengthMS == 0 || fps < d.FPS {
			d.StartMS = b.StartMS
			d.FPS = fps
		}
		d.LengthMS += b.sumMS
	}
	return d
}

// WholeMS detects a cap that is rounded to whole ms. It returns the capped frame time, such as 16, or 0 if there
// is no such cap.
func (bins Bins) WholeMS() float64 {
	wholeMS := math.Round(bins.UsualMS())
	var capped Bin
	for _, b := range bins {
		if math.Abs(b.mean()-wholeMS) <= capBinMS {
			capped.join(b)
		}
	}
	if capped.frames < max(cappedFrames, bins.joined().frames/2) || capped.deviation() > capScatter*wholeMS {
		return 0
	}
	off := capped.mean() - wholeMS
	isOnTime := math.Abs(off) <= max(capMeanShare*wholeMS, min(3*capped.meanError(), capErrorShare*wholeMS))
	if wakesLate := wholeMS == 16 && off > 0 && off <= lateWakeMS; !isOnTime && !wakesLate {
		return 0
	}
	return wholeMS
}
