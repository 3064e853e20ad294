package findings

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
)

// A fix is rejected if it makes the run much worse in any of these ways:
//   - It keeps under keptFPSShare of the frame rate.
//   - It drops moreLostShare more of the real time.
//   - It more than doubles the judder, and adds over visibleJudderMS to it.
//   - It makes tunnelling, lost-input or drift over heavierRatio times as bad.
const (
	keptFPSShare  = 0.75
	moreLostShare = 0.02
	heavierRatio  = 1.5
)

func (o Outcome) isMuchWorseThan(before Outcome) bool {
	for _, was := range before.Findings {
		isCounted := was.kind == kindTunnelling || was.kind == kindLostInput || was.kind == kindDrift
		if isCounted && slices.ContainsFunc(o.Findings, func(f Finding) bool { return f.kind == was.kind && f.weight > heavierRatio*was.weight }) {
			return true
		}
	}
	return o.fps < keptFPSShare*before.fps || o.lostShare > before.lostShare+moreLostShare ||
		o.judder > max(2*before.judder, before.judder+visibleJudderMS)
}

// leastPrintedJudderMS is the smallest judder that does not print as 0 with two decimals.
const leastPrintedJudderMS = 0.005

// Prove looks for a tested fix for each finding. First it models the run unchanged, and that model must show the
// finding. Then it models the run with each likely fix.
//
// It takes the first fix that removes the finding and brings no new finding. Failing that, it takes a fix that brings
// only a less serious finding, and the advice says so. It never takes a fix that makes the run much worse; see
// keptFPSShare. If there is no fix, or the game has its own loop, the advice says what to change in the code.
//
// Prove then frees the findings' frames, so a second call does nothing more.
func Prove(ctx context.Context, found []Finding, subject Subject) {
	for i := range found {
		found[i].prove(ctx, subject)
		if !subject.Scene {
			found[i].offerLoop()
		}
		found[i].dropFrames()
	}
}

func (f *Finding) prove(ctx context.Context, subject Subject) {
	cures := rules[f.kind].cures
	if cures == nil || f.stretch == nil || f.stretch.ownLoop() || !f.stretch.settingsKnown {
		return
	}
	for _, m := range models(f.stretch, subject) {
		before, err := m.judge(ctx, nil)
		if err == nil && Has(before.Findings, f.ID) && f.try(ctx, m, before, cures(f.stretch)) {
			f.markAssumedFix(subject)
			return
		}
	}
}

// dropFrames lets the stretch be garbage collected. The describe and split closures may refer to it too.
func (f *Finding) dropFrames() {
	f.stretch = nil
	f.describe = nil
	f.split = nil
}

// trial is a run of a model in which a patch removed the finding.
type trial struct {
	patch                     loopcore.Patch
	standIn                   bool
	judderBefore, judderAfter float64
	brought                   []Finding // The patch caused these new findings. The worst is first.
}

// try tests each cure on the model, and reports whether one of them became the finding's fix.
func (f *Finding) try(ctx context.Context, m Model, before Outcome, cures []loopcore.Patch) bool {
	var fallback *trial
	for _, cure := range cures {
		// A cure may work only together with the smooth loop and interpolation. It may also make another finding worse,
		// unless it comes with the parameter that cures that finding. So try those combinations too.
		patches := []loopcore.Patch{cure, smoothAndInterpolated.With(cure)}
		if params := f.paramsForOthers(before.Findings); len(params) > 0 {
			patches = append(patches, params.With(cure))
		}
		for _, patch := range patches {
			patch = lanes.Changes(m.Setup.Shared(), patch)
			if len(patch) == 0 {
				continue
			}
			after, err := m.judge(ctx, patch)
			if err != nil || Has(after.Findings, f.ID) || after.isMuchWorseThan(before) {
				continue
			}
			brought := slices.DeleteFunc(after.Findings, func(g Finding) bool { return Has(before.Findings, g.ID) })
			t := trial{patch: patch, standIn: m.standIn, judderBefore: before.judder, judderAfter: after.judder, brought: brought}
			if len(brought) == 0 {
				f.adopt(t)
				return true
			}
			onlyLesser := brought[0].kind > f.kind
			if fallback == nil && onlyLesser {
				fallback = &t
			}
		}
	}
	if fallback != nil {
		f.adopt(*fallback)
	}
	return fallback != nil
}

func (f *Finding) paramsForOthers(found []Finding) loopcore.Patch {
	params := loopcore.Patch{}
	for _, other := range found {
		cures := rules[other.kind].cures
		if other.kind == f.kind || cures == nil {
			continue
		}
		for _, cure := range cures(other.stretch) {
			if keys := cure.Keys(); len(keys) == 1 && lanes.IsParam(keys[0]) {
				params = params.With(cure)
			}
		}
	}
	return params
}

// Describe formats a patch for use in a sentence, such as "blend = interpolate, loop = smooth".
func Describe(patch loopcore.Patch) string {
	var parts []string
	for _, key := range patch.Keys() {
		parts = append(parts, strings.TrimPrefix(key, loopcore.ParamPrefix)+" = "+patch[key])
	}
	return strings.Join(parts, ", ")
}

// adopt makes a trial's patch the finding's fix, and rewrites the advice to say how the fix was tested.
func (f *Finding) adopt(t trial) {
	f.Patch = t.patch
	f.Fix = presets.Values(t.patch)
	f.StandIn = t.standIn

	how := "In a simulation of this run with that change"
	if f.StandIn {
		how = "In a simulation built from this run's measured times and costs"
	}
	effect := "the problem goes away"
	if t.judderAfter < t.judderBefore/2 && t.judderBefore > leastPrintedJudderMS {
		effect += fmt.Sprintf(", and judder falls from %s ms to %s ms", readable.Rounded(t.judderBefore, 2), readable.Rounded(t.judderAfter, 2))
	}
	if len(t.brought) > 0 {
		effect += ". The change causes a smaller problem: " + t.brought[0].ID
	}
	f.Advice = fmt.Sprintf("Set %s. %s, %s.", Describe(f.Patch), how, effect)
}
