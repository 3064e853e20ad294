package findings

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/loopcore"
)

// drawnGame is a page that draws one thing.
type drawnGame struct {
	fps float64
	// timeOf gives a frame's time in seconds. With nil, frames come evenly.
	timeOf func(frame int) float64
	// skipsRefreshes is set if its long frames are its own choice, on a 60 Hz display.
	skipsRefreshes bool
	// pictureMS gives the time that our picture took in a frame. With nil, none is taken.
	pictureMS func(frame int) float64
	// shownAt gives the game time that a frame draws.
	shownAt func(frame int, seconds float64) float64
}

// findings are those of ten seconds of the game.
func (g drawnGame) findings() []Finding {
	const pixelsPerSecond = 317.3
	var a Analyzer
	meter := motion.NewMeter(a.Add)
	var last time.Duration
	for frame := 1; frame <= int(10*g.fps); frame++ {
		seconds := float64(frame) / g.fps
		if g.timeOf != nil {
			seconds = g.timeOf(frame)
		}
		now := time.Duration(seconds * 1e9)
		meter.AddSample(motion.Sample{Frame: int64(frame), IDs: []int64{1}, Values: []float64{pixelsPerSecond * g.shownAt(frame, seconds)}})
		r := &loopcore.Report{Frame: loopcore.Frame{Index: int64(frame), Time: now, Interval: now - last, Slow: 1, Flags: loopcore.OwnLoop}}
		if g.skipsRefreshes {
			skipped := math.Round(r.Interval.Seconds()*60) - 1
			r.Watches = []loopcore.Watch{{Name: motion.WaitedWatch, Value: skipped * 1000 / 60}}
		}
		if g.pictureMS != nil {
			r.Watches = []loopcore.Watch{{Name: motion.PictureWatch, Value: g.pictureMS(frame)}}
		}
		meter.Add(r)
		last = now
	}
	meter.Flush()
	return a.Findings()
}

// beatEvidence is empty if the game has no beat.
func (g drawnGame) beatEvidence() string {
	for _, f := range g.findings() {
		if f.ID == Beat {
			return f.Evidence
		}
	}
	return ""
}

func TestDrawnStepsThatMissTheFramesAreABeat(t *testing.T) {
	for _, c := range []struct {
		stepRate, fps float64
		want          string
	}{
		{50, 60, "50 times a second, but the game draws 60 frames"},
		{25, 60, "times a second, but the game draws 60 frames"},
		{60, 144, "times a second, but the game draws 144 frames"},
		{120, 144, "times a second, but the game draws 144 frames"},
		{50, 30, "a whole step further"},
		{100, 60, "a whole step further"},
		{50, 15, "a whole step further"},
	} {
		game := drawnGame{fps: c.fps, shownAt: func(_ int, seconds float64) float64 {
			return math.Floor(seconds*c.stepRate+0.01) / c.stepRate
		}}
		if evidence := game.beatEvidence(); !strings.Contains(evidence, c.want) {
			t.Errorf("steps of %v Hz at %v fps give %q, want %q", c.stepRate, c.fps, evidence, c.want)
		}
	}
}

func TestAGameThatDrawsFromATimerHasABeat(t *testing.T) {
	game := drawnGame{
		fps:            50,
		skipsRefreshes: true,
		timeOf:         func(frame int) float64 { return math.Ceil(1.2*float64(frame)-0.01) / 60 },
		shownAt:        func(frame int, _ float64) float64 { return float64(frame) / 50 },
	}
	if evidence := game.beatEvidence(); !strings.Contains(evidence, "50 times a second, on a display of 60 Hz") {
		t.Errorf("the evidence is %q", evidence)
	}
}

func TestUnevenDrawnMotionWithNoStepsIsNoBeat(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, game := range map[string]drawnGame{
		"the clock is read up to 10 ms late": {
			fps:     60,
			shownAt: func(_ int, seconds float64) float64 { return seconds + random.Float64()/100 },
		},
		"each frame moves as far, at 40 fps on a 60 Hz display": {
			fps:     40,
			timeOf:  func(frame int) float64 { return math.Ceil(1.5*float64(frame)) / 60 },
			shownAt: func(frame int, _ float64) float64 { return float64(frame) / 60 },
		},
	} {
		if evidence := game.beatEvidence(); evidence != "" {
			t.Errorf("%s: %s", name, evidence)
		}
	}
}

// withPictures lengthens every tenth frame by a picture.
func (g drawnGame) withPictures(pictureMS float64) drawnGame {
	const framesPerPicture = 10
	g.timeOf = func(frame int) float64 {
		pictures := frame / framesPerPicture
		return float64(frame)/g.fps + float64(pictures)*pictureMS/1000
	}
	g.pictureMS = func(frame int) float64 {
		if frame%framesPerPicture == 0 {
			return pictureMS
		}
		return 0
	}
	return g
}

func TestOurOwnPicturesAreNoFaultOfTheGame(t *testing.T) {
	for _, c := range []struct{ fps, pictureMS float64 }{{6, 80}, {30, 5}, {30, 20}, {30, 60}, {60, 7}, {60, 30}} {
		game := drawnGame{fps: c.fps, shownAt: func(frame int, _ float64) float64 { return float64(frame) / c.fps }}
		for _, f := range game.withPictures(c.pictureMS).findings() {
			t.Errorf("pictures of %v ms at %v fps give %s: %s", c.pictureMS, c.fps, f.ID, f.Evidence)
		}
	}
}

func TestOurOwnPicturesHideNoBeat(t *testing.T) {
	game := drawnGame{fps: 60, shownAt: func(_ int, seconds float64) float64 { return math.Floor(seconds*50+0.01) / 50 }}
	for _, pictureMS := range []float64{5, 20} {
		if game.withPictures(pictureMS).beatEvidence() == "" {
			t.Errorf("pictures of %v ms hide the beat", pictureMS)
		}
	}
}

func TestSlowUnevenFramesThatEachMoveAsFarAreNoBeat(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, fps := range []float64{4, 6, 8, 12, 20, 30} {
		for range 20 {
			var now float64
			game := drawnGame{
				fps: fps,
				timeOf: func(int) float64 {
					now += (0.8 + 0.4*random.Float64()) / fps
					return now
				},
				shownAt: func(frame int, _ float64) float64 { return float64(frame) / fps },
			}
			if evidence := game.beatEvidence(); evidence != "" {
				t.Errorf("at %v fps: %s", fps, evidence)
			}
		}
	}
}

func TestTheFramesAroundStallsAreNoBeat(t *testing.T) {
	for _, c := range []struct{ fps, stallS, everyS float64 }{{12, 0.2, 0.5}, {20, 0.06, 0.5}, {20, 0.06, 1}, {30, 0.06, 0.5}} {
		now, next := 0.0, c.everyS
		game := drawnGame{fps: c.fps, shownAt: func(frame int, _ float64) float64 { return float64(frame) / c.fps }}
		game.timeOf = func(int) float64 {
			now += 1 / c.fps
			if now > next {
				now += c.stallS
				next += c.everyS
			}
			return now
		}
		if evidence := game.beatEvidence(); evidence != "" {
			t.Errorf("%+v has a beat: %s", c, evidence)
		}
	}
}
