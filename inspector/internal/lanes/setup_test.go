package lanes

import (
	"fmt"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/scenes"
	"github.com/loopscope/loopscope/loopcore/timestep"
	"github.com/loopscope/loopscope/presets"
)

func TestDefaultsThatDependOnOtherSettings(t *testing.T) {
	for want, setup := range map[string]Setup{
		"live 60":     {Window: true},
		"modelled 60": {},
		"modelled 0":  Setup{Window: true}.With(loopcore.Patch{"refresh": "144"}),
		"live 0":      Setup{}.With(loopcore.Patch{"refresh": "144", "clock": "live"}),
		"modelled 25": Setup{Window: true}.With(loopcore.Patch{"fps": "25", "clock": "live"}).AddLane(0, nil),
	} {
		specs, err := setup.Specs()
		if got := fmt.Sprint(specs[0].Settings.Clock, " ", specs[0].Settings.FPS); err != nil || got != want {
			t.Errorf("%+v: %s, %v; want %s", setup, got, err, want)
		}
	}
}

func TestAReloadWinsOverFlagsAndEditsOnlyWhereTheFileChanged(t *testing.T) {
	file := func(settings loopcore.Patch) Setup { return Setup{}.From(presets.Preset{Settings: settings}, 0) }
	last := file(loopcore.Patch{"fps": "10", "slow": "2", "params.speed": "5"})
	setup := last
	setup.Flags = loopcore.Patch{"fps": "20"}
	setup = setup.With(loopcore.Patch{"slow": "3"})
	for _, c := range []struct {
		file loopcore.Patch
		want string
	}{
		{loopcore.Patch{"fps": "11", "slow": "2", "params.speed": "5"}, "map[fps:11 params.speed:5 slow:3] [fps]"},
		{loopcore.Patch{"slow": "2", "params.speed": "5"}, "map[fps:20 params.speed:5 slow:3] [fps]"},
		{loopcore.Patch{"scene": "jump", "params.gravity": "7"}, "map[fps:20 params.gravity:7 scene:jump] [params.gravity scene slow]"},
	} {
		next := file(c.file)
		var changed []string
		setup, changed = setup.Reloaded(last.Layers, next.Layers)
		if got := fmt.Sprint(setup.Shared(), changed); got != c.want {
			t.Errorf("%v: %s", c.file, got)
		}
		last = next
	}
}

// extremes lists each setting and parameter at both ends of its range.
func extremes(params []loopcore.Param) (patches []loopcore.Patch) {
	for _, key := range loopcore.Keys() {
		if key.Max == 0 {
			continue
		}
		for _, v := range []float64{key.Min, key.Max} {
			patches = append(patches, loopcore.Patch{"hitch": "1ms", "hitch_every": "30ms"}.With(loopcore.Patch{key.Name: key.Format(v)}))
		}
	}
	for _, p := range params {
		if len(p.Choices) == 0 && p.Name != "count" { // the largest swarm is seconds of work by design
			patches = append(patches, loopcore.Patch{ParamKey(p.Name): fmt.Sprint(p.Min)}, loopcore.Patch{ParamKey(p.Name): fmt.Sprint(p.Max)})
		}
	}
	return patches
}

func TestEveryExtremeWithEveryLoopAndScene(t *testing.T) {
	for _, scene := range scenes.All() {
		base := loopcore.Patch{"scene": scene.Name}
		settings, _ := loopcore.Defaults().Apply(base)
		params, _ := Scenes().Params(settings)
		if scene.Name == "swarm" {
			base["params.count"] = "4"
		}
		for _, name := range timestep.Names() {
			for _, patch := range extremes(params) {
				setup := Setup{Games: Scenes()}.With(base.With(patch).With(loopcore.Patch{"loop": name}))
				specs, err := setup.Specs()
				if err != nil {
					t.Fatalf("%v: %v", setup.Shared(), err)
				}
				loop, _ := setup.Start(specs[0])
				var before loopcore.Frame
				loop.Observe(func(r *loopcore.Report) {
					if r.Interval < 0 || r.Dropped < 0 || r.Game < before.Game || r.Display <= before.Display || r.Tick != before.Tick+int64(r.Updates) {
						t.Fatalf("%v: %+v after %+v", setup.Shared(), r.Frame, before)
					}
					before = r.Frame
				})
				for range 4 {
					_ = loop.Do(t.Context(), loopcore.Command{Op: loopcore.StepFrame})
					if before.Time > 2*time.Second { // a loop with no limit would now catch up for minutes
						break
					}
				}
				if before.Index == 0 {
					t.Fatalf("%v: no frame", setup.Shared())
				}
			}
		}
	}
}

// BenchmarkModelledHour gives the cost of a frame, statistics included, in calls of time.Now.
// The target is at most 10.
func BenchmarkModelledHour(b *testing.B) {
	for _, jitter := range []string{"0", "1ms"} {
		b.Run("jitter="+jitter, func(b *testing.B) {
			setup := Setup{Games: Scenes()}.With(loopcore.Patch{"refresh": "144", "jitter": jitter})
			specs, _ := setup.Specs()
			var ours, clock time.Duration
			for b.Loop() {
				var c stats.Collector
				began := time.Now()
				_ = setup.Model(b.Context(), specs[0], time.Hour, c.Add)
				frames := c.Figures().Frames
				ours += time.Since(began)
				began = time.Now()
				for range frames {
					time.Now()
				}
				clock += time.Since(began)
			}
			b.ReportMetric(float64(ours)/float64(clock), "time.Now/frame")
		})
	}
}
