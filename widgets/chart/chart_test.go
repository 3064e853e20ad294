package chart

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// steady returns frames of 10 ms, but for one of a minute.
func steady(frames, spike int64) *loopcore.History {
	h := new(loopcore.History)
	for i := range frames {
		f := loopcore.Frame{Index: i + 1, Idle: 10 * time.Millisecond, Flags: loopcore.Captured}
		if i == spike {
			f.Idle = time.Minute
		}
		h.Append(&loopcore.Report{Frame: f})
	}
	return h
}

func TestOneSpikeShowsAtAnyZoomAndFlattensNothing(t *testing.T) {
	const frames, spike = 200_000, 123_457
	h := steady(frames, spike)
	for _, span := range []int64{30, 700, 5000, frames} {
		var view Timeline
		view.Show(spike-span/2, spike+span/2)
		c := &loopcore.Canvas{Width: 800, Height: 200}
		view.Layout(h, c.Width)
		top := view.FrameTop(0)
		view.FrameTimes(c, "", 0, top)
		labelled := false
		for _, s := range c.Shapes {
			labelled = labelled || s.Text == "60000 ms"
		}
		at, _ := view.FrameAt(view.X(spike + 0.5))
		if top > 30 || !labelled || at != spike || len(view.columns) > 800 {
			t.Errorf("span %d: top %v, labelled %v, a click finds %d, %d columns", span, top, labelled, at, len(view.columns))
		}
	}
}

func TestSpikesThatStandTogetherAreLabelledWithTheWorst(t *testing.T) {
	h := steady(100, -1)
	h.Frame(50).Idle = 79 * time.Millisecond
	h.Frame(52).Idle = 80 * time.Millisecond
	h.Frame(53).Idle = 60 * time.Millisecond
	var view Timeline
	c := &loopcore.Canvas{Width: 800, Height: 200}
	view.Layout(h, c.Width)
	view.FrameTimes(c, "", 0, 30)
	var labels []string
	for _, s := range c.Shapes {
		if strings.HasSuffix(s.Text, " ms") {
			labels = append(labels, s.Text)
		}
	}
	if !slices.Equal(labels, []string{"80 ms"}) {
		t.Error(labels)
	}
}

func TestTheGaugeDrainsByOneStepsWidth(t *testing.T) {
	for _, held := range []float64{0.3, 0.25, 0.2, 0.15, 0.05} {
		c := &loopcore.Canvas{Width: 408, Height: 58}
		Gauge(c, held, 0.1, 0.25)
		bar := c.Shapes[slices.IndexFunc(c.Shapes, func(s loopcore.Shape) bool { return s.Color == loopcore.Purple })]
		if width := float64(bar.X2 - bar.X); math.Abs(width-1000*held) > 0.01 {
			t.Errorf("%v s is %v px", held, width)
		}
	}
}

func TestZoomKeepsTheFrameUnderThePointer(t *testing.T) {
	h := steady(10000, 0)
	view := Timeline{Span: 400, Right: 5000, Pinned: true}
	view.Layout(h, 800)
	before, _ := view.FrameAt(300)
	view.Zoom(300, 0.25)
	view.Layout(h, 800)
	if after, _ := view.FrameAt(300); after != before || view.Span != 100 {
		t.Errorf("frame %d became %d, at span %v", before, after, view.Span)
	}
	view.Pan(-1e6)
	if view.Pinned {
		t.Error("panning to the end does not follow again")
	}
}

func TestThemesHaveContrast(t *testing.T) {
	for name, theme := range map[string]Theme{"dark": Dark(), "light": Light()} {
		luminance := func(c loopcore.Color) float64 {
			rgb := theme.Resolve(c)
			linear := func(v uint8) float64 { return math.Pow((float64(v)/255+0.055)/1.055, 2.4) }
			return 0.05 + 0.2126*linear(rgb.R) + 0.7152*linear(rgb.G) + 0.0722*linear(rgb.B)
		}
		for _, c := range []loopcore.Color{loopcore.Ink, loopcore.Muted, loopcore.Blue, loopcore.Orange, loopcore.Green, loopcore.Red, loopcore.Purple} {
			if ratio := luminance(c) / luminance(loopcore.Paper); max(ratio, 1/ratio) < 4.5 {
				t.Errorf("%s: colour %d has a contrast of %.1f", name, c>>32, max(ratio, 1/ratio))
			}
		}
	}
}
