package check

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
)

// judgedPlay is what all the stretches of a play show together.
type judgedPlay struct {
	Result
	report lines.Report
	// accepted has the faulty lines that the user accepts. If hasAcceptedFixed is set, Result describes the game with
	// those lines temporarily fixed.
	accepted         lines.AcceptedLines
	hasAcceptedFixed bool
	// stretches is in the order of judging, so the one in which most code runs is first.
	stretches []judgedStretch
	// activity records which code ran in the whole play at 60 Hz. It is nil if the game's lines could not be watched.
	activity *probe.Activity
}

// span is the part of the play that is to be judged.
func (c *playCheck) span() (from, until time.Duration) {
	from = c.stretches[0].from
	for _, s := range c.stretches {
		from = min(from, s.from)
		until = max(until, s.until)
	}
	return from, until
}

// judge judges the stretches in turn. Once it has found a fault, it stops comparing what is drawn, and goes on only to
// find more lines. It stops completely if the whole game is tied to frames, or if its lines cannot be watched.
func (c *playCheck) judge(ctx context.Context) (judgedPlay, error) {
	for _, s := range c.stretches {
		if !s.skipsDrawing {
			// There is one run for each display, plus the control and the stall.
			c.progress.expect(len(c.options.Displays) + 2)
		}
		if c.options.WatchesState {
			c.progress.expect(leastStateRuns)
		}
	}
	whole := judgedPlay{activity: c.survey}
	isCompared := map[probe.PartID]bool{}
	waiting := slices.Clone(c.stretches)
	for catchUps := 0; len(waiting) > 0; {
		next := waiting[0]
		waiting = waiting[1:]
		next.skipsDrawing = next.skipsDrawing || slices.ContainsFunc(whole.stretches, judgedStretch.isFaulty)
		judged, err := c.checkerOf(next).judge(ctx)
		if err != nil {
			return whole, err
		}
		whole.stretches = append(whole.stretches, judged)
		whole.activity = cmp.Or(whole.activity, judged.state.activity)
		maps.Copy(isCompared, judged.state.isCompared)
		if judged.state.report.Loop != nil || judged.isFaulty() && judged.state.activity == nil {
			break
		}
		if len(waiting) == 0 && judged.state.activity != nil && catchUps < mostCatchUps {
			from, until := c.span()
			if missed, ok := catchUp(whole.activity, from, until, isCompared); ok {
				waiting = append(waiting, missed)
				catchUps++
			}
		}
	}
	whole.conclude()
	return whole, nil
}

// conclude makes one result of the stretches.
func (whole *judgedPlay) conclude() {
	deciding := slices.MaxFunc(whole.stretches, func(a, b judgedStretch) int { return a.rank() - b.rank() })
	r := deciding.drawn
	r.TriedInput = deciding.tried
	r.Played = deciding.played()
	var state judgedState
	var unseen, hints []string
	for _, j := range whole.stretches {
		if j.state.isFaulty() && !state.isFaulty() && !deciding.isDrawnWrong() {
			r.Played = j.played()
		}
		state = state.with(j.state)
		unseen = withNew(unseen, j.unseen)
		hints = withNew(hints, j.hints)
		for _, f := range j.drawn.Findings {
			if f.ID == findings.Leap && !findings.Has(r.Findings, f.ID) {
				r.Findings = append(r.Findings, f)
				r.Stall = j.drawn.Stall
			}
		}
		r.Stretches = append(r.Stretches, j.asStretch(deciding.isDrawnWrong()))
	}
	slices.SortStableFunc(r.Stretches, func(a, b Stretch) int { return cmp.Compare(a.StartS, b.StartS) })
	doubt := deciding.doubt
	if r.Verdict == Same && len(unseen) > 0 {
		r.Verdict = Unknown
		doubt = &errPartUnseen
	}
	r.addState(state)
	for i, f := range r.Findings {
		r.Findings[i].Title = cmp.Or(f.Title, findings.TitleOf(f.ID)+" at "+readable.Hertz(f.RefreshHz))
		r.Findings[i].Lesson = findings.LessonFor(f.ID)
		r.Findings[i].Loop = findings.LoopFor(f.ID)
	}
	if r.Verdict == Unknown {
		r.giveUp(*doubt, unseen, hints)
	} else {
		r.Warnings = slices.Concat(unseen, r.Warnings, hints)
	}
	if len(r.Stretches) == 1 {
		r.Stretches[0].Verdict = r.Verdict
	}
	whole.Result = r
	whole.report = state.report
	whole.accepted = state.accepted
}

func (r *Result) giveUp(why probe.Undecided, unseen, hints []string) {
	r.Verdict = Unknown
	// A part that failed to run is the likeliest cause of the other problems, so it is named first.
	r.Reason = strings.Join(slices.Concat(unseen, []string{readable.Sentence(why.Reason)}, hints), " ")
	r.Summary = r.Reason
}
