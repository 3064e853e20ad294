package findings

import (
	"context"
	"fmt"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
)

const (
	// modelSlack lets a model run a little past its stretch, so that it has the last frame too.
	modelSlack = 100 * time.Millisecond
	// shortestModel is the shortest modelled run. It equals the default length of "loopscope run".
	shortestModel = 10 * time.Second
)

// Subject is what is known about a run, apart from its frames.
type Subject struct {
	// Scene is set if the game is a built-in one, which can be run again.
	Scene bool
	// Setup and Spec are set if loopscope ran the loop itself.
	Setup *lanes.Setup
	Spec  lanes.Spec
}

// Model is a simulation of a run, which can be repeated with other settings.
type Model struct {
	Setup   lanes.Setup // It gives every setting.
	Length  time.Duration
	standIn bool
}

// Outcome is what a model's run showed.
type Outcome struct {
	Findings               []Finding
	Stalls                 []int64 // These are the indexes of the frames that came late.
	judder, fps, lostShare float64
}

// Run runs the model with a patch on top.
func (m Model) Run(ctx context.Context, patch loopcore.Patch, observers ...func(*loopcore.Report)) (Outcome, error) {
	return m.run(ctx, patch, true, observers)
}

// judge is like Run, but skips the evidence and the lists of stalls, whose memory grows with the run.
func (m Model) judge(ctx context.Context, patch loopcore.Patch) (Outcome, error) {
	return m.run(ctx, patch, false, nil)
}

// BeatsWithin runs only the start of the model, and reports whether it already has a beat that later frames cannot
// remove. If so, the whole run has either beat, or a worse finding that hides beat.
func (m Model) BeatsWithin(ctx context.Context, patch loopcore.Patch, length time.Duration) (bool, error) {
	m.Length = min(m.Length, length)
	a, err := m.play(ctx, patch, false, nil)
	if err != nil || a.open == nil {
		return false, err
	}
	return a.open.isSureToBeat(), nil
}

// play returns an Analyzer that has taken all the frames, and has not yet judged them.
func (m Model) play(ctx context.Context, patch loopcore.Patch, keepStalls bool, observers []func(*loopcore.Report)) (*Analyzer, error) {
	setup := m.Setup.With(patch)
	specs, err := setup.Specs()
	if err != nil {
		return nil, err
	}
	a := NewAnalyzer(setup, specs[0])
	a.keepStalls = keepStalls
	a.kindsOnly = !keepStalls
	a.isTrial = true
	return a, setup.Model(ctx, specs[0], m.Length, append(observers, a.Add)...)
}

func (m Model) run(ctx context.Context, patch loopcore.Patch, keepStalls bool, observers []func(*loopcore.Report)) (Outcome, error) {
	a, err := m.play(ctx, patch, keepStalls, observers)
	if err != nil {
		return Outcome{}, err
	}
	if a.open == nil {
		return Outcome{}, fmt.Errorf("no frame comes in %v", m.Length)
	}
	last := a.open
	found := a.Findings()
	lostShare := last.dropped.Seconds() / last.elapsed.Seconds()
	return Outcome{Findings: found, Stalls: a.stalls, judder: last.meanJudder(), fps: last.fps(), lostShare: lostShare}, nil
}

// NewAnalyzer returns an Analyzer for one of our own lanes.
func NewAnalyzer(setup lanes.Setup, spec lanes.Spec) *Analyzer {
	a := &Analyzer{Settings: &spec.Settings}
	if n := setup.Frames.Len(); n > 0 {
		a.DisplayHz = float64(n) / setup.Frames.Last().Seconds()
	}
	return a
}

// models returns ways to simulate a stretch again, with the most accurate first.
//
// A modelled run can be repeated exactly. A live run, an attached game or a recording cannot, so it gets two stand-ins.
// One uses the run's settings and measured costs, and the other replays its frame times. A stand-in does not run the
// user's code, so a finding that depends on the game's watches gets no fix. Only about the first million frames of a
// stretch are modelled, unless the frame times come from a file.
func models(s *stretch, subject Subject) []Model {
	setup := lanes.Setup{Games: lanes.Idle()}
	settings := s.settings.Patch()
	frames := s.standInLength()
	length := s.elapsed + modelSlack
	if frames < s.frames { // The first frames are enough to try a fix on.
		length = time.Duration(float64(length) * float64(frames) / float64(s.frames))
	}
	if subject.Setup != nil {
		settings = subject.Spec.Patch()
		setup.Frames = subject.Setup.Frames
		length = max(length, shortestModel)
		if setup.Frames != nil {
			length = loopcore.Forever
		}
	}
	if subject.Scene && !lanes.OnlyCostMatters(s.settings) {
		setup.Games = lanes.Scenes()
		setup = setup.With(recordedParams(s).With(settings))
	} else {
		setup = setup.With(settings).WithoutParams()
	}
	if s.settings.Clock == loopcore.Modelled && subject.Setup != nil {
		return []Model{{Setup: setup, Length: length}}
	}

	replayed := setup.With(loopcore.Patch{"update_cost": "0", "render_cost": "0", "hitch": "0", "fps": "0"})
	replayed.Frames = s.standInTimes()
	costed := setup.With(s.costPatch())
	if s.earlier.Err() != nil {
		return nil // The saved frames could not be read back, so a model of them would prove nothing.
	}
	return []Model{
		{Setup: costed, Length: length, standIn: true},
		{Setup: replayed, Length: loopcore.Forever, standIn: true},
	}
}

// CostText formats a measured cost as a value for update_cost or render_cost, clamped to their range.
func CostText(cost time.Duration) string {
	key, _ := loopcore.LookupKey("update_cost")
	return key.Format(min(cost.Round(time.Microsecond).Seconds(), key.Max))
}

// CapPatch returns a patch that sets a frame cap. It returns nil if fps is 0, or outside the setting's range.
func CapPatch(fps float64) loopcore.Patch {
	limit := loopcore.Patch{"fps": fmt.Sprint(fps)}
	if fps > 0 && limit.Check(nil) == nil {
		return limit
	}
	return nil
}

func (s *stretch) costPatch() loopcore.Patch {
	return loopcore.Patch{"update_cost": CostText(s.updateCost()), "render_cost": CostText(s.renderCost())}
}

// Game returns the measured costs and the frame cap of the last stretch, as settings. With withScene, it adds the scene
// and its parameters. Call it before Findings.
func (a *Analyzer) Game(withScene bool) loopcore.Patch {
	if a.open == nil {
		return loopcore.Patch{"update_cost": "0", "render_cost": "0"}
	}
	patch := a.open.costPatch().With(CapPatch(a.open.last.FPS))
	if withScene {
		patch = patch.With(recordedParams(a.open)).With(loopcore.Patch{"scene": a.open.settings.Scene})
	}
	return patch
}

func recordedParams(s *stretch) loopcore.Patch {
	params, _ := lanes.Scenes().Params(s.settings) // An unknown scene fails when it is run.
	patch := loopcore.Patch{}
	for _, p := range params {
		if value, ok := s.params[p.Name]; ok {
			*p.Value = value
			patch[lanes.ParamKey(p.Name)] = p.Text()
		}
	}
	return patch
}
