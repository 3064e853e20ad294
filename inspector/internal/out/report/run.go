package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/loopcore"
)

// Run is one run to report on.
type Run struct {
	Name string // This is a path. The page shows only its last element.
	summary.Summary
	Part framefile.Part
	// Frames calls each for every frame that the Summary covers.
	Frames func(each func(*loopcore.Report)) error
}

func (r Run) isStartUp(frame int64) bool {
	return slices.ContainsFunc(r.StartUp, func(s findings.Stall) bool { return s.Frame == frame })
}

const (
	columnsNote     = "Where several frames share a column, it shows the longest, so no spike is hidden. A frame that is too long for the graph has its time beside it."
	percentilesNote = "p99 is the time that 99% of frames stay within, and p95 the same for 95%. The 1% low is the frame rate of the slowest 1% of frames."
)

// OfRun writes the report of one run.
func OfRun(w io.Writer, r Run) error {
	if !r.Judged() {
		return errors.New("there is no frame with a time, so no report was written")
	}
	k, err := graphDataOf([]Run{r}, scaleOf([]Run{r}))
	if err != nil {
		return err
	}
	whole := named{graphData: k}
	p := page{Title: baseName(r.Name), Subtitle: r.describe(), Tiles: r.tiles(), Warnings: r.warnings()}
	r.judge(&p)
	if len(r.Findings) > 0 {
		p.Sections = append(p.Sections, section{Heading: "Findings", Findings: r.Findings})
	}
	frames := section{Heading: "Frames", Charts: frameGraphs(whole), Footnote: columnsNote}
	if r.hasJudder() {
		frames.Charts = append(frames.Charts, judderGraph(whole))
	}
	p.Sections = append(p.Sections,
		section{Heading: "Figures", Table: listOf(r.Rows()), Footnote: percentilesNote},
		frames, section{Heading: "Distribution", Charts: []graph{distribution(whole)}})
	p.Sections = slices.Concat(p.Sections, stallsOf("Stalls", []Run{r}), sampledStacks(whole), r.zones(whole), picturesOf(whole))
	if len(r.System) > 0 {
		p.Sections = append(p.Sections, section{Heading: "Machine", Table: listOf(r.SystemRows())})
	}
	return p.write(w)
}

func (r Run) hasJudder() bool { return r.Judder != nil && r.Judder.Known() }

func (r Run) describe() string {
	text := "is a capture in the " + r.Format + " format"
	switch {
	case r.Format == summary.RecordingFormat || r.Format == "":
		text = "is a recording"
	case r.LoopFigures != nil:
		text = "is a log"
	}
	if r.Application != "" {
		text += ", of " + baseName(r.Application)
	}
	if r.Part != (framefile.Part{}) {
		return text + ". This report covers " + r.Part.String() + "."
	}
	return text + "."
}

func (r Run) warnings() []string {
	warnings := slices.Clone(r.Texts)
	if r.Warning != "" {
		warnings = append(warnings, "Warning: "+r.Warning+".")
	}
	return warnings
}

func (r Run) judge(p *page) {
	p.Summary = strings.Join(r.Describe(), " ")
	switch {
	case len(r.Findings) > 0:
		p.Verdict, p.Tone = findings.TitleOf(r.Findings[0].ID), "bad"
	case r.IsSlow:
		p.Verdict, p.Tone = "The game is slow", "unsure"
	default:
		p.Verdict, p.Tone = "No stutter was found", "good"
		if !r.hasJudder() {
			p.Summary += " The frames do not tell how things moved, so they can still hide judder."
		}
	}
}

func (r Run) tiles() []tile {
	tiles := []tile{
		{r.FPS.Text("%.1f"), "frames a second"}, {r.Low1FPS.Text("%.1f"), "fps in the slowest 1% of frames"},
		{fmt.Sprintf("%.1f ms", r.FrameMS.P99), "99% of frames are quicker"}, {fmt.Sprint(r.StallCount()), "stalls in " + r.DurationS.Text("%.1f s")},
	}
	if r.DisplayedFPS != nil {
		tiles[0].Label = "fps drawn"
		tiles = slices.Insert(tiles, 0, tile{fmt.Sprintf("%.1f", *r.DisplayedFPS), "fps displayed"})
	}
	if r.hasJudder() && !r.HasAssumedJudder() {
		tiles = append(tiles, tile{r.Judder.Text("%.2f ms"), "judder"})
	}
	return tiles
}

func listOf(rows []summary.Row) *table {
	t := &table{}
	for _, r := range rows {
		t.Rows = append(t.Rows, row{Cells: []string{r.Label, r.Text}})
	}
	return t
}

// stallsOf makes a table of the stalls in time order. If there are more than mostRows, it lists the longest instead.
func stallsOf(heading string, runs []Run) []section {
	type listed struct {
		findings.Stall
		run, where string
	}
	var all []listed
	for _, r := range runs {
		for _, f := range r.Findings {
			where := cmp.Or(f.Where, strings.ToUpper(f.Bound), "not known")
			if f.ID == "garbage" {
				where = "garbage collection"
			}
			for _, stall := range f.Stalls {
				all = append(all, listed{stall, baseName(r.Name), where})
			}
		}
	}
	if len(all) == 0 {
		return nil
	}
	slices.SortStableFunc(all, func(a, b listed) int {
		if len(all) > mostRows {
			return cmp.Compare(b.MS, a.MS)
		}
		return cmp.Or(cmp.Compare(a.run, b.run), cmp.Compare(a.TimeS, b.TimeS))
	})
	s := section{Heading: heading, Table: &table{Head: []string{"frame", "time into the run", "length", "cause"}}}
	for _, stall := range all {
		name := fmt.Sprint("frame ", stall.Frame)
		if len(runs) > 1 {
			name = stall.run + ", " + name
		}
		s.Table.Rows = append(s.Table.Rows, row{Cells: []string{name, fmt.Sprintf("%.2f s", stall.TimeS), fmt.Sprintf("%.1f ms", stall.MS), stall.where}})
	}
	s.cut("longest")
	return []section{s}
}

func (r Run) zones(k named) []section {
	if len(r.Zones) == 0 {
		return nil
	}
	s := section{Heading: "Zones", Charts: k.flame(), Table: &table{Head: []string{"zone", "own time a frame", "with inner zones", "longest", "calls"}}}
	for _, z := range r.Zones {
		s.Table.Rows = append(s.Table.Rows, row{Cells: []string{
			z.Path, fmt.Sprintf("%.3f ms", z.OwnMS), fmt.Sprintf("%.3f ms", z.MS), fmt.Sprintf("%.2f ms in frame %d", z.WorstMS, z.WorstFrame), fmt.Sprint(z.Calls),
		}})
	}
	s.cut("costliest")
	return []section{s}
}

func picturesOf(all ...named) []section {
	s := section{Heading: "The game"}
	for _, k := range all {
		s.Pictures = append(s.Pictures, pictureOf(k.picture, fmt.Sprintf("%sThe last picture taken up to frame %d", k.prefix, k.pictureFrame))...)
	}
	if len(s.Pictures) == 0 {
		return nil
	}
	return []section{s}
}
