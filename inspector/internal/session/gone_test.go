package session

import (
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/loopcore"
)

func TestAFindingThatAChangeCuresIsListedAsGone(t *testing.T) {
	t.Parallel()
	s := start(t, Options{Flags: loopcore.Patch{"clock": "modelled", "refresh": "60", "step": "1/50", "blend": "none"}})
	hasBeat := func() bool { return findings.Has(s.Diagnosis.Findings().Findings, findings.Beat) }
	change := func(patch loopcore.Patch) {
		before := s.Run.Lane().Since
		must(t, s.Settings.Edit(patch))
		s.await(t, "a judgement of the change", func() bool { return s.Diagnosis.Findings().From > before && s.Diagnosis.Findings().Frames > 30 })
	}
	s.await(t, "the beat", hasBeat)
	change(loopcore.Patch{"step": "1/40"})
	if gone := s.Diagnosis.Gone(); !hasBeat() || len(gone) > 0 {
		t.Errorf("a change that cures nothing has removed %v", gone)
	}
	change(loopcore.Patch{"blend": "interpolate"})
	if gone := s.Diagnosis.Gone(); len(gone) != 1 || gone[0].ID != findings.Beat {
		t.Errorf("the cure has removed %v", gone)
	}
}
