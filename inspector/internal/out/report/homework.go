package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/homework"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
)

func markTone(isGood bool) string {
	if isGood {
		return "good"
	}
	return "bad"
}

func ofAssignment(r summary.Check) *page {
	p := &page{
		Title: gameName(r.Game), Subtitle: "was marked on modelled displays.",
		Verdict: r.Outcome(), Tone: markTone(r.Passes()), Summary: "The homework is done when every stage is met.",
	}
	for i, stage := range r.Stages {
		s := section{Heading: fmt.Sprintf("Stage %d: %s", i+1, stage.Name), Verdict: stage.Mark()}
		if !stage.NotJudged {
			s.Tone = markTone(stage.Met)
		}
		if !stage.Met {
			s.Texts = []string{stage.Why}
		}
		p.Sections = append(p.Sections, s)
	}
	if found := r.Ideas.Found(); len(found) > 0 {
		p.Sections = append(p.Sections, section{Heading: "Ideas found", Texts: []string{readable.Sentence(strings.Join(found, ", "))}})
	}
	return p
}

// ofClass makes the page for a whole class. It has a row for each submission, and then says why each incomplete submission failed.
func ofClass(results []summary.Check) *page {
	names := homework.StageNames()
	overview := section{Heading: "Marks", Table: &table{Head: slices.Concat([]string{"submission"}, names, []string{"stages met", "ideas found"})}}
	var details []section
	for _, r := range results {
		met := fmt.Sprintf("%d of %d", r.Stages.CountMet(), len(names))
		ideas := fmt.Sprintf("%d of %d", len(r.Ideas.Found()), homework.IdeaCount())
		cells := slices.Concat([]string{gameName(r.Game)}, r.Stages.Cells(), []string{met, ideas})
		overview.Table.Rows = append(overview.Table.Rows, row{Cells: cells, Tone: markTone(r.Stages.AreAllMet())})
		if !r.Stages.AreAllMet() {
			details = append(details, section{Heading: gameName(r.Game), Verdict: met, Tone: "bad", Texts: reasonsOf(r)})
		}
	}
	return &page{
		Title: readable.Count(len(results), "submission"), Subtitle: "were marked on modelled displays.",
		Verdict: fmt.Sprintf("%d of %d meet every stage", len(results)-len(details), len(results)), Tone: markTone(len(details) == 0),
		Summary:  "Each loop is judged by how it behaves, and not by its code.",
		Sections: append([]section{overview}, details...),
	}
}

func reasonsOf(r summary.Check) []string {
	if r.Verdict == check.Unknown || !r.IsAssignment() {
		return []string{r.FirstProblem()}
	}
	var reasons []string
	for i, stage := range r.Stages {
		if !stage.Met && !stage.NotJudged {
			reasons = append(reasons, fmt.Sprintf("Stage %d, %s: %s", i+1, stage.Name, stage.Why))
		}
	}
	return reasons
}
