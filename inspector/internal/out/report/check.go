package report

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
)

// mostGamesInFull is how many games get a section of their own, besides their row in the overview. That many sections still fit in
// 2 MB.
const mostGamesInFull = 60

// toneOf returns the colour class of a check's verdict. A pass is not shown as good if the check may have seen only a title
// screen.
func toneOf(r summary.Check) string {
	switch {
	case r.MayMissPlay():
		return "unsure"
	case r.Passes():
		return "good"
	case r.Verdict == check.Unknown:
		return "unsure"
	}
	return "bad"
}

// coveredText is empty for a game that could not be played.
func coveredText(r summary.Check) string {
	if r.Covered == nil {
		return ""
	}
	return r.Covered.Text
}

// gameName shortens a page's path or a command, by removing its folders. For an index.html, it returns the name of the folder.
func gameName(game string) string {
	if address, err := url.Parse(game); err == nil && address.Host != "" {
		return address.Host + address.Path
	}
	words := strings.Fields(strings.TrimSuffix(withoutFolders(strings.TrimSuffix(game, "/index.html")), "/"))
	for i, word := range words {
		words[i] = baseName(word)
	}
	return strings.Join(words, " ")
}

func titleOf(r summary.Check) string {
	r.Game = gameName(r.Game)
	return r.Title()
}

// OfChecks writes the report of one check, or of several.
func OfChecks(w io.Writer, results []summary.Check) error {
	if slices.ContainsFunc(results, summary.Check.IsAssignment) {
		if len(results) == 1 {
			return ofAssignment(results[0]).write(w)
		}
		return ofClass(results).write(w)
	}
	if len(results) == 1 {
		r := results[0]
		p := page{
			Title: titleOf(r), Subtitle: "was played on modelled displays.",
			Verdict: r.Headline(), Tone: toneOf(r), Summary: r.Summary, Covered: coveredText(r), Warnings: r.Warnings,
		}
		if pair := pairOf(r); pair != nil {
			p.Sections = append(p.Sections, section{Heading: "The same moment on two displays", Pictures: pair})
		} else if scene := pictureOf(r.Picture, fmt.Sprintf("The scene that was judged, just after %.4g s", r.StartS)); scene != nil {
			p.Sections = append(p.Sections, section{Heading: "The game", Pictures: scene})
		}
		if found := linesOf(r, mostRows); found != nil {
			s := section{Heading: "Lines to change", Changes: found, Patch: patchOf(r.Patch)}
			if len(found.Unfolded) == 0 {
				s.Heading = "What differs"
			} else if len(r.LinesToChange()) == 0 {
				s.Heading = "Accepted lines"
			}
			p.Sections = append(p.Sections, s)
		}
		if len(r.Findings) > 0 {
			p.Sections = append(p.Sections, section{Heading: "Findings", Findings: r.Findings})
		}
		if displays := displaysOf(r.Result); displays.Table != nil {
			p.Sections = append(p.Sections, displays)
		}
		return p.write(w)
	}
	return ofSeveral(results).write(w)
}

func ofSeveral(results []summary.Check) *page {
	noun := "game"
	if results[0].Play != "" {
		noun = "play"
	}
	overview := section{Heading: readable.Capital(noun) + "s", Table: &table{Head: []string{noun, "findings", "verdict"}}}
	var details []section
	var same int
	for _, r := range results {
		var ids []string
		for _, f := range r.Findings {
			ids = append(ids, f.ID)
		}
		cells := []string{titleOf(r), cmp.Or(strings.Join(ids, ", "), "none"), string(r.Verdict)}
		overview.Table.Rows = append(overview.Table.Rows, row{Cells: cells, Tone: toneOf(r)})
		if r.Verdict == check.Same {
			same++
		}
		if len(details) == mostGamesInFull {
			overview.Footnote = fmt.Sprintf("Only the first %d are shown in full below.", mostGamesInFull)
			continue
		}
		s := displaysOf(r.Result)
		s.Heading = titleOf(r)
		s.Verdict, s.Tone = string(r.Verdict), toneOf(r)
		s.Texts = slices.Concat([]string{strings.TrimSpace(r.Summary + " " + coveredText(r))}, r.Warnings)
		s.Pictures = pairOf(r)
		s.Changes = linesOf(r, mostLinesOfEach)
		s.Findings = r.Findings
		details = append(details, s)
	}
	p := &page{
		Title: readable.Count(len(results), noun), Subtitle: "were played on modelled displays.", Tone: "bad",
		Verdict:  fmt.Sprintf("%d of %d run the same on every display", same, len(results)),
		Summary:  "A verdict covers only the scene that was played.",
		Sections: append([]section{overview}, details...),
	}
	if same == len(results) {
		p.Tone = "good"
		if slices.ContainsFunc(results, summary.Check.MayMissPlay) {
			p.Tone = "unsure"
			p.Summary += " Not all of them may have got into play."
		}
	}
	return p
}

func displaysOf(r check.Result) section {
	s := section{Heading: "Displays"}
	measured := r.Table()
	if len(measured.Rows) == 0 {
		return s
	}
	s.Table = &table{Head: measured.Titles()}
	for i, title := range s.Table.Head {
		s.Table.Head[i] = strings.ReplaceAll(title, " ", "\u00a0") // A rate stays on one line with its unit.
	}
	for _, each := range measured.Rows {
		isWrong := map[int]bool{}
		for n, cell := range each.Cells {
			isWrong[1+n] = cell.IsWrong
		}
		s.Table.Rows = append(s.Table.Rows, row{Cells: each.Texts(), IsWrong: isWrong})
	}
	s.Charts = speedGraphs(measured)
	s.Footnote = fmt.Sprintf("These figures were measured from %.4g s to %.4g s into the game. ", r.StartS, r.StartS+r.DurationS) +
		"Moves a second is how often things were drawn in a new place. Judder is how unevenly they moved; 0 is smooth."
	if r.TriedInput != "" {
		s.Footnote += " The input was: " + r.TriedInput + "."
	}
	if r.Stall != nil {
		s.Footnote += " " + r.Stall.Text
	}
	return s
}
