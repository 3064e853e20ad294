package pacing

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
)

const (
	// A bin has at least both of these, so that its mean is steady.
	binMS     = 250
	binFrames = 12
	// A game with no cap may draw so often that a count must end its bin.
	mostBinFrames = 1 << 12
	// mostBins bounds the memory. Past it, neighbours are joined.
	mostBins = 4096
	// A frame that is so many times its bin's 90th percentile is a stall, and no part of the rate.
	// With generated frames, only one present in six may take any time.
	binStallRatio = 2.2
	// secondBins last about a second.
	secondBins = 4

	// A level lasts a second, and differs from the last by levelChange.
	levelChange = 1.15
	// It has made suddenShare of that change within a second, and the change is levelClearness times the scatter.
	suddenShare    = 0.6
	levelClearness = 4
	// It is also levelErrors standard errors, as a short run of bins may stray by chance.
	levelErrors = 6
	mostLevels  = 8

	// A cap in whole ms needs cappedFrames, and half of the run. Its bins are within capBinMS of the whole number.
	cappedFrames = 100
	capBinMS     = 0.25
	// Its mean is within capMeanShare of that, or three standard errors if those are under capErrorShare.
	capMeanShare  = 0.0005
	capErrorShare = 0.0015
	// A sleep of 16 ms, the commonest by far, is also allowed to wake so many ms late.
	lateWakeMS = 0.1
	// Frames that no cap holds may have such a mean by chance, but they scatter by more than this share.
	capScatter = 0.0175
)

// Bin sums up some frames in a row.
type Bin struct {
	First   int     // This frame starts it.
	StartMS float64 // It counts from the first frame of all.
	// These leave its stalls out.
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

// Rates is a run's frame times over time, in bounded memory. The zero value is ready.
type Rates struct {
	Bins      Bins
	doublings int // The bins have been joined so often.

	open  Bin
	times []float64
}

// Add takes a frame, and the time at which it starts.
func (r *Rates) Add(frame int, startMS, ms float64) {
	if len(r.times) == 0 {
		r.open = Bin{First: frame, StartMS: startMS}
	}
	r.times = append(r.times, ms)
	if len(r.times) >= binFrames && startMS+ms-r.open.StartMS >= binMS || len(r.times) >= mostBinFrames {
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
	if len(r.Bins) == mostBins {
		r.Bins = r.Bins.joinedBy(2)
		r.doublings++
	}
}

// Bins is a part of a run. It must not be empty.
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

// UsualMS is the usual frame time.
func (bins Bins) UsualMS() float64 { return quantile.MedianOf(bins, Bin.mean) }

// LengthMS is how long the bins last.
func (bins Bins) LengthMS() float64 {
	last := bins[len(bins)-1]
	return last.StartMS + last.sumMS - bins[0].StartMS
}

// scatter is how far the bins usually are from their median, as a share of it.
func (bins Bins) scatter() float64 {
	usual := bins.UsualMS()
	return quantile.MedianOf(bins, func(b Bin) float64 { return math.Abs(b.mean()/usual - 1) })
}

// levelError is about the standard error of the usual time. A few bins with stalls in them do not add to it.
func (bins Bins) levelError() float64 {
	return quantile.MedianOf(bins, Bin.meanError) / math.Sqrt(float64(len(bins)))
}

// usualSecond returns the rate of a usual second, and how far others are from it. Under three seconds cannot tell that.
func (bins Bins) usualSecond() (fps, scatter float64) {
	seconds := bins.joinedBy(secondBins)
	if len(seconds) < 3 {
		return 1000 / seconds.UsualMS(), math.Inf(1)
	}
	return 1000 / seconds.UsualMS(), seconds.scatter()
}

// Levels parts the bins where the rate changes suddenly, and stays changed.
func (bins Bins) Levels() []Bins { return bins.split(mostLevels) }

// split makes at most room parts.
func (bins Bins) split(room int) []Bins {
	at := bins.clearestChange()
	if at == 0 || room < 2 {
		return []Bins{bins}
	}
	before := bins[:at].split(room - 1)
	return append(before, bins[at:].split(room-len(before))...)
}

// clearestChange returns 0 if there is none.
func (bins Bins) clearestChange() (at int) {
	// The level on each side is taken over so many bins, so that a slow drift does not count.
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

// Dip is the part of a run in which the rate was far under its usual one.
type Dip struct {
	// The rate was at its lowest at StartMS.
	StartMS, FPS float64
	LengthMS     float64
}

// Dip counts only the bins that are under a rate, too.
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

// WholeMS returns the whole number of ms at which something holds most frames, or 0.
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
