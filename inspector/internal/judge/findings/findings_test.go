package findings

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
)

var displays = []float64{30, 50, 59.94, 60, 75, 90, 100, 120, 144, 165, 240}

// problem makes settings that have one problem, or "" if these rates cannot.
type problem func(display, rate float64) string

var problems = map[string]problem{
	"": func(_, rate float64) string {
		return fmt.Sprintf("step=%vhz jitter=0.5ms fps=%v update_cost=0.2ms", rate, []float64{0, 30, 60}[int(rate)%3])
	},
	"beat": func(display, rate float64) string {
		if ratio := rate / display; math.Abs(ratio-math.Round(ratio)) < 0.02 || math.Abs(1/ratio-math.Round(1/ratio)) < 0.02 {
			return ""
		}
		return fmt.Sprintf("step=%vhz loop=fixed blend=none", rate)
	},
	"flutter": func(display, rate float64) string {
		return fmt.Sprintf("step=%vhz loop=fixed blend=none jitter=0.4ms", display*[]float64{0.5, 1}[int(rate)%2])
	},
	"cap-aliasing": func(display, rate float64) string {
		if got := display / math.Ceil(display/rate); rate >= display || got > 0.95*rate {
			return ""
		}
		return fmt.Sprintf("loop=throttled fps=%v", rate)
	},
	"spiral": func(_, rate float64) string {
		return fmt.Sprintf("step=%vhz update_cost=%.3fms", rate, 1300/rate)
	},
	"lost-time": func(display, rate float64) string {
		return fmt.Sprintf("step=%vhz max_updates=2", math.Ceil(2.2*display+rate))
	},
	"hitch": func(_, rate float64) string { return fmt.Sprintf("step=%vhz hitch=%vms hitch_every=3s", rate, 10*rate) },
	"frame-dependent": func(display, rate float64) string {
		if math.Abs(rate/display-1) < 0.05 {
			return ""
		}
		return fmt.Sprintf("step=%vhz loop=per-frame", rate)
	},
	"tunnelling": func(_, rate float64) string {
		return fmt.Sprintf("step=%vhz scene=bullet params.speed=%v", rate, 90*rate)
	},
	"lost-input": func(display, rate float64) string {
		if math.Abs(rate/display-1) < 0.1 {
			return ""
		}
		return fmt.Sprintf("step=%vhz scene=input", rate)
	},
	"drift": func(_, rate float64) string { return fmt.Sprintf("step=%vhz scene=drift params.start=4e6", rate) },
	"unstable": func(_, rate float64) string {
		return fmt.Sprintf("step=%vhz scene=spring params.stiffness=%v", rate, 5*rate*rate)
	},
}

func TestOverManyRatesEachProblemIsNamedAloneAndCured(t *testing.T) {
	for id, settings := range problems {
		random := rand.New(rand.NewPCG(1, uint64(len(id))))
		for range 30 {
			display := displays[random.IntN(len(displays))]
			text := settings(display, float64(20+random.IntN(180)))
			if text == "" {
				continue
			}
			setup := lanes.Setup{Games: lanes.Scenes()}.With(loopcore.Patch{"refresh": fmt.Sprint(display)})
			for _, pair := range strings.Fields(text) {
				key, value, _ := strings.Cut(pair, "=")
				setup = setup.With(loopcore.Patch{key: value})
			}
			m := Model{Setup: setup, Length: 10 * time.Second}
			outcome, err := m.Run(t.Context(), nil)
			found := outcome.Findings
			if err != nil || len(found) != min(len(id), 1) || id != "" && found[0].ID != id {
				t.Errorf("%v: want %q, got %v, %v", setup.Shared(), id, summaries(found), err)
				continue
			}
			if id == "" || id == "hitch" {
				continue
			}
			specs, _ := setup.Specs()
			Prove(t.Context(), found, Subject{Scene: true, Setup: &setup, Spec: specs[0]})
			if after, _ := m.Run(t.Context(), found[0].Patch); len(after.Findings) > 0 && (Has(after.Findings, id) || !strings.Contains(found[0].Advice, "smaller problem: "+after.Findings[0].ID)) {
				t.Errorf("%v: with the fix %v, %v", setup.Shared(), found[0].Patch, summaries(after.Findings))
			}
		}
	}
}

func summaries(found []Finding) (texts []string) {
	for _, f := range found {
		texts = append(texts, f.ID+": "+f.Evidence)
	}
	return texts
}
