package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

func add(c *Collector, interval time.Duration) {
	c.Add(&loopcore.Report{Frame: loopcore.Frame{Interval: interval, Flags: loopcore.Captured}})
}

func TestFiguresOfKnownFrames(t *testing.T) {
	var c Collector
	for i := 150; i > 0; i-- {
		add(&c, time.Duration(i)*time.Millisecond)
	}
	f := c.Figures()
	if want := (Spread{1, 75.5, 75, 143, 149, 150}); *f.FrameMS != want {
		t.Errorf("got %+v, want %+v", f.FrameMS, want)
	}
	if f.Low1FPS != 1000/149.5 || f.Low01FPS != 1000.0/150 || f.FPS != 150/11.325 || f.LoopFigures != nil {
		t.Errorf("%+v", f)
	}
	h := c.Histogram(10)
	if h.From != 0 || h.Width != 20 || !slices.Equal(h.Counts, []int64{19, 20, 20, 20, 20, 20, 20, 11}) {
		t.Errorf("%+v", h)
	}
}

func TestPastAMillionMemoryIsBoundedAndFiguresClose(t *testing.T) {
	var c Collector
	random, all := rand.New(rand.NewPCG(1, 1)), make([]float64, exactUpTo+51424)
	for i := range all {
		d := time.Duration(1e6 + random.ExpFloat64()*8e6)
		all[i] = float64(d) / 1e6
		add(&c, d)
	}
	slices.Sort(all)
	var slowest float64
	for _, ms := range all[len(all)*99/100:] {
		slowest += ms / float64(len(all)/100)
	}
	f := c.Figures()
	for name, pair := range map[string][2]float64{
		"p50": {f.FrameMS.P50, all[len(all)/2]}, "p99": {f.FrameMS.P99, all[len(all)*99/100]}, "low": {float64(f.Low1FPS), 1000 / slowest},
	} {
		if math.Abs(pair[0]/pair[1]-1) > 0.001 {
			t.Errorf("%s is %v, want %v", name, pair[0], pair[1])
		}
	}
	if c.intervals.exact != nil || c.intervals.runs != nil {
		t.Error("every value is still kept")
	}
}

func TestUpToAMillionEveryValueIsKept(t *testing.T) {
	for _, count := range []int{runLength, runLength + 1, exactUpTo} {
		var s sample
		random := rand.New(rand.NewPCG(1, 1))
		want := make([]time.Duration, count)
		for i := range want {
			want[i] = time.Duration(random.Int64() >> random.IntN(64))
			s.add(want[i])
		}
		slices.Sort(want)
		slices.Reverse(want)
		if !slices.Equal(slices.Collect(s.exactDescending), want) {
			t.Errorf("%d values do not come back in order", count)
		}
	}
}

func TestTheSortTakesAnyDuration(t *testing.T) {
	var s sample
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		s.add(time.Duration(random.Int64() >> random.IntN(64)))
	}
	want := slices.Sorted(slices.Values(s.exact))
	s.sort()
	if !slices.Equal(s.exact, want) {
		t.Error("it differs from slices.Sort")
	}
}
