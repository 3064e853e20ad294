package cli

import (
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/homework"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
)

// stages prints which stages one student's homework meets.
func (s *sheet) stages(r summary.Check) {
	s.row(r.Game + ": " + r.Outcome())
	s.row()
	for i, stage := range r.Stages {
		s.row(fmt.Sprintf("Stage %d, %s: %s", i+1, stage.Name, stage.Mark()))
		if !stage.Met {
			s.paragraph("  ", stage.Why)
		}
	}
	if ideas := r.Ideas.Sentence(); ideas != "" && !r.Stages.AreAllMet() {
		s.row()
		s.paragraph("", ideas)
	}
}

// class prints a table with a row for each submission. Below it, it prints the first problem of each incomplete
// submission.
func (s *sheet) class(results []summary.Check) {
	names := homework.StageNames()
	s.row(slices.Concat([]string{"submission"}, names, []string{"met", "ideas"})...)
	var complete int
	for _, r := range results {
		met := fmt.Sprintf("%d/%d", r.Stages.CountMet(), len(names))
		ideas := fmt.Sprintf("%d/%d", len(r.Ideas.Found()), homework.IdeaCount())
		s.row(slices.Concat([]string{r.Game}, r.Stages.Cells(), []string{met, ideas})...)
	}
	for _, r := range results {
		if r.Stages.AreAllMet() {
			complete++
			continue
		}
		s.row()
		s.row(r.Game)
		s.paragraph("  ", r.FirstProblem())
	}
	s.row()
	s.row(fmt.Sprintf("%d of %d meet every stage.", complete, len(results)))
}

// writeMarks writes a CSV with a row for each result. Users' scripts rely on its columns, so keep them compatible.
func writeMarks(w io.Writer, results []summary.Check) error {
	names := homework.StageNames()
	header := []string{"submission", "verdict", "complete", "stages_met"}
	for _, name := range names {
		header = append(header, strings.ReplaceAll(name, " ", "_"))
	}
	rows := [][]string{append(header, "problem", "ideas_found", "ideas")}
	for _, r := range results {
		complete := "no"
		if r.Stages.AreAllMet() {
			complete = "yes"
		}
		cells := []string{withoutFormulas(r.Game), string(r.Verdict), complete, strconv.Itoa(r.Stages.CountMet())}
		ideas := r.Ideas.Found()
		last := []string{withoutFormulas(r.FirstProblem()), strconv.Itoa(len(ideas)), strings.Join(ideas, ", ")}
		rows = append(rows, slices.Concat(cells, r.Stages.Cells(), last))
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// formulaStart matches the start of a spreadsheet formula. It also matches after a semicolon, because in many locales a
// spreadsheet starts a new cell there.
var formulaStart = regexp.MustCompile(`(^|;)([\s"]*[=+\-@])`)

// withoutFormulas escapes a student's text, so that a spreadsheet does not run it as a formula.
func withoutFormulas(text string) string {
	return formulaStart.ReplaceAllString(readable.Line(text), "$1'$2")
}
