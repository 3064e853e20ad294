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

// A fix makes a run much worse if it keeps under keptFPSShare of its frames, loses
// moreLostShare more of its time, or more than doubles its judder by a visible amount.
// So does one that makes a fault in the game's results heavierRatio times as bad.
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

// leastPrintedJudderMS is the least that does not print as 0 with two decimals.
const leastPrintedJudderMS = 0.005

// Prove gives a finding a fix only if a model of the run shows the finding,
// and the same model with the fix does not. It prefers a fix that leaves
// nothing new, and takes none that brings a worse finding or makes a figure much worse.
//
// The findings then let go of their frames, so a second call proves nothing more.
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
			f.doubtBlending(subject)
			return
		}
	}
}

// dropFrames frees the stretch, which the two functions may hold too.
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
	brought                   []Finding // These are new with the patch, the worst first.
}

// try reports whether one of the cures became the finding's fix.
func (f *Finding) try(ctx context.Context, m Model, before Outcome, cures []loopcore.Patch) bool {
	var fallback *trial
	for _, cure := range cures {
		// A cure may need a loop that keeps to its step, or blending to hide it.
		// It may also need the parameter that cures another finding, which it would make worse.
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

// Describe spells a patch out for a sentence.
func Describe(patch loopcore.Patch) string {
	var parts []string
	for _, key := range patch.Keys() {
		parts = append(parts, strings.TrimPrefix(key, loopcore.ParamPrefix)+" = "+patch[key])
	}
	return strings.Join(parts, ", ")
}

// adopt makes a trial's patch the fix, and says what it did.
func (f *Finding) adopt(t trial) {
	f.Patch = t.patch
	f.Fix = presets.Values(t.patch)
	f.StandIn = t.standIn

	how := "Modelled again with that"
	if f.StandIn {
		how = "On a stand-in, modelled from this run's times and costs"
	}
	effect := "the finding goes away"
	if t.judderAfter < t.judderBefore/2 && t.judderBefore > leastPrintedJudderMS {
		effect += fmt.Sprintf(", and the model's judder goes from %s ms to %s", readable.Rounded(t.judderBefore, 2), readable.Rounded(t.judderAfter, 2))
	}
	if len(t.brought) > 0 {
		effect += ", though a lesser one remains: " + t.brought[0].ID
	}
	f.Advice = fmt.Sprintf("Set %s. %s, %s.", Describe(f.Patch), how, effect)
}
