package report

import (
	"fmt"
	"io"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/inspector/internal/judge/diff"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
)

// Side is the runs from before a change, or from after it.
type Side struct {
	Name string // This is a path. The page shows only its last element.
	Runs []Run
}

var diffTones = map[diff.Verdict]string{diff.Better: "good", diff.Worse: "bad", diff.Mixed: "unsure", diff.Same: "plain"}

var diffHeadlines = map[diff.Verdict]string{
	diff.Better: "Better", diff.Worse: "Worse", diff.Mixed: "Mixed: some things are better, and some worse", diff.Same: "The same",
}

// OfDiff writes the report of a comparison. The graphs of both sides use the same scales, so they can be compared by eye.
func OfDiff(w io.Writer, r diff.Result, before, after Side) error {
	all := slices.Concat(before.Runs, after.Runs)
	shared := scaleOf(all)
	sides := []named{{prefix: "Before: "}, {prefix: "After: "}}
	for i, side := range []Side{before, after} {
		var err error
		if sides[i].graphData, err = graphDataOf(side.Runs, shared); err != nil {
			return err
		}
	}
	p := page{
		Title:    baseName(before.Name) + " → " + baseName(after.Name),
		Subtitle: fmt.Sprintf("Before: %s. After: %s.", r.Before, r.After),
		Verdict:  diffHeadlines[r.Verdict], Tone: diffTones[r.Verdict], Summary: r.Explanation, Caveats: r.Caveats,
		Warnings: r.Warnings[:min(len(r.Warnings), mostRows)],
	}
	if !r.Conclusive {
		p.Verdict, p.Tone = "Can't tell", "unsure"
	}
	if part := all[0].Part; part != (framefile.Part{}) {
		p.Subtitle += " This report covers " + part.String() + "."
	}
	if len(r.New) > 0 {
		p.Sections = append(p.Sections, section{Heading: "New findings", Findings: r.New})
	}
	if len(r.Gone) > 0 {
		p.Sections = append(p.Sections, section{Heading: "Findings that have gone", Texts: goneTexts(r.Gone)})
	}
	frames := section{Heading: "Frames", Charts: frameGraphs(sides...), Footnote: columnsNote}
	if len(all) > len(sides) {
		frames.Footnote += " All the runs of a side are drawn in one graph."
	}
	if _, hasJudder := r.Figures["judder_ms"]; hasJudder {
		frames.Charts = append(frames.Charts, judderGraph(sides...))
	}
	figures := section{
		Heading: "Figures", Table: changesOf("figure", r.FigureList),
		Footnote: "The interval is the range in which the true change lies, allowing for noise. " +
			"A figure is better or worse if its interval does not include 0, and it has changed by 2% or more. " + percentilesNote,
	}
	p.Sections = append(p.Sections, figures, frames, section{Heading: "Distribution", Charts: []graph{distribution(sides...)}})
	p.Sections = slices.Concat(p.Sections, stallsOf("Stalls before", before.Runs), stallsOf("Stalls after", after.Runs), sampledStacks(sides...))
	if len(r.ZoneList) > 0 {
		zones := section{Heading: "Zones: mean time in a frame", Table: changesOf("zone", r.ZoneList)}
		zones.cut("that changed most")
		p.Sections = append(p.Sections, zones)
	}
	p.Sections = append(p.Sections, picturesOf(sides...)...)
	return p.write(w)
}

func goneTexts(gone []findings.Finding) (texts []string) {
	for _, f := range gone {
		texts = append(texts, fmt.Sprintf("%s (%s). It was: %s", f.Title, f.ID, f.Evidence))
	}
	return texts
}

func changesOf(what string, figures []diff.Figure) *table {
	t := &table{EndsInVerdict: true, Head: []string{what, "before", "after", "change", "95% interval", "verdict"}}
	for _, f := range figures {
		before, after, change, interval := f.Texts()
		t.Rows = append(t.Rows, row{Cells: []string{f.Label, before, after, change, interval, f.VerdictText()}, Tone: diffTones[f.Verdict]})
	}
	return t
}
