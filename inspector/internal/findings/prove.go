package findings

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/plain"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
)

// Subject is what is known of a run besides its frames.
type Subject struct {
	// Scene is set if the game is a built-in one, which can be run again.
	Scene bool
	// Setup and Spec are set for a run of our own.
	Setup *lanes.Setup
	Spec  lanes.Spec
}

// Model is a run that can be made again with other settings.
type Model struct {
	Setup   lanes.Setup // Base holds every setting
	Length  time.Duration
	standIn bool
}

// Outcome is what a model's run showed.
type Outcome struct {
	Findings []Finding
	Stalls   []int64 // the indexes of the frames that came late
	judder   float64
}

// Run runs the model with a patch on top.
func (m Model) Run(ctx context.Context, patch loopcore.Patch, observers ...func(*loopcore.Report)) (Outcome, error) {
	setup := m.Setup.With(patch)
	specs, err := setup.Specs()
	if err != nil {
		return Outcome{}, err
	}
	a := NewAnalyzer(setup, specs[0])
	a.keepStalls = true
	if err := setup.Model(ctx, specs[0], m.Length, append(observers, a.Add)...); err != nil || a.open == nil {
		return Outcome{}, cmp.Or(err, fmt.Errorf("no frame comes in %v", m.Length))
	}
	judder := a.open.judder()
	found := a.Findings()
	return Outcome{found, a.stalls, judder}, nil
}

// NewAnalyzer returns an Analyzer for one of our own lanes.
func NewAnalyzer(setup lanes.Setup, spec lanes.Spec) *Analyzer {
	a := &Analyzer{Settings: &spec.Settings}
	if n := len(setup.Frames); n > 0 {
		a.DisplayHz = float64(n) / setup.Frames[n-1].Seconds()
	}
	return a
}

// models lists ways to run a stretch again, the most faithful first.
func models(s *stretch, subject Subject) []Model {
	setup := lanes.Setup{Games: lanes.Idle(), Base: s.settings.Patch()}
	length := s.elapsed + 100*time.Millisecond
	if subject.Setup != nil {
		setup.Base, setup.Frames = subject.Spec.Patch(), subject.Setup.Frames
		if length = max(length, 10*time.Second); setup.Frames != nil {
			length = loopcore.Forever
		}
	}
	if subject.Scene && s.settings.Scene != "swarm" { // all that matters of the swarm is its cost
		setup.Games = lanes.Scenes()
		setup.Base = recordedParams(s).With(setup.Base)
	} else {
		setup = setup.WithoutParams()
	}
	if s.settings.Clock == loopcore.Modelled && subject.Setup != nil {
		return []Model{{Setup: setup, Length: length}}
	}

	replayed := setup.With(loopcore.Patch{"update_cost": "0", "render_cost": "0", "hitch": "0", "fps": "0"})
	replayed.Frames = make([]time.Duration, len(s.frames))
	var now time.Duration
	for i, f := range s.frames {
		now += time.Duration(float64(f.interval) * 1e6)
		replayed.Frames[i] = now
	}
	return []Model{{setup.With(s.costPatch()), length, true}, {replayed, loopcore.Forever, true}}
}

func (s *stretch) costPatch() loopcore.Patch {
	key, _ := loopcore.LookupKey("update_cost")
	text := func(d time.Duration) string { return key.Format(min(d.Round(time.Microsecond).Seconds(), key.Max)) }
	update, render := s.costs()
	return loopcore.Patch{"update_cost": text(update), "render_cost": text(render)}
}

// Game returns the measured costs and the cap of the last stretch of frames, and
// if asked its scene and parameters. Call it before Findings.
func (a *Analyzer) Game(withScene bool) loopcore.Patch {
	if a.open == nil {
		return loopcore.Patch{"update_cost": "0", "render_cost": "0"}
	}
	patch := a.open.costPatch()
	if limit := (loopcore.Patch{"fps": fmt.Sprint(a.open.last.FPS)}); a.open.last.FPS > 0 && limit.Check(nil) == nil {
		patch = patch.With(limit)
	}
	if withScene {
		patch = patch.With(recordedParams(a.open)).With(loopcore.Patch{"scene": a.open.settings.Scene})
	}
	return patch
}

func recordedParams(s *stretch) loopcore.Patch {
	params, _ := lanes.Scenes().Params(s.settings) // an unknown scene fails when it is run
	patch := loopcore.Patch{}
	for _, p := range params {
		if value, ok := s.params[p.Name]; ok {
			*p.Value = value
			patch[lanes.ParamKey(p.Name)] = p.Text()
		}
	}
	return patch
}

// Prove gives a finding a fix only if a model of the run shows the finding,
// and the same model with the fix does not. It prefers a fix that leaves
// nothing new, and takes none that brings something worse.
func Prove(ctx context.Context, found []Finding, subject Subject) {
	for i := range found {
		f := &found[i]
		cures := rules[rank(f.ID)].cures
		if cures == nil || f.stretch.ownLoop() || !f.stretch.known {
			continue
		}
		for _, m := range models(f.stretch, subject) {
			before, err := m.Run(ctx, nil)
			if err == nil && Has(before.Findings, f.ID) && f.try(ctx, m, before, cures(f.stretch)) {
				break
			}
		}
	}
}

func (f *Finding) try(ctx context.Context, m Model, before Outcome, cures []loopcore.Patch) bool {
	var fallback func()
	for _, cure := range cures {
		// A cure may need a loop that keeps to its step, or blending to hide it.
		for _, patch := range []loopcore.Patch{cure, smoothly.With(cure)} {
			patch = changesOnly(patch, m.Setup.Base)
			if len(patch) == 0 {
				continue
			}
			after, err := m.Run(ctx, patch)
			if err != nil || Has(after.Findings, f.ID) {
				continue
			}
			fresh := slices.DeleteFunc(after.Findings, func(g Finding) bool { return Has(before.Findings, g.ID) })
			take := func() {
				f.Patch, f.Fix, f.StandIn = patch, presets.Values(patch), m.standIn
				f.Advice = advise(f, before.judder, after.judder, fresh)
			}
			if len(fresh) == 0 {
				take()
				return true
			}
			if fallback == nil && rank(fresh[0].ID) > rank(f.ID) {
				fallback = take
			}
		}
	}
	if fallback != nil {
		fallback()
	}
	return fallback != nil
}

func changesOnly(patch, base loopcore.Patch) loopcore.Patch {
	changes := loopcore.Patch{}
	for key, text := range patch {
		if base[key] != text {
			changes[key] = text
		}
	}
	return changes
}

// Describe spells a patch out for a sentence.
func Describe(patch loopcore.Patch) string {
	var parts []string
	for _, key := range patch.Keys() {
		parts = append(parts, strings.TrimPrefix(key, loopcore.ParamPrefix)+" = "+patch[key])
	}
	return strings.Join(parts, ", ")
}

func advise(f *Finding, before, after float64, fresh []Finding) string {
	how := "Modelled again with that"
	if f.StandIn {
		how = "On a stand-in, modelled from this run's times and costs"
	}
	effect := "the finding goes away"
	if after < before/2 && before > 0.005 {
		effect += fmt.Sprintf(", and judder goes from %s ms to %s", plain.Rounded(before, 2), plain.Rounded(after, 2))
	}
	if len(fresh) > 0 {
		effect += ", though a lesser one remains: " + fresh[0].ID
	}
	return fmt.Sprintf("Set %s. %s, %s.", Describe(f.Patch), how, effect)
}
