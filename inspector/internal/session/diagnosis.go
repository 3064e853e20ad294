package session

import (
	"context"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
)

const (
	// diagnosisInterval leaves time to read a finding before its figures change.
	diagnosisInterval = 1500 * time.Millisecond
	// A running game is judged on its last frames, up to either of these. They
	// are copied on the window's goroutine, which must not be held up.
	diagnosisFrames = 1 << 13
	diagnosisSpan   = time.Minute
)

// Diagnosis is the findings of the selected lane. They are kept up to date in
// the background, for as long as somebody asks for them.
type Diagnosis struct {
	run      *Run
	settings *Settings

	wanted  bool // Findings was called since the last poll.
	subject subjectKey
	latest  Judgement
	job     Job[Judgement]

	lastEnd   int64 // The last job had the frames up to this position.
	lastStart time.Time
}

// subjectKey changes whenever the findings so far stop applying.
type subjectKey struct {
	run, lane int
	since     int64 // This is the position of the first frame with the present settings.
}

// Judgement is some findings, whose positions are those of the history.
type Judgement struct {
	Findings []findings.Finding
	Notes    findings.Notes
	Frames   int64 // They rest on so many frames. It is 0 until the first come.
}

// Findings returns the latest judgement, and asks for a newer one.
func (d *Diagnosis) Findings() Judgement {
	d.wanted = true
	return d.latest
}

// FramesJudged changes when there is a new judgement. It asks for none.
func (d *Diagnosis) FramesJudged() int64 { return d.latest.Frames }

func (d *Diagnosis) poll() {
	lane := d.run.Lane()
	if key := (subjectKey{run: d.run.Number(), lane: d.run.Selected(), since: lane.Since}); key != d.subject {
		d.job.Cancel()
		d.subject = key
		d.latest = Judgement{}
		d.lastEnd = 0
		// The first judgement comes in half the usual time.
		d.lastStart = time.Now().Add(-diagnosisInterval / 2)
	}
	if judgement, ok := d.job.Take(); ok {
		d.latest = judgement
	}
	wanted := d.wanted
	d.wanted = false
	_, end := lane.History.Bounds()
	if !wanted || d.job.Running() || end == d.lastEnd || time.Since(d.lastStart) < diagnosisInterval {
		return
	}
	d.lastEnd = end
	d.lastStart = time.Now()
	analyzer, subject, from := d.analyze()
	d.job.Start(func(ctx context.Context) Judgement {
		found := analyzer.Findings()
		findings.Prove(ctx, found, subject)
		for i := range found {
			found[i].From += from
			found[i].To += from
			found[i].Focus += from
			for n := range found[i].Stalls {
				found[i].Stalls[n].Position += from
			}
		}
		return Judgement{Findings: found, Notes: analyzer.Notes(), Frames: end - from}
	})
}

// analyze copies the frames that matter now: all of a file, and of a running
// game those since the last change.
func (d *Diagnosis) analyze() (a *findings.Analyzer, subject findings.Subject, from int64) {
	lane, about := d.run.Lane(), d.run.About()
	a = new(findings.Analyzer)
	subject.Scene = about.Builtin
	switch {
	case about.RunsSetup:
		subject.Setup = new(d.settings.Setup())
		subject.Spec = d.settings.Spec()
		a = findings.NewAnalyzer(*subject.Setup, subject.Spec)
	case !about.Complete && !lane.Status.OwnLoop:
		a.Settings = new(lane.Status.Settings)
	}
	from, end := lane.History.Bounds()
	if !about.Complete {
		from = recentFrames(lane)
	}
	if !about.Complete && from < end {
		a.Start = lane.History.Frame(from).Time - lane.History.Frame(from).Interval
	}
	var r loopcore.Report
	for at := from; at < end; at++ {
		r = lane.History.Report(at)
		if a.Settings != nil {
			r.Events = nil // They would only tell the settings again.
		}
		a.Add(&r)
	}
	return a, subject, from
}

func recentFrames(lane *source.Lane) (from int64) {
	first, end := lane.History.Bounds()
	oldest := max(first, lane.Since, end-diagnosisFrames)
	var span time.Duration
	for from = end; from > oldest && span < diagnosisSpan; from-- {
		span += lane.History.Frame(from - 1).Interval
	}
	return from
}

// Tunable returns a setup for the tuner to search: the selected lane, or a
// stand-in with the costs that were measured in it.
func (d *Diagnosis) Tunable() lanes.Setup {
	about, spec := d.run.About(), d.settings.Spec()
	running := d.settings.Setup()
	setup := lanes.Setup{Games: lanes.Scenes(), Frames: running.Frames}
	if about.RunsSetup {
		setup = setup.With(spec.Patch())
	}
	if !about.Builtin {
		setup = setup.WithoutParams()
		setup.Games = lanes.Idle()
	}
	switch {
	case about.TimesOnly:
		h := &d.run.Lane().History
		setup.Frames = h.Times(h.Bounds())
	case !about.RunsSetup || spec.Settings.Clock == loopcore.Live:
		analyzer, _, _ := d.analyze()
		setup = setup.With(analyzer.Game(about.Builtin && !about.RunsSetup))
	}
	setup.Edits = lanes.Only(setup.Edits, loopcore.InTuning)
	// A cap counts only if somebody chose it, as on the command line.
	_, capGiven := running.Given(d.run.Selected())["fps"]
	if about.RunsSetup && !capGiven && !d.settings.IsPerLane("fps") {
		delete(setup.Edits, "fps")
	}
	return setup
}
