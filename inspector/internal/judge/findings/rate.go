package findings

import (
	"fmt"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
)

// These rules are about the rate at which the game draws, whatever the display then shows.

const (
	// A bin has at least both of these, so that its mean is steady.
	binMS     = 250
	binFrames = 12
	// mostBins bounds the memory. Past it, neighbours are joined.
	mostBins = 4096
	// A frame that is so many times its bin's 90th percentile is a stall, and no part of the rate.
	// With generated frames, only one present in six may take any time.
	binStallRatio = 2.2

	// A level lasts levelBins, which is about a second, and differs from the last by levelChange.
	levelBins   = 4
	levelChange = 1.15
	// It has made suddenShare of that change within levelBins, and the change is levelClearness times the scatter.
	suddenShare    = 0.6
	levelClearness = 4
	// It is also levelErrors standard errors.
	levelErrors = 6
	mostLevels  = 8

	// A slowdown lasts slowdownMS, and makes frames slowdownRatio times as long.
	slowdownMS    = 15_000
	slowdownRatio = 1.12
	// It is cut into slowdownParts. At least half of the steps between them each add risingShare of the whole.
	slowdownParts = 12
	risingShare   = 0.035
	// No one step is over suddenStep of it, and the steps down come to under fallingShare.
	suddenStep   = 0.35
	fallingShare = 0.1

	// A rounded cap needs cappedFrames, and half of the stretch. Its bins are within capBinMS of the whole number.
	cappedFrames = 100
	capBinMS     = 0.25
	// Its mean is within capMeanShare of that, or three standard errors if those are under capErrorShare.
	capMeanShare  = 0.0005
	capErrorShare = 0.0015
	// A sleep of 16 ms, the commonest by far, is also allowed to wake so many ms late.
	lateWakeMS = 0.1
)

// roundedCaps gives, for a whole number of ms, the cap that it is rounded from. It
// leaves out 7 ms, as people choose 143 fps on purpose for a 144 Hz display.
var roundedCaps = map[float64]float64{4: 240, 6: 144, 8: 120, 11: 90, 13: 75, 16: 60, 17: 60, 33: 30}

// bin sums up some frames in a row.
type bin struct {
	first   int     // This frame of the stretch starts it.
	startMS float64 // It counts from the start of the stretch.
	// These leave its stalls out.
	frames, sumMS, squares float64
}

func (b bin) mean() float64 { return b.sumMS / b.frames }

func (b bin) deviation() float64 { return math.Sqrt(max(b.squares/b.frames-b.mean()*b.mean(), 0)) }

func (b bin) meanError() float64 { return b.deviation() / math.Sqrt(b.frames) }

func (b *bin) join(other bin) {
	b.frames += other.frames
	b.sumMS += other.sumMS
	b.squares += other.squares
}

// rateTally is a stretch's frame times over time, in bounded memory.
type rateTally struct {
	bins      []bin
	doublings int // The bins have been joined so often.

	open      bin
	times     []float64
	elapsedMS float64
}

func (t *rateTally) add(frame int, ms float64) {
	if len(t.times) == 0 {
		t.open = bin{first: frame, startMS: t.elapsedMS}
	}
	t.times = append(t.times, ms)
	t.elapsedMS += ms
	// A game with no cap may draw so often that a count must end its bin.
	const mostFrames = 1 << 12
	if len(t.times) >= binFrames && t.elapsedMS-t.open.startMS >= binMS || len(t.times) >= mostFrames {
		t.closeBin()
	}
}

func (t *rateTally) closeBin() {
	slices.Sort(t.times)
	limit := binStallRatio * quantile(t.times, 0.9)
	for _, ms := range t.times {
		if ms <= limit {
			t.open.join(bin{frames: 1, sumMS: ms, squares: ms * ms})
		}
	}
	t.times = t.times[:0]
	if t.open.sumMS == 0 {
		return
	}
	last := len(t.bins) - 1
	if t.doublings > 0 && t.open.startMS-t.bins[last].startMS < math.Ldexp(binMS, t.doublings) {
		t.bins[last].join(t.open)
		return
	}
	t.bins = append(t.bins, t.open)
	if len(t.bins) < mostBins {
		return
	}
	for i := range mostBins / 2 {
		t.bins[i] = t.bins[2*i]
		t.bins[i].join(t.bins[2*i+1])
	}
	t.bins = t.bins[:mostBins/2]
	t.doublings++
}

func joined(bins []bin) (all bin) {
	for _, b := range bins {
		all.join(b)
	}
	return all
}

func medianOf(bins []bin) float64 {
	means := make([]float64, len(bins))
	for i, b := range bins {
		means[i] = b.mean()
	}
	slices.Sort(means)
	return (means[(len(means)-1)/2] + means[len(means)/2]) / 2
}

// splitLevels parts bins where the rate changes suddenly, and stays changed. It makes at most room parts.
func splitLevels(bins []bin, room int) [][]bin {
	at, ok := clearestChange(bins)
	if !ok || room < 2 {
		return [][]bin{bins}
	}
	before := splitLevels(bins[:at], room-1)
	return append(before, splitLevels(bins[at:], room-len(before))...)
}

func clearestChange(bins []bin) (at int, ok bool) {
	// The level on each side is taken over so many bins, so that a slow drift does not count.
	const reach = 4 * levelBins
	var clearest float64
	for i := levelBins; i <= len(bins)-levelBins; i++ {
		near := math.Log(joined(bins[i:i+levelBins]).mean() / joined(bins[i-levelBins:i]).mean())
		if math.Abs(near) <= max(clearest, suddenShare*math.Log(levelChange)) {
			continue
		}
		before, after := bins[max(i-reach, 0):i], bins[i:min(i+reach, len(bins))]
		change := math.Log(medianOf(after) / medianOf(before))
		isClear := math.Abs(change) >= max(math.Log(levelChange), levelClearness*(scatter(before)+scatter(after))/2)
		// A short run of bins may stray by chance, so the two must also differ by far more than their errors.
		sureness := math.Abs(medianOf(after)-medianOf(before)) / math.Hypot(errorOf(after), errorOf(before))
		if isClear && near/change >= suddenShare && sureness >= levelErrors {
			clearest = math.Abs(near)
			at = i
		}
	}
	return at, at > 0
}

// errorOf is about the standard error of the bins' level. A few bins with stalls in them do not add to it.
func errorOf(bins []bin) float64 {
	errors := make([]float64, len(bins))
	for i, b := range bins {
		errors[i] = b.meanError()
	}
	slices.Sort(errors)
	return quantile(errors, 0.5) / math.Sqrt(float64(len(bins)))
}

// scatter is how far the bins usually are from their median, as a share of it.
func scatter(bins []bin) float64 {
	middle := medianOf(bins)
	distances := make([]float64, len(bins))
	for i, b := range bins {
		distances[i] = math.Abs(b.mean()/middle - 1)
	}
	slices.Sort(distances)
	return quantile(distances, 0.5)
}

func slowdown(s *stretch) *Finding {
	if len(s.rate.bins) < 2*slowdownParts {
		return nil
	}
	bins := slices.MaxFunc(splitLevels(s.rate.bins, mostLevels), func(a, b []bin) int { return len(a) - len(b) })
	first, last := bins[0], bins[len(bins)-1]
	lengthMS := last.startMS + last.sumMS - first.startMS
	if len(bins) < 2*slowdownParts || lengthMS < slowdownMS {
		return nil
	}
	var parts [slowdownParts]float64
	for i := range parts {
		parts[i] = medianOf(bins[i*len(bins)/slowdownParts : (i+1)*len(bins)/slowdownParts])
	}
	rise := parts[slowdownParts-1] - parts[0]
	// Each part's median is from its middle, so the ends lie half a step further.
	startMS := parts[0] - max(parts[1]-parts[0], 0)/2
	endMS := parts[slowdownParts-1] + max(parts[slowdownParts-1]-parts[slowdownParts-2], 0)/2
	if rise <= 0 || endMS < slowdownRatio*startMS || !risesSteadily(parts[:], rise) {
		return nil
	}
	return &Finding{
		Evidence: fmt.Sprintf("The frame rate sinks from %.0f to %.0f fps over %.0f s, a little at a time.", 1000/startMS, 1000/endMS, lengthMS/1000),
		Cause:    "Each frame has more to do than the last. Something may be piling up, the scene may be getting busier, or the machine may be getting hot.",
		From:     int64(first.first), To: int64(last.first), weight: endMS / startMS,
	}
}

func risesSteadily(parts []float64, rise float64) bool {
	var rising int
	var fall float64
	for i := 1; i < len(parts); i++ {
		step := (parts[i] - parts[i-1]) / rise
		if step > suddenStep {
			return false
		}
		if step >= risingShare {
			rising++
		}
		fall += max(-step, 0)
	}
	return 2*rising >= len(parts) && fall <= fallingShare
}

func capRounding(s *stretch) *Finding {
	if len(s.rate.bins) == 0 || !s.ownLoop() && !s.captured() || s.slow != 1 {
		return nil
	}
	wholeMS := math.Round(medianOf(s.rate.bins))
	meant, isRounded := roundedCaps[wholeMS]
	capped := joined(slices.DeleteFunc(slices.Clone(s.rate.bins), func(b bin) bool { return math.Abs(b.mean()-wholeMS) > capBinMS }))
	wasAskedFor := s.last.FPS > 0 && isNear(1000/s.last.FPS, wholeMS, capErrorShare)
	if !isRounded || wasAskedFor || capped.frames < max(cappedFrames, joined(s.rate.bins).frames/2) {
		return nil
	}
	off := capped.mean() - wholeMS
	threeErrors := 3 * capped.meanError()
	isOnTime := math.Abs(off) <= max(capMeanShare*wholeMS, min(threeErrors, capErrorShare*wholeMS))
	wakesLate := wholeMS == 16 && off > 0 && off <= lateWakeMS
	// Frames that no cap holds may have that mean by chance, but they scatter more.
	const steadyMS = 0.7
	isSteady := capped.deviation() <= min(steadyMS, wholeMS/16)
	if !isOnTime && !wakesLate || !isSteady {
		return nil
	}
	got := 1000 / capped.mean()
	f := s.findingAtEnd(1, fmt.Sprintf("That is what a cap of %.0f fps gives when its wait, 1000 / %.0f ms, is rounded to whole milliseconds.", meant, meant))
	f.Evidence = fmt.Sprintf("Frames take %.0f ms each, which is %s fps. On a %.0f Hz display, a picture is then lost or repeated every %s s.",
		wholeMS, oneDecimal(got), meant, readable.Rounded(1/math.Abs(got-meant), 2))
	return f
}
