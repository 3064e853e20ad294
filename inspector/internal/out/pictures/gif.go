package pictures

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"io"
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets/chart"
)

// A GIF's frame delays are whole hundredths of a second, and viewers lengthen any delay under two. At true speed, 60 fps would
// need the delays 2, 2, 1, which would add judder that the game does not have. So this file finds a beat: a unit of time that
// divides every frame interval. Each beat gets the same whole number of hundredths, and a caption gives the resulting playback
// speed.

const (
	gifUnit    = 10 * time.Millisecond
	leastDelay = 2       // This is in gifUnits.
	maxFrames  = 1500    // The encoder holds every picture in memory.
	maxPixels  = 1 << 30 // This is the total for all the pictures.

	mostBeatsPerFrame = 12  // findBeat divides the usual frame interval into at most this many beats.
	roundedBeats      = 8   // If no beat fits, the usual interval is divided into this many, and times are rounded.
	beatSlackDivisor  = 200 // An interval fits if it is off by at most the usual interval divided by this.
)

// schedule lists the time in the run of each picture of a GIF, and the picture's delay in gifUnits.
type schedule struct {
	times   []time.Duration
	delays  []int
	speed   float64
	rounded time.Duration // This is the unit that frame times were rounded to, or 0 if they are exact.
}

func newSchedule(lanes [][]time.Duration) (schedule, bool) {
	base := loopcore.Forever // This becomes the median frame interval of the fastest lane.
	for _, times := range lanes {
		if gaps := gapsOf(times); len(gaps) > 0 {
			slices.Sort(gaps)
			base = min(base, max(gaps[len(gaps)/2], time.Microsecond))
		}
	}
	if base == loopcore.Forever {
		return schedule{}, false
	}
	times := slices.Sorted(slices.Values(slices.Concat(lanes...)))
	beat, exact := findBeat(base, gapsOf(times))
	var s schedule
	if !exact {
		s.rounded = time.Duration(beat)
	}
	for i, t := range times {
		beats := int(math.Round(float64(base) / beat))
		if i+1 < len(times) {
			beats = int(math.Round(float64(times[i+1]-t) / beat))
		}
		if beats > 0 { // Frames that fall on the same beat share one picture.
			s.times = append(s.times, t)
			s.delays = append(s.delays, beats)
		}
	}
	shortest := slices.Min(s.delays)
	leastUnits := (leastDelay + shortest - 1) / shortest
	trueUnits := int(math.Round(beat / float64(gifUnit)))
	unitsPerBeat := max(leastUnits, trueUnits)
	for i := range s.delays {
		s.delays[i] = min(s.delays[i]*unitsPerBeat, math.MaxUint16)
	}
	s.speed = beat / float64(gifUnit) / float64(unitsPerBeat)
	return s, true
}

func gapsOf(times []time.Duration) (gaps []time.Duration) {
	for i := 1; i < len(times); i++ {
		gaps = append(gaps, times[i]-times[i-1])
	}
	return gaps
}

// findBeat returns the longest of base, base/2, base/3 and so on that divides every gap, in ns. If none does, it returns a short
// beat to round to, and exact is false.
func findBeat(base time.Duration, gaps []time.Duration) (beat float64, exact bool) {
	for parts := 1.0; parts <= mostBeatsPerFrame; parts++ {
		beat = float64(base) / parts
		offBeat := func(gap time.Duration) bool {
			return math.Abs(math.Remainder(float64(gap), beat)) > float64(base)/beatSlackDivisor
		}
		if !slices.ContainsFunc(gaps, offBeat) {
			return beat, true
		}
	}
	return float64(base) / roundedBeats, false
}

func (s schedule) caption() string {
	text := "playing at x" + readable.Rounded(s.speed, 2)
	if s.rounded > 0 {
		return text + "; frame times rounded to " + readable.Time(s.rounded)
	}
	return text + ", so that every frame keeps its true share"
}

func (s *Show) animate(ctx context.Context, w io.Writer) error {
	times, err := s.times(ctx)
	if err != nil {
		return err
	}
	plan, ok := newSchedule(times)
	if !ok {
		return fmt.Errorf("there are too few frames in %v to animate; give a longer --duration", s.end-s.start)
	}
	return s.play(ctx, w, plan, plan.caption())
}

func (s *Show) play(ctx context.Context, w io.Writer, plan schedule, caption string) error {
	s.advance(ctx, plan.times[0])
	p := s.newPainter()
	if size := p.image.Rect.Size(); len(plan.times) > maxFrames || len(plan.times)*size.X*size.Y > maxPixels {
		return fmt.Errorf("that is over %d pictures or a billion pixels; give a shorter --duration or a smaller --width", maxFrames)
	}
	colors := newQuantizer(p.theme)
	out := &gif.GIF{Delay: plan.delays, Config: image.Config{ColorModel: colors.palette, Width: p.image.Rect.Dx(), Height: p.image.Rect.Dy()}}
	for _, t := range plan.times {
		s.advance(ctx, t)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		p.clear()
		s.layout(caption, p.paint)
		out.Image = append(out.Image, colors.next(p.image))
	}
	return gif.EncodeAll(w, out)
}

// quantizer converts a GIF's pictures to one shared palette. The palette's last entry is transparent. It is used for pixels that
// are the same as in the previous picture, which makes the file much smaller.
type quantizer struct {
	palette color.Palette
	nearest map[color.RGBA]uint8
	before  []uint8
}

// newQuantizer makes a palette with a ramp of shades from the background to each colour of the theme.
func newQuantizer(theme chart.Theme) *quantizer {
	const shades = 31 // Eight ramps, the background and the transparent entry must fit in 256 colours.
	paper := theme.Resolve(loopcore.Paper)
	q := &quantizer{palette: color.Palette{paper}, nearest: map[color.RGBA]uint8{}}
	for _, ink := range theme {
		if ink == paper {
			continue
		}
		for i := 1; i <= shades; i++ {
			mix := func(a, b uint8) uint8 { return uint8((int(a)*(shades-i) + int(b)*i) / shades) }
			q.palette = append(q.palette, color.NRGBA{R: mix(paper.R, ink.R), G: mix(paper.G, ink.G), B: mix(paper.B, ink.B), A: 255})
		}
	}
	q.palette = append(q.palette, color.NRGBA{})
	return q
}

func (q *quantizer) next(picture *image.RGBA) *image.Paletted {
	out := image.NewPaletted(picture.Rect, q.palette)
	unchanged := uint8(len(q.palette) - 1)
	first := q.before == nil
	if first {
		q.before = make([]uint8, len(out.Pix))
	}
	var last color.RGBA
	var index uint8
	for i := range out.Pix {
		c := color.RGBA{R: picture.Pix[4*i], G: picture.Pix[4*i+1], B: picture.Pix[4*i+2], A: 255}
		if c != last {
			var known bool
			index, known = q.nearest[c]
			if !known {
				index = uint8(q.palette[:unchanged].Index(c))
				q.nearest[c] = index
			}
			last = c
		}
		out.Pix[i] = index
		if !first && q.before[i] == index {
			out.Pix[i] = unchanged
		}
		q.before[i] = index
	}
	return out
}
