package session

import (
	"context"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/findings"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/source"
	"github.com/loopscope/loopscope/loopcore"
)

const (
	diagnosisInterval = 1500 * time.Millisecond
	// A running game is judged on its last frames, up to either of these.
	diagnosisFrames = 1 << 13
	diagnosisSpan   = time.Minute
)

// Diagnosis is the findings of the selected lane, kept up to date in the
// background while WantFindings is set.
type Diagnosis struct {
	WantFindings bool
	Findings     []findings.Finding // From and To are positions in the history
	Judged       int64              // frames that they rest on; 0 until the first come

	diagnosis Job[judgement]
	subject   subjectKey
	judgedEnd int64
	judgedAt  time.Time
}

// subjectKey changes whenever the findings so far stop applying.
type subjectKey struct {
	run, lane int
	since     int64 // the position of the first frame with the present settings
}

type judgement struct {
	findings []findings.Finding
	frames   int64
}

func (s *Session) diagnose() {
	lane := s.Lane()
	_, end := lane.History.Bounds()
	if key := (subjectKey{s.Runs, s.Selected, lane.Since}); key != s.subject {
		s.diagnosis.Cancel()
		s.subject, s.Findings, s.Judged, s.judgedEnd, s.judgedAt = key, nil, 0, 0, time.Now().Add(-diagnosisInterval/2)
	}
	if j, ok := s.diagnosis.Take(); ok {
		s.Findings, s.Judged = j.findings, j.frames
	}
	if !s.WantFindings || s.diagnosis.Running() || end == s.judgedEnd || time.Since(s.judgedAt) < diagnosisInterval {
		return
	}
	s.judgedEnd, s.judgedAt = end, time.Now()
	analyzer, subject, from := s.analyze()
	s.diagnosis.Start(func(ctx context.Context) judgement {
		found := analyzer.Findings()
		findings.Prove(ctx, found, subject)
		for i := range found {
			found[i].From, found[i].To = found[i].From+from, found[i].To+from
		}
		return judgement{found, end - from}
	})
}

// analyze copies the frames that matter now: all of a file, and of a running
// game those since the last change.
func (s *Session) analyze() (a *findings.Analyzer, subject findings.Subject, from int64) {
	lane := s.Lane()
	first, end := lane.History.Bounds()
	a, from = new(findings.Analyzer), first
	if stored := s.Stored(); stored != nil {
		subject.Scene = stored.File.Recording != nil && stored.File.Recording.Title == ""
	} else {
		from = recentFrames(lane)
		if !lane.Status.OwnLoop {
			a.Settings = new(lane.Status.Settings)
		}
	}
	if _, local := s.Source.(*source.Local); local {
		a = findings.NewAnalyzer(s.setup, s.Spec())
		subject = findings.Subject{Scene: s.Options.Title == "", Setup: new(s.setup), Spec: s.Spec()}
	}
	var r loopcore.Report
	for at := from; at < end; at++ {
		if r = lane.History.Report(at); a.Settings != nil {
			r.Events = nil
		}
		a.Add(&r)
	}
	return a, subject, from
}

func recentFrames(lane *source.Lane) (from int64) {
	first, end := lane.History.Bounds()
	var span time.Duration
	for from = end; from > max(first, lane.Since, end-diagnosisFrames) && span < diagnosisSpan; from-- {
		span += lane.History.Frame(from - 1).Interval
	}
	return from
}

// Tunable returns a setup for the tuner to search: the selected lane, or a
// stand-in with the costs that were measured in it.
func (s *Session) Tunable() lanes.Setup {
	spec := s.Spec()
	setup := lanes.Setup{Games: lanes.Scenes(), Base: spec.Patch(), Frames: s.setup.Frames}
	analyzer, subject, _ := s.analyze()
	if subject.Setup == nil {
		setup.Base = nil
	}
	if !subject.Scene {
		setup = setup.WithoutParams()
		setup.Games = lanes.Idle()
	}
	if h := &s.Lane().History; s.Stored() != nil && s.Stored().File.Capture != nil {
		setup.Frames = h.Times(h.Bounds())
	} else if subject.Setup == nil || spec.Settings.Clock == loopcore.Live {
		setup = setup.With(analyzer.Game(subject.Scene && subject.Setup == nil))
	}
	// A cap counts only if somebody chose it, as on the command line.
	if subject.Setup != nil && s.setup.Own.With(s.setup.Base)["fps"] == "" && !s.IsPerLane("fps") {
		delete(setup.Base, "fps")
	}
	// The search decides these.
	for _, key := range []string{"clock", "refresh", "step", "loop", "blend"} {
		delete(setup.Base, key)
	}
	return setup
}

// ApplyFix applies a fix, or runs it in a new lane beside the present settings.
func (s *Session) ApplyFix(f findings.Finding, beside bool) {
	if beside {
		s.Report(s.AddLane(f.Patch))
	} else if !s.Report(s.Edit(f.Patch)) {
		s.Notice = Notice{Text: "Set " + findings.Describe(f.Patch)}
	}
}

// Try runs some settings: on the present game if it takes settings, and for a
// file on the setup that the tuner searched.
func (s *Session) Try(patch loopcore.Patch, searched lanes.Setup) error {
	if s.Stored() == nil {
		return s.Edit(patch)
	}
	setup := s.setup
	setup.Base, setup.Lanes, setup.Frames = searched.Base.With(patch), nil, searched.Frames
	return s.restart(setup, false)
}
