package session

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/loopcore"
)

const (
	// diagnosisInterval leaves time to read a finding before its figures change.
	diagnosisInterval = 1500 * time.Millisecond
	// A long run takes long to judge. Resting this many times as long keeps that to about 5% of a core.
	restsPerJudgement = 20
)

// HistogramBins is about as many as a panel has room to label.
const HistogramBins = 40

// Diagnosis is the findings of the selected lane. They are kept up to date in
// the background, for as long as somebody asks for them. A running game is judged on
// all its frames since the last change, so a recording of it gets the same findings.
type Diagnosis struct {
	run      *Run
	settings *Settings

	wanted  bool // Findings was called since the last poll.
	isHeld  bool // No new judgement is made meanwhile.
	subject subjectKey
	latest  Judgement
	job     Job[judged]
	stalls  []Stall
	// before has the findings from before the last change of settings, or the last restart.
	before []findings.Finding
	// The stalls before this position are final, as a change of settings came after them.
	settledEnd int64

	lastEnd   int64 // The last job had the frames up to this position.
	lastStart time.Time
	rest      time.Duration // The next job starts so long after the last one did.
}

// judged is what a job found.
type judged struct {
	Judgement
	// earlier is the frames before the last change that had not been judged to their end.
	earlier Judgement
	took    time.Duration
}

// subjectKey changes whenever the findings so far stop applying.
type subjectKey struct {
	run, lane int
	since     int64 // This is the position of the first frame with the present settings.
	selection Span
}

// Judgement is what is said of some frames. Its positions are those of the history.
// Its Frames are 0 until the first judgement comes.
type Judgement struct {
	summary.Summary
	Span
	Histogram stats.Histogram
}

// Stall is a late frame that was found, with the function or the zone that took the time if that is known.
type Stall struct {
	findings.Stall
	Where string
}

// Findings returns the latest judgement, and asks for a newer one.
func (d *Diagnosis) Findings() Judgement {
	d.wanted = true
	return d.latest
}

// Gone lists the findings from before the last change or restart that have not been found again since.
func (d *Diagnosis) Gone() []findings.Finding {
	if d.latest.Frames == 0 || !d.subject.selection.IsEmpty() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(d.before), func(old findings.Finding) bool {
		return slices.ContainsFunc(d.latest.Findings, func(f findings.Finding) bool { return f.ID == old.ID && f.Where == old.Where })
	})
}

// FramesJudged changes when there is a new judgement. It asks for none.
func (d *Diagnosis) FramesJudged() int64 { return d.latest.Frames }

// Stalls lists, in order, the stalls of the latest judgement and those of the lane's other frames.
func (d *Diagnosis) Stalls() []Stall { return d.stalls }

// Selection returns the frames that the user has chosen to be judged, if any.
func (d *Diagnosis) Selection() Span { return d.subject.selection }

// Select has only these frames judged, until another lane or source is on view.
// An empty span goes back to the usual frames.
func (d *Diagnosis) Select(frames Span) { d.follow(frames) }

// follow drops what is out of date.
func (d *Diagnosis) follow(selection Span) {
	lane := d.run.Lane()
	key := subjectKey{run: d.run.Number(), lane: d.run.Selected(), since: lane.Since}
	first, end := lane.History.Bounds()
	if selection.From >= first && selection.To <= end && !selection.IsEmpty() {
		key.selection = selection
	}
	if key == d.subject {
		return
	}
	if key.run != d.subject.run || key.lane != d.subject.lane {
		d.stalls = nil
		d.before = nil
		d.settledEnd = 0
	} else if key.since != d.subject.since {
		d.settledEnd = min(d.settledEnd, key.since)
		// A dragged slider makes many changes with no judgement between them.
		if d.latest.Frames > 0 && d.subject.selection.IsEmpty() {
			d.before = d.latest.Findings
		}
		// A rewind may have replaced these frames.
		d.stalls = slices.DeleteFunc(d.stalls, func(s Stall) bool { return s.Position >= key.since })
	}
	if !d.subject.selection.IsEmpty() {
		d.settledEnd = 0 // A selection is judged out of its context, so the stalls in it must be found again.
	}
	if lane.SinceCheck {
		d.settledEnd = key.since // The check took CPU time from the frames before it.
	}
	d.job.Cancel()
	d.subject = key
	d.rest = diagnosisInterval
	d.latest = Judgement{}
	d.lastEnd = 0
	d.lastStart = time.Time{}
	// A running game is first judged after half the usual time.
	if key.selection.IsEmpty() && !d.run.About().Complete {
		d.lastStart = time.Now().Add(-diagnosisInterval / 2)
	}
}

func (d *Diagnosis) poll() {
	if d.run.Number() == d.subject.run && d.run.Selected() == d.subject.lane {
		d.follow(d.subject.selection)
	} else {
		d.follow(Span{})
	}
	if result, ok := d.job.Take(); ok {
		d.latest = result.Judgement
		d.rest = max(diagnosisInterval, restsPerJudgement*result.took)
		d.settledEnd = max(d.settledEnd, result.earlier.To)
		d.replaceStalls(result.earlier)
		d.replaceStalls(result.Judgement)
	}
	wanted := d.wanted
	d.wanted = false
	if !wanted || d.isHeld || d.job.Running() || time.Since(d.lastStart) < d.rest {
		return
	}
	frames := d.frames()
	if frames.To == d.lastEnd || frames.IsEmpty() {
		return
	}
	d.lastEnd = frames.To
	d.lastStart = time.Now()
	d.start(frames)
}

func (d *Diagnosis) start(frames Span) {
	history := d.run.Lane().History.Clone()
	judge := d.judgeOf(history, frames)
	first, _ := history.Bounds()
	earlier := Span{From: max(d.settledEnd, first), To: d.subject.since}
	judgeEarlier := func(context.Context) Judgement { return Judgement{} }
	if !earlier.IsEmpty() && !d.run.About().Complete {
		judgeEarlier = d.stallFinderOf(history, earlier)
	}
	d.job.Start(func(ctx context.Context) judged {
		began := time.Now()
		result := judged{Judgement: judge(ctx), earlier: judgeEarlier(ctx)}
		result.took = time.Since(began)
		return result
	})
}

// judgeOf returns a function that judges some frames, on any goroutine.
func (d *Diagnosis) judgeOf(history *loopcore.History, frames Span) func(context.Context) Judgement {
	tally, subject := d.newTally(frames)
	read := d.feeder(history, frames, &tally.Analyzer, tally.Add)
	isFile := d.run.About().Complete
	return func(ctx context.Context) Judgement {
		read(ctx)
		j := Judgement{Summary: tally.Summary(ctx, subject), Span: frames, Histogram: tally.Collector.Histogram(HistogramBins)}
		if isFile {
			j.Overview = j.Describe()
		}
		j.movePositions(frames.From)
		return j
	}
}

// stallFinderOf is judgeOf for frames whose findings are not shown. It works out no figure, and tries no fix.
func (d *Diagnosis) stallFinderOf(history *loopcore.History, frames Span) func(context.Context) Judgement {
	tally, _ := d.newTally(frames)
	read := d.feeder(history, frames, &tally.Analyzer, tally.Analyzer.Add)
	return func(ctx context.Context) Judgement {
		read(ctx)
		j := Judgement{Span: frames}
		j.Findings = tally.Analyzer.Findings()
		j.movePositions(frames.From)
		return j
	}
}

func (j *Judgement) movePositions(by int64) {
	for i := range j.Findings {
		f := &j.Findings[i]
		f.From += by
		f.To += by
		f.Focus += by
		f.Stalls = slices.Clone(f.Stalls)
		for n := range f.Stalls {
			f.Stalls[n].Position += by
		}
	}
	for i := range j.Zones {
		j.Zones[i].WorstPosition += by
	}
}

// replaceStalls puts a judgement's stalls in the place of all that were known in its frames.
func (d *Diagnosis) replaceStalls(j Judgement) {
	first, _ := d.run.Lane().History.Bounds()
	d.stalls = slices.DeleteFunc(d.stalls, func(s Stall) bool { return s.Position < first || s.Position >= j.From && s.Position < j.To })
	for _, f := range j.Findings {
		for _, s := range f.Stalls {
			d.stalls = append(d.stalls, Stall{Stall: s, Where: f.Where})
		}
	}
	slices.SortStableFunc(d.stalls, func(a, b Stall) int { return cmp.Compare(a.Position, b.Position) })
}

// frames returns those that matter now: the selection, or all of a file, and of
// a running game those since the last change.
func (d *Diagnosis) frames() Span {
	if !d.subject.selection.IsEmpty() {
		return d.subject.selection
	}
	first, end := d.run.Lane().History.Bounds()
	if !d.run.About().Complete {
		first = max(first, d.run.Lane().Since)
	}
	return Span{From: first, To: end}
}

// newTally returns an empty tally that knows what the frames were run with.
func (d *Diagnosis) newTally(frames Span) (*summary.Tally, findings.Subject) {
	lane, about := d.run.Lane(), d.run.About()
	tally := new(summary.Tally)
	subject := findings.Subject{Scene: about.Builtin}
	switch {
	case about.Complete || frames.From < lane.Since:
		// The frames themselves tell their settings, which are not the present ones.
	case about.RunsSetup:
		subject.Setup = new(d.settings.Setup())
		subject.Spec = d.settings.Spec()
		tally.Analyzer = *findings.NewAnalyzer(*subject.Setup, subject.Spec)
	case !lane.Status.OwnLoop:
		tally.Analyzer.Settings = new(lane.Status.Settings)
	}
	if first, _ := lane.History.Bounds(); !frames.IsEmpty() && (frames.From > first || !about.Complete) {
		f := lane.History.Frame(frames.From)
		tally.Analyzer.Start = f.Time - f.Interval
	}
	return tally, subject
}

// feeder returns a function that hands the frames to add, which passes them to the analyzer.
func (d *Diagnosis) feeder(history *loopcore.History, frames Span, analyzer *findings.Analyzer, add func(*loopcore.Report)) func(context.Context) {
	settingsAreKnown := analyzer.Settings != nil
	return func(ctx context.Context) {
		frames.each(ctx, history, !settingsAreKnown, func(r *loopcore.Report) {
			if settingsAreKnown {
				r.Events = nil // They would only tell the settings again.
			}
			add(r)
		})
	}
}
