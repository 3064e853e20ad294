package tune

import (
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/spool"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
)

// onLongFile returns a search of a 60 fps file that is just long enough to get a preview.
func onLongFile(game loopcore.Patch, noise time.Duration) *Options {
	random := rand.New(rand.NewPCG(1, 2))
	var times []time.Duration
	for now := time.Duration(0); now <= minLengthForPreview+time.Second; {
		now += time.Second / 60
		times = append(times, now+time.Duration(random.Float64()*float64(noise)))
	}
	o := Defaults(lanes.Setup{Games: lanes.Scenes(), Frames: spool.TimesOf(times)}.With(game))
	o.Rates = []float64{20, 30, 50, 60, 144, 240}
	return o
}

func TestRunsThatAreLeftOutChangeNoAnswer(t *testing.T) {
	for name, c := range map[string]struct {
		game       loopcore.Patch
		noise      time.Duration
		maxLatency time.Duration
		want       loopcore.Blend
	}{
		"interpolation fits":      {game: loopcore.Patch{"update_cost": "3ms"}, noise: ms, maxLatency: 50 * ms, want: loopcore.Interpolate},
		"no blend is quicker":     {game: loopcore.Patch{"update_cost": "4ms"}, maxLatency: 15 * ms, want: loopcore.BlendNone},
		"only extrapolation fits": {game: loopcore.Patch{"update_cost": "9ms"}, maxLatency: 32 * ms, want: loopcore.Extrapolate},
		"nothing fits":            {game: loopcore.Patch{"update_cost": "30ms"}, noise: ms, maxLatency: 50 * ms},
	} {
		var results []Result
		for _, everyBlend := range []bool{false, true} {
			o := onLongFile(c.game, c.noise)
			o.MaxLatency = c.maxLatency
			o.EveryBlend = everyBlend
			results = append(results, search(t, o))
			if o.Progress() != 1 {
				t.Errorf("%s: the search ended at %v", name, o.Progress())
			}
		}
		short, full := results[0], results[1]
		if len(full.EveryBlend) != 3*len(full.Candidates) {
			t.Errorf("%s: every blend makes %d candidates", name, len(full.EveryBlend))
		}
		full.EveryBlend = nil
		if !reflect.DeepEqual(short, full) {
			t.Errorf("%s: got\n%+v, want\n%+v", name, short, full)
		}
		if got := loopcore.Blend(short.Recommended["blend"]); got != c.want {
			t.Errorf("%s: the blend is %q, want %q", name, got, c.want)
		}
	}
}

func TestAPreviewSeesABeatOnlyWhereStepsAndFramesDiffer(t *testing.T) {
	o := onLongFile(nil, 0)
	o.frames = o.Setup.Frames
	o.Loops = []string{"smooth"}
	for rate, want := range map[float64]bool{50: true, 60: false} {
		if got := o.previewShowsBeat(t.Context(), newCandidate(rate, "smooth", loopcore.BlendNone)); got != want {
			t.Errorf("%v Hz beats: %v", rate, got)
		}
	}
}
